"""Finds the interpreter and the runner that a repository's tests need."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from orchestrator.index.conventions import Suite

RUNNERS = ("pytest", "py.test", "unittest")

ENVIRONMENT_FOLDERS = (".venv", "venv", "env", ".env")
_OWN_MARKERS = ("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "*.py")
_DEEPER_MARKERS = ("*/pyproject.toml", "*/*.py", "src/*/*.py")


def suites(root: Path, test_files: Sequence[str]) -> list[Suite]:
    """A nested project with an environment of its own is tested with that, in its own folder."""
    files_by_project: dict[str, list[str]] = {}
    for path in test_files:
        nested = (folder for folder in PurePosixPath(path).parents[:-1] if _interpreter_in(root / folder))
        files_by_project.setdefault(str(next(nested, "")), []).append(path)
    if not test_files:
        folders = sorted(file.parent for file in root.glob("*/pyproject.toml"))
        files_by_project = {folder.name: [] for folder in folders if _interpreter_in(folder)}
        markers = _OWN_MARKERS if files_by_project else (*_OWN_MARKERS, *_DEEPER_MARKERS)
        if any(next(root.glob(marker), None) for marker in markers):
            files_by_project = {"": [], **files_by_project}
    return [Suite(_command(root / folder), folder, files) for folder, files in files_by_project.items()]


def _interpreter_in(project: Path) -> Path | None:
    return next(filter(Path.exists, (project / folder / "bin/python" for folder in ENVIRONMENT_FOLDERS)), None)


def _command(project: Path) -> str:
    if python := _interpreter_in(project):
        has_pytest = python.with_name("pytest").exists()
    elif pytest := shutil.which("pytest") or shutil.which("pytest", path=Path(sys.executable).parent):
        return shlex.join([pytest, "-q"])
    else:
        python, has_pytest = Path(shutil.which("python3") or sys.executable), False
    return shlex.join([str(python), "-m", *(("pytest", "-q") if has_pytest else ("unittest",))])
