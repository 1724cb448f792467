"""Finds a repository's test commands, and hands them the chosen test files."""

from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from orchestrator.execution.commands import Command
from orchestrator.index.conventions import Suite
from orchestrator.index.languages import all_conventions, by_language, conventions_of, is_source
from orchestrator.index.projects import manifest_text, reader_in

PLACEHOLDER = "{tests}"


def detect_suites(root: Path, test_files: Sequence[str] = (), changed_files: Sequence[str] = ()) -> list[Suite]:
    """Those of the languages that the tests are in; without tests, of those that changed; or else of all."""
    files_by_language = {conventions_of(group[0]): group for group in by_language(test_files)} or {
        conventions_of(group[0]): [] for group in by_language(changed_files)
    }
    languages = files_by_language or {conventions: [] for conventions in all_conventions()}
    suites = [suite for language, files in languages.items() for suite in language.suites(root, files)]
    left = [path for path in test_files if not any(path in suite.files for suite in suites)]
    if (left or not suites) and "\ntest:" in "\n" + manifest_text(reader_in(root), "", "Makefile"):
        suites.append(Suite("make test", files=left))
    return suites


def suites_around(root: Path, paths: Collection[str]) -> list[Suite]:
    """For each file, the whole suites of the innermost project that holds it. A file of no project concerns all."""
    suites = detect_suites(root)
    found: list[Suite] = []
    for path in paths:
        around = [suite for suite in suites if PurePosixPath(path).is_relative_to(suite.folder)]
        innermost = max((suite.folder for suite in around), key=len, default=None)
        found += [suite for suite in suites if innermost in (None, suite.folder) and suite not in found]
    return found


def given_suite(line: str, test_files: Sequence[str]) -> Suite:
    """A known runner gets only the files of its own language."""
    runner = runner_of(Command.parse(line))
    readable = [
        path for path in test_files if not runner or (is_source(path) and runner in conventions_of(path).runners)
    ]
    return Suite(line, files=readable)


def runner_of(command: Command) -> str | None:
    """The runner that takes test files as arguments. Another command, such as `make test`, runs whole."""
    names = [Path(word).name for word in command.arguments]
    if names[0] in ("make", "tox", "nox", "sh", "bash") or "discover" in names:
        return None
    return next((name for name in names if any(name in each.runners for each in all_conventions())), None)


def with_files(command: Command, files: Sequence[str]) -> Command:
    """No files means the whole suite."""
    files = [f"./{path}" if path.startswith(("-", "@")) else path for path in files]
    if not command.has_placeholder(PLACEHOLDER):
        return command.extended(*files) if runner_of(command) else command
    return command.filled(PLACEHOLDER, files)
