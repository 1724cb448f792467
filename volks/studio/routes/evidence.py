"""A run's observed evidence, and, kept apart from it, what an analyzer proposes and what people make of that."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import Field

from orchestrator.correlation import InvalidDocumentError, labels
from orchestrator.impact.models import Record
from orchestrator.ports import Correlator
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.config.settings import Settings
from volks.evidence import AnalyzerFailedError, Case, Review, StoredAnalysis, packet_of
from volks.evidence.store import AnalysisStore
from volks.studio.problems import RefusalError, documented
from volks.studio.repositories import Repositories
from volks.studio.routes.requests import RUN_ID, Body, RunId

_FAULTS_SHOWN = 50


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


def router(repositories: Repositories, analyzer: Correlator | None) -> APIRouter:
    routes = APIRouter(tags=["evidence"])
    analyzing = asyncio.Lock()

    def claims_of(folder: RunFolder) -> Claims:
        store = AnalysisStore(folder.path)
        return Claims(analyzer=analyzer.name if analyzer else None, stored=store.analysis(), reviews=store.reviews())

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
        if analyzing.locked():
            raise RefusalError(409, "An analysis is already under way; try again when it has ended")
        async with analyzing:
            run = repositories.run(body.run_id if body and body.run_id else await _newest_run(repositories))
            await run.status()
            await _unless_stopped(lambda: _analyze(run.folder, run.settings, analyzer))
            return claims_of(run.folder)

    @routes.post("/runs/{run_id}/reviews")
    async def review_claim(run_id: RunId, body: ReviewRequest) -> Claims:
        """Records a person's verdict beside the analysis, which stays as it is."""
        folder = repositories.run(run_id).folder
        await in_thread(lambda: AnalysisStore(folder.path).review(**body.model_dump()))
        return claims_of(folder)

    return routes


async def _newest_run(repositories: Repositories) -> str:
    if not (newest := await repositories.runs(1)):
        raise RefusalError(404, "There is no run to analyze yet")
    return newest[0].run_id


async def _unless_stopped(work: Callable[[], None]) -> None:
    """Unlike `in_thread`, does not keep Studio from stopping. An analyzer may take minutes, and ends with us."""
    done: Future[None] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            work()
        except Exception as error:
            done.set_exception(error)
        else:
            done.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    try:
        await asyncio.wrap_future(done)
    except asyncio.CancelledError:
        raise RefusalError(503, "Studio was stopped before the analyzer had answered") from None


def _analyze(folder: RunFolder, settings: Settings, analyzer: Correlator) -> None:
    try:
        Case.of_run(folder, settings).analyze(analyzer)
    except InvalidDocumentError as error:
        faults = [f"{fault.path}: {fault.message}" for fault in error.faults[:_FAULTS_SHOWN]]
        raise RefusalError(
            502, "The analyzer's result is invalid, and was not kept", "INVALID_RESULT", faults
        ) from None
    except AnalyzerFailedError as error:
        raise RefusalError(502, str(error), "ANALYZER_FAILED") from None
