"""The unit of evidence."""

from collections.abc import Mapping
from typing import NamedTuple


class Finding(NamedTuple):
    """One reason to suspect a file. The values of a file's findings add up for each signal."""

    signal: str
    path: str
    value: float
    reason: str = ""
    symbol: str | None = None


def best(scores: Mapping[str, float], count: int) -> list[str]:
    """The keys with the highest scores. Ties go by name, so that no order of storage shows in a result."""
    return sorted(scores, key=lambda key: (-scores[key], key))[:count]
