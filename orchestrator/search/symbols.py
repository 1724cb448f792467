"""Keyword search over the definitions of a codebase."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from orchestrator.index import Codebase
from orchestrator.search.keywords import KeywordIndex, Query, open_keywords
from orchestrator.search.segment import Field
from orchestrator.search.terms import tokenize, words

_MAX_TERMS = 100
_MIN_FILES_READ = 50
_TEST_DISCOUNT = 0.6


class SymbolHit(NamedTuple):
    path: str
    symbol: str | None
    """None for text outside any definition, as in a document."""
    line: int
    """Where the passage starts, with the comments and decorators above a definition."""
    score: float
    """Comparable within one search only."""


def search_symbols(codebase: Codebase, query: str, limit: int = 10) -> list[SymbolHit]:
    """The best definitions and passages for `query`, best first; none if no word of it is found."""
    terms = dict.fromkeys(tokenize(query)[:_MAX_TERMS], 1.0)
    name = ".".join(words(query)) if len(query.split()) == 1 else ""
    with open_keywords(codebase) as index:
        files = Counter(index.score_files(terms))
        files.update(index.score_files(terms, Field.NAME))
        best = sorted(files, key=lambda path: (-files[path], path))[: max(limit, _MIN_FILES_READ)]
        paths = {*best, *index.counts(name.rpartition(".")[2], Field.EXACT)}
        hits = [hit for path in paths for hit in _hits(index, path, terms, name)]
    hits = [hit._replace(score=hit.score * _TEST_DISCOUNT) if codebase.files[hit.path].is_test else hit for hit in hits]
    distinct: dict[tuple[str, str | None], SymbolHit] = {}
    for hit in sorted(hits, key=lambda hit: (-hit.score, hit.path, hit.line)):
        distinct.setdefault((hit.path, hit.symbol), hit)
    return list(distinct.values())[:limit]


def _hits(index: KeywordIndex, path: str, terms: Query, name: str) -> Iterator[SymbolHit]:
    """A term counts again where it is part of a defined name, and the very name that was asked for beats all else."""
    scores = Counter(index.score_passages([path], terms)[path])
    for term in terms:
        scores.update(dict.fromkeys(index.passages_with(path, term, Field.NAME), index.rarity(term) / 2))
    unbeatable = 1 + 2 * sum(map(index.rarity, terms))
    named = index.passages_with(path, name.rpartition(".")[2], Field.EXACT)
    scores.update({p: unbeatable for p in named if "." not in name or f".{p.symbol}".endswith(f".{name}")})
    return (SymbolHit(path, passage.symbol, passage.line, score) for passage, score in scores.items())
