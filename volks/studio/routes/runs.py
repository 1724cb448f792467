"""Starting, reading and steering runs."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from volks.agent.threads import in_thread
from volks.client import runs as desk
from volks.client.archive import RunFolder
from volks.client.broker import Broker
from volks.client.discovery import connect_to_service, service_url
from volks.client.summary import RunSummary, summarize
from volks.protocol.messages import Approve, Options, Status
from volks.studio import steering
from volks.studio.office import Office
from volks.studio.problems import RefusalError, documented
from volks.studio.routes.requests import Body, IntentBody, RunId, Target

_INTENT_IN_A_LIST = 300


class Submission(IntentBody):
    """The flags of `volks submit`."""

    allow_breaking: bool = False
    plan_only: bool = False
    review: bool = False
    full_tests: bool = False
    include_uncommitted: bool = False


class Approval(Body):
    hold: int = Field(ge=1, le=1_000_000)
    """The run's `holds` when the person looked. If the run has moved on since, the approval is refused."""
    target: Target | None = None
    deprecate: bool = False


class Accepted(Record):
    run_id: str


class RunRow(Record):
    run_id: str
    repository: str
    intent: str
    status: Status
    verified: bool
    interrupted: bool
    created_at: datetime


def router(office: Office) -> APIRouter:
    routes = APIRouter(prefix="/runs", tags=["runs"])

    @routes.get("")
    async def list_runs(limit: Annotated[int, Query(ge=1, le=500)] = 50) -> list[RunRow]:
        """Newest first."""
        folders = await office.runs(limit)
        return await in_thread(lambda: _rows(folders))

    @routes.post("", status_code=202, responses=documented(429, 503))
    async def submit_run(body: Submission) -> Accepted:
        """Hands an intent to the repository's team, and does not wait."""
        settings = office.settings(body.repository)
        if not service_url(settings):
            raise RefusalError(503, "The team has stopped; start `volks up` again, or restart `volks studio`")
        options = Options(**body.model_dump(include=set(Options.model_fields)))
        async with connect_to_service(settings) as bus:
            broker = Broker(bus, settings)
            run_id = await broker.submit(body.intent, options, include_uncommitted=body.include_uncommitted)
        return Accepted(run_id=run_id)

    @routes.get("/{run_id}")
    async def get_run(run_id: RunId, report: bool = True) -> RunSummary:
        """What `volks status RUN --json` prints. `report=false` leaves the impact report out, for polling."""
        summary = await desk.look_up(*office.run(run_id))
        return summary if report else summary.model_copy(update={"report": None})

    @routes.post("/{run_id}/approve", status_code=202, responses=documented(409, 503))
    async def approve_run(run_id: RunId, body: Approval) -> Accepted:
        """With `target` or `deprecate`, the run is planned again."""
        await steering.approve(*office.run(run_id), Approve(**body.model_dump()))
        return Accepted(run_id=run_id)

    @routes.post("/{run_id}/cancel", status_code=202, responses=documented(409, 503))
    async def cancel_run(run_id: RunId) -> Accepted:
        await steering.cancel(*office.run(run_id))
        return Accepted(run_id=run_id)

    return routes


def _rows(folders: list[RunFolder]) -> list[RunRow]:
    """A run that cannot be read is left out; asking for it says why."""
    rows = []
    for folder in folders:
        with suppress(InputError):
            run = summarize(folder, with_report=False)
            row = RunRow(
                **run.model_dump(include={"run_id", "status", "verified", "created_at"}),
                repository=run.repo.name if run.repo else "",
                intent=run.intent[:_INTENT_IN_A_LIST],
                interrupted=any(warning.code == "INTERRUPTED" for warning in run.warnings),
            )
            rows.append(row)
    return rows
