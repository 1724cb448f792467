"""One rule for each way in which a definition that keeps its name breaks its users."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from orchestrator.impact.interfaces.callers import assignments, calls_on_the_class, unedited_uses, uses_as_a_class
from orchestrator.impact.interfaces.compatibility import Lineage, Revision, compatibility_of
from orchestrator.impact.interfaces.signatures import NEW_BESIDE_OLD, ApiFault, Signature, signature_faults
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Symbol, Use

_DATA = ("variable", "attribute", "property")
_TYPE_VARIABLE = "TypeVar"
"""The name of a type variable means nothing to a caller, so all count as one."""
_MAYBE_CALLABLE = re.compile(r"lambda|[\w.]*\w\(|\w+\.[\w.]*[^\W\d]$")
# A framework supplies the arguments of commands, routes and fixtures.
_HANDLER = re.compile(r"(?:.*\.)?(?:command|group|fixture|pass_context)|.+\.(?:route|get|post|put|patch|delete)")


def usage_faults(successors: Successors, old: Symbol, new: Symbol) -> list[ApiFault]:
    """Changes in how a name is used, whatever the arguments."""
    return [ApiFault(detail, NEW_BESIDE_OLD) for rule in _RULES for detail in rule(successors, old, new)]


def broken_by_usage(successors: Successors, old: Symbol, new: Symbol) -> list[Use]:
    return [use for rule, find in _RULES.items() if any(rule(successors, old, new)) for use in find(successors, new)]


def call_faults(successors: Successors, old: Symbol, new: Symbol) -> list[ApiFault]:
    """Changes of parameters; for a class, of its constructor's."""
    was, now = successors.before.signature(old), successors.after.signature(new)
    if not was or not now or any(_HANDLER.fullmatch(text.partition("(")[0]) for text in old.decorators):
        return []
    constructor = successors.before.constructor(old) if old.kind == "class" else None
    if constructor and constructor.kind == "class":
        was = _with_surviving_fields(successors, old, was)
    return signature_faults(was, now)


def return_faults(successors: Successors, old: Symbol, new: Symbol) -> list[ApiFault]:
    if not (old.returns and new.returns) or (old.kind in _DATA) != (new.kind in _DATA) or old.returns == new.returns:
        return []
    if compatibility_of(old.path).type_holds(old.returns, new.returns, *_lineages(successors, old, new)):
        return []
    what = "type" if old.kind in _DATA else "return type"
    return [ApiFault(f"its {what} changes from `{old.returns}` to `{new.returns}`", NEW_BESIDE_OLD)]


def compiler_faults(successors: Successors, old: Symbol, new: Symbol) -> list[ApiFault]:
    """By the rules of a language that checks types. For a class, they cover its constructor."""
    before, after, conventions = successors.before, successors.after, conventions_of(old.path)
    known = before.members(old)
    added = [member for name, member in after.members(new).items() if name not in known]
    kept = {successors.symbol(member) for member in known.values()} if added else set()
    revisions = [
        Revision(old, new, after.holder(new), [it for it in added if it not in kept], *_lineages(successors, old, new))
    ]
    was, now = known.get(conventions.constructors[0]), after.members(new).get(conventions.constructors[0])
    if was and now:
        revisions.append(Revision(was, now, new, (), *_lineages(successors, was, now)))
    return [
        ApiFault(*fault) for revision in revisions for fault in compatibility_of(old.path).compiler_faults(revision)
    ]


def _lineages(successors: Successors, old: Symbol, new: Symbol) -> tuple[Lineage, Lineage]:
    def old_lineage(name: str) -> list[str]:
        meant = _type_definition(successors.before, old, name)
        if meant and compatibility_of(meant.path).is_type_variable(meant):
            return [_TYPE_VARIABLE]
        return [((successors.symbol(meant) or meant).short_name if meant else name.rpartition(".")[2])]

    def new_lineage(name: str) -> list[str]:
        meant = _type_definition(successors.after, new, name)
        if meant and compatibility_of(meant.path).is_type_variable(meant):
            return [_TYPE_VARIABLE]
        return _ancestry(successors.after, meant) if meant else [name.rpartition(".")[2]]

    return old_lineage, new_lineage


