"""Finds the interpreter and the runner that a repository's tests need."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from orchestrator.index.conventions import Suite

RUNNERS = ("pytest", "py.test", "unittest")

_ENVIRONMENT_FOLDERS = (".venv", "venv", "env", ".env")
_MARKERS = ("pyproject.toml", "*/pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "*.py", "*/*.py", "src/*/*.py")


def suites(root: Path, test_files: Sequence[str]) -> list[Suite]:
    has_python = test_files or any(next(root.glob(marker), None) for marker in _MARKERS)
    return [Suite(_command(root, test_files), files=test_files)] if has_python else []


def _command(root: Path, test_files: Sequence[str]) -> str:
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
