"""An impact report on one screen."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from orchestrator.impact.models import ImpactReport
from orchestrator.text import printable
from volks.cli.render.sections import Section, heading, sections

_MIN_HEIGHT = 24
# With more lines than this, sections are set apart by blank ones.
_ROOMY = 30
# For the last line, and the prompt under it.
_SPARE_LINES = 2


def print_report(report: ImpactReport, console: Console, everything: bool = False) -> None:
    """Shows as many rows of each section as fit, and counts the rest. Off a terminal, no line is cut."""
    parts = sections(report, everything)
    width = console.width if console.is_terminal and not everything else None
    top = [line for text in heading(report) for line in _safe(text).wrap(console, console.width)]
    height = max(console.height, _MIN_HEIGHT) - _SPARE_LINES - len(top)
    counts = [len(part.rows) for part in parts]
    is_spaced = everything or height > _ROOMY or _fits_whole(parts, width, height - len(parts))
    if not everything:
        counts = _fit(parts, width, height - len(parts) if is_spaced else height)
    lines: list[Text] = []
    for part, count in zip(parts, counts, strict=True):
        if is_spaced:
            lines.append(Text())
        lines += part.lines(count, width)
    is_cut = any(count < len(part.rows) for part, count in zip(parts, counts, strict=True))
    is_cut |= bool(report.short_test_command) and not everything
    for line in top:
        line.rstrip()
        console.print(line, soft_wrap=True)
    for line in map(_safe, lines):
        if width and line.cell_len > width:
            line.truncate(width, overflow="ellipsis")
            is_cut = True
        console.print(line, soft_wrap=True)
    if is_cut:
        console.print(Text("--all shows everything", "dim"))


def _fit(parts: Sequence[Section], width: int | None, height: int) -> list[int]:
    """Deals out rows in turn, by each section's share, until the screen is full."""
    counts = [0] * len(parts)
    heights = [len(part.lines(0, width)) for part in parts]
    growing = [at for at, part in enumerate(parts) if part.rows]
    while growing:
        at = min(growing, key=lambda at: counts[at] / parts[at].share)
        counts[at] += 1
        grown = len(parts[at].lines(counts[at], width))
        if sum(heights) - heights[at] + grown > height and counts[at] > 1:
            counts[at] -= 1
            growing.remove(at)
            continue
        heights[at] = grown
        if counts[at] == len(parts[at].rows):
            growing.remove(at)
    return counts


def _fits_whole(parts: Sequence[Section], width: int | None, height: int) -> bool:
    if sum(len(part.rows) for part in parts) > height:
        return False
    return sum(len(part.lines(len(part.rows), width)) for part in parts) <= height


def _safe(text: Text) -> Text:
    """Names and reasons come from the repository, and must not steer the terminal."""
    shown = printable(text.plain).replace("\n", " ")
    return text if shown == text.plain else Text(shown)
