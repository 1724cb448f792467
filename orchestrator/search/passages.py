"""Cuts a file into passages: one for each definition, and runs of lines where there is none."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from orchestrator.index import Symbol

_RUN_LINES = 40
_COMMENT_MARKS = ("#", "//", "/*", "*")


class Passage(NamedTuple):
    """It ends where the next one starts."""

    line: int
    symbol: str | None
    length: int
    """In words."""


def split_passages(lines: Sequence[str], definitions: Sequence[Symbol]) -> Iterator[tuple[int, int, str | None]]:
    """Yields (start, stop, symbol): slices that cover `lines`. A class gets the lines outside its methods."""
    owners: list[str | None] = [None] * len(lines)
    for symbol in sorted(definitions, key=lambda symbol: symbol.start_line - symbol.end_line):
        if symbol.kind == "attribute" or (symbol.kind == "variable" and symbol.parent):
            continue
        stop = min(symbol.end_line, len(lines))
        start = min(symbol.start_line - 1, stop)
        while start and lines[start - 1].lstrip().startswith(_COMMENT_MARKS):
            start -= 1
        while stop < len(lines) and not lines[stop].strip():
            stop += 1
        owners[start:stop] = [symbol.name] * (stop - start)
    start = 0
    for owner, run in groupby(owners):
        stop = start + len(list(run))
        step = stop - start if owner else _RUN_LINES
        yield from ((at, min(at + step, stop), owner) for at in range(start, stop, step))
        start = stop
