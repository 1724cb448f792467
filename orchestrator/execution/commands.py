"""Runs the user's commands: without a shell, for a bounded time, and leaving no process behind."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Self

import psutil

from orchestrator.errors import InputError
from orchestrator.text import decode_text

MAX_OUTPUT_BYTES = 2_000_000

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELL_OPERATORS = {"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"}
# Every process that a command starts inherits it, even one that leaves its group and its parent.
_MARK = "VOLKS_COMMAND_ID"
# Waits on a pipe that only this process holds, so the command ends with us even after a kill -9.
_WATCHDOG = 'read _; kill -s KILL -- "-$1"'


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...]
    variables: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, line: str) -> Self:
        """Splits like a shell, with leading `NAME=value` words."""
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise InputError(f"Cannot read the command {line!r}: {error}") from None
        if operator := next((word for word in words if word in _SHELL_OPERATORS), None):
            raise InputError(f"Commands run without a shell, so {operator} does not work; use sh -c '...'")
        variables = {}
        while words and _ASSIGNMENT.match(words[0]):
            name, _, variables[name] = words.pop(0).partition("=")
        if not words:
            raise InputError(f"The command {line!r} names no program")
        return cls((os.path.expanduser(words[0]), *words[1:]), variables)  # noqa: PTH111 (Path would drop "./")

    def found_from(self, checkout: Path, repository: Path | None) -> Self:
        """Points at the user's own copy of a program, such as `.venv/bin/python`, that the checkout lacks."""
        program, *rest = self.arguments
        if repository and "/" in program and not (checkout / program).exists():
            return replace(self, arguments=(str(repository / program), *rest))
        return self

    def filled(self, placeholder: str, values: Sequence[str]) -> Self:
        """Inside a longer word the placeholder is taken to be part of a shell line, as in sh -c '...'."""
        arguments: list[str] = []
        for word in self.arguments:
            arguments += values if word == placeholder else [word.replace(placeholder, shlex.join(values))]
        return replace(self, arguments=tuple(arguments))

    def __str__(self) -> str:
        return shlex.join(self.arguments)


@dataclass(frozen=True)
class Finished:
    status: int | None
    """None if it was ended for taking too long, or because it was told to stop."""
    output: str


def run_command(
    command: Command,
    folder: Path,
    environment: Mapping[str, str],
    *,
    timeout: float,
    stop: threading.Event,
    stdin: bytes = b"",
) -> Finished:
    """Raises `InputError` if the program cannot start. Output beyond the last `MAX_OUTPUT_BYTES` is dropped."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin)
        given.seek(0)
        mark, older = uuid.uuid4().hex, set(psutil.pids())
        process = _start(command.arguments, folder, {**environment, **command.variables, _MARK: mark}, given, output)
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "volks-watchdog", str(process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with watchdog:
            try:
                status = _wait(process, time.monotonic() + timeout, stop)
            finally:
                _end(process, mark, older)
                watchdog.kill()
        output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
        return Finished(status, decode_text(output.read()))


def _start(
    arguments: Sequence[str], folder: Path, environment: Mapping[str, str], stdin: IO[bytes], output: IO[bytes]
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            arguments,
            cwd=folder,
            env={**environment, "PWD": str(folder)},
            stdin=stdin,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise InputError(f"Cannot start {arguments[0]}: {error.strerror}") from None


def _wait(process: "subprocess.Popen[bytes]", deadline: float, stop: threading.Event) -> int | None:
    # `Popen.wait` with a timeout polls, and so notices the end late.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    while waiter.is_alive() and time.monotonic() < deadline and not stop.is_set():
        waiter.join(0.1)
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
