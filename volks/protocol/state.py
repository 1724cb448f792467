"""The state of one run. The PM writes it; everything that reports on a run reads it."""

from collections.abc import Iterable
from datetime import datetime
from itertools import count
from typing import Literal, Self

from pydantic import BaseModel

from bus import Bus
from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact.models import AgentTask
from orchestrator.impact.wording import listed
from orchestrator.testing.models import ChangedExpectation, Proof
from volks.protocol.batch import Batch
from volks.protocol.gate import Integrated, InterfacesChecked, TestsChecked
from volks.protocol.landing import Landing
from volks.protocol.lineage import IssueLink, Revision
from volks.protocol.messages import Design, EngineName, Hold, Options, Patch, Source, Status
from volks.protocol.planning import ImpactAssessed
from volks.protocol.versions import load_versioned

FORMAT_VERSION = 1
FINAL = ("planned", "succeeded", "failed", "cancelled")

Stage = Literal["analysis", "source", "assessment", "tasks", "integration", "verification", "batch", "landing"]


class Wait(BaseModel):
    until: datetime
    reason: str


class Task(BaseModel):
    spec: AgentTask
    waits_for: list[str] = []
    status: Literal["pending", "running", "done", "failed", "skipped"] = "pending"
    attempts: int = 0
    tokens: int = 0
    summary: str = ""
    feedback: str | None = None
    last_failure: str | None = None
    """Why its latest attempt failed. The next is told that beside `feedback`."""
    notes: dict[str, str] = {}
    """Further sections of its prompt, by title."""
    cost: float | None = None
    activity: str | None = None
    wait: Wait | None = None
    """Set while it waits for a provider's limit to end."""
    unfinished: Patch | None = None
    limits: int = 0
    """How often in a row a limit has interrupted it."""
    waited: float = 0
    """Seconds, for all limits together."""
    started_at_patch: int = 0
    """How many of the run's patches its latest attempt started from."""
    unmerged: Patch | None = None
    """Its work, while that may collide with another task's."""

    @property
    def id(self) -> str:
        return self.spec.task_id

    def own(self, files: Iterable[str]) -> None:
        owned = list(dict.fromkeys([*self.spec.target_files, *files]))
        self.spec = self.spec.model_copy(update={"target_files": owned})


