"""What a submission says about other runs: the one that it revises, those that it lands, or those that it starts."""

from typing import Annotated

from pydantic import Field

from bus.message import RunId
from orchestrator.impact.models import Record, Refactoring
from orchestrator.testing.models import ChangedExpectation

MAX_RUNS = 100
"""In one landing or batch."""

CommitId = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")]


class IssueLink(Record):
    url: str
    title: str


class Accepted(Record):
    """What earlier runs were allowed to do, and so is not asked about again."""

    breaks: list[str] = []
    losses: list[str] = []
    edits: list[ChangedExpectation] = []


class Revision(Record):
    """The run's own source is where its parent ended."""

    chain: list[RunId] = Field(min_length=1)
    """From the first run to the parent."""
    base: CommitId
    """Where the first run began."""
    patch: str | None = None
    """The digest of the work so far, from `base` to the run's source. It is set when the request is sent."""
    files: list[str] = []
    notes: dict[str, str] = {}
    """For the agent's prompt, by title: the earlier requests, the diff so far and the last failure."""
    accepted: Accepted = Accepted()
    has_succeeded: bool = False
    is_verified: bool = False
    keeps_behaviour: bool = False
    required_tests: list[str] = []


class Change(Record):
    """Commits that follow each other. Those of a refactoring are not merged, but computed again."""

    base: CommitId
    commits: list[CommitId] = Field(min_length=1)
    refactorings: list[Refactoring] = []


class QueuedRun(Record):
    run_id: RunId
    intent: str
    changes: list[Change]
    """Empty if the target has the run already."""
    includes: list[RunId] = []
    """Other runs that were asked for, and of which this one is a revision."""
    tests: list[str] = []
    """Those that proved it."""
    is_verified: bool = False
    keeps_behaviour: bool = False
    accepted: Accepted = Accepted()
    callers_left: list[tuple[str, str]] = []
    """The uses of broken names that it was known to leave, as (path, name)."""
    issues: list[IssueLink] = []

    @property
    def commits(self) -> list[str]:
        return [commit for change in self.changes for commit in (change.base, *change.commits)]


class Rejection(Record):
    run_id: str
    reason: str


class Queue(Record):
    runs: list[QueuedRun] = Field(max_length=MAX_RUNS)
    rejected: list[Rejection] = []
    """Those that could not even be queued."""


class BatchItem(Record):
    run_id: RunId
    intent: str
    target: str | None = None
    issues: list[IssueLink] = []
