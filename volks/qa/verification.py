"""Runs the tests that a change affects, and at the base commit too where that tells something."""

import threading
from contextlib import closing
from pathlib import Path

from orchestrator.changes.governance import GovernanceEngine
from orchestrator.errors import InputError, Notice
from orchestrator.execution.commands import Command
from orchestrator.index import Codebase
from orchestrator.index.conventions import Suite
from orchestrator.testing.command import detect_suites, given_suite, takes_files
from orchestrator.testing.edits import EditedTests
from orchestrator.testing.imports import ImportRoots
from orchestrator.testing.runner import Runner
from orchestrator.testing.verdict import judge
from orchestrator.vcs.workspace import Workspace
from volks.agent.graph import graph_for
from volks.agent.workspaces import preparation_for
from volks.config.settings import Settings
from volks.protocol.messages import TestsChecked, Verify

_OUTPUT_KEPT = 12_000
_NAMES_KEPT = 500


def check_tests(
    request: Verify, patches: list[bytes], workspace: Workspace, settings: Settings, stop: threading.Event
) -> TestsChecked:
    tree = workspace.apply(patches)
    changed_files = workspace.changed(workspace.base_tree, tree)
    before, after = (workspace.checkout(each, request.source.repository) for each in (workspace.base_tree, tree))
    files, edits = _affected_tests(request, changed_files, before, after, settings)
    preparation = preparation_for(settings, request.source, settings.test_timeout)
    if settings.test_command:
        suites = [given_suite(settings.test_command, files)]
    else:
        # The working tree has the user's environment, but only the checkout has a new project.
        suites = detect_suites(preparation.repository or after, files, changed_files)
        suites = suites or detect_suites(after, files, changed_files)
    if not request.full_tests:
        suites = [suite for suite in suites if suite.files] or suites[:1]
    if not suites:
        return _untested("No test command was found; give one with --test-command")
    checks: list[TestsChecked] = []
    for suite in suites:
        if checks:  # A checkout is prepared only once.
            before, after = (
                workspace.checkout(each, request.source.repository) for each in (workspace.base_tree, tree)
            )
        command, roots = Command.parse(suite.command), ImportRoots(changed_files, [before, after])
        runner = Runner(command, preparation.for_command(command, after), roots, suite.folder)
        checks.append(_check(request, runner, suite, edits, (before, after), settings, stop))
    run = {path for suite in suites for path in suite.files}
    return _joined(checks, [path for path in files if path not in run])


def _check(
    request: Verify,
    runner: Runner,
    suite: Suite,
    edits: EditedTests,
    checkouts: tuple[Path, Path],
    settings: Settings,
    stop: threading.Event,
) -> TestsChecked:
    command, preparation, (before, after) = runner.command, runner.preparation, checkouts
    chosen = None if request.full_tests or not takes_files(command) else list(suite.files)
    if chosen == []:
        return _untested("No test is known to reach this change; --full-tests runs them all")

    governance = GovernanceEngine(settings.governance)
    decisions = [governance.execute_command(list(each.arguments)) for each in (command, preparation.setup) if each]
    checked = TestsChecked(command=str(suite), test_files=chosen or [], decisions=decisions)
    if refused := [str(decision) for decision in decisions if not decision.allowed]:
        return checked.model_copy(update={"error": "; ".join(refused)})
    try:
        results = runner.run(after, chosen, stop)
        compare = request.guard_tests or results.status != 0 or results.failures
        base = runner.run(before, chosen, stop) if compare else None
    except InputError as error:
        return _could_not_run(checked, str(error), fatal=bool(settings.test_command or settings.setup_command))
    verdict = judge(results, base, guard_tests=request.guard_tests, affected=suite.files)
    checked = checked.model_copy(update={"output": results.output[-_OUTPUT_KEPT:]})
    if verdict.broken:
        return _could_not_run(checked, verdict.broken, fatal=bool(settings.test_command))

    warnings = [Notice(code="ERR-012", message=verdict.doubt)] if verdict.doubt else []
    if old := verdict.old_failures:
        warnings.append(
            Notice(code="OLD_FAILURES", message=_count_with_examples(old, "already failed at the base commit"))
        )
    if results.names_passes and (absent := [path for path in chosen or () if not results.mentions(path)]):
        warnings.append(Notice(code="NOT_RUN", message=_count_with_examples(absent, "test files were not run")))
    if edits.rewritten:
        warnings.append(
            Notice(code="TESTS_EDITED", message=_count_with_examples(edits.rewritten, "of the existing tests changed"))
        )
    # Counts alone would miss a test that was swapped for another.
    lost = verdict.lost if results.names_passes else edits.deleted or verdict.lost
    findings = {
        "verified": verdict.verified,
        "passed": results.passed,
        "new_failures": verdict.new_failures[:_NAMES_KEPT],
        "old_failures": verdict.old_failures[:_NAMES_KEPT],
        "lost": lost[:_NAMES_KEPT],
        "warnings": warnings,
    }
    return checked.model_copy(update=findings)


def _joined(checks: list[TestsChecked], left_out: list[str]) -> TestsChecked:
    """The change is verified only if every command says so, and no test that it reaches was left out."""
    lists = ("test_files", "new_failures", "old_failures", "lost", "decisions", "warnings")
    joined = {name: [item for check in checks for item in getattr(check, name)] for name in lists}
    joined["warnings"] = [*dict.fromkeys(joined["warnings"])]
    if left_out:
        message = _count_with_examples(
            left_out, "of the test files that reach the change had no command for their language"
        )
        joined["warnings"].append(Notice(code="ERR-012", message=message))
    return TestsChecked(
        verified=all(check.verified for check in checks) and not left_out,
        error=next((check.error for check in checks if check.error), None),
        command=" && ".join(check.command for check in checks if check.command) or None,
        passed=sum(check.passed for check in checks),
        output="\n".join(check.output for check in sorted(checks, key=lambda it: not it.verified))[-_OUTPUT_KEPT:],
        **joined,
    )


def _affected_tests(
    request: Verify, changed: list[str], before: Path, after: Path, settings: Settings
) -> tuple[list[str], EditedTests]:
    """Those that U:Ar chose, and those that were themselves changed."""
    with closing(graph_for(settings)) as graph:
        old, new = Codebase.open(before, graph), Codebase.open(after, graph)
        known = {**old.files, **new.files}
        edited = [path for path in changed if path in known and known[path].is_test]
        edits = EditedTests.between(old, new, edited if request.guard_tests else ())
    return list(dict.fromkeys([*edited, *request.test_files])), edits


def _count_with_examples(tests: list[str], what: str) -> str:
    return f"{len(tests)} {what}: {', '.join(tests[:5])}{', ...' * (len(tests) > 5)}"


def _untested(reason: str) -> TestsChecked:
    return TestsChecked(warnings=[Notice(code="ERR-012", message=reason)])


def _could_not_run(checked: TestsChecked, reason: str, *, fatal: bool) -> TestsChecked:
    """A command that the user gave must work. One that Volks guessed only leaves the run unverified."""
    return checked.model_copy(update={"error": reason} if fatal else {"warnings": _untested(reason).warnings})
