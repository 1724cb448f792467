"""Any run by its id, whether it has a team of its own, belongs to a service, or is only in the archive."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from bus import Bus, BusError
from orchestrator.errors import InputError, Notice
from volks.client.archive import RunFolder
from volks.client.broker import Broker
from volks.client.discovery import connect_to_service, service_url
from volks.client.private_team import open_local, settings_of
from volks.client.summary import RunSummary, summarize
from volks.config.settings import Settings, load_settings

_PAUSE = 0.1
_CANCEL_PATIENCE = 30


@dataclass(frozen=True)
class Attendance:
    broker: Broker
    failure: "asyncio.Future[None]"
    """Ends only with an error, when the run's own team cannot go on."""


async def look_up(folder: RunFolder, settings: Settings) -> RunSummary:
    """As fresh as can be had. `settings` says where to look for a run that was submitted elsewhere."""
    if folder.exists() and (not folder.launch().served or ((run := folder.state()) and run.is_final)):
        return summarize(folder)
    if not folder.exists() and not service_url(settings):
        return summarize(folder)
    try:
        async with service_of(folder, settings) as (bus, settings):
            return await Broker(bus, settings).status(folder.run_id)
    except (BusError, InputError) as error:
        if not folder.exists():
            raise
        return summarize(folder, notices=(Notice(code="STALE", message=f"This is the last that was seen. {error}"),))


async def list_runs(settings: Settings, limit: int) -> list[RunSummary]:
    """Newest first, without their reports. A run that cannot be read is left out; asking for it says why."""
    if service_url(settings):
        with suppress(BusError, InputError):
            async with connect_to_service(settings) as bus:
                for run_id in (await bus.runs())[:limit]:
                    with suppress(InputError):
                        await Broker(bus, settings).status(run_id)
    launches = []
    for folder in RunFolder.all(settings.home):
        with suppress(InputError):
            launches.append((folder.launch().created_at, folder))
    summaries = []
    for _, folder in sorted(launches, key=lambda pair: pair[0], reverse=True)[:limit]:
        with suppress(InputError):
            summaries.append(summarize(folder, with_report=False))
    return summaries


@asynccontextmanager
async def attend(folder: RunFolder, settings: Settings) -> AsyncIterator[Attendance]:
    """A broker for an unfinished run. If the run has a team of its own, that works for the length of the block."""
    if folder.launch().served:
        async with service_of(folder, settings) as (bus, settings):
            yield Attendance(Broker(bus, settings), asyncio.Future())
    else:
        async with open_local(folder, settings_of(folder)) as local:
            await local.take_up()
            async with local.team() as failure:
                yield Attendance(local.broker, failure)


async def cancel(folder: RunFolder, settings: Settings) -> RunSummary:
    """Returns once the run has ended, or after `_CANCEL_PATIENCE` seconds if its PM does not answer."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_CANCEL_PATIENCE):
            await _cancel(folder, settings)
    return await look_up(folder, settings)


@asynccontextmanager
async def service_of(folder: RunFolder, settings: Settings) -> AsyncIterator[tuple[Bus, Settings]]:
    if folder.exists() and (repo := folder.launch().repo):
        settings = load_settings(repo, home=settings.home)
    async with connect_to_service(settings) as bus:
        yield bus, settings


async def _cancel(folder: RunFolder, settings: Settings) -> None:
    await look_up(folder, settings)
    if folder.launch().served and not _has_ended(folder):
        async with service_of(folder, settings) as (bus, settings):
            broker = Broker(bus, settings)
            await broker.cancel(folder.run_id)
            await broker.wait(folder.run_id)
    if not _has_ended(folder) and folder.has_owner():
        folder.cancel_request.touch()
    while folder.has_owner():
        await asyncio.sleep(_PAUSE)
    if not _has_ended(folder):
        async with open_local(folder, settings_of(folder)) as local:
            await local.cancel()


def _has_ended(folder: RunFolder) -> bool:
    run = folder.state()
    return bool(run and run.is_final)
