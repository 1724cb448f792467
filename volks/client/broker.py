"""The client of a team: one connection to its bus, for any number of runs."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from bus import Bus, CXPMessage, new_run_id
from orchestrator.vcs.repository import Repository
from volks.client.archive import RunFolder
from volks.client.discovery import connect_to_service
from volks.client.handle import RunHandle
from volks.client.landing.batch_file import BatchEntry
from volks.client.requests import Requests
from volks.client.runs import open_run
from volks.client.summary import RunSummary
from volks.config.settings import Settings, load_settings
from volks.protocol.messages import Approve, Implement, Options


class Broker:
    def __init__(self, bus: Bus, settings: Settings, folder: str = "") -> None:
        self._bus = bus
        self._settings = settings
        self._folder = folder
        self._requests = Requests(settings, bus)
        self._runs: dict[str, RunHandle] = {}

    @classmethod
    @asynccontextmanager
    async def connect(cls, repo: str | Path = ".") -> AsyncIterator[Self]:
        """Connects to `VOLKS_REDIS_URL`, or else to the `volks up` that serves `repo` on this machine."""
        repository = Repository(Path(repo))
        settings = load_settings(repository.root)
        async with connect_to_service(settings) as bus:
            yield cls(bus, settings, repository.folder)

    async def submit(
        self,
        intent: str = "",
        options: Options | None = None,
        *,
        include_uncommitted: bool = False,
        base: str | None = None,
        issue: str | int | None = None,
    ) -> str:
        """Starts a run from HEAD or `base`, and returns its id. Past the queue limit, raises `QueueFullError`.

        `issue` is the number or the address of one whose text is the intent, or adds to it.
        """
        chosen, named = self._in_folder(options), None if issue is None else str(issue)
        request = self._requests.run(intent, chosen, issue=named, base=base, include_uncommitted=include_uncommitted)
        return await self._start(await request)

    async def revise(
        self, run_id: str, words: str = "", options: Options | None = None, *, from_review: bool = False
    ) -> str:
        """Starts a run on top of another's work. `from_review` adds what its pull request's review asks for."""
        return await self._start(
            await self._requests.revision(run_id, words, options or Options(), from_review=from_review)
        )

    async def land(self, run_ids: Sequence[str], options: Options | None = None, *, onto: str | None = None) -> str:
        """Starts a run whose branch is HEAD or `onto`, plus those runs, tested together."""
        return await self._start(await self._requests.landing(run_ids, options or Options(), onto=onto))

    async def batch(
        self,
        intents: Sequence[str] = (),
        options: Options | None = None,
        *,
        label: str | None = None,
        onto: str | None = None,
    ) -> str:
        """Runs each intent, and each open issue with `label`. Returns the id of the run that lands them."""
        entries = [BatchEntry(intent) for intent in intents]
        return await self._start(await self._requests.batch(entries, self._in_folder(options), label=label, onto=onto))

    async def publish(
        self,
        run_id: str,
        *,
        remote: str | None = None,
        into: str | None = None,
        fork: bool = False,
        draft: bool = False,
    ) -> str:
        """Pushes the run's branch, opens or updates its pull request, and returns that one's address."""
        return (await self._requests.publish(run_id, remote=remote, into=into, fork=fork, draft=draft)).url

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

    def _in_folder(self, options: Options | None) -> Options:
        given = options or Options()
        return given.model_copy(update={"folder": given.folder or self._folder})

    async def _start(self, request: Implement) -> str:
        run = self._run(new_run_id())
        await run.start(request)
        return run.run_id

    def _run(self, run_id: str) -> RunHandle:
        """A handle is kept, since it knows which holds have been answered."""
        if run_id not in self._runs:
            self._runs[run_id] = open_run(RunFolder(self._settings.home, run_id), self._settings, self._bus)
        return self._runs[run_id]
