"""BM25 over the files and passages of one snapshot."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from operator import countOf

from orchestrator.errors import GraphUnavailableError, InputError
from orchestrator.home import volks_home
from orchestrator.index import Codebase
from orchestrator.index.garbage import paused_gc
from orchestrator.search.bm25 import length_norm, rarity
from orchestrator.search.indexing import SnapshotSegment, segments_for
from orchestrator.search.segment import Field, Passage, Postings
from orchestrator.search.store import SegmentStore

Query = Mapping[str, float]
"""Terms and their weights."""

_TYPICAL_PASSAGE_WORDS = 80


@contextmanager
def open_keywords(codebase: Codebase) -> Iterator["KeywordIndex"]:
    """Brings the stored index up to date with `codebase`. Open it for each search: it remembers what it has read."""
    path = volks_home() / "keywords.sqlite"
    try:
        with paused_gc(), closing(SegmentStore(path)) as store:
            yield KeywordIndex(store, segments_for(codebase, store))
    except GraphUnavailableError as error:
        if str(path) not in str(error):
            raise
        raise InputError(f"cannot use {path} ({error.__cause__}); it is only a cache, and safe to delete") from error


class KeywordIndex:
    """Every statistic counts the snapshot's files alone, whatever else their segments hold."""

    def __init__(
        self, store: SegmentStore, parts: list[SnapshotSegment], snapshot: "KeywordIndex | None" = None
    ) -> None:
        self._store = store
        self._parts = {part.stored.segment: part for part in parts}
        self._snapshot = snapshot or self
        self._places = {path: (part.stored, n) for part in parts for n, path in enumerate(part.paths) if path}
        self.lengths = {path: stored.lengths[number] for path, (stored, number) in self._places.items()}
        """Every file, with its length in words."""
        self._mean_length = sum(self.lengths.values()) / (sum(map(bool, self.lengths.values())) or 1)
        self._postings: dict[str, dict[int, Postings]] = snapshot._postings if snapshot else {}
        self._rarities: dict[str, float] = {}
        self._counts: dict[str, dict[str, int]] = {}
        self._files: dict[str, tuple[int, int, list[Passage]]] = {}

    def within(self, paths: Collection[str]) -> "KeywordIndex":
        """An index that finds these files alone. A term is still as rare as it is in the whole snapshot."""
        parts = [
            SnapshotSegment(c, [path if path in paths else "" for path in served]) for c, served in self._parts.values()
        ]
        return KeywordIndex(self._store, parts, self._snapshot)

    def load(self, terms: Iterable[str], field: Field = Field.TEXT) -> None:
        """Reads many terms at once, which is quicker than as each is needed."""
        found = {field + term: dict[int, Postings]() for term in terms if field + term not in self._postings}
        for segment, part in self._parts.items() if found else ():
            for term, postings in self._store.postings(part.stored, found).items():
                found[term][segment] = postings
        self._postings |= found

    def counts(self, term: str, field: Field = Field.TEXT) -> dict[str, int]:
        """How often each file holds the term."""
        if (counts := self._counts.get(field + term)) is None:
            self.load([term], field)
            counts = self._counts[field + term] = {}
            for segment, postings in self._postings[field + term].items():
                paths = map(self._parts[segment].paths.__getitem__, postings.files)
                counts.update(zip(paths, postings.counts, strict=True))
            counts.pop("", None)
        return counts

    def rarity(self, term: str, field: Field = Field.TEXT) -> float:
        if field + term not in self._rarities:
            self.load([term], field)
            holders = 0
            for segment, postings in self._postings[field + term].items():
                paths = map(self._snapshot._parts[segment].paths.__getitem__, postings.files)
                holders += len(postings.files) - countOf(paths, "")
            self._rarities[field + term] = rarity(holders, len(self._snapshot.lengths))
        return self._rarities[field + term]

    def score_files(self, query: Query, field: Field = Field.TEXT) -> dict[str, float]:
        """The files that hold any of the terms."""
        self.load(query, field)
        paths = set[str]().union(*(self.counts(term, field) for term in query))
        scores = dict.fromkeys(paths, 0.0)
        # A long file does not have a long path.
        norms = {
            path: 0 if field is Field.PATH else length_norm(self.lengths[path], self._mean_length) for path in paths
        }
        for term, weight in query.items():
            weight *= self.rarity(term, field)
            for path, count in self.counts(term, field).items():
                scores[path] += weight * count / (count + norms[path])
        return scores

    def score_passages(self, paths: Iterable[str], query: Query) -> dict[str, dict[Passage, float]]:
        """For each of the files, the passages that hold any of the terms."""
        terms = [(term, weight * self.rarity(term), self.counts(term)) for term, weight in query.items()]
        return {path: self._score_passages(path, terms) for path in paths}

    def passages_with(self, path: str, term: str, field: Field = Field.TEXT) -> list[Passage]:
        """The file's passages that hold the term, in order."""
        if not (count := self.counts(term, field).get(path)):
            return []
        _, first, outline = self._file(path)
        return [outline[number - first] for number in self._occurrences(path, field + term, count)]

    def outline(self, path: str) -> list[Passage]:
        return self._file(path)[2]

    def _score_passages(self, path: str, terms: list[tuple[str, float, dict[str, int]]]) -> dict[Passage, float]:
        _, first, outline = self._file(path)
        norms = {n: length_norm(passage.length, _TYPICAL_PASSAGE_WORDS) for n, passage in enumerate(outline, first)}
        scores = defaultdict[int, float](float)
        for term, weight, counts in terms:
            if path in counts:
                for number, count in self._occurrences(path, term, counts[path]).items():
                    scores[number] += weight * count / (count + norms[number])
        return {outline[number - first]: scores[number] for number in sorted(scores)}

    def _occurrences(self, path: str, stored_term: str, count: int) -> Counter[int]:
        segment, first, _ = self._file(path)
        passages = self._postings[stored_term][segment].passages
        start = bisect_left(passages, first)
        return Counter(passages[start : start + count])

    def _file(self, path: str) -> tuple[int, int, list[Passage]]:
        """Its segment, the number of its first passage there, and its passages."""
        if path not in self._files:
            stored, number = self._places[path]
            outline = self._store.outline(stored.segment, number)
            self._files[path] = (stored.segment, stored.first_passages[number], outline)
        return self._files[path]
