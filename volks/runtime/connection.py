"""The bus that the settings choose: the user's Redis, or a private one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bus import Bus, BusError, Policy, PrivateServer, StandInServer
from bus.requirements import HOW_TO_INSTALL
from orchestrator.errors import InputError, Notice
from volks.config.settings import Settings

NO_REDIS = Notice(
    code="NO_REDIS",
    message="No redis-server or valkey-server of version 6.2 or later is on PATH, so the bus is in memory and would "
    f"not survive a crash. Install one with {HOW_TO_INSTALL}",
)
_SERVER_CHECK_INTERVAL = 1


@dataclass(frozen=True)
class Connection:
    bus: Bus
    url: str
    durable: bool = True

    async def warnings(self) -> list[Notice]:
        """How this bus could lose a run."""
        if not self.durable:
            return [NO_REDIS]
        return [Notice(code="REDIS_UNSAFE", message=risk) for risk in await self.bus.risks()]


@asynccontextmanager
async def connect_bus(url: str, settings: Settings) -> AsyncIterator[Bus]:
    policy = Policy(
        attempts=settings.attempts,
        backoff=settings.retry_delay,
        reclaim_after=settings.reclaim_after,
        keep_for=settings.keep_runs_for,
        queue_limit=settings.queue_limit,
    )
    async with await Bus.connect(url, settings.namespace, policy) as bus:
        yield bus


@asynccontextmanager
async def open_bus(settings: Settings, folder: Path) -> AsyncIterator[Connection]:
    """A private server keeps its files in `folder`, is restarted if it dies, and ends with the block."""
    async with AsyncExitStack() as stack:
        if settings.redis_url:
            url, durable = settings.redis_url.get_secret_value(), True
        elif settings.ray_address:
            raise InputError("The nodes of a Ray cluster need a Redis that they can all reach: set VOLKS_REDIS_URL")
        else:
            durable = PrivateServer.available()
            server = PrivateServer(folder) if durable else StandInServer(folder)
            stack.callback(server.stop)
            url = server.start()
            stack.callback(asyncio.create_task(_keep_alive(server)).cancel)
        yield Connection(await stack.enter_async_context(connect_bus(url, settings)), url, durable)


async def _keep_alive(server: PrivateServer | StandInServer) -> None:
    while True:
        await asyncio.sleep(_SERVER_CHECK_INTERVAL)
        with suppress(BusError):
            server.start()
