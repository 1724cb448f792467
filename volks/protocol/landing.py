"""The messages and the state of a landing. docs/guides/backlog.md says how one goes."""

from typing import Literal

from pydantic import BaseModel

from orchestrator.errors import Notice
from orchestrator.impact.models import Record
from volks.protocol.gate import Integrated, InterfacesChecked, TestsChecked
from volks.protocol.lineage import QueuedRun, Rejection
from volks.protocol.messages import Patch, Payload, Source

Problem = Literal["conflict", "failure"]


class Rework(Record):
    """A run's change as a coder has mended it, which takes the place of its commits."""

    onto: list[Patch]
    """The runs that were before it then."""
    given: Patch
    """The run as the coder got it."""
    mended: list[Patch]
    conflicts: dict[str, str] = {}
    """The reason, by path."""


class Combine(Payload):
    subject = "combine"
    source: Source
    runs: list[QueuedRun]
    reworks: dict[str, Rework] = {}
    resolvable: list[str] = []
    """The runs whose conflicts a coder may resolve. Any other is rejected for one."""
    may_edit_tests: bool = False


class Placement(Record):
    """One run, on top of those before it."""

    run_id: str
    patch: Patch | None
    """None if it changes nothing there."""
    tests: list[str] = []
    """Its proving tests, by the names that they have there."""
    refactored: list[str] = []
    """The files that its refactorings changed."""
    conflicts: dict[str, str] = {}
    """The reason, by path. The patch then holds markers, and no later run was placed."""


class Combined(Payload):
    subject = "combined"
    placements: list[Placement] = []
    rejected: list[Rejection] = []
    result: Integrated | None = None
    warnings: list[Notice] = []


class PassedCheck(Record):
    patches: list[Patch]
    tests: TestsChecked
    interfaces: InterfacesChecked


class Repair(Record):
    """The coder's task that is under way."""

    run_id: str
    task_id: str
    complaint: str
    rework: Rework


class Landing(BaseModel):
    queue: list[QueuedRun]
    """Those that have not been rejected."""
    rejected: list[Rejection] = []
    combined: Combined = Combined()
    reworks: dict[str, Rework] = {}
    offered: list[tuple[str, Problem]] = []
    """A run goes to the coder once for a conflict, and once for a failure."""
    repair: Repair | None = None
    passed: PassedCheck | None = None
    """The longest beginning of the combination that is known to be sound."""
    failing: int | None = None
    """How many runs the shortest beginning has that is known not to be."""
    complaint: str = ""
    output: str = ""
    """Of the tests of that beginning."""

    @property
    def placements(self) -> list[Placement]:
        """Those that change something."""
        return [placement for placement in self.combined.placements if placement.patch]

    @property
    def patches(self) -> list[Patch]:
        return [placement.patch for placement in self.combined.placements if placement.patch]

    @property
    def run_ids(self) -> list[str]:
        return [run_id for queued in self.queue for run_id in (*queued.includes, queued.run_id)]

    def queued(self, run_id: str) -> QueuedRun:
        return next(queued for queued in self.queue if queued.run_id == run_id)
