"""One payload model per CXP subject. docs/architecture.md shows who sends what to whom.

A field that holds a `Digest` names a blob on the bus. No payload can carry a command to run.
"""

from typing import Any, ClassVar, Literal, Self

from pydantic import AwareDatetime, ConfigDict, Field, ValidationError, field_validator

from bus import CXPMessage, RejectedError
from orchestrator.changes.governance import Decision
from orchestrator.errors import Notice
from orchestrator.impact.models import AgentTask, BreakingChange, FanOut, IntentType, ParallelPlan, Record
from orchestrator.impact.plan_file import Plan
from orchestrator.testing.models import ChangedExpectation, Proof
from orchestrator.vcs.commit_style import CommitStyle
from volks.protocol.lineage import MAX_RUNS, BatchItem, CommitId, IssueLink, Queue, Revision, RunName

OPERATOR = "U:Ox"
MAX_SUBMITTED_CHARACTERS = 100_000

Digest = str
EngineName = Literal["draft", "spec", "model", "command"]
TaskOutcome = Literal["done", "failed", "refused", "needs_files", "limited", "denied"]
Status = Literal["running", "blocked", "planned", "succeeded", "failed", "cancelled"]


class Options(Record):
    """What the submitter chose for one run. A misspelt `review` must not pass unnoticed."""

    model_config = ConfigDict(extra="forbid")

    folder: str = Field("", pattern=r"^([^/]+/)*$")
    """The folder in which targets are looked for, ending in a slash. Empty is the whole repository."""
    allow_breaking: bool = False
    plan_only: bool = False
    deprecate: bool = False
    review: bool = False
    full_tests: bool = False
    require_proof: bool = False
    target: str | None = None
    each: str | None = None
    """A name over whose users, or a glob over whose files, the intent fans out."""
    plan: Plan | None = None


class Source(Record):
    """The commit that a run starts from."""

    repository: str = Field(pattern=r"^[^/]*[^/.][^/]*$")
    commit: CommitId
    snapshot: Digest | None = None
    """The commit's git objects, for workers that do not share the submitter's disk."""
    other_commits: list[CommitId] = []
    """Those that a revision or a landing reads as well, and that the snapshot must therefore hold."""
    target: str | None = Field(None, pattern=r"^refs/")
    """The user's branch that the work began on, by its full name."""
    base_name: str | None = None
    """The branch, tag or commit that was named to start from, as it was written."""
    uncommitted: CommitId | None = None
    """The commit that Volks made of the user's uncommitted changes, if the work began with one."""
    branch: str | None = Field(None, pattern=r"^volks/[A-Za-z0-9_-]+$")
    """The result's branch, if the usual name is taken."""
    ignore_rules: str = ""
    """The submitter's own, from `.git/info/exclude` and `core.excludesFile`."""
    origins: list[str] = []
    """What tells the repository from others of its name; see `orchestrator.graph.names`."""
    read_only: list[str] = []
    """Files, and folders ending in a slash, that the submitter may not write."""
    identity: tuple[str, str] | None = None
    """The name and address under which commits are made."""
    commit_style: CommitStyle = CommitStyle.PLAIN


class Design(Record):
    """The analyst's parsed output."""

    project_type: str = ""
    technology: dict[str, str] = {}
    spec_metadata: dict[str, str] = {}
    user_stories: list[dict[str, Any]] = []
    structured_requirements: list[dict[str, Any]] = []
    nfrs: list[dict[str, Any]] = []
    provider: str = "rules"
    """What wrote it: `rules`, or the model's name."""


class Patch(Record):
    """What one task changed."""

    task_id: str
    digest: Digest
    files: list[str]


class Limit(Record):
    """A provider's limit on rate or usage, which passes by itself."""

    reason: str
    resets_at: AwareDatetime | None = None


class BrokenCaller(Record):
    """A line that the change so far has broken."""

    path: str
    line: int
    is_test: bool
    entity: str
    origin: str
    """The file that defines `entity`."""
    detail: str

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.detail} (defined in {self.origin})"