def lost_bases(successors: Successors, old: Symbol, new: Symbol) -> list[ApiFault]:
    """Code that checks types, or catches errors, notices a lost public base even if every member stays."""
    before, kept = successors.before, _ancestry(successors.after, new)
    inside = [(successors.symbol(base) or base).short_name for base in before.lineage(old)[1:] if base.public]
    is_kind_of = compatibility_of(old.path).is_kind_of
    lost = [name for name in inside + before.outside_bases(old) if not any(is_kind_of(now, name) for now in kept)]
    return [ApiFault(f"it no longer inherits from `{name}`", f"Keep `{name}` among the bases.") for name in lost[:1]]


def _type_definition(surface: Surface, user: Symbol, name: str) -> Symbol | None:
    return surface.holder(user) if name.rpartition(".")[2] == "Self" else surface.symbol(user.path, name)


def _ancestry(surface: Surface, symbol: Symbol) -> list[str]:
    if symbol.kind != "class":
        return [symbol.short_name]
    return [each.short_name for each in surface.lineage(symbol)] + surface.outside_bases(symbol)


def _with_surviving_fields(successors: Successors, holder: Symbol, constructor: Signature) -> Signature:
    """A field that is removed or renamed is a break of its own, and is not reported again as one of the constructor."""
    members, parameters = successors.before.members(holder), []
    for parameter in constructor.parameters:
        field = members.get(parameter.name)
        if not field or successors.keeps(field):
            parameters.append(parameter)
        elif successor := successors.symbol(field):
            parameters.append(parameter._replace(name=successor.short_name))
    return replace(constructor, parameters=tuple(parameters))


def _kind_changed(_: Successors, old: Symbol, new: Symbol) -> Iterator[str]:
    # A variable may hold something callable, as in `load = partial(read, strict=False)`.
    was_callable, may_be_callable = (_MAYBE_CALLABLE.match(symbol.value or "") for symbol in (old, new))
    if old.kind in _DATA and new.kind not in _DATA and not was_callable:
        yield f"the {old.kind} becomes a {new.kind}"
    elif old.kind not in _DATA and new.kind in _DATA and not may_be_callable:
        yield f"the {old.kind} becomes {'an' if new.kind == 'attribute' else 'a'} {new.kind}"


def _no_longer_a_class(_: Successors, old: Symbol, new: Symbol) -> Iterator[str]:
    if old.kind == "class" and new.kind in ("function", "method"):
        yield f"the class becomes a {new.kind}"


def _async_changed(_: Successors, old: Symbol, new: Symbol) -> Iterator[str]:
    # A plain function that returns an awaitable is called in the same way as an async one.
    plain = old if new.is_async else new
    is_wrapper = plain is new and [p.kind for p in new.parameters[-2:]] == ["var_positional", "var_keyword"]
    passes_on = is_wrapper or re.search(r"Awaitable|Promise|Coroutine|Future|Async", plain.returns or "")
    if old.is_async != new.is_async and plain.kind in ("function", "method", "property") and not passes_on:
        yield "it becomes async" if new.is_async else "it is no longer async"


def _needs_instance(_: Successors, old: Symbol, new: Symbol) -> Iterator[str]:
    unbound = set(compatibility_of(old.path).class_level_decorators)
    if new.kind == "method" and not unbound & set(new.decorators):
        yield from (f"it is no longer a {name}, so it needs an instance" for name in unbound & set(old.decorators))


def _made_read_only(successors: Successors, old: Symbol, new: Symbol) -> Iterator[str]:
    if old.kind in _DATA and _is_writable(successors.before, old) and not _is_writable(successors.after, new):
        yield "it becomes read-only"


def _is_writable(surface: Surface, symbol: Symbol) -> bool:
    return symbol.kind != "property" or surface.source(symbol.path).has_setter(symbol)


# Each rule, with the uses that such a change breaks.
_RULES: dict[Callable[[Successors, Symbol, Symbol], Iterator[str]], Callable[[Successors, Symbol], list[Use]]] = {
    _kind_changed: unedited_uses,
    _no_longer_a_class: uses_as_a_class,
    _async_changed: unedited_uses,
    _needs_instance: calls_on_the_class,
    _made_read_only: assignments,
}
