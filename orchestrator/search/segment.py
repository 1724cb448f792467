"""An inverted index of a batch of files, as it is built in memory."""

import struct
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from orchestrator.index import Symbol
from orchestrator.search.terms import Tokenizer, words

_RUN_LINES = 40
_COMMENT_MARKS = ("#", "//", "/*", "*")
_pack = struct.Struct("I").pack


class Field(StrEnum):
    """Where a term stands. It is stored behind this prefix."""

    TEXT = ""
    PATH = "/"
    NAME = ":"
    """Among the terms of a name that the file defines."""
    EXACT = "="
    """Not a term, but a defined name as it is spelled: `get_user`, without its class."""


class Passage(NamedTuple):
    """A definition, or a run of lines where there is none. It ends where the next one starts."""

    line: int
    symbol: str | None
    length: int
    """In words."""


class Postings(NamedTuple):
    """The files that hold a term, and how often each does."""

    files: Sequence[int]
    counts: Sequence[int]
    passages: Sequence[int]
    """Rising, with one item for each occurrence."""

    @classmethod
    def of(cls, occurrences: Iterable[int], file_of_passage: Sequence[int]) -> "Postings":
        """Sorting and counting wait until a term is asked for, because most terms never are."""
        passages = sorted(occurrences)
        counts = Counter(map(file_of_passage.__getitem__, passages))
        return cls([*counts], [*counts.values()], passages)


class Segment:
    """Files and passages are numbered from 0, in the order of arrival."""

    def __init__(self) -> None:
        self.keys: list[int] = []
        self.first_passages: list[int] = []
        self.lengths: list[int] = []
        self.outlines: list[list[Passage]] = []
        self.length = 0
        self.file_of_passage: list[int] = []
        # Kept by word, not by term, so that each distinct word is split and stemmed once.
        self._occurrences: dict[Field, dict[str, list[bytes]]] = defaultdict(lambda: defaultdict(list))

    def add(self, key: int, path: str, text: str, definitions: Sequence[Symbol]) -> None:
        first, lines, outline = len(self.file_of_passage), text.split("\n"), list[Passage]()
        in_text = self._occurrences[Field.TEXT]
        for passage, (start, stop, symbol) in enumerate(_split_passages(lines, definitions), first):
            # With its own name added, a method also matches the words of its class.
            found = words("\n".join([symbol or "", *lines[start:stop]]))
            packed = _pack(passage)
            for word in found:
                in_text[word].append(packed)
            outline.append(Passage(start + 1, symbol, len(found)))
        in_path, exact = self._occurrences[Field.PATH], self._occurrences[Field.EXACT]
        for word in words(path):
            in_path[word].append(_pack(first))
        starts = [passage.line for passage in outline]
        for definition in definitions:
            passage = first + bisect_right(starts, definition.line) - 1
            exact[definition.short_name].append(_pack(passage))
        self.file_of_passage += [len(self.keys)] * len(outline)
        self.keys.append(key)
        self.first_passages.append(first)
        self.lengths.append(sum(passage.length for passage in outline))
        self.outlines.append(outline)
        self.length += self.lengths[-1]

    def occurrences(self) -> dict[str, bytes]:
        """For each term, the passage of every occurrence, in no order, as 32-bit numbers."""
        tokenizer, by_term, names = Tokenizer(), defaultdict[str, list[bytes]](list), self._occurrences[Field.EXACT]
        for field, by_word in {**self._occurrences, Field.NAME: names}.items():
            prefix, is_exact = field.value, field is Field.EXACT
            for word, passages in by_word.items():
                packed = b"".join(passages)
                for term in (word,) if is_exact else tokenizer[word]:
                    by_term[prefix + term].append(packed)
        return {term: b"".join(parts) for term, parts in by_term.items()}


def _split_passages(lines: Sequence[str], definitions: Sequence[Symbol]) -> Iterator[tuple[int, int, str | None]]:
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