class EditedFile(Record):
    path: str
    is_test: bool
    definitions: list[str]
    """Those that were added, changed or removed."""


class Hold(Record):
    """Why a run waits for a person."""

    kind: Literal["unsure", "refused", "breaking", "risky", "tests_lost", "tests_changed", "review"]
    """The first two cannot simply be approved: the run must be planned again, with a target or as a deprecation."""
    reasons: list[str]

    @classmethod
    def for_breaks(cls, breaks: list[BreakingChange]) -> Self:
        reasons = [f"ERR-007 {each.type} {each.entity} ({each.path}). {each.migration}".strip() for each in breaks]
        return cls(kind="breaking", reasons=reasons)


class Payload(Record):
    subject: ClassVar[str]

    @classmethod
    def read(cls, message: CXPMessage) -> Self:
        """Raises `RejectedError`, which sends the message to the dead letters, if the payload does not fit."""
        try:
            return cls.model_validate(message.payload)
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise RejectedError(f"bad {message.subject} payload: {faults}") from None

    def following(self, cause: CXPMessage, recipient: str) -> CXPMessage:
        """This payload as the message that `cause` leads to."""
        return cause.follow_up(recipient, self.subject, self.model_dump(mode="json"))


class Submission(Record):
    requirements: str = Field(max_length=MAX_SUBMITTED_CHARACTERS)
    """The intent, as it was given."""
    repository: str | None = None
    source: Source | None = None
    options: Options = Options()
    warnings: list[Notice] = []
    issues: list[IssueLink] = []
    """Those that the change is to close."""
    revision: Revision | None = None
    batch_id: RunName | None = None
    """The batch that started this run."""

    @field_validator("requirements")
    @classmethod
    def _is_not_blank(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("Intent text is required")
        return text


class Implement(Payload, Submission):
    subject = "implement"
    queue: Queue | None = None
    batch: list[BatchItem] = Field([], max_length=MAX_RUNS)
    """With either, there is nothing to analyze, and the message goes straight to U:PM."""


class ScopeReview(Payload, Submission, Design):
    """Carries the submission on, with the analyst's warnings added to it."""

    subject = "scope_review"
    task_summary: str
    prolog_facts: str
    analyst_output: str
    tokens: int = 0


class SourceNeeded(Payload):
    subject = "source_needed"
    repository: str | None


class SourcePinned(Payload):
    subject = "source_pinned"
    source: Source | None = None
    error: str | None = None


class AssessImpact(Payload):
    subject = "assess_impact"
    intent: str
    design: Design
    source: Source
    options: Options


class ImpactAssessed(Payload):
    subject = "impact_assessed"
    report: Digest | None = None
    tasks: list[AgentTask] = []
    dependencies: list[tuple[str, str]] = []
    test_files: list[str] = []
    kind: IntentType = IntentType.FEATURE
    fan_out: FanOut | None = None
    """Without its places, which are in the tasks."""
    engine: EngineName | None = None
    """None when nothing is configured that could carry the tasks out."""
    later_engine: EngineName | None = None
    """Where a draft is only a part of the work, this takes the tasks that follow its steps."""
    draft: Digest | None = None
    """The whole change as a patch, where it can be computed without a model."""
    interim_draft: Digest | None = None
    """The same change with the old names kept, for the step that adds the new ones."""
    changes: Digest | None = None
    """The draft as a `ChangeSet`, for previews."""
    breaks: list[BreakingChange] = []
    hold: Hold | None = None
    answer: str | None = None
    """The intent was a question, and this answers it."""
    keeps_behaviour: bool | None = None
    """No change of behaviour was asked for. Runs of the first release do not say."""
    refusal: str | None = None
    warnings: list[Notice] = []
    tokens: int = 0


class ApprovalRequired(Payload, Hold):
    subject = "approval_required"


class Approve(Payload):
    subject = "approve"
    hold: int | None = None
    """Which of the run's holds is meant, counted from 1, so that a repeat cannot approve a later one unseen."""
    target: str | None = None
    deprecate: bool = False
    """With a target or this, the run is planned again instead of going ahead as it is."""


class Cancel(Payload):
    subject = "cancel"


class Resume(Payload):
    subject = "resume"


class Deadline(Payload):
    subject = "deadline"
    clock: int
    worked: float = 0
    """The seconds that had been spent on the run when its clock was started."""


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


class CheckPlan(Payload):
    subject = "check_plan"
    source: Source
    patches: list[Patch]
    plan: str


class PlanChecked(Payload):
    subject = "plan_checked"
    plan: ParallelPlan | None = None
    error: str | None = None


class Integrate(Payload):
    subject = "integrate"
    intent: str
    source: Source
    tasks: list[AgentTask]
    patches: list[Patch]
    kind: IntentType = IntentType.FEATURE
    edited: list[EditedFile] = []
    summaries: dict[str, str] = {}
    """What the lead task said of its work, by its id."""


class Integrated(Payload):
    subject = "integrated"
    error: str | None = None
    commit: CommitId | None = None
    commits: dict[str, CommitId] = {}
    """By task id."""
    subjects: dict[str, str] = {}
    """Those of the commits, by task id."""
    objects: Digest | None = None
    """The git objects that the base commit lacks."""
    changes: Digest | None = None
    """A `ChangeSet`, for previews."""
    files: list[str] = []


class Verify(Payload):
    subject = "verify"
    source: Source
    patches: list[Patch]
    test_files: list[str] = []
    unimported: list[str] = []
    """As in `InterfacesChecked`."""
    full_tests: bool = False
    guard_tests: bool = False
    """Look for tests that were deleted or skipped. A drafted change cannot cheat, and may rename tests."""
    keeps_behaviour: bool | None = None
    """Tests that pass before and after are enough. None: if the change was drafted."""
    required_tests: list[str] = []
    """These must pass, whatever they did at the base: full names of tests, test files, or bare names."""
    result: Integrated | None = None
    """If given, it comes back with the proof in the message of its last commit."""
    fan_out: FanOut | None = None


class TestsChecked(Payload):
    subject = "tests_checked"
    verified: bool = False
    error: str | None = None
    command: str | None = None
    test_files: list[str] = []
    passed: int = 0
    new_failures: list[str] = []
    old_failures: list[str] = []
    lost: list[str] = []
    output: str = ""
    decisions: list[Decision] = []
    warnings: list[Notice] = []
    proof: Proof | None = None
    step_proof: Proof | None = None
    """For a revision: of the new step alone, while all else here is about the whole chain."""
    flaky: list[str] = []
    changed: list[ChangedExpectation] = []
    findings: list[str] = []
    """What the project's checks say of the branch, and did not say of the base."""
    files_for_proof: list[str] = []
    """Where to write a test, if that is all that the proof lacks."""
    seconds: float | None = None
    result: Integrated | None = None


class InterfacesChecked(Payload):
    subject = "interfaces_checked"
    breaks: list[BreakingChange] = []
    faults: list[str] = []
    """Why the interfaces could not be compared, such as a file that no longer parses."""
    test_files: list[str] | None = None
    """Those that reach the change. None if that is unknown, and so all must run."""
    unimported: list[str] = []
    """Changed source files that nothing imported at the base: they may be loaded by name, as a plugin is."""
    patches: int = 0
    """How many of the run's patches were checked."""
    broken_callers: list[BrokenCaller] = []
    causes: dict[str, list[str]] = {}
    """For a broken name, those others that it used, and so may have had to follow."""
    edited: list[EditedFile] = []
    warnings: list[Notice] = []


class DeliveryFailed(Payload):
    subject = "delivery_failed"
    recipient: str
    failed_subject: str = Field(alias="subject")
    reason: str
    attempts: int
    task_id: str | None = None


class RunFinished(Payload):
    subject = "run_finished"
    status: Status
    verified: bool
    branch: str | None
    reason: str | None
