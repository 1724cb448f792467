"""A run with a bus and a team of its own, which exist only while a process is working on it."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from filelock import Timeout

from bus import Bus, CXPMessage
from orchestrator.errors import InputError, Notice
from orchestrator.text import last_line
from volks.agent.threads import in_thread
from volks.client.archive import Launch, RunFolder
from volks.client.delivery import keep_base
from volks.client.handle import RunHandle
from volks.client.landing.private_batch import PrivateBatch
from volks.client.sending import approval_of, send_request, tell_manager
from volks.client.stored_settings import secret_commands, settings_at_launch, to_store
from volks.client.summary import RunSummary, summarize
from volks.config.settings import TEAM, Settings
from volks.protocol.messages import Approve, Implement, Resume
from volks.runtime.connection import Connection, open_bus
from volks.runtime.run_team import start_run_team
from volks.runtime.team import Team, start_team

_PAUSE = 0.1


class PrivateRun(RunHandle):
    def __init__(self, folder: RunFolder, settings: Settings, *, on_ray: bool = True) -> None:
        """`on_ray` matters only to `start`."""
        super().__init__(folder, settings)
        self._on_ray = on_ray
        self._bus: Bus | None = None
        self._batch: PrivateBatch | None = None
        self._supervisor: asyncio.Task[None] | None = None

    async def start(self, request: Implement, *, detach: bool = False) -> None:
        """Records what `resume` and `approve` will need, but nothing that may hold a password."""
        settings = self.settings
        stored, secret = to_store(settings)
        launch = Launch(
            run_id=self.run_id,
            intent=request.requirements,
            repo=settings.repo,
            runtime="ray" if self._on_ray else "in-process",
            request=request,
            settings=stored,
            variables=secret,
        )
        await in_thread(lambda: keep_base(request.source, self.run_id, settings.repo))
        self.folder.create(launch)
        if detach:
            await self._detach(["resume"], lambda: self.folder.has_owner() or self.folder.state() is not None)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Bus]:
        if self._bus:
            yield self._bus
            return
        async with self._own_bus() as connection:
            await self._put_on_bus(connection)
            on_ray, log_file = self.folder.launch().runtime == "ray", self.folder.log_file
            async with start_run_team(self.settings, connection, on_ray=on_ray, log_file=log_file) as team:
                self._supervisor = asyncio.create_task(self._supervise(team))
                try:
                    async with self._serving_batch(connection.bus):
                        yield connection.bus
                finally:
                    self._supervisor.cancel()
                    self._supervisor = None

    async def status(self) -> RunSummary:
        """The process that works on the run keeps the archive up to date."""
        return self.summary()

    async def delays(self) -> list[Notice]:
        return self.summary(with_report=False).delays

    def summary(self, *, with_report: bool = True) -> RunSummary:
        return summarize(self.folder, with_report=with_report, is_abandoned=lambda: not self.folder.has_owner())

    async def watch(self) -> AsyncIterator[CXPMessage]:
        """Outside `connect`, follows the archive for as long as another process works on the run."""
        if self._bus:
            async for message in super().watch():
                yield message
            return
        seen, is_active = 0, True
        while is_active:
            await asyncio.sleep(_PAUSE)
            is_active = self.folder.has_owner()
            for message in self.folder.log()[seen:]:
                seen += 1
                yield message

    async def approve(self, asked: Approve) -> None:
        """Outside `connect`, the team comes back in a process of its own, since a process has one Ray session."""
        if self._bus:
            await super().approve(asked)
            return
        approval = approval_of(self.folder.state(), self.run_id, asked)
        flags = [f"--hold={approval.hold}"]
        flags += [f"--target={approval.target}"] if approval.target else []
        flags += ["--deprecate"] if approval.deprecate else []

        def has_gone_on() -> bool:
            run = self.folder.state()
            return run is not None and (not run.hold or run.holds != approval.hold)

        await self._detach(["approve", *flags], has_gone_on)

    async def cancel(self) -> None:
        """Asks the process that works on the run. If there is none, a PM in this process records the end."""
        if self._bus:
            await super().cancel()
            return
        if not self.folder.has_ended() and self.folder.has_owner():
            self.folder.cancel_request.touch()
        while self.folder.has_owner():
            await asyncio.sleep(_PAUSE)
        if self.folder.has_ended():
            return
        async with self._own_bus(to_work=False) as connection:
            if not await connection.bus.log(self.run_id):
                await self._restore_from_archive(connection.bus)
            await connection.bus.release_all(TEAM)
            await super().cancel()
            async with (
                start_team(self.settings, connection, {"U:PM": 1}, on_ray=False, log_file=None),
                self._serving_batch(connection.bus),
            ):
                await self.wait()

    def _serving_batch(self, bus: Bus) -> AbstractAsyncContextManager[None]:
        on_ray = self.folder.launch().runtime == "ray"
        self._batch = PrivateBatch(
            self.folder, bus, self.settings, lambda folder: PrivateRun(folder, self.settings, on_ray=on_ray)
        )
        return self._batch.serving()

    @asynccontextmanager
    async def _own_bus(self, *, to_work: bool = True) -> AsyncIterator[Connection]:
        """The bus is kept only if the run is left unfinished. Otherwise the archive has all that it held."""
        self.settings = settings_at_launch(self.folder.launch(), self.settings, to_work=to_work)
        lock = self.folder.owner_lock()
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another command is working on run {self.run_id}") from None
        try:
            async with open_bus(self.settings, self.folder.path / "bus") as connection:
                self._bus = connection.bus
                yield connection
                run = self.folder.state()
                is_at_rest = run is not None and run.status != "running"
                if is_at_rest:
                    await connection.bus.destroy()
            if is_at_rest:
                shutil.rmtree(self.folder.path / "bus", ignore_errors=True)
        finally:
            self._bus = None
            lock.release()

    async def _put_on_bus(self, connection: Connection) -> None:
        """From the bus's own files after a crash, from the archive after a hold, or anew."""
        bus, run, request = connection.bus, self.folder.state(), self.folder.launch().request
        if await bus.log(self.run_id):
            await bus.release_all(TEAM)
            await tell_manager(bus, self.run_id, Resume())
        elif run and run.status == "blocked":
            self.folder.check_can_go_on()
            await self._restore_from_archive(bus)
        elif request and request.batch_id:
            raise InputError(
                f"Run {self.run_id} is a part of a batch; `volks resume {request.batch_id}` goes on with it"
            )
        elif request and not self.folder.log():
            notices = await connection.warnings()
            request = request.model_copy(update={"warnings": [*request.warnings, *notices]})
            await send_request(request, self.run_id, bus, self.settings)
        else:
            raise InputError(f"The bus of run {self.run_id} did not survive, so it cannot go on; start it again")

    async def _restore_from_archive(self, bus: Bus) -> None:
        run = self.folder.state_or_start()
        await bus.restore(self.run_id, run.model_dump_json().encode(), self.folder.log())
        for data in self.folder.blobs().values():
            await bus.put_blob(self.run_id, data)

    async def _supervise(self, team: Team) -> None:
        while True:
            team.check()
            if self.folder.cancel_request.exists():
                self.folder.cancel_request.unlink()
                await self.cancel()
            await asyncio.sleep(2 * _PAUSE)

    def _check_team(self) -> None:
        if self._supervisor and self._supervisor.done():
            self._supervisor.result()
        if self._batch:
            self._batch.check()

    async def _detach(self, arguments: list[str], took_effect: Callable[[], bool]) -> None:
        """Runs a `volks` command that may outlive this process, and returns as soon as it has taken effect."""
        with tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(  # noqa: ASYNC220
                # -P: the repository's own modules must not stand in for ours.
                [sys.executable, "-P", "-m", "volks", *arguments, self.run_id, "--json"],
                cwd=self.settings.repo,
                env=os.environ | secret_commands(self.settings) | {"VOLKS_HOME": str(self.settings.home)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=True,
            )
            threading.Thread(target=process.wait, daemon=True).start()
            while process.returncode is None and not took_effect():
                await asyncio.sleep(_PAUSE)
            if not took_effect():
                errors.seek(0)
                said = last_line(errors.read().decode(errors="replace"))
                raise InputError(said.removeprefix("error: ") or f"`volks {arguments[0]}` ended without a message")
