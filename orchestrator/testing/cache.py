"""Keeps what a tree's tests showed, for later repair rounds and runs. It holds names and outcomes, never output."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from orchestrator.testing.language import all_testing
from orchestrator.testing.results import Outcome, Results, file_of
from orchestrator.testing.runner import Runner

MAX_AGE_SECONDS = 86_400

_VERSION = 1
# They differ between two shells of one user.
_VOLATILE = {"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "WINDOWID", "TERM_SESSION_ID", "TMUX_PANE", "SSH_TTY"}


class _Stored(BaseModel):
    files: list[str] | None
    status: int
    outcomes: dict[str, Outcome]
    unnamed_passes: int
    unnamed_skips: int


class ResultCache:
    def __init__(self, folder: Path, runner: Runner, holds_secret: Callable[[str], bool]) -> None:
        self._folder = folder
        self._holds_secret = holds_secret
        self._setup = _digest(_VERSION, _setup_of(runner))

    def find(self, tree: str, files: list[str] | None) -> Results | None:
        """A run of more files serves too, if its tests are named by their files."""
        for stored in self._stored(tree):
            if stored.files == files:
                return Results(stored.status, "", stored.outcomes, stored.unnamed_passes, stored.unnamed_skips)
            outcomes = {name: outcome for name, outcome in stored.outcomes.items() if file_of(name) in (files or ())}
            is_explained = stored.status == 0 or "failed" in stored.outcomes.values()
            if files and is_explained and set(map(file_of, outcomes)) == set(files):
                return Results(stored.status if "failed" in outcomes.values() else 0, "", outcomes)
        return None

    def keep(self, tree: str, files: list[str] | None, results: Results) -> None:
        """A run that showed nothing is not kept: the user will mend the cause, in a way that cannot be seen here."""
        if results.stopped_early or results.gap or results.failed_to_compile or not results.passed:
            return
        if self._holds_secret("\n".join(results.outcomes)):  # A test's name shows its parameters.
            return
        stored = _Stored(
            files=files, **{name: getattr(results, name) for name in _Stored.model_fields if name != "files"}
        )
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._drop_old()
            with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self._folder, delete=False) as file:
                json.dump(stored.model_dump(), file)
            Path(file.name).replace(self._folder / f"{self._setup}-{tree}-{_digest(files)}.json")

    def forget(self, tree: str) -> None:
        for path in self._folder.glob(f"{self._setup}-{tree}-*.json"):
            path.unlink(missing_ok=True)

    def _stored(self, tree: str) -> Iterator[_Stored]:
        for path in self._folder.glob(f"{self._setup}-{tree}-*.json"):
            with suppress(OSError, ValueError):
                if not _is_old(path):
                    yield _Stored.model_validate(json.loads(path.read_bytes()))

    def _drop_old(self) -> None:
        for path in filter(_is_old, self._folder.iterdir()):
            path.unlink(missing_ok=True)


def _setup_of(runner: Runner) -> list[object]:
    """All but the tree that results depend on, as far as that can be seen."""
    preparation = runner.preparation
    variables = {**preparation.environment, **runner.command.variables}
    settings = [runner.command.arguments, runner.folder, runner.junit_xml, preparation.setup, preparation.repository]
    steady = sorted((name, value) for name, value in variables.items() if name not in _VOLATILE)
    changed_at = [(str(path), path.stat().st_mtime_ns) for path in _installed(runner) if path.exists()]
    return [*settings, preparation.sandbox.setting, steady, changed_at]


def _installed(runner: Runner) -> Iterator[Path]:
    """The folders that change when a package is installed, and what is brought into each checkout."""
    preparation, program = runner.preparation, runner.command.arguments[0]
    root = preparation.repository or Path(os.devnull)
    search_path = [""] if "/" in program else preparation.environment.get("PATH", "").split(os.pathsep)
    places = [root / runner.folder / folder / program for folder in search_path]
    prefixes = [place.parent.parent for place in places if place.exists()][:1]
    for testing in all_testing():
        yield from testing.installed(prefixes, root, runner.folder)
    for name in [*preparation.copy_paths, *preparation.link_paths]:
        yield root / name


def _is_old(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > MAX_AGE_SECONDS


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:24]
