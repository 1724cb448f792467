"""The code that may read a file which is not code: a query, a template, a fixture."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from orchestrator.impact.models import Target
from orchestrator.index import Codebase

_MAX_FILES = 50


def readers_of(codebase: Codebase, paths: Iterable[str]) -> list[Target]:
    """The definitions with a string that ends in the file's name; failing that, in its stem or its folder's name."""
    data = [PurePosixPath(path) for path in paths if path in codebase.files and not codebase.files[path].language]
    if not data:
        return []
    sources = {path: codebase.read(path) for path, file in codebase.files.items() if file.language and file.digest}
    found: list[Target] = []
    for path in data[:_MAX_FILES]:
        attempts = ([*_naming(codebase, sources, word)] for word in (path.name, path.stem, path.parent.name) if word)
        found += next(filter(None, attempts), [])
    return [*dict.fromkeys(found)]


def _naming(codebase: Codebase, sources: dict[str, bytes], name: str) -> Iterator[Target]:
    word = name.encode(errors="replace")
    in_string = re.compile(rb"""["'`/]%b/?["'`]""" % re.escape(word))
    for path, source in sources.items():
        for found in in_string.finditer(source) if word in source else ():
            line = source.count(b"\n", 0, found.start()) + 1
            around = [each for each in codebase.definitions(path) if each.start_line <= line <= each.end_line]
            yield Target(path=path, symbol=around[-1].name if around else None)
