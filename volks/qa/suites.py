"""Chooses what to run, from the real diff."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from orchestrator.execution.commands import Command
from orchestrator.index.conventions import Suite
from orchestrator.index.languages import is_source, is_test
from orchestrator.testing.command import detect_suites, given_suite, suites_around
from orchestrator.testing.diff.roles import Role, is_note
from orchestrator.testing.diff.trees import Trees
from orchestrator.testing.language import all_testing, testing_of
from orchestrator.testing.required import files_with
from orchestrator.testing.results import Selection
from orchestrator.testing.runners.choice import takes_files
from orchestrator.text import decode_text
from volks.config.settings import Settings
from volks.protocol.gate import Verify


@dataclass(frozen=True)
class Choice:
    suites: list[tuple[Suite, Selection]]
    has_command: bool
    left_out: list[str]
    """Test files that reach the change, and that none of the commands can run."""


def choose(request: Verify, trees: Trees, checkout: Callable[[], Path], settings: Settings) -> Choice:
    """`checkout` gives one of the branch, which takes time."""
    required = files_with(request.required_tests, trees.roles.test_files, partial(trees.read, trees.branch))
    files = list(filter(is_source, dict.fromkeys([*trees.having(Role.TEST), *request.test_files, *required])))
    unseen = {*trees.having(Role.SETTINGS), *request.unimported}
    unknown = [path for path in trees.changed if path in unseen or _has_unknown_readers(path)]
    if _runs_inline_tests(trees, settings):
        unknown = [path for path in trees.changed if not is_note(path)]
    if settings.test_command:
        suites = [given_suite(settings.test_command, files)]
        whole = suites if unknown else []
    else:
        # The working tree has the user's environment, but only the checkout has a new project.
        root = settings.local_repository(request.source.repository) or checkout()
        suites = detect_suites(root, files, trees.changed) or detect_suites(checkout(), files, trees.changed)
        whole = (suites_around(root, unknown) or suites_around(checkout(), unknown)) if unknown else []
    if request.full_tests:
        whole = [*suites, *whole]
    chosen = {(suite.command, suite.folder): (suite, _selection(suite, trees)) for suite in suites if suite.files}
    if not chosen and suites and not takes_files(Command.parse(suites[0].command)):
        whole = whole or suites[:1]
    for suite in whole:
        key = suite.command, suite.folder
        with_files = chosen[key][0] if key in chosen else suite
        chosen[key] = with_files, Selection()
    covered = {path for suite in suites for path in suite.files}
    return Choice([*chosen.values()], bool(suites or whole), [path for path in files if path not in covered])


def files_named_by(settings: Settings) -> set[str]:
    """Those that the test command starts or reads by itself, such as a script or a Makefile."""
    words = [word for part in Command.parse(settings.test_command or "make").arguments for word in part.split()]
    named = {str(PurePosixPath(word.rpartition("=")[2])) for word in words}
    return {path for path in named if not is_test(path)} | ({"Makefile"} if "make" in words else set())


def _selection(suite: Suite, trees: Trees) -> Selection:
    if not takes_files(Command.parse(suite.command)):
        return Selection()
    others = (path for testing in all_testing() for path in testing.run_together(suite.files, trees.roles.test_files))
    return Selection(tuple(dict.fromkeys([*suite.files, *others])))


def _runs_inline_tests(trees: Trees, settings: Settings) -> bool:
    """Any source file may then be a test, and the graph does not know it for one."""
    texts = [settings.test_command or "", *map(decode_text, trees.runner_settings.values())]
    return any(testing.runs_inline_tests.search(text) for testing in all_testing() for text in texts)


def _has_unknown_readers(path: str) -> bool:
    """The graph knows who imports a source file, but not who reads any other, nor whom a runner's file affects."""
    is_for_the_runner = bool(testing_of(path).implicit_files.fullmatch(path))
    return is_for_the_runner or not (is_source(path) or is_note(path))
