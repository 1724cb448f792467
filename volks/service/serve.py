"""`volks up`: a team that keeps running, and an operator for the repositories on this machine."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import structlog

from bus import Bus, BusError
from orchestrator.execution.sandbox.policy import OFF
from volks.client.archive import Runtime
from volks.client.discovery import TeamInfo, announce, claim_repositories, service_folder
from volks.config.secrets import provider_keys, redact
from volks.config.settings import TEAM, Settings
from volks.runtime.connection import open_bus
from volks.runtime.metrics import Metrics
from volks.runtime.preflight import check_settings
from volks.runtime.team import Team, full_team, start_team
from volks.service.operator import Operator

_PAUSE = 0.5
_START_TIMEOUT = 60

log = structlog.get_logger()


@dataclass(frozen=True)
class Service:
    bus: Bus
    team: Team
    failure: "asyncio.Future[None]"
    """Ends only with an error, when the service cannot go on."""


@asynccontextmanager
async def serve(settings: Settings, *, on_ray: bool, log_file: Path | None = None) -> AsyncIterator[Service]:
    """Leaving the block hands unfinished work back to the bus; `service.team.drain()` finishes it first."""
    check_settings(settings)
    metrics, replicas = Metrics(), full_team(settings)
    async with AsyncExitStack() as stack:
        addresses = stack.enter_context(claim_repositories(settings))
        if settings.metrics_port:
            stack.enter_context(metrics.served(settings.metrics_host, settings.metrics_port))
        connection = await stack.enter_async_context(
            open_bus(settings, service_folder(settings, settings.repo) / "bus")
        )
        bus = connection.bus
        await TeamInfo.read(bus)  # Refuses a newer team's bus before anything is written.
        for warning in await connection.warnings():
            log.warning(warning.message)
        if not settings.redis_url:
            # Nobody else can have been working on a private bus.
            await bus.release_all(TEAM)
        await set_replicas(bus, replicas)
        await metrics.read(bus)
        team = await stack.enter_async_context(
            start_team(settings, connection, replicas, on_ray=on_ray, log_file=log_file)
        )
        await _wait_for_consumers(bus, team, replicas)
        runtime: Runtime = "ray" if on_ray else "in-process"
        info = TeamInfo(
            runtime=runtime,
            repositories=list(settings.repositories),
            test_command=redact(settings.test_command, provider_keys(settings)),
            is_sandboxed=settings.sandbox != OFF,
            has_agent=settings.has_agent,
        )
        await info.publish(bus)
        announce(addresses, connection.url)
        supervisor = asyncio.create_task(_supervise(bus, team, settings, metrics))
        stack.push_async_callback(asyncio.wait, [supervisor])
        stack.callback(supervisor.cancel)
        yield Service(bus, team, supervisor)


async def set_replicas(bus: Bus, replicas: dict[str, int]) -> None:
    for alias, count in replicas.items():
        await bus.put_value(f"replicas:{alias}", str(count))


async def wanted_replicas(bus: Bus) -> dict[str, int]:
    counts = {alias: await bus.value(f"replicas:{alias}") for alias in TEAM}
    return {alias: int(count) for alias, count in counts.items() if count is not None}


async def _wait_for_consumers(bus: Bus, team: Team, replicas: dict[str, int]) -> None:
    """A client that looked before then would find no team. On a slow cluster, work queues up instead."""
    expected = [alias for alias, count in replicas.items() if count]
    with suppress(TimeoutError):
        async with asyncio.timeout(_START_TIMEOUT):
            while not all(inbox.consumers for inbox in (await bus.inboxes(expected)).values()):
                team.check()
                await asyncio.sleep(0.05)


async def _supervise(bus: Bus, team: Team, settings: Settings, metrics: Metrics) -> None:
    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_scale_and_check(bus, team, metrics))
            tasks.create_task(Operator(bus, settings, metrics).run())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def _scale_and_check(bus: Bus, team: Team, metrics: Metrics) -> None:
    while True:
        with suppress(BusError):
            await metrics.read(bus)
            wanted = await wanted_replicas(bus)
            if not team.draining:
                team.scale(wanted)
        team.check()
        await asyncio.sleep(_PAUSE)
