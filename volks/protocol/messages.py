"""What all messages are made of, and those that start, steer and end a run."""

from typing import Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator

from bus import CXPMessage, RejectedError
from bus.message import RunId
from orchestrator.errors import Notice
from orchestrator.impact.models import BreakingChange, Record
from orchestrator.impact.plan_file import Plan
from orchestrator.vcs.commit_style import CommitStyle
from volks.protocol.lineage import MAX_RUNS, BatchItem, CommitId, IssueLink, Queue, Revision

OPERATOR = "U:Ox"
MAX_SUBMITTED_CHARACTERS = 100_000

Digest = str
EngineName = Literal["draft", "spec", "model", "command"]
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
    batch_id: RunId | None = None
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
