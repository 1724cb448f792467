"""Okapi BM25: its two formulas, and an index for a collection that fits in memory."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar

from orchestrator.search.terms import tokenize

Key = TypeVar("Key", bound=Hashable)

_K1 = 1.2
_B = 0.75


def rarity(matching: int, total: int) -> float:
    """The inverse document frequency of a term that `matching` of `total` documents hold. Always above zero."""
    return math.log(1 + (total - matching + 0.5) / (matching + 0.5))


def length_norm(length: int, mean_length: float) -> float:
    """Grows with a document's length. A term that it holds `n` times scores `rarity * n / (n + length_norm)`."""
    return _K1 * (1 - _B + _B * length / (mean_length or 1))


class BM25(Generic[Key]):
    """`BM25({key: text}).search("words")`. Nothing is stored."""

    def __init__(self, documents: Mapping[Key, str]) -> None:
        counts = {key: Counter(tokenize(text)) for key, text in documents.items()}
        mean_length = sum(count.total() for count in counts.values()) / (len(counts) or 1)
        self._length_norms = {key: length_norm(count.total(), mean_length) for key, count in counts.items()}
        self._postings: dict[str, dict[Key, int]] = defaultdict(dict)
        for key, count in counts.items():
            for term, times in count.items():
                self._postings[term][key] = times

    def search(self, query: str, limit: int = 10) -> list[tuple[Key, float]]:
        """The documents that share a term with `query`, with their scores, best first. Ties keep the given order."""
        scores = dict.fromkeys(self._length_norms, 0.0)
        for term in dict.fromkeys(tokenize(query)):
            postings = self._postings.get(term, {})
            weight = rarity(len(postings), len(scores))
            for key, times in postings.items():
                scores[key] += weight * times / (times + self._length_norms[key])
        return sorted((pair for pair in scores.items() if pair[1]), key=lambda pair: -pair[1])[:limit]
