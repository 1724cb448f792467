"""The part of a report that follows from its targets, whether these come from an intent or from a real diff."""

from collections.abc import Sequence

from orchestrator.impact import notices
from orchestrator.impact.commands import command_for_tests, short_command_for_tests
from orchestrator.impact.cycles import import_cycles
from orchestrator.impact.dependencies import affected_files, impact_scope, never_low
from orchestrator.impact.file_kinds import is_unread_code
from orchestrator.impact.interfaces import verify_compatibility
from orchestrator.impact.models import BreakingChange, ImpactReport, IntentClassification, Target
from orchestrator.impact.tests import choose_tests
from orchestrator.index import Codebase

_MAX_CYCLES = 20


def build_report(
    codebase: Codebase,
    intent: str,
    classification: IntentClassification,
    targets: Sequence[Target],
    breaking_changes: Sequence[BreakingChange],
    *,
    names_disappear: bool,
) -> ImpactReport:
    """`names_disappear`: the targets are renamed, moved or removed, so that even importing them matters."""
    files = affected_files(codebase, targets, names_disappear=names_disappear)
    tests = choose_tests(codebase, targets, names_disappear=names_disappear)
    cycles = import_cycles(codebase, [file.path for file in files], limit=_MAX_CYCLES)
    compatibility = verify_compatibility(breaking_changes)
    warnings = [] if compatibility.is_compatible else notices.callers_break(breaking_changes)
    unknown = notices.unknown_dependents(codebase, targets)
    warnings += notices.cycles_found(cycles) + unknown
    if targets and not tests:
        warnings.append(notices.NO_TESTS)
    scope = impact_scope(codebase, targets, files, tests, cycles)
    is_code = any(file.language or is_unread_code(file) for file in (codebase.files[it.path] for it in targets))
    return ImpactReport(
        intent=intent,
        classification=classification,
        targets=list(targets),
        scope=never_low(scope) if unknown and is_code else scope,
        files=files,
        tests=tests,
        test_command=command_for_tests(codebase, tests),
        short_test_command=short_command_for_tests(codebase, tests),
        cycles=cycles,
        breaking_changes=list(breaking_changes),
        compatibility=compatibility,
        warnings=warnings + codebase.warnings,
    )
