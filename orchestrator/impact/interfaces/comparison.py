"""Turns differences into breaks, and remembers which removals have been reported."""

from collections.abc import Iterator, Sequence

from orchestrator.impact.interfaces import breaks
from orchestrator.impact.interfaces.callers import broken_calls, unedited_uses
from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.compiled import CompiledCompatibility
from orchestrator.impact.interfaces.definitions import (
    broken_by_usage,
    call_faults,
    compiler_faults,
    return_faults,
    usage_faults,
)
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.visibility import is_public
from orchestrator.impact.models import BreakingChange
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Symbol, Use


class Comparison:
    def __init__(self, successors: Successors) -> None:
        self.successors = successors
        self.before, self.after = successors.before, successors.after
        self.lost: set[tuple[str, str | None]] = set()
        """The file and name of each removal that has been reported; no name for a whole file."""

    def is_reported(self, symbol: Symbol) -> bool:
        return any((symbol.path, name) in self.lost for name in (symbol.name, symbol.parent, None))

    def report(
        self, description: breaks.BreakDescription, path: str, line: int | None, public: bool, uses: Sequence[Use] = ()
    ) -> Iterator[BreakingChange]:
        """A private name is a break only while something certainly uses it."""
        if public or any(use.certainty == "certain" for use in uses):
            yield description.at(self.before.codebase, path, line, public, uses)

    def compare(self, old: Symbol, new: Symbol, reported_as: Symbol) -> Iterator[BreakingChange]:
        """`reported_as` is how callers reach `old`: itself, or an alias, a re-export or a subclass's member."""
        if isinstance(rules := compatibility_of(old.path), CompiledCompatibility):
            faults = rules.faults(self.successors, old, new)
            uses = rules.broken_uses(self.successors, old, new) if faults else []
        else:
            usage, typing = usage_faults(self.successors, old, new), compiler_faults(self.successors, old, new)
            if old.kind == "class" and not (usage or typing):
                if self._inherits_same_constructor(old, new):
                    return
                name = f"{reported_as.name}.{conventions_of(old.path).constructors[0]}"
                reported_as = self.before.codebase.definition(reported_as.path, name) or reported_as._replace(name=name)
            calls, returns = call_faults(self.successors, old, new), return_faults(self.successors, old, new)
            faults = usage + calls + returns + typing
            uses = list(broken_calls(self.successors, new, calls)) if calls else []
            uses += broken_by_usage(self.successors, old, new)
            if returns or typing:
                # Whether a caller minds another type is for a type checker to say.
                uses += [use._replace(certainty="possible") for use in unedited_uses(self.successors, new)]
        if faults:
            description = breaks.changed(reported_as.name, faults)
            yield from self.report(description, reported_as.path, reported_as.line, self.is_public(reported_as), uses)

    def is_public(self, symbol: Symbol) -> bool:
        """Also for a member that its class only inherits, or has no text for."""
        holder = self.before.holder(symbol)
        is_offered = holder is not None and not self.before.is_private(symbol) and is_public(self.before, holder)
        return is_offered or is_public(self.before, symbol)

    def _inherits_same_constructor(self, old: Symbol, new: Symbol) -> bool:
        was = self.before.constructor(old)
        if not was or was == old or self.before.holder(was) == old:
            return False
        return self.successors.symbol(was) == self.after.constructor(new)
