"""Runs the tests that a change affects, and at the base commit too where that tells something."""

import threading
from contextlib import closing
from pathlib import Path

from orchestrator.changes.governance import GovernanceEngine
from orchestrator.changes.process import Command
from orchestrator.changes.testing.command import detect_test_command, readable_by, takes_files
from orchestrator.changes.testing.imports import ImportRoots
from orchestrator.changes.testing.runner import Runner
from orchestrator.changes.testing.verdict import judge
from orchestrator.changes.workspace import Workspace
from orchestrator.errors import InputError, Notice
from orchestrator.impact.check import check_change
from orchestrator.index import Codebase
from volks.knowledge import graph_for
from volks.messages import TestsChecked, Verify
from volks.settings import Settings
from volks.workspaces import preparation_for

_OUTPUT_KEPT = 12_000
_NAMES_KEPT = 500


def check_tests(
    request: Verify, patches: list[bytes], workspace: Workspace, settings: Settings, stop: threading.Event
) -> TestsChecked:
    tree = workspace.apply(patches)
    changed_files = workspace.changed(workspace.base_tree, tree)
    before, after = (workspace.checkout(each, request.source.repository) for each in (workspace.base_tree, tree))
    files = _affected_tests(request, changed_files, before, after, settings)
    preparation = preparation_for(settings, request.source, settings.test_timeout)
    line = settings.test_command or detect_test_command(preparation.repository or after, files)
    if not line:
        return _untested("No test command was found; give one with --test-command")
    command = Command.parse(line)
    chosen = None if request.full_tests or not takes_files(command) else readable_by(command, files)
    if chosen == []:
        return _untested("No test is known to reach this change; --full-tests runs them all")

    governance = GovernanceEngine(settings.governance)
    decisions = [governance.execute_command(list(each.arguments)) for each in (command, preparation.setup) if each]
    checked = TestsChecked(command=str(command), test_files=chosen or [], decisions=decisions)
    if refused := [str(decision) for decision in decisions if not decision.allowed]:
        return checked.model_copy(update={"error": "; ".join(refused)})
    runner = Runner(command, preparation, ImportRoots(changed_files, [before, after]))
    try:
        results = runner.run(after, chosen, stop)
        compare = request.guard_tests or results.status != 0
        verdict = judge(results, runner.run(before, chosen, stop) if compare else None, guard_tests=request.guard_tests)
    except InputError as error:
        return _could_not_run(checked, str(error), fatal=bool(settings.test_command or settings.setup_command))
    checked = checked.model_copy(update={"output": results.output[-_OUTPUT_KEPT:]})
    if verdict.broken:
        return _could_not_run(checked, verdict.broken, fatal=bool(settings.test_command))

    warnings = [Notice(code="ERR-012", message=verdict.doubt)] if verdict.doubt else []
    if old := verdict.old_failures:
        message = f"{len(old)} already failed at the base commit: {', '.join(old[:5])}{', ...' * (len(old) > 5)}"
        warnings.append(Notice(code="OLD_FAILURES", message=message))
    findings = {
        "verified": verdict.verified,
        "passed": results.passed,
        "new_failures": verdict.new_failures[:_NAMES_KEPT],
        "old_failures": verdict.old_failures[:_NAMES_KEPT],
        "lost": verdict.lost[:_NAMES_KEPT],
        "warnings": warnings,
    }
    return checked.model_copy(update=findings)


def _affected_tests(request: Verify, changed: list[str], before: Path, after: Path, settings: Settings) -> list[str]:
    """Those foreseen from the intent, those that reach the real change, and those that were themselves changed."""
    with closing(graph_for(settings)) as graph:
        reached = check_change(before, after, graph).scope.test_files
        known = {**Codebase.open(before, graph).files, **Codebase.open(after, graph).files}
    edited = [path for path in changed if path in known and known[path].is_test]
    return list(dict.fromkeys([*edited, *reached, *request.test_files]))


def _untested(reason: str) -> TestsChecked:
    return TestsChecked(warnings=[Notice(code="ERR-012", message=reason)])


def _could_not_run(checked: TestsChecked, reason: str, *, fatal: bool) -> TestsChecked:
    """A command that the user gave must work. One that Volks guessed only leaves the run unverified."""
    return checked.model_copy(update={"error": reason} if fatal else {"warnings": _untested(reason).warnings})
