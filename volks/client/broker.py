"""The client of a team: one connection to its bus, for any number of runs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from bus import Bus, CXPMessage, new_run_id
from orchestrator.vcs.repository import Repository
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.discovery import connect_to_service
from volks.client.handle import RunHandle
from volks.client.requests import prepare
from volks.client.runs import open_run
from volks.client.summary import RunSummary
from volks.config.settings import Settings, load_settings
from volks.protocol.messages import Approve, Options


class Broker:
    def __init__(self, bus: Bus, settings: Settings, folder: str = "") -> None:
        self._bus = bus
        self._settings = settings
        self._folder = folder
        self._runs: dict[str, RunHandle] = {}

    @classmethod
    @asynccontextmanager
    async def connect(cls, repo: str | Path = ".") -> AsyncIterator[Self]:
        """Connects to `VOLKS_REDIS_URL`, or else to the `volks up` that serves `repo` on this machine."""
        repository = Repository(Path(repo))
        settings = load_settings(repository.root)
        async with connect_to_service(settings) as bus:
            yield cls(bus, settings, repository.folder)

    async def submit(self, intent: str, options: Options | None = None, *, include_uncommitted: bool = False) -> str:
        """Starts a run from HEAD, and returns its id. Past the queue limit, raises `QueueFullError`."""
        given = options or Options()
        chosen = given.model_copy(update={"folder": given.folder or self._folder})
        request = await in_thread(
            lambda: prepare(self._settings, intent, chosen, include_uncommitted=include_uncommitted)
        )
        run = self._run(new_run_id())
        await run.start(request)
        return run.run_id

    async def status(self, run_id: str) -> RunSummary:
        """Also archives the run, and makes its branch once it has succeeded."""
        return await self._run(run_id).status()

    async def watch(self, run_id: str) -> AsyncIterator[CXPMessage]:
        """The run's messages from the first, until it ends or waits for approval. Outlasts a short outage."""
        async for message in self._run(run_id).watch():
            yield message

    async def wait(self, run_id: str) -> RunSummary:
        """Until the run ends or waits for approval."""
        return await self._run(run_id).wait()

    async def approve(
        self, run_id: str, *, target: str | None = None, deprecate: bool = False, hold: int | None = None
    ) -> None:
        """Lets a waiting run go on. With `target` or `deprecate`, it is planned again.

        With `hold`, the `holds` of a summary, it is refused if the run has since come to wait for something else.
        """
        await self._run(run_id).approve(Approve(hold=hold, target=target, deprecate=deprecate))

    async def cancel(self, run_id: str) -> None:
        """Stops the work under way. A run that has ended stays as it is."""
        await self._run(run_id).cancel()

    def _run(self, run_id: str) -> RunHandle:
        """A handle is kept, since it knows which holds have been answered."""
        if run_id not in self._runs:
            self._runs[run_id] = open_run(RunFolder(self._settings.home, run_id), self._settings, self._bus)
        return self._runs[run_id]
