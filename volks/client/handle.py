"""The handle through which every front end starts, reads and steers a run, whichever team works on it."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager

from bus import Bus, BusUnavailableError, CXPMessage
from orchestrator.errors import Notice
from volks.client.archive import RunFolder
from volks.client.sending import approval_of, cancel_run, tell_manager
from volks.client.summary import RunSummary, summarize
from volks.client.sync import collect
from volks.config.settings import Settings
from volks.protocol.messages import OPERATOR, Approve, Implement
from volks.protocol.state import Run

_LONGEST_OUTAGE = 120


class RunHandle(ABC):
    def __init__(self, folder: RunFolder, settings: Settings) -> None:
        self.folder = folder
        self.run_id = folder.run_id
        self.settings = settings
        self._answered_holds = 0

    @abstractmethod
    async def start(self, request: Implement, *, detach: bool = False) -> None:
        """A private team works only inside `connect`, unless `detach` gives it a process of its own."""

    @abstractmethod
    def connect(self) -> AbstractAsyncContextManager[Bus]:
        """The run's bus, with its team at work for the length of the block. Blocks may be nested."""

    @abstractmethod
    async def status(self) -> RunSummary:
        """Brings the archive up to date first, and makes the branch of a run that has succeeded."""

    async def delays(self) -> list[Notice]:
        """What holds the run up."""
        return (await self.status()).delays

    def summary(self, *, with_report: bool = True) -> RunSummary:
        """From the archive alone."""
        return summarize(self.folder, with_report=with_report)

    async def watch(self) -> AsyncIterator[CXPMessage]:
        """The run's messages from the first, until it ends or waits for approval. Outlasts a short outage."""
        seen, last_contact = 0, time.monotonic()
        log: list[CXPMessage] = []
        async with self.connect() as bus:
            while True:
                self._check_team()
                try:
                    started = time.process_time()
                    run, log = await collect(self.folder, bus, self.settings, log)
                    last_contact, cost = time.monotonic(), time.process_time() - started
                    for message in log[seen:]:
                        yield message
                    seen = max(seen, len(log))
                    if run and self._is_at_rest(run):
                        return
                    # The state was read before the log, so it may not yet show the step that wrote to the operator.
                    lagging = bool(log) and log[-1].recipient == OPERATOR
                    arrived = await bus.log(self.run_id, after=seen, wait=0.1 if lagging else 2)
                    if all(message.recipient != OPERATOR for message in arrived):
                        # Collecting after each message of a large run would take a whole core from its workers.
                        await asyncio.sleep(min(10 * cost, 1))
                except BusUnavailableError:
                    if time.monotonic() - last_contact > _LONGEST_OUTAGE:
                        raise
                    await asyncio.sleep(1)

    async def wait(self) -> RunSummary:
        async for _ in self.watch():
            pass
        return self.summary()

    async def approve(self, asked: Approve) -> None:
        """Lets a waiting run go on, and does not wait for its end."""
        async with self.connect() as bus:
            run, _ = await collect(self.folder, bus, self.settings)
            approval = approval_of(run, self.run_id, asked)
            await tell_manager(bus, self.run_id, approval)
            self._answered_holds = approval.hold or 0

    async def cancel(self) -> None:
        """Stops the work under way. A run that has ended stays as it is."""
        async with self.connect() as bus:
            run, _ = await collect(self.folder, bus, self.settings)
            if run and run.is_final:
                return
            await cancel_run(bus, self.run_id)
            self._answered_holds = run.holds + 1 if run else 1

    def _check_team(self) -> None:  # noqa: B027
        """Raises if the team cannot go on. Only a private team's handle can know."""

    def _is_at_rest(self, run: Run) -> bool:
        return run.is_final or (run.status == "blocked" and run.holds > self._answered_holds)
