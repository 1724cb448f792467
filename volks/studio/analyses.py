"""The one analysis of evidence that may be under way. It outlasts the page that asked for it, and can be cancelled."""

import asyncio
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

from orchestrator.correlation import InvalidDocumentError
from orchestrator.correlation.faults import Document
from orchestrator.ports import Correlator
from volks.agent.threads import in_thread
from volks.client.handle import RunHandle
from volks.evidence import AnalyzerFailedError, Case
from volks.evidence.analysis import analyze_packet
from volks.evidence.analyzers import STOP
from volks.studio.problems import Problem, RefusalError

_FAULTS_SHOWN = 50


@dataclass
class _Job:
    run_id: str
    stop: threading.Event = field(default_factory=threading.Event)
    answer: "Future[Document | None]" = field(default_factory=Future)
    """None if the job was cancelled first."""


class Analyses:
    def __init__(self) -> None:
        self._job: _Job | None = None
        self.failures: dict[str, Problem] = {}
        """By run, for a page that was not there to get the answer."""

    def is_running(self, run_id: str) -> bool:
        return self._job is not None and self._job.run_id == run_id

    async def analyze(self, run: RunHandle, analyzer: Correlator) -> None:
        """Calls the analyzer once, and stores a valid result. Raises `RefusalError` for any other."""
        if self._job:
            raise RefusalError(409, "An analysis is already under way; try again when it has ended")
        job = self._job = _Job(run.run_id)
        self.failures.pop(run.run_id, None)
        try:
            await _carry_out(job, run, analyzer)
        except (InvalidDocumentError, AnalyzerFailedError) as error:
            refusal = _refusal_for(error)
            self.failures[run.run_id] = refusal.problem
            raise refusal from None
        except asyncio.CancelledError:
            raise RefusalError(503, "Studio was stopped before the analyzer had answered") from None
        finally:
            job.stop.set()
            if self._job is job:
                self._job = None

    def cancel(self, run_id: str) -> None:
        """A command is ended. A model's answer cannot be called back, and is dropped when it comes."""
        if self._job and self._job.run_id == run_id:
            with suppress(InvalidStateError):  # It has just answered, and is being stored.
                self._job.answer.set_result(None)
                self._job = None


async def _carry_out(job: _Job, run: RunHandle, analyzer: Correlator) -> None:
    await run.status()
    case = await in_thread(lambda: Case.of_run(run.folder, run.settings))
    if not job.answer.done():
        # Unlike `in_thread`, this does not keep Studio from stopping. An analyzer may take minutes.
        threading.Thread(target=_ask, args=(job, case.batch, analyzer), daemon=True).start()
    analysis = await asyncio.wrap_future(job.answer)
    if analysis is None:
        raise RefusalError(409, "The analysis was cancelled")
    await in_thread(lambda: case.store(analysis, analyzer.name))


def _ask(job: _Job, packet: Document, analyzer: Correlator) -> None:
    STOP.set(job.stop)
    with suppress(InvalidStateError):  # It was cancelled meanwhile.
        try:
            analysis = analyze_packet(packet, analyzer)
        except Exception as error:
            job.answer.set_exception(error)
        else:
            job.answer.set_result(analysis)


def _refusal_for(error: InvalidDocumentError | AnalyzerFailedError) -> RefusalError:
    if isinstance(error, AnalyzerFailedError):
        return RefusalError(502, str(error), "ANALYZER_FAILED")
    faults = [f"{fault.path}: {fault.message}" for fault in error.faults[:_FAULTS_SHOWN]]
    return RefusalError(502, "The analyzer's result is invalid, and was not kept", "INVALID_RESULT", faults)
