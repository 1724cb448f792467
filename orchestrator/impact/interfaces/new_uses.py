"""Imports and calls that a change adds, and that cannot work."""

from collections.abc import Iterator, Sequence

from orchestrator.impact.interfaces.breaks import BreakDescription
from orchestrator.impact.interfaces.callers import argument_count
from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.inheritance import abstract_members
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.impact.models import BreakingChange, BreakingType, Place
from orchestrator.index.records import Call, Demand, Location, Symbol


def broken_new_uses(successors: Successors, reported: Sequence[BreakingChange]) -> list[BreakingChange]:
    """A line that was as wrong before, or that another break lists, is left out."""
    before, after = successors.before, successors.after
    listed = {(site.path, site.line) for change in reported for site in change.call_sites}
    origins = {successors.file(path): path for path in successors.deleted + successors.edited}
    found: dict[tuple[Location, str], list[Place]] = {}
    for path in successors.edited + successors.added:
        faults = [(demand, fault) for demand, fault in _faults(after, path) if (path, demand.line) not in listed]
        known = [fault for _, fault in _faults(before, origins[path])] if faults and path in origins else []
        for demand, fault in faults:
            if fault in known:
                known.remove(fault)
            else:
                found.setdefault((demand.target, fault), []).append(
                    Place(path=path, line=demand.line, symbol=demand.owner)
                )
    return [_break(target, fault, places) for (target, fault), places in found.items()]


def _break(target: Location, fault: str, places: list[Place]) -> BreakingChange:
    """It stands at the first of the uses, since the definition is not what is wrong."""
    description = BreakDescription(
        BreakingType.BROKEN_USE, target.symbol or "", fault, f"Mend the use, or change {target.path} to allow it."
    )
    change = description.without_context(places[0].path, public=False)
    return change.model_copy(update={"line": places[0].line, "call_sites": places})


def _faults(surface: Surface, path: str) -> Iterator[tuple[Demand, str]]:
    if not (surface.codebase.files[path].language and surface.is_readable(path)):
        return
    for demand in dict.fromkeys(surface.codebase.demands(path)):
        module, name = demand.target
        symbol = surface.codebase.definition(module, name or "")
        # A file that is not there may be one that the build generates.
        if module not in surface.codebase.files or not surface.is_readable(module):
            continue
        if demand.is_missing:
            yield demand, f"{module} has no `{name}`"
        elif symbol and demand.call and (fault := _call_fault(surface, symbol, demand.call)):
            yield demand, fault


def _call_fault(surface: Surface, symbol: Symbol, call: Call) -> str | None:
    if symbol.kind == "class" and (abstract := abstract_members(surface, symbol)):
        return f"`{symbol.name}` cannot be instantiated while `{abstract[0]}` is abstract"
    signature = surface.signature(symbol)
    if not signature or signature.accepts(call, argument_count(call, symbol)) or not _is_plain(surface, symbol):
        return None
    # The object may be of a subclass.
    others = surface.codebase.overrides(symbol.path, symbol.name)
    if any(
        (other := surface.signature(each)) is None or other.accepts(call, argument_count(call, each)) for each in others
    ):
        return None
    given = [*["_"] * call.positional, *(f"{keyword.name}=" for keyword in call.keywords)]
    taken = [each.name + "=" * (each.default is not None) for each in signature.parameters]
    return f"the call `{symbol.short_name}({', '.join(given)})` does not fit `{symbol.name}({', '.join(taken)})`"


def _is_plain(surface: Surface, symbol: Symbol) -> bool:
    """Whether what is written is all there is to know about calling it."""
    rules = compatibility_of(symbol.path)
    parts = rules.deciding_definitions(surface, symbol)
    if not parts:
        return False
    decorators = {text.partition("(")[0].rpartition(".")[2] for each in parts for text in each.decorators}
    definitions = [each.name for each in surface.codebase.definitions(parts[-1].path)]
    return decorators.issubset(rules.plain_decorators) and definitions.count(parts[-1].name) == 1
