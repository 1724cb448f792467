"""The messages between U:PM and whichever Volk carries out a task."""

from typing import Literal

from pydantic import AwareDatetime

from orchestrator.changes.governance import Decision
from orchestrator.errors import Notice
from orchestrator.impact.models import AgentTask, Record
from volks.protocol.gate import BrokenCaller
from volks.protocol.messages import Design, Digest, EngineName, Patch, Payload, Source

TaskOutcome = Literal["done", "failed", "refused", "needs_files", "limited", "denied"]


class Limit(Record):
    """A provider's limit on rate or usage, which passes by itself."""

    reason: str
    resets_at: AwareDatetime | None = None


class TaskOrder(Payload):
    subject = "task"
    task_id: str
    task: AgentTask
    intent: str
    design: Design
    source: Source
    engine: EngineName
    draft: Digest | None = None
    patches: list[Patch] = []
    """What has been finished so far. The task starts from the base commit plus these."""
    earlier: list[str] = []
    """One line for each finished task that this one waited for."""
    feedback: str | None = None
    """Why the last attempt was not accepted."""
    token_budget: int
    """Tokens that this attempt may spend."""
    test_files: list[str] = []
    """The likeliest, first."""
    broken_callers: list[BrokenCaller] = []
    earlier_diff: Digest | None = None
    """This task's own work, which collided with another's."""
    notes: dict[str, str] = {}
    """Further sections of the prompt, by title."""
    cost_budget: float | None = None
    """The same in US dollars."""
    unfinished: Patch | None = None
    """What an earlier attempt had done before a limit interrupted it, or less what governance refused."""


class TaskActivity(Payload):
    subject = "task_activity"
    task_id: str
    text: str


class LimitOver(Payload):
    subject = "limit_over"
    task_id: str


class TaskResult(Payload):
    subject = "task_result"
    task_id: str
    outcome: TaskOutcome
    """`failed` is worth another attempt, `refused` is not. `limited` waits for `limit`. `denied` ends the run."""
    attempts: int
    summary: str
    patch: Patch | None = None
    """May reach beyond the task's files. The PM keeps it unless it collides."""
    needed_files: list[str] = []
    proposed_plan: str | None = None
    """The rest of the job, as a lead task wrote it."""
    decisions: list[Decision] = []
    """Every decision of governance on this attempt."""
    warnings: list[Notice] = []
    tokens: int = 0
    cost: float | None = None
    limit: Limit | None = None
