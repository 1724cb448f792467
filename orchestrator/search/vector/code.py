"""Search over a code repository: its symbols, and the intents and requirements of earlier runs."""

from collections.abc import Sequence
from typing import NamedTuple

from orchestrator.graph.interface import DesignItem
from orchestrator.index import Codebase
from orchestrator.search.symbols import search_symbols
from orchestrator.search.terms import tokenize
from orchestrator.search.vector.ranking import Ranker
from orchestrator.text import decode_text

_SYMBOLS_RERANKED = 30
_LINES_READ = 8
_MAX_DESIGN_ITEMS = 300
_SUMMARY_LENGTH = 200
# The index has seen the whole repository, so its order counts beside that of the few texts compared here.
_INDEX_WEIGHT = 0.8


class CodeHit(NamedTuple):
    kind: str
    """`symbol`, `file`, `intent`, `story` or `requirement`."""
    name: str
    score: float
    path: str | None = None
    line: int | None = None
    run_id: str | None = None


def search_code(
    codebase: Codebase, design: Sequence[DesignItem], query: str, ranker: Ranker, limit: int
) -> list[CodeHit]:
    """Up to `limit` hits in the code, and as many in the design. Only symbols that keywords found are embedded."""
    symbols = search_symbols(codebase, query, max(limit, _SYMBOLS_RERANKED))
    items = _likeliest(design, query)
    passages = [f"{hit.symbol or hit.path}\n{_passage(codebase, hit.path, hit.line)}" for hit in symbols]
    scores = ranker.scores(query, [*passages, *(item.description for item in items)])
    in_code = []
    for hit, score in zip(symbols, scores, strict=False):
        is_exact = f".{hit.symbol}".endswith(f".{query.strip()}")
        score = 1 if is_exact else 1 - (1 - score) * (1 - _INDEX_WEIGHT * hit.score / symbols[0].score)
        kind = "symbol" if hit.symbol else "file"
        in_code.append(CodeHit(kind, hit.symbol or hit.path, round(score, 3), hit.path, hit.line))
    in_design = [
        CodeHit(
            item.kind, " ".join(item.description.split())[:_SUMMARY_LENGTH], round(score, 3), run_id=item.session_id
        )
        for item, score in zip(items, scores[len(symbols) :], strict=True)
        if score
    ]
    return [hit for hits in (in_code, in_design) for hit in sorted(hits, key=lambda hit: -hit.score)[:limit]]


def _likeliest(design: Sequence[DesignItem], query: str) -> list[DesignItem]:
    """Each text once. If there are too many to embed, those that share most words with the query."""
    terms = set(tokenize(query))
    items = {(item.kind, item.description): item for item in design}.values()
    return sorted(items, key=lambda item: -len(terms.intersection(tokenize(item.description))))[:_MAX_DESIGN_ITEMS]


def _passage(codebase: Codebase, path: str, line: int) -> str:
    return "\n".join(decode_text(codebase.read(path)).split("\n")[line - 1 : line - 1 + _LINES_READ])
