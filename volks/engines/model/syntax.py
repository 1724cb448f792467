"""Whether a file still parses. Python, JSON, TOML and YAML are checked; the tests judge other languages."""

import json
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath

import yaml

from orchestrator.languages.python import syntax as python


def syntax_fault(path: str, before: str, after: str) -> str | None:
    """A file that did not parse before (a template, JSON with comments) is not held to it."""
    parse = _PARSERS.get(PurePosixPath(path).suffix.lower())
    if not parse or (before.strip() and _fault(parse, before)):
        return None
    return _fault(parse, after)


def _fault(parse: Callable[[str], object], text: str) -> str | None:
    try:
        parse(text)
    except SyntaxError as error:
        return f"{error.msg} in line {error.lineno}: {(error.text or '').strip()}"
    except (ValueError, RecursionError, MemoryError, yaml.YAMLError) as error:
        return " ".join(str(error).split()) or "it is nested too deeply"
    return None


def _python(text: str) -> None:
    # The index accepts syntax that is newer than this interpreter, but the interpreter explains a fault better.
    _, problem = python.parse(text)
    if problem:
        python.parse_strictly(text)


def _yaml(text: str) -> object:
    return list(yaml.parse(text, Loader=yaml.SafeLoader))


_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": _python,
    ".pyi": _python,
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yml": _yaml,
    ".yaml": _yaml,
}
