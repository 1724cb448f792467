"""What an engine is given, and what it hands back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from orchestrator.changes.actions import ActionPlan
from orchestrator.errors import ChangeError, Notice, VolksError
from volks.protocol.tasks import Limit, TaskOrder


class AttemptError(VolksError):
    """This attempt gave nothing usable, but another might. Raise `ChangeError` where another would not."""


class TimedOutError(AttemptError):
    """The attempt reached `task_timeout`."""


class AccessError(ChangeError):
    """The provider wants a key, a login or credit, so no task can succeed until the user has seen to that."""


@dataclass
class Meter:
    """Engines add to it as they spend, so that a failed or timed-out attempt is counted too."""

    tokens: int = 0
    cost: float | None = None
    activity: str = ""
    """What the engine is doing now, in one line."""
    last_words: str = ""
    """The end of a coding agent's output, which may show what it was waiting for."""

    def with_last_words(self, ending: str) -> str:
        return f"{ending}: {self.last_words}" if self.last_words else ending

    def timed_out(self, seconds: float) -> TimedOutError:
        return TimedOutError(self.with_last_words(f"ERR-010 Timed out after {seconds:g} s (task_timeout)"))


@dataclass(frozen=True)
class Proposal:
    plan: ActionPlan
    """May be empty, and may reach beyond the task's files: governance decides."""
    summary: str
    rest: str | None = None
    """The plan that a lead task proposes for what it has left to do, as it was written."""
    warnings: list[Notice] = field(default_factory=list)
    limit: Limit | None = None
    """Set if a limit interrupted the engine. The plan is then what it had done so far."""
    needed_files: list[str] = field(default_factory=list)
    """Always empty, since an engine edits the files that it needs. Released programs read it."""
    error: AttemptError | AccessError | None = None
    """Set if that ended the engine. The plan is then what it had done so far."""


class Engine(Protocol):
    async def propose(self, order: TaskOrder, checkout: Path, meter: Meter) -> Proposal:
        """`checkout` is a throw-away git work tree of the base commit plus the finished tasks' patches."""
