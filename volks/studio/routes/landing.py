"""Taking runs further: revisions, landings, batches and pull requests."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from orchestrator.impact.models import Record
from volks.client.requests import Requests
from volks.protocol.lineage import MAX_RUNS
from volks.protocol.messages import MAX_SUBMITTED_CHARACTERS
from volks.studio.problems import documented
from volks.studio.repositories import Repositories, broker_for
from volks.studio.routes.requests import RUN_ID, Accepted, Body, GateBody, Name, RunId, Target

_MOST_COMMENTS = 200

Intent = Annotated[str, Field(min_length=1, max_length=MAX_SUBMITTED_CHARACTERS)]


class LineComment(Body):
    path: Name
    line: int = Field(ge=1, le=100_000_000)
    code: str = Field("", max_length=2_000)
    """The line's text."""
    removed: bool = False
    """The run removed the line, so its number is that of the old file."""
    text: str = Field(min_length=1, max_length=10_000)

    def __str__(self) -> str:
        place = f"the removed line {self.line}" if self.removed else f"line {self.line}"
        return f"{self.text.strip()}\nThis is about {place} of {self.path}:\n> {' '.join(self.code.splitlines())}"


class RevisionRequest(GateBody):
    """The flags of `volks revise`."""

    intent: str = Field("", max_length=MAX_SUBMITTED_CHARACTERS)
    from_review: bool = False
    target: Target | None = None
    deprecate: bool = False
    plan_only: bool = False
    comments: list[LineComment] = Field([], max_length=_MOST_COMMENTS)

    def words(self) -> str:
        """The first line names the run, and may become a commit's subject."""
        several = f"Address {len(self.comments)} review comments" if len(self.comments) > 1 else ""
        return "\n\n".join(filter(None, [self.intent.strip() or several, *map(str, self.comments)]))


class LandingRequest(GateBody):
    """The flags of `volks land`."""

    run_ids: list[Annotated[str, Field(pattern=RUN_ID)]] = Field(min_length=1, max_length=MAX_RUNS)
    onto: Name | None = None


class BatchRequest(GateBody):
    """The flags of `volks batch`."""

    intents: list[Intent] = Field([], max_length=MAX_RUNS)
    label: Name | None = None
    onto: Name | None = None
    repository: str | None = Field(None, max_length=255)


class PublicationRequest(Body):
    """The flags of `volks publish`."""

    remote: Name | None = None
    into: Name | None = None
    fork: bool = False
    draft: bool = False


class Published(Record):
    url: str


def router(repositories: Repositories) -> APIRouter:
    routes = APIRouter(tags=["runs"])

    @routes.post("/runs/{run_id}/revise", status_code=202, responses=documented(429, 503))
    async def revise_run(run_id: RunId, body: RevisionRequest) -> Accepted:
        """Starts a run on top of this one's work."""
        async with broker_for(repositories.run(run_id).settings) as broker:
            revision = await broker.revise(run_id, body.words(), body.options(), from_review=body.from_review)
        return Accepted(run_id=revision)

    @routes.post("/landings", status_code=202, responses=documented(429, 503))
    async def land_runs(body: LandingRequest) -> Accepted:
        """Starts a run that puts these runs onto the target's current tip."""
        runs = [repositories.run(run_id) for run_id in body.run_ids]
        async with broker_for(runs[0].settings) as broker:
            return Accepted(run_id=await broker.land(body.run_ids, body.options(), onto=body.onto))

    @routes.post("/batches", status_code=202, responses=documented(429, 503))
    async def run_batch(body: BatchRequest) -> Accepted:
        """Starts a run for each intent, and gives the id of the run that lands them."""
        async with broker_for(repositories.settings(body.repository)) as broker:
            batch = await broker.batch(body.intents, body.options(), label=body.label, onto=body.onto)
        return Accepted(run_id=batch)

    @routes.post("/runs/{run_id}/publish")
    async def publish_run(run_id: RunId, body: PublicationRequest) -> Published:
        """Pushes the run's branch, and opens or updates its pull request."""
        publication = await Requests(repositories.run(run_id).settings).publish(run_id, **body.model_dump())
        return Published(url=publication.url)

    return routes
