"""The replicas of the five Volks, wherever they run."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Protocol

from orchestrator.errors import VolksError
from orchestrator.text import last_line
from orchestrator.vcs.scratch import sweep_scratch
from volks.agent.workspaces import scratch_folder
from volks.config.settings import TEAM, Settings
from volks.runtime.connection import Connection
from volks.runtime.host import Host


class Replica(Protocol):
    ended: "asyncio.Future[None]"

    def drain(self) -> None:
        """Finish what is in hand, then end."""

    async def stop(self) -> None:
        """Hand back what is in hand, and end now."""


class Team:
    def __init__(self, start_replica: Callable[[str], Replica]) -> None:
        self._start_replica = start_replica
        self._serving: dict[str, list[Replica]] = defaultdict(list)
        self._leaving: list[Replica] = []
        self.draining = False

    def scale(self, replicas: Mapping[str, int]) -> None:
        self._leaving = [replica for replica in self._leaving if not replica.ended.done()]
        for alias, wanted in replicas.items():
            serving = self._serving[alias]
            while len(serving) < wanted:
                serving.append(self._start_replica(alias))
            while len(serving) > wanted:
                self._leaving.append(serving.pop())
                self._leaving[-1].drain()

    def check(self) -> None:
        """Raises if a replica has ended for good, which would otherwise leave its messages waiting for ever."""
        for alias, serving in self._serving.items():
            if ended := next((replica.ended for replica in serving if replica.ended.done()), None):
                cause = "it was cancelled" if ended.cancelled() else str(ended.exception())
                raise VolksError(f"{alias} has stopped: {last_line(cause)}")

    async def drain(self) -> None:
        self.draining = True
        self.scale(dict.fromkeys(self._serving, 0))
        if self._leaving:
            await asyncio.wait([replica.ended for replica in self._leaving])

    async def stop(self) -> None:
        replicas = [*self._leaving, *(replica for serving in self._serving.values() for replica in serving)]
        await asyncio.gather(*(replica.stop() for replica in replicas), return_exceptions=True)


class TaskReplica:
    """A replica in this process's own event loop."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.ended: asyncio.Future[None] = asyncio.create_task(host.run())

    def drain(self) -> None:
        self._host.drain()

    async def stop(self) -> None:
        self.ended.cancel()
        await asyncio.wait([self.ended])


def full_team(settings: Settings) -> dict[str, int]:
    return {alias: settings.replicas.get(alias, 1) for alias in TEAM}


@asynccontextmanager
async def start_team(
    settings: Settings, connection: Connection, replicas: Mapping[str, int], *, on_ray: bool, log_file: Path | None
) -> AsyncIterator[Team]:
    """No replica, Ray process or checkout outlives the block."""
    with ExitStack() as stack:
        stack.callback(sweep_scratch, scratch_folder(settings))
        if on_ray:
            from volks.runtime.ray_actors import ActorReplica, ray_session

            stack.enter_context(ray_session(settings, actors=sum(replicas.values()), forward_logs=log_file is None))
            team = Team(lambda alias: ActorReplica(alias, settings, connection.url, log_file))
        else:
            team = Team(lambda alias: TaskReplica(Host(alias, settings, connection.bus)))
        try:
            team.scale(replicas)
            yield team
        finally:
            await team.stop()
