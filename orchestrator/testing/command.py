"""Finds a repository's test command, and hands it the chosen test files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.execution.commands import Command
from orchestrator.index.conventions import Suite
from orchestrator.index.languages import CONVENTIONS, by_language, conventions_of, is_source
from orchestrator.text import decode_text

PLACEHOLDER = "{tests}"


def detect_suites(root: Path, test_files: Sequence[str] = (), changed_files: Sequence[str] = ()) -> list[Suite]:
    """Those of the languages that the tests are in; without tests, of those that changed; or else of all."""
    files_by_language = (
        {conventions_of(group[0]): group for group in by_language(test_files)}
        or {conventions_of(group[0]): [] for group in by_language(changed_files)}
        or {conventions: [] for conventions in CONVENTIONS.values()}
    )
    suites = [suite for language, files in files_by_language.items() for suite in language.suites(root, files)]
    left = [path for path in test_files if not any(path in suite.files for suite in suites)]
    if (left or not suites) and "\ntest:" in "\n" + _text(root / "Makefile"):
        suites.append(Suite("make test", files=left))
    return suites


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
    return next((name for name in names if any(name in each.runners for each in CONVENTIONS.values())), None)


def takes_files(command: Command) -> bool:
    return runner_of(command) is not None or any(PLACEHOLDER in word for word in command.arguments)


def with_files(command: Command, files: Sequence[str]) -> Command:
    """No files means the whole suite."""
    files = [f"./{path}" if path.startswith(("-", "@")) else path for path in files]
    if not any(PLACEHOLDER in word for word in command.arguments):
        return replace(command, arguments=(*command.arguments, *(files if runner_of(command) else ())))
    return command.filled(PLACEHOLDER, files)


def _text(path: Path) -> str:
    return decode_text(path.read_bytes()) if path.is_file() else ""
