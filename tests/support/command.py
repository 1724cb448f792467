"""The installed `volks` command, as a user runs it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

VOLKS = str(Path(sys.executable).with_name("volks"))


def volks(*arguments, program=(VOLKS,), **options):
    options = {"stdin": subprocess.DEVNULL} | options if "input" not in options else options
    return subprocess.run([*program, *map(str, arguments)], capture_output=True, text=True, timeout=240, **options)


def volks_json(*arguments, status=0, **options):
    done = volks(*arguments, "--json", **options)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return [json.loads(line) for line in done.stdout.splitlines()] if arguments[0] == "log" else json.loads(done.stdout)


@contextmanager
def in_background(*arguments, **options):
    """In a process group of its own, as a shell would start it."""
    options = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "text": True,
        "start_new_session": True,
    } | options
    with subprocess.Popen([VOLKS, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def started_by_this_test():
    """Live processes, whatever their parent is by now, that were started with this test's VOLKS_HOME."""
    home, found = os.environ["VOLKS_HOME"], []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("VOLKS_HOME") == home or process.cwd().startswith(home):
                found.append(process)
    return [process for process in found if process.pid != os.getpid()]
