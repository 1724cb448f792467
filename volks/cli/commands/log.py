"""`volks log`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orchestrator.errors import InputError, Notice
from orchestrator.text import printable
from volks.cli.common import AsJson, Repo, console, named_run, note, print_json, settings_near

if TYPE_CHECKING:
    from bus import CXPMessage
    from volks.client.handle import RunHandle

_PAUSE = 0.3


def log(
    run_id: Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run id, or the start of one.")] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the run ends or waits.")] = False,
    escalations: Annotated[bool, typer.Option("--escalations", help="Only what was handed up for a decision.")] = False,
    dead: Annotated[bool, typer.Option("--dead", help="The dead letters; without RUN, all of the service's.")] = False,
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Show the messages of a run, in order."""
    import asyncio

    run = named_run(run_id, repo) if run_id else None
    if dead:
        for letter in asyncio.run(_dead_letters(run, repo)):
            _print_dead_letter(letter, as_json)
    elif run:
        asyncio.run(_print_log(run, follow=follow, escalations=escalations, as_json=as_json))
    else:
        raise InputError("Name a run; `volks status` lists them")


async def _print_log(run: "RunHandle", *, follow: bool, escalations: bool, as_json: bool) -> None:
    import asyncio

    from volks.cli.following import note_delays
    from volks.protocol.describe import is_escalation

    seen, said = 0, set[Notice]()
    while True:
        summary = await run.status()
        for message in run.folder.log()[seen:]:
            seen += 1
            if is_escalation(message) or not escalations:
                _print_message(message, as_json)
        if not follow or summary.status != "running" or summary.interrupted:
            for damage in run.folder.damage():
                note(f"DAMAGED {damage}", "yellow")
            return
        note_delays(summary.delays, said)
        await asyncio.sleep(_PAUSE)


def _print_message(message: "CXPMessage", as_json: bool) -> None:
    from volks.protocol.describe import describe, is_escalation

    if as_json:
        print_json(message.model_dump(mode="json"))
        return
    time = f"{message.created_at.astimezone():%H:%M:%S.%f}"[:-3]
    line = f"{time} {message.sender} -> {message.recipient} {message.subject:<18} {describe(message)}"
    console().print(line.rstrip(), style="yellow" if is_escalation(message) else "", soft_wrap=True)


async def _dead_letters(run: "RunHandle | None", repo: Path) -> list[dict[str, Any]]:
    from volks.client.discovery import connect_to_service
    from volks.client.sync import dead_letter_json

    if run:
        await run.status()
        return run.folder.dead_letters()
    async with connect_to_service(settings_near(repo)) as bus:
        return [dead_letter_json(letter) for letter in await bus.dead_letters()]


def _print_dead_letter(letter: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(letter)
    else:
        print(printable(f"{letter['id']} {letter['inbox']} {letter['reason']}\n  {letter['data'][:200]}"))
