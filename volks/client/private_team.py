"""A run with a bus and a team of its own, which exist only while a command is working on it."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import UTC, datetime

from filelock import Timeout
from pydantic import SecretStr

from bus import new_run_id
from orchestrator.errors import InputError
from volks.client.archive import Launch, RunFolder
from volks.client.broker import Broker
from volks.client.requests import send_request, tell_manager
from volks.client.summary import RunSummary
from volks.config.secrets import provider_keys, redact
from volks.config.settings import TEAM, Settings, load_settings
from volks.protocol.messages import Implement, Resume
from volks.protocol.state import Run
from volks.runtime.connection import NO_REDIS, Connection, open_bus
from volks.runtime.logs import configure_logging
from volks.runtime.team import Team, full_team, start_team

_CANCEL_CHECK_INTERVAL = 0.2


class LocalRun:
    def __init__(self, folder: RunFolder, settings: Settings, connection: Connection) -> None:
        self.folder = folder
        self.broker = Broker(connection.bus, settings)
        self._settings = settings
        self._connection = connection

    async def take_up(self) -> None:
        """Puts the run on the bus: from the bus's own files after a crash, from the archive after a hold, or anew."""
        bus, run_id = self._connection.bus, self.folder.run_id
        if await bus.log(run_id):
            await bus.release_all(TEAM)
            await tell_manager(bus, run_id, Resume())
        elif (run := self.folder.state()) and run.status == "blocked":
            await self._restore_from_archive(run)
        elif (request := self.folder.launch().request) and not self.folder.log():
            notices = [] if self._connection.durable else [NO_REDIS]
            request = request.model_copy(update={"warnings": [*request.warnings, *notices]})
            await send_request(request, run_id, bus, self._settings)
        else:
            raise InputError(f"The bus of run {run_id} did not survive, so it cannot go on; start it again")

    @asynccontextmanager
    async def team(self) -> AsyncIterator["asyncio.Task[None]"]:
        """Gives a task that ends only with an error, when the team cannot go on."""
        async with self._start(full_team(self._settings), on_ray=self.folder.launch().runtime == "ray") as team:
            minder = asyncio.create_task(self._mind(team))
            try:
                yield minder
            finally:
                minder.cancel()

    async def cancel(self) -> RunSummary:
        """Needs no team: a PM in this process is enough to record it."""
        bus, run_id = self._connection.bus, self.folder.run_id
        if not await bus.log(run_id):
            unstarted = Run(run_id=run_id, created_at=self.folder.launch().created_at)
            await self._restore_from_archive(self.folder.state() or unstarted)
        await bus.release_all(TEAM)
        await self.broker.cancel(run_id)
        async with self._start({"U:PM": 1}, on_ray=False):
            return await self.broker.wait(run_id)

    async def _restore_from_archive(self, run: Run) -> None:
        bus = self._connection.bus
        await bus.restore(run.run_id, run.model_dump_json().encode(), self.folder.log())
        for data in self.folder.blobs().values():
            await bus.put_blob(run.run_id, data)

    def _start(self, replicas: dict[str, int], *, on_ray: bool) -> AbstractAsyncContextManager[Team]:
        return start_team(self._settings, self._connection, replicas, on_ray=on_ray, log_file=self.folder.log_file)

    async def _mind(self, team: Team) -> None:
        while True:
            team.check()
            if self.folder.cancel_request.exists():
                self.folder.cancel_request.unlink()
                await self.broker.cancel(self.folder.run_id)
            await asyncio.sleep(_CANCEL_CHECK_INTERVAL)


def new_folder(settings: Settings, request: Implement, *, on_ray: bool) -> RunFolder:
    """Records what `resume` and `approve` will need, but nothing that may hold a password."""
    given = settings.model_fields_set - {"home", "repositories"}
    secret = {name for name in given if isinstance(getattr(settings, name), SecretStr)}
    folder = RunFolder(settings.home, new_run_id())
    launch = Launch(
        run_id=folder.run_id,
        created_at=datetime.now(UTC),
        intent=request.requirements,
        repo=settings.repo,
        runtime="ray" if on_ray else "in-process",
        request=request,
        settings=redact(settings.model_dump(mode="json", include=given - secret), provider_keys(settings)),
        variables=sorted(secret),
    )
    folder.create(launch)
    return folder


def settings_of(folder: RunFolder) -> Settings:
    """The settings that the run was started with."""
    launch = folder.launch()
    settings = load_settings(launch.repo, **launch.settings)
    if missing := [f"VOLKS_{name.upper()}" for name in launch.variables if getattr(settings, name) is None]:
        raise InputError(f"Run {folder.run_id} was started with {', '.join(missing)}; set the same again")
    return settings if "redis_url" in launch.variables else settings.model_copy(update={"redis_url": None})


@asynccontextmanager
async def open_local(folder: RunFolder, settings: Settings) -> AsyncIterator[LocalRun]:
    """The bus is kept only if the run is left unfinished. Otherwise the archive has all that it held."""
    # On the user's own Redis, a namespace keeps runs from taking each other's tasks.
    settings = settings.model_copy(update={"namespace": f"{settings.namespace}-{folder.run_id}"})
    lock = folder.owner_lock()
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another command is working on run {folder.run_id}") from None
    configure_logging(settings, folder.log_file)
    try:
        async with open_bus(settings, folder.path / "bus") as connection:
            yield LocalRun(folder, settings, connection)
            if settled := (run := folder.state()) is not None and run.status != "running":
                await connection.bus.destroy()
        if settled:
            shutil.rmtree(folder.path / "bus", ignore_errors=True)
    finally:
        lock.release()
