"""Gives the handle of a new or an existing run, and lists the runs."""

from collections.abc import Callable
from contextlib import suppress

from bus import Bus, BusError, new_run_id
from orchestrator.errors import InputError
from volks.client.archive import RunFolder
from volks.client.discovery import TeamInfo, connect_to_service
from volks.client.handle import RunHandle
from volks.client.private import PrivateRun
from volks.client.served import ServedRun
from volks.client.summary import RunSummary
from volks.client.sync import collect
from volks.config.settings import Settings


def new_run(settings: Settings, team: TeamInfo | None, *, on_ray: bool) -> RunHandle:
    """A run that is yet to be started: by `team` if there is one, and else by a private team."""
    folder = RunFolder(settings.home, new_run_id())
    return ServedRun(folder, settings) if team else PrivateRun(folder, settings, on_ray=on_ray)


def find_run(settings: Settings, name: str) -> RunHandle:
    """`name` is a run's id, its branch, or the start of its id."""
    return open_run(RunFolder.find(settings.home, name), settings)


def open_run(folder: RunFolder, settings: Settings, bus: Bus | None = None) -> RunHandle:
    """A run that the archive lacks is looked for on the service that `settings` or `bus` leads to."""
    is_private = folder.exists() and not folder.launch().served
    return PrivateRun(folder, settings) if is_private else ServedRun(folder, settings, bus)


async def collect_newest(settings: Settings, limit: int) -> None:
    """Archives the service's newest runs, whoever submitted them. Without a service, does nothing."""
    with suppress(BusError, InputError):
        async with connect_to_service(settings) as bus:
            for run_id in (await bus.runs())[:limit]:
                with suppress(InputError):
                    if not (folder := RunFolder(settings.home, run_id)).has_ended():
                        await collect(folder, bus, settings)


def unreadable_runs(settings: Settings) -> list[str]:
    """Why each run is missing from `archived_runs`."""
    reasons = []
    for folder in RunFolder.all(settings.home):
        try:
            folder.launch()
        except InputError as error:
            reasons.append(str(error))
    return reasons


def archived_runs(settings: Settings, limit: int, wanted: Callable[[str], bool] = lambda _: True) -> list[RunSummary]:
    """Newest first, without their reports. A run that cannot be read is left out; asking for it says why."""
    started = {}
    for folder in RunFolder.all(settings.home):
        with suppress(InputError):
            if wanted(folder.run_id):
                started[folder] = folder.launch().created_at
    summaries = []
    for folder in sorted(started, key=started.__getitem__, reverse=True)[:limit]:
        with suppress(InputError):
            summaries.append(open_run(folder, settings).summary(with_report=False))
    return summaries
