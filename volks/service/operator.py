"""U:Ox for a service: pins the commit of a bare request, and collects each run that ends or waits."""

import asyncio
from datetime import UTC, datetime

import structlog

from bus import Bus, BusError, BusUnavailableError, CXPMessage
from orchestrator.errors import VolksError
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.delivery import keep_base
from volks.client.landing.batch import BatchOperator
from volks.client.preparation import pin, served_repository
from volks.client.sending import source_for_run, tell_manager
from volks.client.sync import collect
from volks.config.settings import Settings
from volks.protocol.messages import OPERATOR, RunFinished, SourceNeeded, SourcePinned
from volks.runtime.metrics import Metrics

_PAUSE = 0.5

log = structlog.get_logger()


class Operator:
    def __init__(self, bus: Bus, settings: Settings, metrics: Metrics) -> None:
        self._bus, self._settings, self._metrics = bus, settings, metrics
        self._started_at = datetime.now(UTC)

    async def run(self) -> None:
        """Reads the inbox from its start, without consuming it. What was done before is skipped."""
        async for message in self._bus.tail(OPERATOR):
            while not await self._try(message):
                await asyncio.sleep(_PAUSE)

    async def _try(self, message: CXPMessage) -> bool:
        try:
            await self._handle(message)
        except BusUnavailableError:
            return False
        except (VolksError, BusError, OSError) as error:
            log.warning("could not collect the run", run_id=message.correlation_id, reason=str(error))
        except Exception:
            # The inbox is read again at each start, so this message would stop the service every time.
            log.exception("could not collect the run", run_id=message.correlation_id)
        return True

    async def _handle(self, message: CXPMessage) -> None:
        folder = RunFolder(self._settings.home, message.correlation_id)
        if folder.removal_mark.exists() and message.created_at.timestamp() < folder.removal_mark.stat().st_mtime:
            return
        run, messages = await collect(folder, self._bus, self._settings)
        if not run:
            return
        if run.batch or run.batch_id:
            await BatchOperator(self._bus, self._settings).serve(run.batch_id or run.run_id)
        if message.subject == SourceNeeded.subject and run.is_final and message.id not in {it.id for it in messages}:
            # Redis has forgotten the earlier run. Its branch would be reported as this one's.
            error = f"An earlier run has the id {run.run_id}; choose another, or remove it with `volks clean`"
            await tell_manager(self._bus, run.run_id, SourcePinned(error=error))
        if message.subject == SourceNeeded.subject and run.stage == "source" and not run.is_final:
            await tell_manager(self._bus, run.run_id, await self._pinned(message))
        elif message.subject == RunFinished.subject and run.is_final and message.created_at > self._started_at:
            self._metrics.count_ended(run, messages)

    async def _pinned(self, message: CXPMessage) -> SourcePinned:
        name = SourceNeeded.read(message).repository or next(iter(self._settings.repositories))
        try:
            repo = served_repository(self._settings, name)
            source = await in_thread(lambda: pin(name, repo))
            await in_thread(lambda: keep_base(source, message.correlation_id, repo))
            return SourcePinned(source=await source_for_run(source, self._settings, self._bus, message.correlation_id))
        except VolksError as error:
            return SourcePinned(error=str(error))
