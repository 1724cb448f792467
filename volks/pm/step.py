"""One step of the PM: a copy of the run that is being changed, and the messages that this gives rise to."""

from dataclasses import dataclass, field
from datetime import datetime

from bus import CXPMessage
from volks.config.settings import Settings
from volks.engines.registry import ENGINES, EngineKind
from volks.protocol.messages import OPERATOR, ApprovalRequired, Deadline, Hold, Payload, RunFinished, Source, Status
from volks.protocol.state import Run


@dataclass
class Step:
    run: Run
    cause: CXPMessage
    settings: Settings
    messages: list[CXPMessage] = field(default_factory=list)
    retries: list[CXPMessage] = field(default_factory=list)
    """To be sent after the backoff that their attempt calls for."""
    timers: list[tuple[datetime, CXPMessage]] = field(default_factory=list)
    """To be sent at these times."""
    deadline: CXPMessage | None = None

    @property
    def source(self) -> Source:
        assert self.run.source, "only the first two stages go without a source"
        return self.run.source

    @property
    def engine(self) -> EngineKind:
        assert self.run.engine, "no task is sent without an engine"
        return ENGINES[self.run.engine]

    def send(self, recipient: str, payload: Payload) -> None:
        self.messages.append(payload.following(self.cause, recipient))

    def start_clock(self) -> None:
        self.run.clock += 1
        self.deadline = Deadline(clock=self.run.clock).following(self.cause, "U:PM")

    def wait_for(self, hold: Hold) -> None:
        self.run.status, self.run.hold = "blocked", hold
        self.run.holds += 1
        self.send(OPERATOR, ApprovalRequired(kind=hold.kind, reasons=hold.reasons))

    def finish(self, status: Status, reason: str | None = None) -> None:
        run = self.run
        run.status, run.reason, run.hold = status, reason, None
        for task in run.tasks.values():
            if task.status in ("pending", "running") and status != "planned":
                task.status = "skipped"
        self.send(OPERATOR, RunFinished(status=status, verified=run.verified, branch=run.branch, reason=reason))
