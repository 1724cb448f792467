"""Whether a file still parses. JSON, TOML and YAML are checked here, and source files by their language."""

import json
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath

import yaml

from orchestrator.index.languages import conventions_of, is_source


def syntax_fault(path: str, before: str, after: str) -> str | None:
    """A file that did not parse before (a template, JSON with comments) is not held to it."""
    parse = conventions_of(path).check_syntax if is_source(path) else _PARSERS.get(PurePosixPath(path).suffix.lower())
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


def _yaml(text: str) -> object:
    return list(yaml.parse(text, Loader=yaml.SafeLoader))


_PARSERS: dict[str, Callable[[str], object]] = {
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yml": _yaml,
    ".yaml": _yaml,
}
