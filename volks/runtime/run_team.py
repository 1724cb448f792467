"""The team of a single run. On a private Ray, it does not wait for Ray before it begins."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path

from orchestrator.vcs.scratch import sweep_scratch
from volks.agent.workspaces import scratch_folder
from volks.config.settings import Settings
from volks.runtime.connection import Connection
from volks.runtime.host import Host
from volks.runtime.team import Replica, TaskReplica, Team, full_team, start_team


class LateReplica:
    """Starts once `ready` is done, and fails if that does."""

    def __init__(self, ready: "asyncio.Future[None]", start: Callable[[], Replica]) -> None:
        self._replica: Replica | None = None
        self.ended: asyncio.Future[None] = asyncio.create_task(self._run(ready, start))

    def drain(self) -> None:
        if self._replica:
            self._replica.drain()
        else:
            self.ended.cancel()

    async def stop(self) -> None:
        if self._replica:
            await self._replica.stop()
        self.ended.cancel()
        await asyncio.gather(self.ended, return_exceptions=True)

    async def _run(self, ready: "asyncio.Future[None]", start: Callable[[], Replica]) -> None:
        await asyncio.shield(ready)
        self._replica = start()
        await self._replica.ended


def start_run_team(
    settings: Settings, connection: Connection, *, on_ray: bool, log_file: Path
) -> AbstractAsyncContextManager[Team]:
    if on_ray and not settings.ray_address:
        return _while_ray_starts(settings, connection, log_file)
    return start_team(settings, connection, full_team(settings), on_ray=on_ray, log_file=log_file)


@asynccontextmanager
async def _while_ray_starts(settings: Settings, connection: Connection, log_file: Path) -> AsyncIterator[Team]:
    from volks.runtime.ray_actors import ActorReplica, ray_in_background

    replicas = full_team(settings)
    actors = ["U:Cd", "U:Qa"]  # They have nothing to do until there is a plan.
    if not settings.has_agent:  # Without one, a coder's task takes less time than an actor needs to start.
        replicas, actors = {alias: min(count, 1) for alias, count in replicas.items()}, ["U:Qa"]

    def start(alias: str) -> Replica:
        if alias in actors:
            return LateReplica(ready, partial(ActorReplica, alias, settings, connection.url, log_file))
        return TaskReplica(Host(alias, settings, connection.bus))

    team = Team(start)
    try:
        with ray_in_background(settings, actors=sum(replicas[alias] for alias in actors)) as ready:
            try:
                team.scale(replicas)
                yield team
            finally:
                await team.stop()
    finally:
        sweep_scratch(scratch_folder(settings))
