"""A run's observed evidence, and, kept apart from it, what an analyzer proposes and what people make of that."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import Field

from orchestrator.correlation import labels
from orchestrator.impact.models import Record
from orchestrator.ports import Correlator
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.evidence import Review, StoredAnalysis, packet_of
from volks.evidence.store import AnalysisStore
from volks.studio.analyses import Analyses
from volks.studio.problems import Problem, RefusalError, documented
from volks.studio.repositories import Repositories
from volks.studio.routes.requests import RUN_ID, Body, RunId


class AnalysisRequest(Body):
    run_id: str | None = Field(None, pattern=RUN_ID)
    """By default the newest run."""


class ReviewRequest(Body):
    analysis_id: str = Field(min_length=1, max_length=240)
    """The analysis that the person read. If it has been replaced since, the review is refused."""
    claim_id: str = Field(max_length=240)
    status: Literal["confirmed", "rejected", "superseded"]
    note: str = Field("", max_length=800)
    superseded_by: str | None = Field(None, max_length=240)


class Inputs(Record):
    packet: dict[str, Any]
    """An IntentCorrelationPacketV1."""
    labels: dict[str, str]
    """A few words for each ref."""


class Claims(Record):
    analyzer: str | None
    """None if none is configured."""
    stored: StoredAnalysis | None
    reviews: list[Review]
    """Oldest first; the last of a claim counts."""
    running: bool
    """An analysis of this run is under way."""
    failure: Problem | None
    """Why the latest one gave no claims."""


def router(repositories: Repositories, analyzer: Correlator | None) -> APIRouter:
    routes = APIRouter(tags=["evidence"])
    analyses = Analyses()

    def claims_of(folder: RunFolder) -> Claims:
        store = AnalysisStore(folder.path)
        return Claims(
            analyzer=analyzer.name if analyzer else None,
            running=analyses.is_running(folder.run_id),
            failure=analyses.failures.get(folder.run_id),
            stored=store.analysis(),
            reviews=store.reviews(),
        )

    @routes.get("/runs/{run_id}/inputs")
    async def get_inputs(run_id: RunId) -> Inputs:
        """What was observed. No analyzer has a part in it."""
        run = repositories.run(run_id)
        await run.status()
        packet = await in_thread(lambda: packet_of(run.folder, run.settings))
        return Inputs(packet=packet, labels=labels(packet))

    @routes.get("/runs/{run_id}/claims")
    async def get_claims(run_id: RunId) -> Claims:
        """The latest analysis and its reviews. Calls no analyzer."""
        return claims_of(repositories.run(run_id).folder)

    @routes.post("/intent-analysis", responses=documented(409, 501, 502, 503))
    async def analyze_intent(body: AnalysisRequest | None = None) -> Claims:
        """Builds the run's packet, calls the analyzer once, and stores the result if it is valid."""
        if not analyzer:
            raise RefusalError(
                501, "No analyzer is configured; set VOLKS_ANALYZER and start Studio again", "NO_ANALYZER"
            )
        run = repositories.run(body.run_id if body and body.run_id else await _newest_run(repositories))
        await analyses.analyze(run, analyzer)
        return claims_of(run.folder)

    @routes.post("/runs/{run_id}/claims/cancel")
    async def cancel_analysis(run_id: RunId) -> Claims:
        """Ends the run's analysis, if one is under way. The earlier claims stay."""
        folder = repositories.run(run_id).folder
        analyses.cancel(run_id)
        return claims_of(folder)

    @routes.post("/runs/{run_id}/reviews", responses=documented(409))
    async def review_claim(run_id: RunId, body: ReviewRequest) -> Claims:
        """Records a person's verdict beside the analysis, which stays as it is."""
        folder = repositories.run(run_id).folder
        if analyses.is_running(run_id):
            raise RefusalError(409, "The run is being analyzed again, which will replace this claim")
        await in_thread(lambda: AnalysisStore(folder.path).review(**body.model_dump()))
        return claims_of(folder)

    return routes


async def _newest_run(repositories: Repositories) -> str:
    if not (newest := await repositories.runs(1)):
        raise RefusalError(404, "There is no run to analyze yet")
    return newest[0].run_id
