"""The timings and limits of a bus."""

import random
from dataclasses import dataclass

_DAY = 24 * 3600.0


@dataclass(frozen=True)
class Policy:
    """Times are in seconds. Every client of one namespace should use the same policy."""

    attempts: int = 4
    """The first try and its retries."""
    backoff: float = 0.5
    """The longest wait before the first retry. It doubles with each further one."""
    heartbeat: float = 0.5
    """How often a consumer renews its hold, and learns of cancelled runs."""
    reclaim_after: float = 15.0
    """How long a consumer may be silent before others take its messages."""
    patience: float = 10.0
    """How long a call waits for a lost Redis to return. Consumers wait for ever, and `connect` does not wait."""
    max_message_bytes: int = 4 * 2**20
    queue_limit: int = 1000
    """How many unfinished runs, or messages waiting in one inbox, make `send(limited=True)` refuse."""
    keep_for: float = _DAY
    """How long a finished run, or an idle session's history, can still be read."""
    marker_for: float = _DAY
    """How long after that a late message of the run is still dropped."""
    history_limit: int = 20
    dead_letter_limit: int = 10_000
    capped_inboxes: tuple[str, ...] = ("U:Ox",)
    """Inboxes that nobody consumes. Each keeps its newest `inbox_cap` entries."""
    inbox_cap: int = 1000
    failure_recipient: str | None = "U:PM"
    """Who is sent `delivery_failed` when a message goes to the dead letters."""

    def __post_init__(self) -> None:
        if self.attempts < 1:
            raise ValueError("attempts must be at least 1")
        if not 0 < 2 * self.heartbeat <= self.reclaim_after:
            raise ValueError("heartbeat must be positive, and reclaim_after at least twice as long")


def backoff(attempt: int, base: float, longest: float = 60.0) -> float:
    """Seconds to wait after the failure of `attempt`, counted from 1: half to all of `base * 2 ** (attempt - 1)`."""
    ceiling = min(base * 2.0 ** min(attempt - 1, 32), longest)
    return random.uniform(ceiling / 2, ceiling)
