"""Finds the formatter, the linters and the type checkers that a project has set up."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from orchestrator.execution.commands import Command
from orchestrator.languages.typescript.language import SUFFIXES
from orchestrator.text import decode_text

_INSTALLED_IN = (".venv/bin", "venv/bin", "node_modules/.bin")


class _Tool(NamedTuple):
    command: str
    signs: Sequence[str]
    """Each is the glob of a file, which may be followed by a colon and text that the file must hold."""
    suffixes: tuple[str, ...] = ()
    """Of the files that a formatter can be given."""


_PYTHON = (".py", ".pyi")
_HOOKS = ".pre-commit-config.yaml"
_RUFF = ("ruff.toml", ".ruff.toml", "pyproject.toml:[tool.ruff")
# That Ruff lints a project does not mean that it formats it.
_RUFF_FORMAT = (
    "pyproject.toml:[tool.ruff.format]",
    "*ruff.toml:[format]",
    f"{_HOOKS}:ruff-format",
    "Makefile:ruff format",
)
_PRETTIER = (".prettierrc*", "prettier.config.*", 'package.json:"prettier"')
_FORMATTERS = (
    _Tool("ruff format --force-exclude", _RUFF_FORMAT, _PYTHON),
    _Tool("black --quiet", ("pyproject.toml:[tool.black]", f"{_HOOKS}:id: black"), _PYTHON),
    _Tool("biome format --write", ("biome.json*",), (*SUFFIXES, ".json", ".css")),
    _Tool("prettier --write --ignore-unknown", _PRETTIER, (*SUFFIXES, ".json", ".css", ".scss", ".vue")),
    _Tool("gofmt -w", ("go.mod",), (".go",)),
)
_CHECKS = (
    _Tool("ruff check --output-format concise", _RUFF),
    _Tool("flake8", (".flake8", "setup.cfg:[flake8]", "tox.ini:[flake8]")),
    _Tool("pyright", ("pyrightconfig.json", "pyproject.toml:[tool.pyright]")),
    _Tool("eslint .", ("eslint.config.*", ".eslintrc*")),
    _Tool("biome lint", ("biome.json*",)),
    _Tool("tsc --noEmit --pretty false", ("tsconfig.json",)),
    _Tool("go vet ./...", ("go.mod",)),
)
_MYPY_SETTINGS = ("mypy.ini:[mypy]", ".mypy.ini:[mypy]", "pyproject.toml:[tool.mypy]", "setup.cfg:[mypy]")


def detect_formatter(root: Path) -> str | None:
    return next(iter(_commands(root, _FORMATTERS)), None)


def detect_checks(root: Path) -> list[str]:
    return _commands(root, [*_CHECKS, _mypy(root)])


def formattable(command: Command, paths: Iterable[str]) -> list[str]:
    """A formatter takes any file that it is handed for its own language. One that is not known gets them all."""
    names = {Path(word).name for word in command.arguments}
    known = next((tool for tool in _FORMATTERS if tool.command.split()[0] in names), None)
    return [path for path in paths if not known or path.endswith(known.suffixes)]


def _mypy(root: Path) -> _Tool:
    """It must be told what to check, unless its settings do."""
    file, _, heading = next((sign for sign in _MYPY_SETTINGS if _is_there(root, sign)), "").partition(":")
    section = _text(root / file).partition(heading)[2].partition("\n[")[0] if heading else ""
    keys = {line.partition("=")[0].strip() for line in section.splitlines()}
    return _Tool("mypy" if keys & {"files", "packages", "modules"} else "mypy .", _MYPY_SETTINGS)


def _commands(root: Path, tools: Iterable[_Tool]) -> list[str]:
    """Those that are both set up and installed. They name no folder outside the repository."""
    commands = []
    for tool in tools:
        program = tool.command.split()[0]
        places = [f"{folder}/" for folder in _INSTALLED_IN if (root / folder / program).exists()]
        if (places or shutil.which(program)) and any(_is_there(root, sign) for sign in tool.signs):
            commands.append(next(iter(places), "") + tool.command)
    return commands


def _is_there(root: Path, sign: str) -> bool:
    pattern, _, text = sign.partition(":")
    return any(text in _text(path) for path in root.glob(pattern))


def _text(path: Path) -> str:
    return decode_text(path.read_bytes()) if path.is_file() else ""
