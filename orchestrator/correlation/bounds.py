"""Chooses what of a trace goes into a packet, and says what was left out."""

from collections import Counter
from dataclasses import dataclass, replace

from orchestrator.correlation.digest import utf16_length
from orchestrator.correlation.paths import MAX_PATH_LENGTH, is_portable
from orchestrator.correlation.redaction import Redactor
from orchestrator.correlation.schema import CONTROL_CHARACTER
from orchestrator.correlation.trace import FileEvent, SessionTurn, Trace


@dataclass(frozen=True)
class Bounds:
    inputs: int
    links: int

    def tighter(self) -> "Bounds":
        return Bounds(self.inputs * 3 // 4, self.links * 3 // 4)


WHOLE = Bounds(inputs=500, links=2_000)
BATCH = Bounds(inputs=20, links=48)
"""What an analyzer is given. It fits the default `context_tokens`."""


def bounded(trace: Trace, bounds: Bounds, redactor: Redactor) -> Trace:
    turns = _newest(trace.turns, bounds.inputs)
    nameable = [[link for link in dict.fromkeys(turn.links) if _can_name(link.path, redactor)] for turn in turns]
    kept = _most_important(nameable, bounds.links)
    found, named = sum(len(set(turn.links)) for turn in turns), sum(map(len, nameable))
    cuts = [
        (len(trace.turns) - len(turns), "Older inputs left out, with all that they led to"),
        (found - named, "File links left out because the path is outside the repository or cannot be written here"),
        (named - sum(map(len, kept)), "File links left out for size; reads and a file's later hunks went first"),
    ]
    return replace(
        trace,
        turns=[replace(turn, links=links) for turn, links in zip(turns, kept, strict=True)],
        limitations=[f"{what}: {count}." for count, what in cuts if count] + trace.limitations,
    )


def _newest(turns: list[SessionTurn], most: int) -> list[SessionTurn]:
    """A run's intent is its oldest input, and is the last to go."""
    parents = {id(turn.parent) for turn in turns}
    ranked = sorted(range(len(turns)), key=lambda n: (id(turns[n]) not in parents, -n))
    return [turns[n] for n in sorted(ranked[:most])]


def _most_important(links: list[list[FileEvent]], most: int) -> list[list[FileEvent]]:
    """Changes before reads, one change of every file before a second of any, and the turns in rotation."""
    ranked = []
    for turn, own in enumerate(links):
        seen: Counter[tuple[str, bool]] = Counter()
        for position, link in enumerate(own):
            seen[link.path, link.is_change] += 1
            ranked.append((not link.is_change, seen[link.path, link.is_change], position, -turn))
    chosen = {(-turn, position) for *_, position, turn in sorted(ranked)[:most]}
    return [[link for position, link in enumerate(own) if (turn, position) in chosen] for turn, own in enumerate(links)]


def _can_name(path: str, redactor: Redactor) -> bool:
    writable = utf16_length(path) <= MAX_PATH_LENGTH and not CONTROL_CHARACTER.search(path)
    is_unicode = path.encode(errors="replace").decode() == path
    return writable and is_unicode and is_portable(path) and not redactor.holds_secret(path)
