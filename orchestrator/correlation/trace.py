"""What was observed, before it is bounded, redacted and given refs. A run and a transcript both become one."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Outcome = Literal["passed", "failed", "unknown"]


@dataclass(frozen=True)
class FileEvent:
    """One thing that happened to a file. Only `hunk` and `blob-delta` say that its content changed."""

    kind: Literal["hunk", "blob-delta", "edit-target", "read", "planned"]
    path: str
    summary: str = ""
    """Never the file's content."""
    event: str = ""
    """Tells apart changes that look alike. Turns that hold equal links share one change."""
    shared: bool = False
    """Other turns changed the file too, and this change may be theirs."""

    @property
    def is_delta(self) -> bool:
        return self.kind in ("hunk", "blob-delta")

    @property
    def is_change(self) -> bool:
        return self.is_delta or self.kind == "edit-target"


@dataclass
class SessionTurn:
    """An input, and what happened until the next one of its session."""

    session: str
    index: int
    text: str
    start: datetime | None = None
    end: datetime | None = None
    links: list[FileEvent] = field(default_factory=list)
    commit: tuple[str, str] | None = None
    """The id and subject of the commit that holds its deltas."""
    artifacts: list[str] = field(default_factory=list)
    validations: list[tuple[str, Outcome]] = field(default_factory=list)
    parent: "SessionTurn | None" = None
    """The turn whose plan this one is a task of."""


@dataclass
class Trace:
    label: str
    turns: list[SessionTurn] = field(default_factory=list)
    """Oldest first."""
    roots: list[str] = field(default_factory=list)
    """Where the repository was, with forward slashes. They are never written to a packet."""
    limitations: list[str] = field(default_factory=list)


def merged(traces: list[Trace]) -> Trace:
    """Of two copies of one session, the later trace's turns count."""
    turns = {(turn.session, turn.index): turn for trace in traces for turn in trace.turns}
    ordered, latest = [], float("-inf")
    for turn in turns.values():
        # A turn without a time stays behind the one before it, and so does a task behind its run.
        latest = turn.start.timestamp() if turn.start and not turn.parent else latest
        ordered.append((latest, turn))
    return Trace(
        label=traces[0].label,
        turns=[turn for _, turn in sorted(ordered, key=lambda pair: pair[0])],
        roots=[root for trace in traces for root in trace.roots],
        limitations=[text for trace in traces for text in trace.limitations],
    )


def hunk_summary(position: str, marks: list[str]) -> str:
    """`marks` are the first characters of its lines."""
    return f"{position} {marks.count('+')} added, {marks.count('-')} removed"
