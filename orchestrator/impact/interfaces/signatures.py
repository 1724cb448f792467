"""How a function may be called, and one rule for each way in which a change of that breaks callers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from orchestrator.impact.models import SignatureKind
from orchestrator.index.records import Call, Parameter, ParameterKind

NEW_BESIDE_OLD = "Add the new form under a new name, and deprecate the old one."
_WORDING: dict[SignatureKind, tuple[str, str]] = {
    "add_required": ("a required parameter is added: {}", "Give {} a default, and put it last."),
    "remove_parameter": ("parameter {} is removed", "Keep accepting {}, and warn when it is given."),
    "make_required": ("parameter {} becomes required", "Keep the default of {}, and warn when it is used."),
    "make_keyword_only": ("parameter {} becomes keyword-only", "Keep accepting {} by position, with a warning."),
    "make_positional_only": ("parameter {} becomes positional-only", "Keep accepting {} by keyword, with a warning."),
    "reorder": ("its parameters are reordered", NEW_BESIDE_OLD),
    "make_async": ("it becomes async", NEW_BESIDE_OLD),
    "make_sync": ("it is no longer async", NEW_BESIDE_OLD),
    "change_return": ("its return type changes", NEW_BESIDE_OLD),
    "unspecified": ("its signature changes", "Only add optional parameters, at the end."),
}


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Parameter, ...] = ()
    """Those that the caller supplies, so without `self`."""
    old_keywords: frozenset[str] = frozenset()
    """Former parameter names that a decorator still accepts, or that the body looks for in `**kwargs`."""
    warns: bool = False
    """The function speaks of a deprecation."""

    def of_kind(self, *kinds: ParameterKind) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.kind in kinds]

    @property
    def positional(self) -> list[Parameter]:
        return self.of_kind("positional_only", "positional")

    @property
    def keywords(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in self.of_kind("positional", "keyword_only")}

    @property
    def named(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in self.positional} | self.keywords

    def position(self, name: str) -> int | None:
        return next((at for at, parameter in enumerate(self.positional) if parameter.name == name), None)

    def takes_keyword(self, name: str) -> bool:
        return name in self.keywords or name in self.old_keywords or bool(self.of_kind("var_keyword"))

    def accepts(self, call: Call, count: int) -> bool:
        """Whether `call`, with `count` arguments by position, may bind. What it unpacks is taken to fit."""
        given = {keyword.name for keyword in call.keywords}
        filled = {parameter.name for parameter in self.positional[:count]}
        if count > len(self.positional) and not self.of_kind("var_positional"):
            return False
        if not all(map(self.takes_keyword, given)) or given & filled & self.keywords.keys():
            return False
        if call.unpacks_positional or call.unpacks_keywords or given & self.old_keywords:
            return True
        required = {name for name, parameter in self.named.items() if parameter.default is None}
        return required <= filled | (given & self.keywords.keys())


class ApiFault(NamedTuple):
    """One reason why a change breaks callers."""

    detail: str
    advice: str
    """How to make the same change and keep callers working."""
    shifts_from: int | None = None
    """Arguments from this position on still bind, but to another parameter."""


def fault_of(kind: SignatureKind, parameter: str | None, shifts_from: int | None = None) -> ApiFault:
    """For any kind of change but a new optional parameter, which breaks nothing."""
    detail, advice = (text.format(f"`{parameter}`" if parameter else "(not named)") for text in _WORDING[kind])
    return ApiFault(detail, advice, shifts_from)


def renamed_parameter(old: str | None, new: str | None) -> ApiFault:
    return ApiFault(
        f"parameter `{old}` is renamed to `{new}`", f"Accept `{old}` as a deprecated keyword beside `{new}`."
    )


def signature_faults(old: Signature, new: Signature) -> list[ApiFault]:
    return [fault for rule in _RULES for fault in rule(old, new)]


def _counterpart(parameter: Parameter, old: Signature, new: Signature) -> Parameter | None:
    """The parameter of the same name, or else a new name in the same position."""
    if parameter.name in new.named:
        return new.named[parameter.name]
    at = old.position(parameter.name)
    if at is not None and at < len(new.positional) and new.positional[at].name not in old.named:
        return new.positional[at]
    return None


def _pairs(old: Signature, new: Signature) -> list[tuple[Parameter, Parameter]]:
    return [
        (parameter, successor) for parameter in old.named.values() if (successor := _counterpart(parameter, old, new))
    ]


def _absorbed_by_varargs(parameter: Parameter, old: Signature, new: Signature) -> bool:
    at = old.position(parameter.name)
    return at is not None and at >= len(new.positional) and bool(new.of_kind("var_positional"))


def _removed(old: Signature, new: Signature) -> Iterator[ApiFault]:
    for name, parameter in old.named.items():
        by_position = parameter.kind == "keyword_only" or _absorbed_by_varargs(parameter, old, new)
        by_keyword = parameter.kind == "positional_only" or new.takes_keyword(name)
        if not _counterpart(parameter, old, new) and not (by_position and by_keyword):
            yield fault_of("remove_parameter", name, old.position(name))


def _renamed(old: Signature, new: Signature) -> Iterator[ApiFault]:
    for was, now in _pairs(old, new):
        if was.name != now.name and was.kind == "positional" and was.name not in new.old_keywords:
            yield renamed_parameter(was.name, now.name)


def _moved(old: Signature, new: Signature) -> Iterator[ApiFault]:
    for at, was in enumerate(old.positional):
        now_at = new.position(was.name)
        if now_at is None or now_at == at:
            continue
        inserted = [parameter.name for parameter in new.positional[:now_at] if parameter.name not in old.named]
        if inserted and now_at > at:
            advice = f"Put `{inserted[0]}` last, or make it keyword-only."
            yield ApiFault(f"parameter `{inserted[0]}` is inserted before `{was.name}`", advice, at)
        else:
            advice = "Keep the order of the positional parameters."
            yield ApiFault(f"parameter `{was.name}` moves from position {at + 1} to {now_at + 1}", advice, at)
        return


def _inserted_before_varargs(old: Signature, new: Signature) -> Iterator[ApiFault]:
    count = len(old.positional)
    if old.of_kind("var_positional") and new.of_kind("var_positional") and len(new.positional) > count:
        name = new.positional[count].name
        yield ApiFault(f"parameter `{name}` takes the first variadic argument", f"Make `{name}` keyword-only.", count)


def _added_required(old: Signature, new: Signature) -> Iterator[ApiFault]:
    kept = {now.name for _, now in _pairs(old, new)}
    for name, parameter in new.named.items():
        if name not in kept and parameter.default is None:
            yield ApiFault(f"required parameter `{name}` is added", f"Give `{name}` a default.")


def _made_required(old: Signature, new: Signature) -> Iterator[ApiFault]:
    for was, now in _pairs(old, new):
        if was.default is not None and now.default is None:
            yield fault_of("make_required", now.name)


def _made_keyword_only(old: Signature, new: Signature) -> Iterator[ApiFault]:
    for was, now in _pairs(old, new):
        if was.kind != "keyword_only" and now.kind == "keyword_only" and not _is_shimmed(was, old, new):
            yield fault_of("make_keyword_only", now.name, old.position(was.name))


def _is_shimmed(parameter: Parameter, old: Signature, new: Signature) -> bool:
    """Whether something new takes its position for a period of deprecation: `f(a)` to `f(b=None, *, a=None)`."""
    successor = new.positional[old.position(parameter.name) :][:1]
    is_replaced = any(taker.name not in old.named for taker in successor) or _absorbed_by_varargs(parameter, old, new)
    return new.warns and is_replaced and new.named[parameter.name].default is not None


def _made_positional_only(old: Signature, new: Signature) -> Iterator[ApiFault]:
    for was, now in _pairs(old, new):
        if was.kind != "positional_only" and now.kind == "positional_only":
            yield fault_of("make_positional_only", was.name)


def _lost_varargs(old: Signature, new: Signature) -> Iterator[ApiFault]:
    rests: dict[ParameterKind, str] = {"var_positional": "*", "var_keyword": "**"}
    for kind, stars in rests.items():
        if old.of_kind(kind) and not new.of_kind(kind):
            name = stars + old.of_kind(kind)[0].name
            yield ApiFault(f"`{name}` is removed", f"Keep `{name}`, and warn when it is not empty.")


_RULES: tuple[Callable[[Signature, Signature], Iterator[ApiFault]], ...] = (
    _removed,
    _renamed,
    _moved,
    _inserted_before_varargs,
    _added_required,
    _made_required,
    _made_keyword_only,
    _made_positional_only,
    _lost_varargs,
)
