"""The commands of a team that keeps running."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.errors import InputError
from volks.cli.common import (
    AsJson,
    Intent,
    IntentFile,
    Repo,
    note,
    print_json,
    settings_near,
)
from volks.cli.run_options import Base, IncludeUncommitted, Issue, RunFlags, SplitFlags, TeamFlags

if TYPE_CHECKING:
    from volks.config.settings import Settings


def up(
    repos: Annotated[list[Path] | None, typer.Option("--repo", help="A repository to serve; may be repeated.")] = None,
    team: TeamFlags = TeamFlags(),
    as_json: AsJson = False,
) -> None:
    """Keep a team running. SIGTERM or Ctrl-C lets it finish what it holds; a second one stops it at once."""
    import asyncio

    from volks.config.settings import settings_for_serving
    from volks.runtime.logs import configure_logging

    settings = settings_for_serving(repos or [Path()], **team.commands())
    configure_logging(settings, None)
    asyncio.run(_serve(settings, on_ray=not team.in_process, as_json=as_json))


async def _serve(settings: "Settings", *, on_ray: bool, as_json: bool) -> None:
    import asyncio

    import structlog

    from volks.cli.signals import STOP_SIGNALS
    from volks.service.serve import serve

    signals: asyncio.Queue[int] = asyncio.Queue()
    for number in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    async with serve(settings, on_ray=on_ray) as service:
        if as_json:
            print_json({"repositories": list(settings.repositories), "namespace": settings.namespace})
        else:
            print(f"Serving {', '.join(settings.repositories)}; `volks submit` hands it an intent", flush=True)

        async def until_a_signal(work: asyncio.Future[None]) -> None:
            endings: list[asyncio.Future[Any]] = [work, asyncio.create_task(signals.get())]
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)

        await until_a_signal(service.failure)
        if service.failure.done():
            service.failure.result()
        structlog.get_logger().info("draining; a second signal stops at once")
        await until_a_signal(asyncio.create_task(service.team.drain()))


def submit(
    intent: Intent = "",
    repo: Repo = Path(),
    file: IntentFile = None,
    flags: RunFlags = RunFlags(),
    split: SplitFlags = SplitFlags(),
    issue: Issue = None,
    base: Base = None,
    include_uncommitted: IncludeUncommitted = False,
    as_json: AsJson = False,
) -> None:
    """Hand an intent to the running team, and print the run's id without waiting."""
    import asyncio

    from volks.client.broker import Broker
    from volks.client.summary import RunSummary

    text, chosen = split.read(intent, file, issue)
    options = flags.options(**chosen)

    async def hand_over() -> RunSummary:
        async with Broker.connect(repo) as broker:
            run_id = await broker.submit(text, options, include_uncommitted=include_uncommitted, base=base, issue=issue)
            return await broker.status(run_id)

    summary = asyncio.run(hand_over())
    for warning in summary.warnings:
        note(f"{warning.code} {warning.message}", "yellow")
    if as_json:
        print_json(summary.model_dump(mode="json"))
    else:
        print(summary.run_id)


def scale(
    counts: Annotated[list[str] | None, typer.Argument(metavar="[ALIAS=COUNT]...", help="Such as U:Cd=8.")] = None,
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Change how many replicas of a Volk the running team has, and show what it has now."""
    import asyncio
    from dataclasses import asdict

    from volks.client.discovery import TeamInfo, connect_to_service
    from volks.config.settings import TEAM
    from volks.service.serve import set_replicas, wanted_replicas

    replicas, settings = _parse_counts(counts or []), settings_near(repo)

    async def change() -> dict[str, dict[str, float | None]]:
        async with connect_to_service(settings) as bus:
            if replicas and not await TeamInfo.read(bus):
                raise InputError("No team has been started on this Redis and namespace; start one with `volks up`")
            await set_replicas(bus, replicas)
            wanted, inboxes = await wanted_replicas(bus), await bus.inboxes(TEAM)
        return {alias: {"wanted": wanted.get(alias), **asdict(inbox)} for alias, inbox in inboxes.items()}

    team = asyncio.run(change())
    if as_json:
        print_json(team)
        return
    for alias, row in team.items():
        print(f"{alias}  {row['wanted'] or 0} wanted, {row['consumers']} running, {row['waiting']} messages waiting")


def replay(
    letters: Annotated[list[str], typer.Argument(metavar="ID...", help="As `volks log --dead` shows them.")],
    discard: Annotated[bool, typer.Option("--discard", help="Delete them instead.")] = False,
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Try dead letters again. If a letter's run has ended, its intent starts a new run."""
    import asyncio

    from bus import BusError
    from volks.client.discovery import connect_to_service
    from volks.client.sending import replay_letter

    settings = settings_near(repo)
    runs: dict[str, str | None] = {}
    refusals: list[str] = []

    async def take_each() -> None:
        async with connect_to_service(settings) as bus:
            for letter in dict.fromkeys(letters):
                try:
                    runs[letter] = await (bus.discard(letter) if discard else replay_letter(bus, letter))
                except (BusError, InputError) as error:
                    refusals.append(f"{letter}: {error}")

    asyncio.run(take_each())
    if as_json:
        print_json(runs)
    else:
        for letter, run_id in runs.items():
            print(f"{letter} goes on in run {run_id}" if run_id else f"{letter} is discarded")
    if refusals:
        raise InputError("; ".join(refusals))


def _parse_counts(counts: list[str]) -> dict[str, int]:
    from volks.config.settings import checked_replicas

    pairs = [count.partition("=") for count in counts]
    if not all(number.isdecimal() for _, _, number in pairs):
        raise InputError("Write each count as ALIAS=NUMBER, such as U:Cd=8")
    try:
        return checked_replicas({alias: int(number) for alias, _, number in pairs})
    except ValueError as error:
        raise InputError(str(error)) from None
