"""Runs tests to see what they run, and keeps that as the repository's trace."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing

from pydantic import BaseModel

from orchestrator.changes.governance import GovernanceEngine
from orchestrator.errors import InputError, Notice, VolksError
from orchestrator.execution.commands import Command
from orchestrator.impact.file_kinds import wanted_files
from orchestrator.impact.models import ChosenTest
from orchestrator.impact.traces.parts import is_traced
from orchestrator.impact.traces.store import has_pinned_recordings, trace_file
from orchestrator.index import Codebase
from orchestrator.index.files import Files
from orchestrator.index.languages import package_folder
from orchestrator.testing.checkouts import Checkouts, LanguageVariables
from orchestrator.testing.command import detect_suites
from orchestrator.testing.language import testing_of
from orchestrator.testing.recordings import Recordings
from orchestrator.testing.results import Results, Selection
from orchestrator.testing.runner import Runner
from orchestrator.text import last_line
from orchestrator.vcs.workspace import Workspace
from volks.agent.graph import graph_for
from volks.agent.workspaces import preparation_for
from volks.config.settings import Settings
from volks.protocol.messages import Source

_OUTPUT_SHOWN = 300
_FILES_FOR_EVIDENCE = 30


class TraceSummary(BaseModel):
    commit: str
    command: str
    passed: int
    failed: int
    test_files: int
    tests: int
    """Those that were recorded. The cases of a parametrized test count as one."""
    unsure_tests: int
    """Of those, how many may run more than was seen."""
    call_sites: int
    seconds: float


def trace_tests(
    workspace: Workspace, source: Source, settings: Settings, stop: threading.Event, files: Sequence[str] | None = None
) -> TraceSummary:
    """Traces these test files at the base commit, or else all. Raises `InputError` if no test ran."""
    started = time.monotonic()
    with closing(graph_for(settings)) as graph:
        codebase = Codebase.open(workspace.checkout(workspace.base_tree, source.repository), graph)
        line = _command_line(codebase, source, settings, files)
        results = _run(Command.parse(line), codebase, workspace, source, settings, stop, files)
        if not results.ran and not any("::" in name for name in results.outcomes):
            said = last_line(results.output)[:_OUTPUT_SHOWN]
            raise InputError(f"{line} {results.ending} without running a test: {said}")
        recordings = Recordings(codebase)
        recordings.read(results)
        if recordings.test_files:
            recordings.store(pinned=files is None)
    return TraceSummary(
        commit=source.commit,
        command=line,
        passed=results.passed,
        failed=len(results.failures),
        test_files=len(recordings.test_files),
        tests=sum(len(each.tests) - 1 for each in recordings.test_files),
        unsure_tests=sum((each.unsure >> 1).bit_count() for each in recordings.test_files),
        call_sites=len(recordings.calls),
        seconds=round(time.monotonic() - started, 1),
    )


def trace_likeliest(
    tests: Sequence[ChosenTest], workspace: Workspace, source: Source, settings: Settings, stop: threading.Event
) -> bool:
    """Traces the first of these files that no trace chose, and tells whether that recorded anything."""
    files = [test.path for test in tests if not test.observed and testing_of(test.path).records_calls]
    try:
        return bool(files and trace_tests(workspace, source, settings, stop, files[:_FILES_FOR_EVIDENCE]).tests)
    except InputError:
        return False  # The gate runs the same command, and says what is wrong with it.


def has_trace(workspace: Workspace, source: Source) -> bool:
    """Whether `volks trace` has run. Observing slows the tests, so the gate does it for nobody else."""
    return has_pinned_recordings(trace_file(workspace.repository_name(source.repository)))


def update_trace(files: Files, results: Results, settings: Settings) -> list[Notice]:
    """Adds what the run showed, if it was observed. `files` are those of the tree that it ran on."""
    if not results.reports:
        return []
    try:
        with closing(graph_for(settings)) as graph:
            recordings = Recordings(Codebase.open(files, graph))
            recordings.read(results)
            if recordings.test_files:
                recordings.store(pinned=False)
    except VolksError as error:
        return [Notice(code="NOT_MEASURED", message=f"The trace was not updated: {error}")]
    return []


def _command_line(codebase: Codebase, source: Source, settings: Settings, files: Sequence[str] | None) -> str:
    if settings.test_command:
        return settings.test_command
    tests = [path for path in files or codebase.files if codebase.files[path].is_test and is_traced(codebase, path)]
    suites = detect_suites(settings.local_repository(source.repository) or codebase.root, tests) if tests else []
    if not suites:
        raise InputError("No Python tests were found, and only those can be traced; give --test-command if there are")
    return suites[0].command


def _run(
    command: Command,
    codebase: Codebase,
    workspace: Workspace,
    source: Source,
    settings: Settings,
    stop: threading.Event,
    files: Sequence[str] | None,
) -> Results:
    preparation = preparation_for(settings, source, settings.test_timeout)
    for each in filter(None, (command, preparation.setup)):
        decision = GovernanceEngine(settings.governance).execute_command(list(each.arguments))
        if not decision.allowed:
            raise InputError(str(decision))
    runner = Runner(command, preparation, LanguageVariables(_packaged(codebase), codebase.files))
    checkout = Checkouts(workspace, source.repository, preparation, [command], stop).of(workspace.base_tree)
    results = runner.run(checkout, Selection(None if files is None else tuple(files)), stop, observe=True)
    if stop.is_set():
        raise InputError("The tests were stopped")
    return results


def _packaged(codebase: Codebase) -> list[str]:
    """The packages that the tests must import from the checkout, even where a copy is installed."""
    return sorted(path for path in wanted_files(codebase.files, "") if package_folder(path))
