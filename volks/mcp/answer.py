"""Fits ranked lists into a budget of tokens, and says what was left out."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from orchestrator.text import printable
from volks.llm.provider import BYTES_PER_TOKEN

DEFAULT_TOKENS = 2_000

_LONGEST_LINE = 400
_ROOM_FOR_OMISSIONS = 70


def fit(headline: str, sections: Mapping[str, Sequence[str]], max_tokens: int) -> str:
    """Each section is best first. They take turns, so that a long one cannot crowd out the others."""
    sections = {title: lines for title, lines in sections.items() if lines}
    longest = _LONGEST_LINE * max(1, max_tokens // DEFAULT_TOKENS)
    headline = _tidy(headline, longest)
    room = max_tokens * BYTES_PER_TOKEN - _size(headline) - sum(_size(t) + _ROOM_FOR_OMISSIONS for t in sections)
    shown: dict[str, list[str]] = {title: [] for title in sections}
    full: set[str] = set()
    for row in zip_longest(*sections.values()):
        for title, line in zip(sections, row, strict=True):
            if line is None or title in full:
                continue
            if _size(line := _tidy(line, longest)) > room:
                full.add(title)
            else:
                shown[title].append(line)
                room -= _size(line)
    parts = [headline]
    for title, lines in shown.items():
        left_out = len(sections[title]) - len(lines)
        omission = [f"... {left_out} more left out; raise max_tokens to see them"] if left_out else []
        parts.append("\n".join([f"{title} ({len(sections[title])}):", *lines, *omission]))
    return "\n\n".join(parts)


def _tidy(line: str, longest: int) -> str:
    line = printable(line)
    return line if len(line) <= longest else f"{line[:longest]} [cut]"


def _size(text: str) -> int:
    return len(text.encode()) + 1
