"""Follows a run: shows its progress, asks when it waits, and deals with Ctrl-C."""

import asyncio
import signal
import sys
from contextlib import ExitStack, suppress

import typer

from bus import BusError
from orchestrator.errors import Notice
from orchestrator.execution.commands import Command
from orchestrator.site.content.location import site_folder
from orchestrator.testing.command import detect_suites
from orchestrator.testing.runners.choice import takes_files
from volks.cli.common import note
from volks.cli.render.progress import Progress
from volks.cli.signals import SignalledError, run_until_signalled
from volks.client.discovery import serving_team
from volks.client.handle import RunHandle
from volks.client.runs import new_run
from volks.client.sending import approval_of
from volks.client.summary import RunSummary
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.protocol.messages import Approve, Implement
from volks.protocol.words import plain
from volks.runtime.logs import configure_logging
from volks.runtime.preflight import check_settings

_DELAY_CHECK_INTERVAL = 2
_CANCEL_TIMEOUT = 30


def start_run(settings: Settings, request: Implement, *, own_team: bool, on_ray: bool, ask: bool) -> RunSummary:
    check_settings(settings)
    team = asyncio.run(serving_team(settings))
    team = None if own_team else team
    for warning in request.warnings:
        note(warning.message, "yellow")
    test_command = team.test_command if team else settings.test_command
    adds_files = test_command and takes_files(Command.parse(test_command)) and not request.options.full_tests
    added = " (the affected test files are added to it)" if adds_files else ""
    if not test_command and (suites := detect_suites(settings.repo)):
        test_command = str(suites[0]) if len(suites) == 1 else "each affected package's own"
    test_command = redact(test_command, provider_keys(settings))
    if test_command:
        note(f"Test command: {test_command}{added}")
    elif site_folder(settings.repo) is None:  # A site's content needs none.
        note("Test command: none found; give one with --test-command")
    run = new_run(settings, team, on_ray=on_ray)
    asyncio.run(run.start(request))
    where = "handed to the running team" if team else f"starting a team {'on Ray' if on_ray else 'in this process'}"
    note(f"Run {run.run_id}: {where}")
    return follow(run, ask=ask)


def follow(run: RunHandle, *, ask: bool, approval: Approve | None = None) -> RunSummary:
    """Until the run ends or waits. Ctrl-C cancels it; after another signal it can be resumed."""
    summary = asyncio.run(run.status())
    if approval:
        approval_of(run.folder.state(), run.run_id, approval)  # Refuses before a team is started.
    elif summary.status != "running":
        return summary
    configure_logging(run.settings, run.folder.log_file)
    try:
        return run_until_signalled(_follow(run, approval, ask=ask))
    except SignalledError as signalled:
        if signalled.number == signal.SIGINT and run.summary().status == "running":
            asyncio.run(cancel_and_wait(run))
        status = run.summary().status
        hint = f"; go on with `volks resume {run.run_id}`" if status == "running" else ""
        with suppress(OSError):  # After a hang-up there is no terminal to tell.
            note(f"Run {run.run_id} is {'interrupted' if hint else status}{hint}", "yellow")
        raise typer.Exit(128 + signalled.number) from None


async def cancel_and_wait(run: RunHandle) -> RunSummary:
    """Returns once the run has ended, or after `_CANCEL_TIMEOUT` seconds if its PM does not answer."""
    if (await run.status()).status in ("running", "blocked"):
        configure_logging(run.settings, run.folder.log_file)
        with suppress(TimeoutError):
            async with asyncio.timeout(_CANCEL_TIMEOUT):
                await run.cancel()
                await run.wait()
    return await run.status()


def note_delays(delays: list[Notice], said: set[Notice]) -> None:
    """Prints each one once."""
    for delay in delays:
        if delay not in said:
            said.add(delay)
            note(f"{delay.code} {delay.message}", "yellow")


async def _follow(run: RunHandle, approval: Approve | None, *, ask: bool) -> RunSummary:
    async with run.connect():
        while True:
            seen = len(run.folder.log()) if approval else 0
            if approval:
                await run.approve(approval)
            with Progress(run.run_id, seen) as progress, ExitStack() as stack:
                stack.callback(asyncio.create_task(_report_delays(run)).cancel)
                async for message in run.watch():
                    progress.add(message)
            summary = run.summary()
            if not (ask and await _approves(summary)):
                return summary
            approval = Approve(hold=summary.holds)


async def _report_delays(run: RunHandle) -> None:
    said: set[Notice] = set()
    while True:
        await asyncio.sleep(_DELAY_CHECK_INTERVAL)
        with suppress(BusError):
            note_delays(await run.delays(), said)


async def _approves(summary: RunSummary) -> bool:
    hold = summary.hold
    if not hold or hold.kind in ("unsure", "refused") or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    for reason in hold.reasons:
        note(plain(reason), "yellow")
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
