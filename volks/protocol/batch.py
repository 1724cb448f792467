"""The messages and the state of a batch. The PM decides, and the operator does what needs the repository."""

from typing import Literal

from pydantic import BaseModel

from volks.protocol.lineage import BatchItem, Queue
from volks.protocol.messages import Options, Payload, Source, Status


class FindCollisions(Payload):
    subject = "find_collisions"
    source: Source
    items: list[BatchItem]
    options: Options


class CollisionsFound(Payload):
    subject = "collisions_found"
    after: dict[str, str] = {}
    """For a run that should build on another, that one's id."""


class RunsNeeded(Payload):
    """Asks the operator to start them."""

    subject = "runs_needed"
    run_ids: list[str]


class RunReported(Payload):
    """One of the batch's runs has ended, or waits for a person."""

    subject = "run_reported"
    run_id: str
    status: Status
    reason: str | None = None
    proof: str | None = None
    tokens: int = 0
    cost: float | None = None


class QueueNeeded(Payload):
    subject = "queue_needed"
    run_ids: list[str]


class QueuePinned(Payload):
    subject = "queue_pinned"
    source: Source | None = None
    queue: Queue | None = None
    error: str | None = None


class Member(BaseModel):
    item: BatchItem
    after: str | None = None
    status: Status | Literal["pending", "skipped"] = "pending"
    reason: str | None = None
    proof: str | None = None
    """Its level."""
    tokens: int = 0
    cost: float | None = None


class Batch(BaseModel):
    members: dict[str, Member]
    needs_queue: bool = False

    def having(self, *statuses: str) -> list[Member]:
        return [member for member in self.members.values() if member.status in statuses]

    def base_run(self, member: Member) -> str | None:
        """The nearest run beneath it that has succeeded."""
        while member.after:
            member = self.members[member.after]
            if member.status == "succeeded":
                return member.item.run_id
        return None
