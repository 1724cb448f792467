"""Watching real processes."""

import time
from contextlib import suppress

import psutil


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
