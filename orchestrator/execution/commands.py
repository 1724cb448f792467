"""Runs the user's commands: without a shell, for a bounded time, and leaving no process behind."""

import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from orchestrator.errors import InputError
from orchestrator.execution.command import Command as Command
from orchestrator.execution.output import Output
from orchestrator.execution.sandbox.links import without_escaping_links
from orchestrator.execution.sandbox.policy import BUBBLEWRAP, Confinement, Sandbox, SandboxError

# Every process that a command starts inherits it, even one that leaves its group and its parent.
_MARK = "VOLKS_COMMAND_ID"
# Waits on a pipe that only this process holds, so the command ends with us even after a kill -9.
_WATCHDOG = 'read _; kill -s KILL -- "-$1"'
# Runs first inside a sandbox. A wrapper's own failure cannot be told from the command's by the exit status.
_INSIDE = 'echo "$0 started"; command -v "$1" >/dev/null && exec "$@"; echo "$0 missing"; exit 127'
_PAUSE = 0.1
_CHUNK_BYTES = 2**16
_PROBE_TIMEOUT = 120


@dataclass(frozen=True)
class Finished:
    status: int | None
    """None if it was ended for taking too long, or because it was told to stop."""
    output: str


def describe_status(status: int | None) -> str:
    return "timed out" if status is None else f"exited with status {status}"


def run_command(
    command: Command,
    folder: Path,
    environment: Mapping[str, str],
    *,
    timeout: float,
    stop: threading.Event,
    stdin: bytes = b"",
    confinement: Confinement | None = None,
    on_line: Callable[[str], None] | None = None,
) -> Finished:
    """Only the end of the output is kept; `on_line` is given each line as it comes, on the caller's thread.

    Raises `InputError` if the program cannot start, and `SandboxError` if the sandbox cannot.
    """
    variables = {**environment, **command.variables}
    output = Output(on_line)
    if not confinement:
        status = _run(command.arguments, folder, variables, stdin, output.add, timeout, stop)
        return Finished(status, output.close())

    entry = _SandboxEntry(output)
    access = confinement.access(command.arguments[0])
    prefix = confinement.backend.prefix(access, folder, variables)
    arguments = [*prefix, "/bin/sh", "-c", _INSIDE, entry.word, *command.arguments]
    try:
        with without_escaping_links(confinement.checkout, access):
            status = _run(arguments, folder, variables, stdin, entry.add, timeout, stop)
    except InputError as error:
        raise SandboxError(f"The sandbox did not start, so nothing ran. {error}") from None
    if not entry.has_started and not stop.is_set():
        raise SandboxError(f"The sandbox did not start, so nothing ran. {prefix[0]} said: {entry.complaint()}")
    finished = Finished(status, output.close())
    if finished.output.startswith(f"{entry.word} missing"):
        raise InputError(f"Cannot start {command.arguments[0]}: the sandbox does not have it")
    return finished


def try_sandbox(sandbox: Sandbox) -> None:
    """Raises `SandboxError` unless a command can run in it."""
    with tempfile.TemporaryDirectory(prefix="volks-") as scratch:
        checkout = Path(scratch).resolve() / "checkout"
        checkout.mkdir()
        if confinement := sandbox.for_tests(checkout):
            never = threading.Event()
            run_command(
                Command(("true",)), checkout, os.environ, timeout=_PROBE_TIMEOUT, stop=never, confinement=confinement
            )


def bubblewrap_works() -> bool:
    try:
        try_sandbox(Sandbox(BUBBLEWRAP))
    except SandboxError:
        return False
    return True


class _SandboxEntry:
    """Separates what the sandbox prints while it starts from what the command prints."""

    def __init__(self, output: Output) -> None:
        self.word = uuid.uuid4().hex
        self.has_started = False
        self._output = output
        self._before = b""

    def add(self, data: bytes) -> None:
        if not self.has_started:
            self._before, sign, data = (self._before[-1000:] + data).partition(f"{self.word} started\n".encode())
            self.has_started = bool(sign)
        self._output.add(data)

    def complaint(self) -> str:
        return " ".join(self._before[-1000:].decode(errors="replace").split()) or "nothing"


def _run(
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    stdin: bytes,
    on_output: Callable[[bytes], None],
    timeout: float,
    stop: threading.Event,
) -> int | None:
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        mark, older = uuid.uuid4().hex, set(psutil.pids())
        process = _start(arguments, folder, {**environment, _MARK: mark}, given)
    assert process.stdout
    with process.stdout as pipe, _watchdog(process) as watchdog:
        os.set_blocking(pipe.fileno(), False)
        try:
            status = _wait(process, pipe, on_output, time.monotonic() + timeout, stop)
        finally:
            _end(process, mark, older)
            watchdog.kill()
        # Bounded, because a daemon that escaped may write for ever. A pipe holds at most this much.
        for _ in range(2**20 // _CHUNK_BYTES):
            with suppress(BlockingIOError):
                on_output(os.read(pipe.fileno(), _CHUNK_BYTES))
    return status


def _start(
    arguments: Sequence[str], folder: Path, environment: Mapping[str, str], stdin: IO[bytes]
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            arguments,
            cwd=folder,
            env={**environment, "PWD": str(folder)},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise InputError(f"Cannot start {arguments[0]}: {error.strerror}") from None


def _watchdog(process: "subprocess.Popen[bytes]") -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, "volks-watchdog", str(process.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _wait(
    process: "subprocess.Popen[bytes]",
    pipe: IO[bytes],
    on_output: Callable[[bytes], None],
    deadline: float,
    stop: threading.Event,
) -> int | None:
    # `Popen.wait` with a timeout polls, and so notices the end late.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while waiter.is_alive() and time.monotonic() < deadline and not stop.is_set():
            if not selector.select(_PAUSE):
                continue
            if data := os.read(pipe.fileno(), _CHUNK_BYTES):
                on_output(data)
            else:
                waiter.join(_PAUSE)
    return process.returncode


def _end(process: "subprocess.Popen[bytes]", mark: str, older: Set[int]) -> None:
    # Agents often give their tools process groups of their own, which the signal to the group would miss.
    descendants = []
    if process.returncode is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    for descendant in [*descendants, *_marked(mark, older)]:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()


def _marked(mark: str, older: Set[int]) -> list[psutil.Process]:
    found = []
    for pid in set(psutil.pids()) - older:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(_MARK) == mark:
                found.append(process)
    return found
