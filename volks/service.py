"""`volks up`: a team that keeps running, with an operator that answers for the repositories on this machine."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import structlog

from bus import Bus, BusError, BusUnavailableError, CXPMessage
from orchestrator.errors import InputError, VolksError
from volks.archive import RunFolder
from volks.collection import collect
from volks.connection import NO_REDIS, open_bus
from volks.directory import TeamCard, announce, claim_repositories, service_folder
from volks.messages import OPERATOR, SourceNeeded, SourcePinned
from volks.preflight import check_settings
from volks.settings import TEAM, Settings
from volks.submission import pin, tell_manager, within_reach
from volks.team import Team, full_team, start_team
from volks.threads import in_thread

_PAUSE = 0.5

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
    with claim_repositories(settings) as addresses:
        async with open_bus(settings, service_folder(settings, settings.repo) / "bus") as connection:
            bus, replicas = connection.bus, full_team(settings)
            if not connection.durable:
                log.warning(NO_REDIS.message)
            if not settings.redis_url:
                await bus.release_all(TEAM)
            await set_replicas(bus, replicas)
            async with start_team(settings, connection, replicas, on_ray=on_ray, log_file=log_file) as team:
                runtime = "ray" if on_ray else "in-process"
                card = TeamCard(
                    runtime=runtime, repositories=list(settings.repositories), test_command=settings.test_command
                )
                await card.publish(bus)
                announce(addresses, connection.url)
                duties = asyncio.create_task(_do_duties(bus, team, settings))
                try:
                    yield Service(bus, team, duties)
                finally:
                    duties.cancel()
                    await asyncio.wait([duties])


async def set_replicas(bus: Bus, replicas: dict[str, int]) -> None:
    for alias, count in replicas.items():
        await bus.put_value(f"replicas:{alias}", str(count))


async def wanted_replicas(bus: Bus) -> dict[str, int]:
    counts = {alias: await bus.value(f"replicas:{alias}") for alias in TEAM}
    return {alias: int(count) for alias, count in counts.items() if count is not None}


async def _do_duties(bus: Bus, team: Team, settings: Settings) -> None:
    try:
        async with asyncio.TaskGroup() as duties:
            duties.create_task(_follow_replica_counts(bus, team))
            duties.create_task(_operate(bus, settings))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def _follow_replica_counts(bus: Bus, team: Team) -> None:
    while not team.draining:
        with suppress(BusError):
            wanted = await wanted_replicas(bus)
            if not team.draining:
                team.scale(wanted)
        team.check()
        await asyncio.sleep(_PAUSE)


async def _operate(bus: Bus, settings: Settings) -> None:
    """Reads the operator's inbox from its start, without consuming it. Whatever was done already is skipped."""
    async for message in bus.tail(OPERATOR):
        while True:
            try:
                await _attend(message, bus, settings)
            except BusUnavailableError:
                await asyncio.sleep(_PAUSE)
                continue
            except (VolksError, BusError, OSError) as error:
                log.warning("could not collect the run", run_id=message.correlation_id, reason=str(error))
            break


async def _attend(message: CXPMessage, bus: Bus, settings: Settings) -> None:
    run, _ = await collect(RunFolder(settings.home, message.correlation_id), bus, settings)
    if message.subject != SourceNeeded.subject or not run or run.stage != "source" or run.is_final:
        return
    name = SourceNeeded.read(message).repository or next(iter(settings.repositories))
    try:
        if name not in settings.repositories:
            raise InputError(f"The team serves {', '.join(settings.repositories)}, and not {name!r}")
        source = await in_thread(lambda: pin(name, settings.repositories[name]))
        answer = SourcePinned(source=await within_reach(source, settings, bus, run.run_id))
    except VolksError as error:
        answer = SourcePinned(error=str(error))
    await tell_manager(bus, run.run_id, answer)
