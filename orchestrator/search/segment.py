"""An inverted index of a batch of files, as it is built in memory."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from orchestrator.index import Symbol
from orchestrator.search.passages import Passage, cut
from orchestrator.search.terms import Tokenizer, words


class Field(StrEnum):
    """Where a term stands. It is stored behind this prefix."""

    TEXT = ""
    PATH = "/"
    NAME = ":"
    """Among the terms of a name that the file defines."""
    EXACT = "="
    """Not a term, but a defined name as it is spelled: `get_user`, and also `UserService.get_user`."""


class Postings(NamedTuple):
    files: Sequence[int]
    counts: Sequence[int]
    passages: Sequence[int]
    """Rising, with one item for each occurrence."""


class Segment:
    """Files and passages are numbered from 0, in the order of arrival."""

    def __init__(self) -> None:
        self.keys: list[int] = []
        self.first_passages: list[int] = []
        self.lengths: list[int] = []
        self.outlines: list[list[Passage]] = []
        self.length = 0
        self._file_of_passage: list[int] = []
        # Kept by word, not by term, so that each distinct word is split and stemmed once.
        self._occurrences: dict[Field, dict[str, list[int]]] = {field: defaultdict(list) for field in Field}

    def add(self, key: int, path: str, text: str, definitions: Sequence[Symbol]) -> None:
        first, lines, outline = len(self._file_of_passage), text.split("\n"), list[Passage]()
        in_text = self._occurrences[Field.TEXT]
        for passage, (start, stop, symbol) in enumerate(cut(lines, definitions), first):
            # With its own name added, a method also matches the words of its class.
            found = words("\n".join([symbol or "", *lines[start:stop]]))
            for word in found:
                in_text[word].append(passage)
            outline.append(Passage(start + 1, symbol, len(found)))
        for word in words(path):
            self._occurrences[Field.PATH][word].append(first)
        starts = [passage.line for passage in outline]
        for definition in definitions:
            self._add_name(definition, first + bisect_right(starts, definition.line) - 1)
        self._file_of_passage += [len(self.keys)] * len(outline)
        self.keys.append(key)
        self.first_passages.append(first)
        self.lengths.append(sum(passage.length for passage in outline))
        self.outlines.append(outline)
        self.length += self.lengths[-1]

    def postings(self) -> Iterator[tuple[str, Postings]]:
        """In the order of the terms."""
        tokenizer, by_term = Tokenizer(), defaultdict[str, list[int]](list)
        for field, by_word in self._occurrences.items():
            for word, passages in by_word.items():
                for term in (word,) if field is Field.EXACT else tokenizer[word]:
                    by_term[field + term] += passages
        for term in sorted(by_term):
            passages = sorted(by_term[term])
            counts = Counter(map(self._file_of_passage.__getitem__, passages))
            yield term, Postings(list(counts), list(counts.values()), passages)

    def _add_name(self, definition: Symbol, passage: int) -> None:
        self._occurrences[Field.NAME][definition.short_name].append(passage)
        for name in {definition.name, definition.short_name}:
            self._occurrences[Field.EXACT][name].append(passage)
