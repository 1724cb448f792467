"""The changes after which a caller or an implementer no longer compiles, although it might still run."""

from collections.abc import Iterator

from orchestrator.impact.interfaces.compatibility import Revision
from orchestrator.index.records import Symbol
from orchestrator.languages.typescript.subtyping import fits

_Fault = tuple[str, str]
_VISIBILITIES = ("public", "protected", "private")


def compiler_faults(revision: Revision) -> list[_Fault]:
    rules = (_added_requirement, _made_required, _hidden, _made_static, _narrowed_parameter, _narrowed_type)
    return [fault for rule in rules for fault in rule(revision)]


def _is_shape(symbol: Symbol | None) -> bool:
    """Whether users write values of this type themselves."""
    return symbol is not None and not {"interface", "type"}.isdisjoint(symbol.decorators)


def _is_required(member: Symbol, holder: Symbol | None) -> bool:
    return "optional" not in member.decorators and (_is_shape(holder) or "abstract" in member.decorators)


def _added_requirement(revision: Revision) -> Iterator[_Fault]:
    for member in revision.added:
        if member.parent == revision.new.name and _is_required(member, revision.new):
            yield f"required member `{member.short_name}` is added", f"Make `{member.short_name}` optional."


def _made_required(revision: Revision) -> Iterator[_Fault]:
    old, new, holder = revision.old, revision.new, revision.holder
    if _is_required(new, holder) and not _is_required(old, holder):
        yield "it becomes required", f"Keep `{new.short_name}` optional."


def _privacy(symbol: Symbol) -> int:
    return max((_VISIBILITIES.index(word) for word in symbol.decorators if word in _VISIBILITIES), default=0)


def _hidden(revision: Revision) -> Iterator[_Fault]:
    was, now = _privacy(revision.old), _privacy(revision.new)
    if now > was:
        yield f"it becomes {_VISIBILITIES[now]}", f"Keep it {_VISIBILITIES[was]}, and deprecate it."


def _made_static(revision: Revision) -> Iterator[_Fault]:
    was, now = ("static" in symbol.decorators for symbol in (revision.old, revision.new))
    if was != now:
        yield "it becomes static" if now else "it is no longer static", "Keep both forms, and deprecate the old one."


def _narrowed_parameter(revision: Revision) -> Iterator[_Fault]:
    for was, now in zip(revision.old.parameters, revision.new.parameters, strict=False):
        if was.kind == now.kind and not _still_accepts(revision, was.annotation, now.annotation):
            detail = f"the type of parameter `{now.name}` changes from `{was.annotation}` to `{now.annotation}`"
            yield detail, f"Accept `{was.annotation}` as well."


def _narrowed_type(revision: Revision) -> Iterator[_Fault]:
    """A type that widens or changes altogether is reported for every language."""
    old, new, holder = revision.old, revision.new, revision.holder
    is_written = new.kind in ("variable", "attribute", "property") and (_is_shape(new) or _is_shape(holder))
    if is_written and old.returns and new.returns and not _still_accepts(revision, old.returns, new.returns):
        is_narrower = fits(new.returns, revision.new_lineage, old.returns, revision.old_lineage)
        if is_narrower:
            yield f"its type narrows from `{old.returns}` to `{new.returns}`", f"Accept `{old.returns}` as well."


def _still_accepts(revision: Revision, old: str | None, new: str | None) -> bool:
    if not old or not new or old == new:
        return True
    return fits(old, revision.old_lineage, new, revision.new_lineage, given_is_old=True)
