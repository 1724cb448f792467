"""A batch with a team of its own. Its runs share its bus, and each has a folder like any private run."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from filelock import FileLock, Timeout

from bus import Bus, BusUnavailableError
from volks.client.archive import RunFolder
from volks.client.handle import RunHandle
from volks.client.landing.batch import BatchOperator
from volks.client.sending import cancel_run, tell_manager
from volks.config.settings import Settings
from volks.protocol.messages import Implement, Resume

_PAUSE = 0.3
_LONGEST_ENDING = 10


class PrivateBatch:
    def __init__(
        self, folder: RunFolder, bus: Bus, settings: Settings, handle_for: Callable[[RunFolder], RunHandle]
    ) -> None:
        self._folder, self._bus, self._home, self._handle_for = folder, bus, settings.home, handle_for
        self._operator = BatchOperator(bus, settings, self._register)
        self._locks: dict[str, FileLock] = {}
        self._task: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Does nothing for a run that is no batch."""
        request = self._folder.launch().request
        if not (request and request.batch):
            yield
            return
        self._task = asyncio.create_task(self._serve())
        try:
            yield
            if self._folder.has_ended():
                # The runs of a batch that was cancelled are to end too, while there is a PM to record it.
                await asyncio.wait([self._task], timeout=_LONGEST_ENDING)
        finally:
            self._task.cancel()
            await asyncio.wait([self._task])
            for lock in self._locks.values():
                lock.release()

    def check(self) -> None:
        """Raises what has stopped the serving."""
        if self._task and self._task.done():
            self._task.result()

    async def _serve(self) -> None:
        for run_id in await self._operator.serve(self._folder.run_id):
            await tell_manager(self._bus, run_id, Resume())
        while True:
            has_ended = self._folder.has_ended()
            with suppress(BusUnavailableError):
                working = await self._operator.serve(self._folder.run_id)
                await self._own(working)
                if has_ended and not working:
                    return
            await asyncio.sleep(_PAUSE)

    async def _register(self, run_id: str, request: Implement) -> None:
        await self._handle_for(RunFolder(self._home, run_id)).start(request)
        self._lock(run_id)

    async def _own(self, working: list[str]) -> None:
        """A run that waits is let go, so that it can be approved while the batch goes on."""
        for run_id in self._locks.keys() - set(working):
            self._locks.pop(run_id).release()
        for run_id in working:
            self._lock(run_id)
            request = RunFolder(self._home, run_id).cancel_request
            if request.exists():
                request.unlink()
                await cancel_run(self._bus, run_id)

    def _lock(self, run_id: str) -> None:
        if run_id not in self._locks:
            lock = RunFolder(self._home, run_id).owner_lock()
            with suppress(Timeout):
                lock.acquire(timeout=0)
                self._locks[run_id] = lock
