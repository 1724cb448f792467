"""Keeps files as sorted and as formatted as they were, in a project that has Ruff, isort or Black set up."""

import json
import re
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

from orchestrator.index import Codebase
from orchestrator.index.language import folders_above
from orchestrator.text import decode_text

_SETTINGS = ("pyproject.toml", "ruff.toml", ".ruff.toml", "setup.cfg", "tox.ini", ".isort.cfg")
# Imports and `__all__` in order, no import twice, and the usual blank lines.
_MENDED = ("I001", "RUF022", "F811", "E302", "E303", "E305", "W391")
_IMPORT = re.compile(rb"\b(?:from|import)\b(?:.*\\\r?\n)*.*")
_SECONDS = 120


def in_project_style(codebase: Codebase, edited: Mapping[str, bytes], origins: Mapping[str, str]) -> dict[str, bytes]:
    """`origins` gives, for a new path, the file whose style it should have. What was untidy before stays so."""
    settings = {path: codebase.read(path) for path in codebase.files if path.rpartition("/")[2] in _SETTINGS}
    said = b"\n".join([*settings.values(), *map(str.encode, settings)])
    files = {path: data for path, data in edited.items() if path.endswith((".py", ".pyi")) and data}
    if not files or not re.search(rb"\[tool\.(?:ruff|black|isort)\b|\[isort\]|ruff\.toml|\.isort\.cfg", said):
        return {}
    with tempfile.TemporaryDirectory(prefix="volks-") as scratch:
        ruff = _Ruff(Path(scratch), said)
        before = {path: codebase.read(origins.get(path, path)) for path in files}
        ruff.write(dict.fromkeys(_importable(codebase, files, before), b"") | settings)
        try:
            ruff.write(before)
            untidy, unformatted = ruff.with_findings(files), ruff.unformatted(before)
            ruff.write(files)
            ruff.mend(files.keys() - untidy)
            ruff.format(files.keys() - unformatted)
        except (OSError, ValueError, subprocess.SubprocessError):  # Such as settings for another version of Ruff.
            return {}
        return {path: ruff.read(path) for path in files}


def _importable(codebase: Codebase, *versions: Mapping[str, bytes]) -> set[str]:
    """Ruff tells the project's own modules from libraries by which files exist. These are all that it may look for."""
    statements = b" ".join(found for files in versions for data in files.values() for found in _IMPORT.findall(data))
    names = set(re.findall(r"\w+", decode_text(statements)))
    above = {folder for files in versions for path in files for folder in folders_above(path)}
    found: dict[str, str] = {}
    for path in (path for path, file in codebase.files.items() if file.language == "python"):
        folder, _, name = path.rpartition("/")
        stem = name.partition(".")[0]
        if stem in names or (stem == "__init__" and (folder in above or folder.rpartition("/")[2] in names)):
            found[path] = path
        for outer in folders_above(path):  # One file is enough to make a folder exist.
            if outer.rpartition("/")[2] in names:
                found.setdefault(outer, path)
    return set(found.values())


class _Ruff:
    """It works on a copy, and runs none of the project's code."""

    def __init__(self, folder: Path, settings: bytes) -> None:
        self._folder = folder
        self._rules = ["--extend-select", "I001"] if re.search(rb"isort(?:\]|\.cfg)", settings) else []
        black_width = re.search(rb"\[tool\.black\][^\[]*?line[-_]length *= *(\d+)", settings)
        self._width = ["--line-length", black_width[1].decode()] if black_width else []

    def write(self, files: Mapping[str, bytes]) -> None:
        for path, data in files.items():
            (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / path).write_bytes(data)

    def read(self, path: str) -> bytes:
        return (self._folder / path).read_bytes()

    def with_findings(self, paths: Collection[str]) -> set[str]:
        findings = json.loads(self._run(["check", "--no-fix", "--output-format", "json", *self._rules], paths))
        root = self._folder.resolve()
        relevant = (each for each in findings if each["code"] in _MENDED)
        return {Path(each["filename"]).resolve().relative_to(root).as_posix() for each in relevant}

    def unformatted(self, files: Mapping[str, bytes]) -> set[str]:
        self.format(files)
        return {path for path, data in files.items() if self.read(path) != data}

    def mend(self, paths: Collection[str]) -> None:
        self._run(["check", "--fix", "--no-unsafe-fixes", "--fixable", ",".join(_MENDED), *self._rules], paths)

    def format(self, paths: Collection[str]) -> None:
        self._run(["format"], paths)

    def _run(self, arguments: list[str], paths: Collection[str]) -> bytes:
        if not paths:
            return b"[]"
        command = [find_ruff_bin(), *arguments, "--no-cache", *self._width, "--", *sorted(paths)]
        return subprocess.run(command, cwd=self._folder, capture_output=True, timeout=_SECONDS, check=False).stdout
