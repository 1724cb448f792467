"""Approves and cancels runs.

A run that `volks run` started has a team of its own. Bringing that back takes over a process's logging and its one
Ray session, so the `volks` command does it, in a process that may outlive Studio.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable

from orchestrator.errors import InputError
from volks.client import runs as desk
from volks.client.archive import RunFolder
from volks.client.broker import Broker
from volks.client.requests import approval_of, tell_manager
from volks.config.settings import Settings
from volks.protocol.messages import Approve
from volks.protocol.state import Run
from volks.studio.problems import RefusalError

_PAUSE = 0.1
_EXIT_BAD_INPUT = 2


async def approve(folder: RunFolder, settings: Settings, asked: Approve) -> None:
    """Refuses unless `asked.hold` is the hold at which the run waits now."""
    await desk.look_up(folder, settings)
    run = folder.state()
    if not run or not run.hold or run.holds != asked.hold:
        raise RefusalError(409, f"Run {folder.run_id} is not waiting at hold {asked.hold}; look at it again")
    approval = approval_of(run, folder.run_id, **asked.model_dump())
    if folder.launch().served:
        async with desk.service_of(folder, settings) as (bus, _):
            await tell_manager(bus, folder.run_id, approval)
        return
    flags = [f"--hold={asked.hold}"]
    flags += [f"--target={asked.target}"] if asked.target else []
    flags += ["--deprecate"] if asked.deprecate else []
    await _hand_over(folder, settings, ["approve", *flags], lambda now: not now.hold or now.holds != asked.hold)


async def cancel(folder: RunFolder, settings: Settings) -> None:
    status = (await desk.look_up(folder, settings)).status
    if status not in ("running", "blocked"):
        raise RefusalError(409, f"Run {folder.run_id} has already ended as {status}")
    if folder.launch().served:
        async with desk.service_of(folder, settings) as (bus, settings):
            await Broker(bus, settings).cancel(folder.run_id)
    else:
        await _hand_over(folder, settings, ["cancel"], lambda now: now.is_final)


async def _hand_over(
    folder: RunFolder, settings: Settings, arguments: list[str], took_effect: Callable[[Run], bool]
) -> None:
    """Returns as soon as the command has taken effect, and leaves it to finish the run."""
    with tempfile.TemporaryFile() as errors:
        process = _start([*arguments, folder.run_id, "--json"], settings, errors.fileno())
        while process.returncode is None:
            if (run := folder.state()) and took_effect(run):
                return
            await asyncio.sleep(_PAUSE)
        if process.returncode == _EXIT_BAD_INPUT or not ((run := folder.state()) and took_effect(run)):
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(said.removeprefix("error: ") or f"`volks {arguments[0]}` ended without a word")


def _start(arguments: list[str], settings: Settings, errors: int) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        # -P: the repository's own modules must not stand in for ours.
        [sys.executable, "-P", "-m", "volks", *arguments],
        cwd=settings.repo,
        env=os.environ | {"VOLKS_HOME": str(settings.home)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process
