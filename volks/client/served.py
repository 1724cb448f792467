"""A run of a team that keeps running: `volks up`, or Studio's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bus import Bus, BusError, QueueFullError
from orchestrator.errors import InputError, Notice
from orchestrator.execution.sandbox.policy import OFF
from orchestrator.vcs.refs import Refs
from volks.agent.threads import in_thread
from volks.client.archive import Launch, RunFolder
from volks.client.delivery import keep_base
from volks.client.discovery import TeamInfo, connect_to_service, service_url
from volks.client.handle import RunHandle
from volks.client.sending import send_request
from volks.client.summary import RunSummary, summarize
from volks.client.sync import RunLostError, collect
from volks.config.settings import TEAM, Settings, load_settings
from volks.protocol.messages import Implement
from volks.protocol.state import Run
from volks.protocol.tasks import TaskOrder


class ServedRun(RunHandle):
    def __init__(self, folder: RunFolder, settings: Settings, bus: Bus | None = None) -> None:
        """`bus` is a connection that the caller keeps open."""
        super().__init__(folder, settings)
        self._bus = bus

    async def start(self, request: Implement, *, detach: bool = False) -> None:
        async with self.connect() as bus:
            team = await TeamInfo.read(bus)
            if team and request.repository not in team.repositories:
                raise InputError(f"The team serves {', '.join(team.repositories)}, and not {request.repository}")
            if team and not team.is_sandboxed and self.settings.sandbox != OFF:
                raise InputError("The running team has no sandbox; restart it with one, or set VOLKS_SANDBOX=off")
            launch = Launch(
                run_id=self.run_id,
                intent=request.requirements,
                repo=self.settings.repo,
                runtime=team.runtime if team else "ray",
                served=True,
            )
            await in_thread(lambda: keep_base(request.source, self.run_id, self.settings.repo))
            try:
                await send_request(request, self.run_id, bus, self.settings)
            except QueueFullError:
                await in_thread(lambda: Refs(self.settings.repo).forget(self.run_id))
                raise
            self.folder.create(launch)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Bus]:
        if self._bus:
            yield self._bus
            return
        if self.folder.exists() and (repo := self.folder.launch().repo):
            self.settings = load_settings(repo, home=self.settings.home)
        try:
            async with connect_to_service(self.settings) as self._bus:
                yield self._bus
        finally:
            self._bus = None

    async def status(self) -> RunSummary:
        """If no connection can be made, gives what was last archived, with a warning."""
        is_known = self.folder.exists()
        if self.folder.has_ended() or not (is_known or self._bus or service_url(self.settings)):
            return self.summary()
        try:
            async with self.connect() as bus:
                run, _ = await collect(self.folder, bus, self.settings)
                delays = await _missing_workers(bus) if not run or run.status == "running" else []
                return summarize(self.folder, delays=delays, queued=await _queued_tasks(bus, run) if run else ())
        except (BusError, InputError) as error:
            if (self._bus and not isinstance(error, RunLostError)) or not is_known:
                raise
            stale = Notice(code="STALE", message=f"This is the last that was seen. {error}")
            return summarize(self.folder, delays=[stale])

    async def cancel(self) -> None:
        """If Redis has lost the run, no PM can end it, so its end is only recorded here."""
        try:
            await super().cancel()
        except RunLostError as error:
            ending = {"status": "cancelled", "hold": None, "reason": f"Cancelled in this archive only. {error}"}
            self.folder.save(self.folder.state_or_start().model_copy(update=ending), self.folder.log(), (), {})


async def _queued_tasks(bus: Bus, run: Run) -> list[str]:
    aliases = {task.spec.agent_type for task in run.running_tasks}
    waiting = [message for alias in aliases for message in await bus.queued(run.run_id, alias)]
    return [str(message.payload.get("task_id")) for message in waiting if message.subject == TaskOrder.subject]


async def _missing_workers(bus: Bus) -> list[Notice]:
    inboxes = await bus.inboxes(TEAM)
    if not any(inbox.consumers for inbox in inboxes.values()):
        return [Notice(code="ERR-009", message="No team is running, so the work is queued; `volks up` starts one")]
    return [
        Notice(code="ERR-009", message=f"No {alias} is running, so its work is queued; `volks scale {alias}=1`")
        for alias, inbox in inboxes.items()
        if inbox.waiting and not inbox.consumers
    ]
