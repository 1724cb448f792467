"""What a signal reports, and how a file's reports add up."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Evidence(NamedTuple):
    """One reason why a file may need the edit."""

    signal: str
    path: str
    value: float
    reason: str = ""
    symbol: str | None = None


def signal_values(evidence: Iterable[Evidence]) -> dict[str, float]:
    """A file's features. The logarithm lets ten pieces of one kind count for less than ten times one."""
    totals = defaultdict[str, float](float)
    for piece in evidence:
        totals[piece.signal] += piece.value
    return {signal: total if total <= 1 else 1 + math.log(total) for signal, total in totals.items()}


def top_keys(scores: Mapping[str, float], count: int) -> list[str]:
    """The keys with the highest scores. Ties go by name, so that no order of storage shows in a result."""
    return sorted(scores, key=lambda key: (-scores[key], key))[:count]
