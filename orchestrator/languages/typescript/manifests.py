"""Reads package.json and tsconfig.json, and matches the patterns in them."""

import json
import re
from collections.abc import Iterable
from typing import Any

from orchestrator.index.language import Sources
from orchestrator.text import decode_text

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")


def read_json(sources: Sources, path: str) -> dict[str, Any]:
    """With comments and trailing commas. A file that is missing or broken says nothing."""
    file = sources.files.get(path)
    text = decode_text(sources.read(path)) if file and file.digest else "{}"
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda found: found[1] or "", text)
    try:
        return table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """Of a field that holds one string or a list of them."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def best_match(patterns: Iterable[str], name: str) -> tuple[str, str] | None:
    """The pattern that equals the name, or else the one with the longest start, and what its `*` stands for."""
    matches = []
    for pattern in patterns:
        start, star, end = pattern.partition("*")
        if pattern == name:
            return pattern, ""
        if star and name.startswith(start) and name[len(start) :].endswith(end):
            matches.append((len(start), len(end), pattern, name[len(start) : len(name) - len(end)]))
    return max(matches)[2:] if matches else None
