"""Finds a repository's test command, and hands it the chosen test files."""

import json
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.changes.process import Command
from orchestrator.index.languages import by_language
from orchestrator.index.typescript.language import SUFFIXES as _SCRIPT_SUFFIXES
from orchestrator.text import decode_text

PLACEHOLDER = "{tests}"

_SUFFIXES_BY_RUNNER = {
    "pytest": (".py",),
    "py.test": (".py",),
    "unittest": (".py",),
    "jest": _SCRIPT_SUFFIXES,
    "vitest": _SCRIPT_SUFFIXES,
}
_ENVIRONMENT_FOLDERS = (".venv", "venv", "env", ".env")
_PYTHON_MARKERS = (
    "pyproject.toml",
    "*/pyproject.toml",
    "setup.cfg",
    "pytest.ini",
    "tox.ini",
    "*.py",
    "*/*.py",
    "src/*/*.py",
)


def detect_test_command(root: Path, test_files: Sequence[str] = ()) -> str | None:
    """`test_files` decides between the languages of a mixed repository."""
    scripts_only = bool(test_files) and all(path.endswith(_SCRIPT_SUFFIXES) for path in test_files)
    python_tests = [path for path in test_files if path.endswith(".py")]
    if python_tests or (not scripts_only and any(next(root.glob(marker), None) for marker in _PYTHON_MARKERS)):
        return _python_command(root, python_tests)
    return _script_command(root) or ("make test" if "\ntest:" in "\n" + _text(root / "Makefile") else None)


def detect_test_commands(root: Path, test_files: Sequence[str]) -> list[str]:
    """One for each language that the files are in."""
    lines = (detect_test_command(root, group) for group in by_language(test_files) or [[]])
    return [*dict.fromkeys(filter(None, lines))]


def runner_of(command: Command) -> str | None:
    """The runner that takes test files as arguments. Another command, such as `make test`, runs whole."""
    names = [Path(word).name for word in command.arguments]
    if names[0] in ("make", "tox", "nox", "sh", "bash") or "discover" in names:
        return None
    return next((name for name in names if name in _SUFFIXES_BY_RUNNER), None)


def takes_files(command: Command) -> bool:
    return runner_of(command) is not None or any(PLACEHOLDER in word for word in command.arguments)


def readable_by(command: Command, files: Sequence[str]) -> list[str]:
    suffixes = _SUFFIXES_BY_RUNNER.get(runner_of(command) or "", "")
    return [path for path in files if path.endswith(suffixes)]


def with_files(command: Command, files: Sequence[str]) -> Command:
    """No files means the whole suite."""
    files = [f"./{path}" if path.startswith(("-", "@")) else path for path in files]
    if not any(PLACEHOLDER in word for word in command.arguments):
        return replace(command, arguments=(*command.arguments, *(files if runner_of(command) else ())))
    return command.filled(PLACEHOLDER, files)


def _python_command(root: Path, test_files: Sequence[str]) -> str:
    """The environment nearest to the tests comes first, since a repository may hold several projects."""
    if test_files:
        projects = [root / parent for parent in Path(test_files[0]).parents]
    else:
        projects = [root, *sorted(file.parent for file in root.glob("*/pyproject.toml"))]
    own = [project / folder / "bin/python" for project in projects for folder in _ENVIRONMENT_FOLDERS]
    if python := next((path for path in own if path.exists()), None):
        has_pytest = python.with_name("pytest").exists()
    elif pytest := shutil.which("pytest") or shutil.which("pytest", path=Path(sys.executable).parent):
        return shlex.join([pytest, "-q"])
    else:
        python, has_pytest = Path(shutil.which("python3") or sys.executable), False
    return shlex.join([str(python), "-m", *(("pytest", "-q") if has_pytest else ("unittest",))])


def _script_command(root: Path) -> str | None:
    if (root / "node_modules/.bin/vitest").exists():
        return "node_modules/.bin/vitest run"
    if (root / "node_modules/.bin/jest").exists():
        return "node_modules/.bin/jest"
    try:
        script = json.loads(_text(root / "package.json"))["scripts"]["test"]
    except (ValueError, KeyError, TypeError):
        return None
    return None if "no test specified" in str(script) else "npm test"


def _text(path: Path) -> str:
    return decode_text(path.read_bytes()) if path.is_file() else ""
