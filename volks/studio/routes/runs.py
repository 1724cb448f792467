"""Starting, reading and steering runs."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from orchestrator.impact.models import Record
from orchestrator.testing.models import Level
from volks.client.summary import RunSummary
from volks.protocol.lineage import Rejection
from volks.protocol.messages import MAX_SUBMITTED_CHARACTERS, Approve, Hold, Status
from volks.studio.problems import RefusalError, documented
from volks.studio.repositories import Repositories, broker_for
from volks.studio.routes.requests import Accepted, Body, GateBody, IntentBody, Name, RunId, Target

_INTENT_IN_A_LIST = 300


class RunRequest(GateBody, IntentBody):
    """The flags of `volks submit`."""

    intent: str = Field("", max_length=MAX_SUBMITTED_CHARACTERS)
    issue: Name | None = None
    """The number or the address of an issue, whose text is the intent or adds to it."""
    base: Name | None = None
    plan_only: bool = False
    include_uncommitted: bool = False


class Approval(Body):
    hold: int = Field(ge=1, le=1_000_000)
    """The run's `holds` when the person looked. If the run has moved on since, the approval is refused."""
    target: Target | None = None
    deprecate: bool = False


class RunRow(Record):
    run_id: str
    repository: str
    intent: str
    status: Status
    hold: Hold | None
    verified: bool
    interrupted: bool
    created_at: datetime
    branch: str | None
    proof: Level | None
    is_content: bool
    cost: float | None
    parent: str | None
    queued: list[str]
    landed: list[str]
    rejected: list[Rejection]


def router(repositories: Repositories) -> APIRouter:
    routes = APIRouter(prefix="/runs", tags=["runs"])

    @routes.get("")
    async def list_runs(limit: Annotated[int, Query(ge=1, le=500)] = 50) -> list[RunRow]:
        """Newest first."""
        return [_row(run) for run in await repositories.runs(limit)]

    @routes.post("", status_code=202, responses=documented(429, 503))
    async def submit_run(body: RunRequest) -> Accepted:
        """Hands an intent to the repository's team, and does not wait."""
        start = body.model_dump(include={"include_uncommitted", "base", "issue"})
        async with broker_for(repositories.settings(body.repository)) as broker:
            run_id = await broker.submit(body.intent, body.options(), **start)
        return Accepted(run_id=run_id)

    @routes.get("/{run_id}")
    async def get_run(run_id: RunId, report: bool = True) -> RunSummary:
        """What `volks status RUN --json` prints. `report=false` leaves the impact report out, for polling."""
        summary = await repositories.run(run_id).status()
        return summary if report else summary.model_copy(update={"report": None})

    @routes.post("/{run_id}/approve", status_code=202, responses=documented(409, 503))
    async def approve_run(run_id: RunId, body: Approval) -> Accepted:
        """With `target` or `deprecate`, the run is planned again."""
        run = repositories.run(run_id)
        summary = await run.status()
        if not summary.hold or summary.holds != body.hold:
            raise RefusalError(409, f"Run {run_id} is not waiting at hold {body.hold}; look at it again")
        await run.approve(Approve(**body.model_dump()))
        return Accepted(run_id=run_id)

    @routes.post("/{run_id}/cancel", status_code=202, responses=documented(409, 503))
    async def cancel_run(run_id: RunId) -> Accepted:
        run = repositories.run(run_id)
        status = (await run.status()).status
        if status not in ("running", "blocked"):
            raise RefusalError(409, f"Run {run_id} has already ended as {status}")
        await run.cancel()
        return Accepted(run_id=run_id)

    return routes


def _row(run: RunSummary) -> RunRow:
    return RunRow(
        **run.model_dump(include=set(RunRow.model_fields) - {"intent", "proof"}),
        repository=run.repo.name if run.repo else "",
        intent=run.intent[:_INTENT_IN_A_LIST],
        proof=run.proof.level if run.proof else None,
    )
