"""The client of a team: one connection to its bus, for any number of runs."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from bus import Bus, BusUnavailableError, CXPMessage
from orchestrator.errors import Notice
from orchestrator.vcs.repository import Repository
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.discovery import connect_to_service
from volks.client.requests import approval_of, prepare, submit_to_service, tell_manager
from volks.client.summary import RunSummary, summarize
from volks.client.sync import collect
from volks.config.settings import TEAM, Settings, load_settings
from volks.protocol.messages import OPERATOR, Cancel, Options, TaskOrder
from volks.protocol.state import Run

_LONGEST_OUTAGE = 120


class Broker:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus = bus
        self._settings = settings
        self._answered_holds: dict[str, int] = {}

    @classmethod
    @asynccontextmanager
    async def connect(cls, repo: str | Path = ".") -> AsyncIterator[Self]:
        """Connects to `VOLKS_REDIS_URL`, or else to the `volks up` that serves `repo` on this machine."""
        settings = load_settings(Repository(Path(repo)).root)
        async with connect_to_service(settings) as bus:
            yield cls(bus, settings)

    async def submit(self, intent: str, options: Options | None = None, *, include_uncommitted: bool = False) -> str:
        """Starts a run from HEAD, and returns its id. Past the queue limit, raises `QueueFullError`."""
        settings = self._settings
        request = await in_thread(
            lambda: prepare(settings, intent, options or Options(), include_uncommitted=include_uncommitted)
        )
        return (await submit_to_service(request, self._bus, settings)).run_id

    async def status(self, run_id: str) -> RunSummary:
        """Also archives the run, and makes its branch once it has succeeded."""
        run, _ = await collect(self._folder(run_id), self._bus, self._settings)
        notices = await self._missing_workers() if not run or run.status == "running" else ()
        return summarize(self._folder(run_id), notices=notices, queued=await self._queued_tasks(run) if run else ())

    async def watch(self, run_id: str) -> AsyncIterator[CXPMessage]:
        """The run's messages from the first, until it ends or waits for approval. Outlasts a short outage."""
        seen, last_contact = 0, time.monotonic()
        while True:
            try:
                started = time.process_time()
                run, log = await collect(self._folder(run_id), self._bus, self._settings)
                last_contact, cost = time.monotonic(), time.process_time() - started
                for message in log[seen:]:
                    yield message
                seen = max(seen, len(log))
                if run and (run.is_final or self._is_waiting(run)):
                    return
                # The state was read before the log, so it may not yet show the step that wrote to the operator.
                lagging = bool(log) and log[-1].recipient == OPERATOR
                news = await self._bus.log(run_id, after=seen, wait=0.1 if lagging else 2)
                if all(message.recipient != OPERATOR for message in news):
                    # Collecting after each message of a large run would take a whole core from its workers.
                    await asyncio.sleep(min(10 * cost, 1))
            except BusUnavailableError:
                if time.monotonic() - last_contact > _LONGEST_OUTAGE:
                    raise
                await asyncio.sleep(1)

    async def wait(self, run_id: str) -> RunSummary:
        """Until the run ends or waits for approval."""
        async for _ in self.watch(run_id):
            pass
        return summarize(self._folder(run_id))

    async def approve(
        self, run_id: str, *, target: str | None = None, deprecate: bool = False, hold: int | None = None
    ) -> None:
        """Lets a waiting run go on. With `target` or `deprecate`, it is planned again.

        With `hold`, the `holds` of a summary, it is refused if the run has since come to wait for something else.
        """
        run, _ = await collect(self._folder(run_id), self._bus, self._settings)
        approval = approval_of(run, run_id, target=target, deprecate=deprecate, hold=hold)
        await tell_manager(self._bus, run_id, approval)
        self._answered_holds[run_id] = approval.hold or 0

    async def cancel(self, run_id: str) -> None:
        """Stops the work under way. A run that has ended stays as it is."""
        run, _ = await collect(self._folder(run_id), self._bus, self._settings)
        if run and run.is_final:
            return
        await tell_manager(self._bus, run_id, Cancel())
        await self._bus.cancel(run_id)
        self._answered_holds[run_id] = run.holds + 1 if run else 1

    def _folder(self, run_id: str) -> RunFolder:
        return RunFolder(self._settings.home, run_id)

    def _is_waiting(self, run: Run) -> bool:
        return run.status == "blocked" and run.holds > self._answered_holds.get(run.run_id, 0)

    async def _queued_tasks(self, run: Run) -> list[str]:
        aliases = {task.spec.agent_type for task in run.tasks.values() if task.status == "running"}
        waiting = [message for alias in aliases for message in await self._bus.queued(run.run_id, alias)]
        return [str(message.payload.get("task_id")) for message in waiting if message.subject == TaskOrder.subject]

    async def _missing_workers(self) -> tuple[Notice, ...]:
        inboxes = await self._bus.inboxes(TEAM)
        if not any(inbox.consumers for inbox in inboxes.values()):
            return (Notice(code="ERR-009", message="No team is running, so the work is queued; `volks up` starts one"),)
        return tuple(
            Notice(code="ERR-009", message=f"No {alias} is running, so its work is queued; `volks scale {alias}=1`")
            for alias, inbox in inboxes.items()
            if inbox.waiting and not inbox.consumers
        )
