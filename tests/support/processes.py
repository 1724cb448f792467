"""Watching real processes."""

import time
from contextlib import suppress

import psutil

from orchestrator.execution import commands


def eventually(condition, seconds=120, pause=0.05):
    """Waits for `condition()` to be true, and returns it. The limit is there to fail, not to measure."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)
    return value


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def written_pid(path):
    return int(eventually(lambda: path.exists() and path.read_text().strip()))


def no_timeout_before_sleep(monkeypatch):
    """A command's time runs out only once it has come to `sleep 100`, however slow the machine is."""
    wait = commands._wait

    def is_asleep(pid):
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            return any(each.cmdline() == ["sleep", "100"] for each in [process, *process.children(recursive=True)])
        return False

    def wait_for_sleep_first(process, *arguments):
        eventually(lambda: process.poll() is not None or is_asleep(process.pid))
        return wait(process, *arguments)

    monkeypatch.setattr(commands, "_wait", wait_for_sleep_first)
