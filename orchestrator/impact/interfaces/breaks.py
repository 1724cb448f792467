"""The wording of a break, its migration path, and whether a list of them is compatible."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from orchestrator.impact.interfaces.contracts import contract
from orchestrator.impact.interfaces.signatures import ApiFault
from orchestrator.impact.interfaces.unseen import unseen_uses
from orchestrator.impact.models import BreakingChange, BreakingType, CompatibilityResult, ImpactSeverity, Place
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Mention, Symbol, Use


class BreakDescription(NamedTuple):
    type: BreakingType
    entity: str
    detail: str
    migration: str

    def without_context(self, path: str, public: bool = True) -> BreakingChange:
        is_critical = public and self.type is BreakingType.REMOVED
        severity = ImpactSeverity.CRITICAL if is_critical else ImpactSeverity.HIGH
        return BreakingChange(**self._asdict(), path=path, public=public, severity=severity)

    def at(
        self, before: Codebase, path: str, line: int | None, public: bool, uses: Iterable[Use | Mention]
    ) -> BreakingChange:
        """The full record. `path` and `line` say where the entity stood before the change."""
        is_whole_file = line is None and self.entity == before.module_name(path)
        old_contract = contract(before, path, None if is_whole_file else self.entity.partition(".")[0])
        # Of several uses on one line, a certain one comes last, and so wins.
        by_line = {(use.path, use.line): use for use in sorted(uses, key=lambda use: use.certainty == "certain")}
        sites = [
            Place(path=use.path, line=use.line, symbol=use.owner, certainty=use.certainty) for use in by_line.values()
        ]
        sites.sort(key=lambda site: (site.certainty, site.path, site.line))
        unseen = None if sites else unseen_uses(before, path, self.entity)
        return self.without_context(path, public).model_copy(
            update={"line": line, "old_contract": old_contract, "call_sites": sites, "unseen_uses": unseen}
        )


def removed(entity: str, detail: str = "is removed") -> BreakDescription:
    migration = (
        f"Deprecate `{entity}` first: keep it with a warning, migrate its users, and remove it in a later release."
    )
    return BreakDescription(BreakingType.REMOVED, entity, f"`{entity}` {detail}", migration)


def renamed(entity: str, to: str) -> BreakDescription:
    migration = f"Add `{to}` and keep `{entity}` as a deprecated alias of it until its users have migrated."
    return BreakDescription(BreakingType.RENAMED, entity, f"`{entity}` is renamed to `{to}`", migration)


def renamed_definition(old: Symbol, to: str) -> BreakDescription:
    """Advises an alias only where a refactoring can write one."""
    description = renamed(old.name, to)
    if conventions_of(old.path).keeps_old_name(old):
        return description
    migration = f"Write `{to}` beside `{old.name}` by hand, and deprecate `{old.name}` until its users have migrated."
    return description._replace(migration=migration)


def moved(entity: str, to: str) -> BreakDescription:
    migration = (
        f"Keep `{entity}` importable from its old place, as a re-export from {to}, until its users have migrated."
    )
    return BreakDescription(BreakingType.RENAMED, entity, f"`{entity}` moves to {to}", migration)


def changed(entity: str, faults: Sequence[ApiFault]) -> BreakDescription:
    detail = "; ".join(fault.detail for fault in faults)
    migration = " ".join(dict.fromkeys(fault.advice for fault in faults))
    return BreakDescription(BreakingType.SIGNATURE_CHANGE, entity, f"`{entity}`: {detail}", migration)


def verify_compatibility(changes: Sequence[BreakingChange]) -> CompatibilityResult:
    """Any break without an excuse is incompatible. Each suggestion is an addition to make instead of the change."""
    changes = [change for change in changes if not change.excuse]
    suggestions = (change.migration or f"Keep `{change.entity}` as it is, and deprecate it." for change in changes)
    return CompatibilityResult(is_compatible=not changes, suggestions=list(dict.fromkeys(suggestions)))
