"""Python's formatters, linters and type checkers."""

from pathlib import Path

from orchestrator.index.projects import manifest_text, reader_in
from orchestrator.testing.language import Tool
from orchestrator.testing.tools import is_there

_SUFFIXES = (".py", ".pyi")
_HOOKS = ".pre-commit-config.yaml"
# That Ruff lints a project does not mean that it formats it.
_RUFF_FORMAT = (
    "pyproject.toml:[tool.ruff.format]",
    "*ruff.toml:[format]",
    f"{_HOOKS}:ruff-format",
    "Makefile:ruff format",
)
_MYPY_SETTINGS = ("mypy.ini:[mypy]", ".mypy.ini:[mypy]", "pyproject.toml:[tool.mypy]", "setup.cfg:[mypy]")

FORMATTERS = (
    Tool("ruff format --force-exclude", _RUFF_FORMAT, _SUFFIXES),
    Tool("black --quiet", ("pyproject.toml:[tool.black]", f"{_HOOKS}:id: black"), _SUFFIXES),
)


def checks(root: Path) -> list[Tool]:
    return [
        Tool("ruff check --output-format concise", ("ruff.toml", ".ruff.toml", "pyproject.toml:[tool.ruff")),
        Tool("flake8", (".flake8", "setup.cfg:[flake8]", "tox.ini:[flake8]")),
        Tool("pyright", ("pyrightconfig.json", "pyproject.toml:[tool.pyright]")),
        _mypy(root),
    ]


def _mypy(root: Path) -> Tool:
    """It must be told what to check, unless its settings do."""
    file, _, heading = next((sign for sign in _MYPY_SETTINGS if is_there(root, sign)), "").partition(":")
    section = manifest_text(reader_in(root), "", file).partition(heading)[2].partition("\n[")[0] if heading else ""
    keys = {line.partition("=")[0].strip() for line in section.splitlines()}
    return Tool("mypy" if keys & {"files", "packages", "modules"} else "mypy .", _MYPY_SETTINGS)
