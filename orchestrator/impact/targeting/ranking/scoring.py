"""From evidence to candidates, each with a score, a symbol and a reason."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from orchestrator.impact.models import Candidate
from orchestrator.impact.targeting.ranking.model import load_model
from orchestrator.index.languages import conventions_of

MAX_CANDIDATES = 10

_REASONS_SHOWN = 3
_WORDING = frozenset({"title_in_file", "text_in_file", "title_in_names", "text_in_path", "text_in_passages"})
# Every candidate shares some words. What points at this file in particular makes the better reason and symbol.
_WORDING_DISCOUNT = 0.3


class Evidence(NamedTuple):
    """One reason why a file may need the edit."""

    signal: str
    path: str
    value: float
    reason: str = ""
    symbol: str | None = None


def rank(shortlist: Mapping[str, list[Evidence]]) -> list[Candidate]:
    """A candidate's score is its estimated chance of being the place, if the place is on the shortlist."""
    model = load_model()
    values = {path: signal_values(evidence) for path, evidence in shortlist.items()}
    sums = {path: model.score(values[path]) for path in shortlist}
    total = sum(map(math.exp, sums.values()))
    return [
        Candidate(
            path=path,
            symbol=_symbol(shortlist[path]),
            score=round(math.exp(sums[path]) / total, 4),
            reason=_reason(shortlist[path], model.slopes(values[path])),
        )
        for path in top_keys(sums, MAX_CANDIDATES)
    ]


def signal_values(evidence: Iterable[Evidence]) -> dict[str, float]:
    """A file's features. The logarithm lets ten pieces of one kind count for less than ten times one."""
    totals = defaultdict[str, float](float)
    for piece in evidence:
        totals[piece.signal] += piece.value
    return {signal: total if total <= 1 else 1 + math.log(total) for signal, total in totals.items()}


def top_keys(scores: Mapping[str, float], count: int) -> list[str]:
    """The keys with the highest scores. Ties go by name, so that no order of storage shows in a result."""
    return sorted(scores, key=lambda key: (-scores[key], key))[:count]


def _symbol(evidence: list[Evidence]) -> str | None:
    votes = defaultdict[str, float](float)
    for piece in evidence:
        if piece.symbol and piece.symbol != conventions_of(piece.path).export_list:
            votes[piece.symbol] += _strength(piece)
    return next(iter(top_keys(votes, 1)), None)


def _reason(evidence: list[Evidence], slopes: Mapping[str, float]) -> str:
    """The strongest reasons, one of each kind."""
    reasons: dict[str, str] = {}
    for piece in sorted(evidence, key=lambda piece: -slopes[piece.signal] * _strength(piece)):
        if piece.reason and piece.reason not in reasons.values():
            reasons.setdefault("in_file" if piece.signal.endswith("in_file") else piece.signal, piece.reason)
    return "; ".join(list(reasons.values())[:_REASONS_SHOWN]) or "shares words with the intent"


def _strength(piece: Evidence) -> float:
    return piece.value * _WORDING_DISCOUNT if piece.signal in _WORDING else piece.value
