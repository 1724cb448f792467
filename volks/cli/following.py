"""Stays with a run: shows its progress, asks when it waits, and deals with Ctrl-C."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Any

import typer

from bus import BusError
from orchestrator.execution.commands import Command
from orchestrator.testing.command import detect_suites, takes_files
from volks.cli.common import note
from volks.cli.render.progress import Progress
from volks.cli.signals import SignalledError, run_until_signalled
from volks.client import runs as desk
from volks.client.archive import RunFolder
from volks.client.broker import Broker
from volks.client.discovery import connect_to_service, serving_team
from volks.client.private_team import new_folder
from volks.client.requests import approval_of, submit_to_service
from volks.client.summary import RunSummary, summarize
from volks.config.settings import Settings
from volks.protocol.messages import Implement
from volks.runtime.preflight import check_settings

_WORKER_CHECK_INTERVAL = 2


def start_run(settings: Settings, request: Implement, *, own_team: bool, on_ray: bool, ask: bool) -> RunSummary:
    check_settings(settings)
    card = asyncio.run(serving_team(settings))
    card = None if own_team else card
    for warning in request.warnings:
        note(warning.message, "yellow")
    test_command = card.test_command if card else settings.test_command
    adds_files = test_command and takes_files(Command.parse(test_command)) and not request.options.full_tests
    added = " (the affected test files are added to it)" if adds_files else ""
    if not test_command and (suites := detect_suites(settings.repo)):
        test_command = str(suites[0]) if len(suites) == 1 else "each affected package's own"
    note(f"Test command: {test_command or 'none found; give one with --test-command'}{added}")
    folder = asyncio.run(_submit(settings, request)) if card else new_folder(settings, request, on_ray=on_ray)
    team = "handed to the running team" if card else f"starting a team {'on Ray' if on_ray else 'in this process'}"
    note(f"Run {folder.run_id}: {team}")
    return _stay_with(folder, settings, _continue(folder, settings, ask=ask))


def approve_run(folder: RunFolder, settings: Settings, *, ask: bool, **approval: Any) -> RunSummary:
    asyncio.run(desk.look_up(folder, settings))
    approval_of(folder.state(), folder.run_id, **approval)

    async def approve() -> RunSummary:
        async with desk.attend(folder, settings) as attendance:
            seen = len(folder.log())
            await attendance.broker.approve(folder.run_id, **approval)
            return await _follow(folder, attendance, ask=ask, seen=seen)

    return _stay_with(folder, settings, approve())


def resume_run(folder: RunFolder, settings: Settings, *, ask: bool) -> RunSummary:
    summary = asyncio.run(desk.look_up(folder, settings))
    if summary.status != "running":
        return summary
    return _stay_with(folder, settings, _continue(folder, settings, ask=ask))


def _stay_with(folder: RunFolder, settings: Settings, work: Coroutine[Any, Any, RunSummary]) -> RunSummary:
    """Ctrl-C cancels the run. Another signal only stops this command, and the run can be resumed."""
    try:
        return run_until_signalled(work)
    except SignalledError as signalled:
        if signalled.number == signal.SIGINT and summarize(folder).status == "running":
            asyncio.run(desk.cancel(folder, settings))
        status = summarize(folder).status
        hint = f"; go on with `volks resume {folder.run_id}`" if status == "running" else ""
        with suppress(OSError):  # After a hang-up there is no terminal to tell.
            note(f"Run {folder.run_id} is {'interrupted' if hint else status}{hint}", "yellow")
        raise typer.Exit(128 + signalled.number) from None


async def _submit(settings: Settings, request: Implement) -> RunFolder:
    async with connect_to_service(settings) as bus:
        return await submit_to_service(request, bus, settings)


async def _continue(folder: RunFolder, settings: Settings, *, ask: bool) -> RunSummary:
    async with desk.attend(folder, settings) as attendance:
        return await _follow(folder, attendance, ask=ask)


async def _follow(folder: RunFolder, attendance: desk.Attendance, *, ask: bool, seen: int = 0) -> RunSummary:
    while True:
        async with AsyncExitStack() as stack:
            progress = stack.enter_context(Progress(folder.run_id, seen))
            watching = asyncio.create_task(_watch(attendance.broker, folder.run_id, progress))
            stack.callback(watching.cancel)
            if folder.launch().served:
                stack.callback(asyncio.create_task(_report_missing_workers(attendance.broker, folder.run_id)).cancel)
            done, _ = await asyncio.wait([watching, attendance.failure], return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        summary, seen = summarize(folder), len(folder.log())
        if not (ask and await _approves(summary)):
            return summary
        await attendance.broker.approve(folder.run_id, hold=summary.holds)


async def _watch(broker: Broker, run_id: str, progress: Progress) -> None:
    async for message in broker.watch(run_id):
        progress.add(message)


async def _report_missing_workers(broker: Broker, run_id: str) -> None:
    said: set[str] = set()
    while True:
        await asyncio.sleep(_WORKER_CHECK_INTERVAL)
        with suppress(BusError):
            for warning in (await broker.status(run_id)).warnings:
                if warning.code == "ERR-009" and warning.message not in said:
                    said.add(warning.message)
                    note(f"{warning.code} {warning.message}", "yellow")


async def _approves(summary: RunSummary) -> bool:
    hold = summary.hold
    if not hold or hold.kind in ("unsure", "refused") or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    for reason in hold.reasons:
        note(reason, "yellow")
    hint = f"`volks diff {summary.run_id}` shows the change. " if summary.has_diff else ""
    print(f"{hint}Go ahead? [y/N] ", end="", file=sys.stderr)
    sys.stderr.flush()
    # Not input(), which would block the loop that handles Ctrl-C.
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
