"""What handlers return to the bus, and what it reports."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from bus.message import CXPMessage


@dataclass(frozen=True)
class RunState:
    version: int
    """The version that was read, or 0 if the run had no state. The bus stores the next one."""
    data: bytes


@dataclass(frozen=True)
class Outcome:
    """Takes effect in one atomic step with the acknowledgement, or not at all."""

    messages: Sequence[CXPMessage] = ()
    delayed: Sequence[tuple[float, CXPMessage]] = ()
    """Pairs of seconds to wait and the message to send then."""
    state: RunState | None = None
    """If another handler has written the state since it was read, this handler is run again."""
    finished: bool = False
    """Ends the run: its handlers are stopped, its messages are no longer handled, and its retention starts."""


Handler = Callable[[CXPMessage], Awaitable[Outcome]]


@dataclass(frozen=True)
class DeadLetter:
    id: str
    inbox: str
    reason: str
    data: bytes
    run_id: str | None
    """None if the entry never became part of a run."""


@dataclass(frozen=True)
class InboxStatus:
    waiting: int
    in_progress: int
    oldest_age: float
    """Seconds that the oldest waiting message has waited; 0 if there is none."""
    consumers: int
    """How many are alive."""


@dataclass(frozen=True)
class RunActivity:
    worked: float
    """Seconds in which a cancellable consumer was handling one of its messages."""
    pending: int
    """Its messages that wait, are being handled, or are delayed."""


@dataclass(frozen=True)
class Counters:
    """Totals since the namespace was created."""

    retries: int
    dead_letters: int
