"""One report from two snapshots: what was edited is followed in the later one, and what is gone in the earlier."""

from collections.abc import Sequence

from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.check.edits import edited_targets, removed_targets
from orchestrator.impact.commands import command_for_tests, short_command_for_tests
from orchestrator.impact.interfaces.detection import detect_breaks
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.models import (
    AffectedFile,
    CompatibilityResult,
    ImpactReport,
    ImpactScope,
    ImpactSeverity,
    IntentClassification,
    IntentType,
)
from orchestrator.impact.notices import NO_TESTS
from orchestrator.impact.report import build_report
from orchestrator.impact.tests import by_file
from orchestrator.index import Codebase

# A diff does not say why it was made.
_UNCLASSIFIED = IntentClassification(type=IntentType.FEATURE, confidence=0)
_INTENT = "The changes between two folders"
# The earlier snapshot's other warnings may no longer be true.
_ABOUT_TARGETS = (NoticeKind.NO_TESTS, NoticeKind.UNKNOWN_DEPENDENTS)


def change_report(before: Codebase, after: Codebase, policy: BreakPolicy = DEFAULT_POLICY) -> ImpactReport:
    successors = Successors(before, after, policy)
    breaks = [change.model_copy(update={"excuse": policy.excuse(change)}) for change in detect_breaks(successors)]
    report = build_report(after, _INTENT, _UNCLASSIFIED, edited_targets(successors), breaks, names_disappear=False)
    if removed := removed_targets(successors):
        report = _merged(
            after, report, build_report(before, _INTENT, _UNCLASSIFIED, removed, breaks, names_disappear=True)
        )
    return _with_unverified(report, _unverifiable(successors))


def _merged(after: Codebase, edited: ImpactReport, removed: ImpactReport) -> ImpactReport:
    files: dict[str, AffectedFile] = {}
    for file in sorted(edited.files + removed.files, key=lambda file: (file.hops, file.certainty)):
        if file.path in after.files or not file.hops:
            files.setdefault(file.path, file)
    tests = by_file(edited.tests + [test for test in removed.tests if test.path in after.files])
    targets = removed.targets + edited.targets
    paths, own = [test.path for test in tests], {target.path for target in targets}
    scope = _merged_scope(removed.scope, edited.scope)
    upstream = [path for path in scope.upstream_dependencies if path in files and path not in own]
    changes = {"affected_files": list(files), "upstream_dependencies": upstream, "test_files": paths}
    of_removed = [notice for notice in removed.warnings if notice.kind in _ABOUT_TARGETS]
    warnings = [notice for notice in dict.fromkeys(edited.warnings + of_removed) if notice != NO_TESTS or not tests]
    return edited.model_copy(
        update={
            "targets": targets,
            "files": list(files.values()),
            "tests": tests,
            "test_command": command_for_tests(after, tests),
            "short_test_command": short_command_for_tests(after, tests),
            "scope": scope.model_copy(update=changes),
            "warnings": warnings,
        }
    )


def _merged_scope(first: ImpactScope, second: ImpactScope) -> ImpactScope:
    lists = {name: list(dict.fromkeys(it + getattr(second, name))) for name, it in first if isinstance(it, list)}
    severity = max(first.severity, second.severity, key=list(ImpactSeverity).index)
    return first.model_copy(update={**lists, "severity": severity})


def _unverifiable(successors: Successors) -> list[str]:
    """Source files that could be read before the change and cannot now."""
    before, after = successors.before, successors.after
    sources = [path for path in successors.edited + successors.deleted if before.codebase.files[path].language]
    pairs = [(path, successors.file(path)) for path in sources]
    return [now for path, now in pairs if now and not after.is_readable(now) and before.is_readable(path)]


def _with_unverified(report: ImpactReport, paths: Sequence[str]) -> ImpactReport:
    if not paths:
        return report
    messages = [f"Interface verification failed: {path} no longer parses, or cannot be read." for path in paths]
    notices = [Notice(code="ERR-011", message=message, kind=NoticeKind.UNVERIFIABLE_FILE) for message in messages]
    suggestions = [f"Mend {path}, then check again." for path in paths] + report.compatibility.suggestions
    verdict = CompatibilityResult(is_compatible=False, suggestions=suggestions)
    return report.model_copy(update={"compatibility": verdict, "warnings": notices + report.warnings})
