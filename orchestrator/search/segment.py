"""An inverted index of a batch of files, as it is built in memory."""

import struct
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from orchestrator.index import Symbol
from orchestrator.search.passages import Passage, split_passages
from orchestrator.search.terms import Tokenizer, words

_pack = struct.Struct("I").pack


class Field(StrEnum):
    """Where a term stands. It is stored behind this prefix."""

    TEXT = ""
    PATH = "/"
    NAME = ":"
    """Among the terms of a name that the file defines."""
    EXACT = "="
    """Not a term, but a defined name as it is spelled: `get_user`, without its class."""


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
        for passage, (start, stop, symbol) in enumerate(split_passages(lines, definitions), first):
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