class Run(BaseModel):
    version: int = FORMAT_VERSION
    run_id: str
    created_at: datetime
    intent: str = ""
    options: Options = Options()
    status: Status = "running"
    stage: Stage = "analysis"
    reason: str | None = None
    """Why it ended as it did, unless it simply succeeded."""

    source: Source | None = None
    design: Design = Design()
    assessment: ImpactAssessed | None = None
    tasks: dict[str, Task] = {}
    patches: list[Patch] = []
    """In the order in which they were finished, which is one in which they apply."""
    checking_plan: bool = False
    plan_was_returned: bool = False
    plan_was_taken: bool = False
    checking_interfaces: bool = False
    assigned_callers: dict[str, list[str]] = {}
    """By file, the broken names whose uses there were given to a task: once for each time."""
    result: Integrated | None = None
    tests: TestsChecked | None = None
    interfaces: InterfacesChecked | None = None
    repairs: int = 0
    patches_at_last_repair: int | None = None
    proof_task: str | None = None
    """The task that the gate added, to write a test that was missing."""
    settling_task: str | None = None
    """The task that looks at the uses that a refactoring left in doubt."""

    issues: list[IssueLink] = []
    revision: Revision | None = None
    landing: Landing | None = None
    batch: Batch | None = None
    batch_id: str | None = None
    """The batch that this run is a part of."""

    hold: Hold | None = None
    holds: int = 0
    approved_names: list[str] = []
    """Names whose break was foreseen and accepted."""
    approved_holds: list[str] = []
    """Kinds of hold that were accepted for the change as it stands."""
    approved_losses: list[str] = []
    approved_edits: list[ChangedExpectation] = []
    """Tests whose loss, and edits to tests, that were accepted. A later repair may add others."""
    timed_out: bool = False
    clock: int = 0
    """Counts the deadlines that were set. Only the latest one is in force."""
    tokens: int = 0
    cost: float | None = None
    """In US dollars, as far as the coding agent reports it."""
    warnings: list[Notice] = []

    @classmethod
    def load(cls, data: bytes) -> Self:
        return load_versioned(cls, data, "The run's state")

    @classmethod
    async def read(cls, bus: Bus, run_id: str) -> Self | None:
        stored = await bus.state(run_id)
        return cls.load(stored.data) if stored else None

    @property
    def is_final(self) -> bool:
        return self.status in FINAL

    @property
    def engine(self) -> EngineName | None:
        """For the tasks that are next."""
        if not self.assessment:
            return None
        if any(task.spec.step and task.status != "done" for task in self.tasks.values()):
            return self.assessment.engine
        return self.assessment.later_engine or self.assessment.engine

    @property
    def is_drafted(self) -> bool:
        """Whether all that was changed so far was computed, with no model."""
        if not self.assessment or not self.assessment.draft:
            return False
        return not self.assessment.later_engine or all(self.tasks[patch.task_id].spec.step for patch in self.patches)

    @property
    def may_lose_effect(self) -> bool:
        """Whether code that ran on import may no longer run. Tests can hide that, since they import more."""
        return any(warning.kind is NoticeKind.EFFECT_LOST for warning in self.all_warnings())

    @property
    def lead(self) -> Task | None:
        return next((task for task in self.tasks.values() if task.spec.lead), None)

    @property
    def running_tasks(self) -> list[Task]:
        return [task for task in self.tasks.values() if task.status == "running"]

    @property
    def files_in_use(self) -> set[str]:
        return {path for task in self.running_tasks for path in task.spec.target_files}

    @property
    def waits(self) -> dict[str, Wait]:
        """By task id."""
        return {task.id: task.wait for task in self.running_tasks if task.wait}

    @property
    def branch(self) -> str | None:
        if self.status != "succeeded" or not self.result:
            return None
        return (self.source and self.source.branch) or f"volks/{self.run_id}"

    @property
    def verified(self) -> bool:
        proven = bool(self.tests and self.tests.verified) and not self._objection
        return proven and self.status not in ("failed", "cancelled")

    @property
    def proof(self) -> Proof | None:
        proof = self.tests.proof if self.tests else None
        return proof.withheld(self._objection) if proof and self._objection else proof

    @property
    def lost_tests(self) -> list[str]:
        """Those whose loss has not been approved."""
        lost = self.tests.lost if self.tests and "tests_lost" not in self.approved_holds else []
        return [test for test in lost if test not in self.approved_losses]

    @property
    def changed_tests(self) -> list[ChangedExpectation]:
        """Those that have not been approved."""
        if not self.tests or self.options.allow_breaking or "tests_changed" in self.approved_holds:
            return []
        edits = [edit for edit in self.tests.changed if edit not in self.approved_edits]
        return [edit for edit in edits if not edit.only_renames(self.approved_names)]

    @property
    def _objection(self) -> str | None:
        """What stands against the change, although its tests pass."""
        if self.interfaces and self.interfaces.faults:
            return "a file no longer parses"
        if self.lost_tests:
            return "tests that ran at the base commit are skipped or gone"
        return "tests had to be edited to pass, and nobody has approved that" if self.changed_tests else None

    @property
    def changes(self) -> str | None:
        """The digest of what was changed, or else of what would be."""
        latest = self.result or self.assessment
        return latest.changes if latest else None

    @property
    def failed_tasks(self) -> list[Task]:
        return [task for task in self.tasks.values() if task.status == "failed" and not self.can_do_without(task)]

    def can_do_without(self, task: Task) -> bool:
        """A task that adds a missing test, settles uses in doubt, or fits one run into a landing."""
        return self.landing is not None or task.id in (self.proof_task, self.settling_task)

    @property
    def unfinished_patches(self) -> list[Patch]:
        """What tasks had done when their attempts were interrupted."""
        return [task.unfinished for task in self.tasks.values() if task.unfinished]

    @property
    def has_unintegrated_work(self) -> bool:
        return self.stage in ("tasks", "integration") and bool(self.patches or self.unfinished_patches)

    @property
    def checked_patches(self) -> int:
        """How many patches `interfaces` speaks of."""
        return self.interfaces.patches if self.interfaces else 0

    def files_changed_since(self, patches: int) -> set[str]:
        return {path for patch in self.patches[patches:] for path in patch.files}

    def free_task_id(self) -> str:
        return next(f"T{number}" for number in count(len(self.tasks) + 1) if f"T{number}" not in self.tasks)

    def digests(self) -> set[str]:
        """The blobs that this state names. The snapshot is large, and matters only to a run that will go on."""
        named: list[str | None] = [self.changes, *(patch.digest for patch in self.patches)]
        named += [task.unmerged.digest for task in self.tasks.values() if task.unmerged]
        named += [patch.digest for patch in self.unfinished_patches]
        if self.assessment:
            named += [self.assessment.report, self.assessment.draft, self.assessment.interim_draft]
        if self.result:
            named.append(self.result.objects)
        if self.source and self.status == "blocked":
            named += [self.source.snapshot, self.revision.patch if self.revision else None]
        return {digest for digest in named if digest}

    def all_warnings(self) -> list[Notice]:
        """Those of the assessment and the gate are replaced when either is done again."""
        parts = (self, self.assessment, self.tests, self.interfaces)
        warnings = [warning for part in parts if part for warning in part.warnings]
        folder, changed = self.options.folder, self.result.files if self.result else []
        outside = [path for path in changed if not path.startswith(folder)]
        if outside:
            warnings.append(Notice(code="OUTSIDE", message=f"Changed outside {folder}: {listed(outside, 10)}"))
        return list(dict.fromkeys(warnings))
