"""The one place that runs git."""

import os
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from orchestrator.errors import InputError, VolksError

# A hook that calls Volks passes these on, and they would point every command at the hook's own repository.
REPOSITORY_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
)
_NO_HELPER_PROGRAMS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "gc.auto=0")
_KEPT_BYTES = 32 * 2**20
_WORTH_A_PROCESS = 50


class GitError(VolksError):
    """A git command failed."""


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, ok: Container[int] = (0,)
) -> bytes:
    """Runs git in `folder` and returns its output. It runs no hook, asks nothing and never refreshes the index.

    `ok` holds the exit statuses that are not failures.
    """
    try:
        done = subprocess.run(_command(folder, *arguments), input=stdin, capture_output=True, env=_environment(env))
    except FileNotFoundError:
        raise InputError("git is not installed, or not on PATH") from None
    if done.returncode not in ok:
        reason = " ".join(done.stderr.decode(errors="replace").split())
        raise GitError(f"git {arguments[0]} failed: {reason}")
    return done.stdout


def git_text(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    """Like `git`, for a short answer such as an id or a path."""
    return os.fsdecode(git(folder, *arguments, stdin=stdin, env=env)).rstrip("\n")


class Objects:
    """Reads a repository's objects through one git process, which starts when it is needed. Threads take turns."""

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        self._folder, self._env = folder, env
        self._lock = threading.Lock()
        self._running: list[subprocess.Popen[bytes]] = []
        self._expected: set[str] = set()
        self._kept: dict[str, bytes] = {}
        self._room = _KEPT_BYTES
        weakref.finalize(self, _stop, self._running)

    def expect(self, object_ids: Iterable[str]) -> None:
        """Once one of these is read, all are, which spares a round trip for each."""
        with self._lock:
            self._expected.update(each for each in object_ids if each not in self._kept)

    def read(self, object_id: str) -> bytes:
        with self._lock:
            if object_id in self._expected:
                self._read_expected()
            if object_id in self._kept:
                return self._kept[object_id]
            try:
                return self._read(object_id)
            except BaseException:
                _stop(self._running)  # Or the rest of this answer would be taken for the next.
                raise

    def sizes(self, object_ids: Sequence[str]) -> list[int]:
        with self._lock:
            if not self._expected.isdisjoint(object_ids):
                self._read_expected()
            sizes = {each: len(self._kept[each]) for each in object_ids if each in self._kept}
        if unread := [each for each in object_ids if each not in sizes]:
            question = ("cat-file", "--batch-check=%(objectsize)", "--buffer")
            answers = git(self._folder, *question, stdin=_lines(unread), env=self._env).splitlines()
            for object_id, answer in zip(unread, answers, strict=True):
                if not answer.isdigit():
                    raise _unreadable(object_id)
                sizes[object_id] = int(answer)
        return [sizes[each] for each in object_ids]

    def close(self) -> None:
        with self._lock:
            _stop(self._running)

    def _read_expected(self) -> None:
        """As far as there is room, and up to the first that is damaged. The others are read singly."""
        if len(self._expected) < _WORTH_A_PROCESS:
            return
        expected, self._expected = sorted(self._expected), set()
        with tempfile.TemporaryFile() as requests:
            requests.write(_lines(expected))
            requests.seek(0)
            running = [self._start(requests, "--buffer")]
        try:
            answers = running[0].stdout
            assert answers
            for object_id in expected:
                if (content := _next_object(answers, self._room)) is None:
                    return
                self._kept[object_id] = content
                self._room -= len(content)
        finally:
            _stop(running)

    def _start(self, requests: IO[bytes] | int, *options: str) -> "subprocess.Popen[bytes]":
        command = _command(self._folder, "cat-file", "--batch", *options)
        return subprocess.Popen(
            command, stdin=requests, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=_environment(self._env)
        )

    def _read(self, object_id: str) -> bytes:
        if not self._running:
            self._running.append(self._start(subprocess.PIPE))
        requests, answers = self._running[0].stdin, self._running[0].stdout
        assert requests
        assert answers
        with suppress(OSError):
            requests.write(f"{object_id}\n".encode())
            requests.flush()
            if (content := _next_object(answers)) is not None:
                return content
        raise _unreadable(object_id)


def _next_object(answers: IO[bytes], room: int = sys.maxsize) -> bytes | None:
    """None if it is missing, cut short, or larger than `room`."""
    size = answers.readline().rpartition(b" ")[2].strip()
    if not size.isdigit() or int(size) > room:
        return None
    content = answers.read(int(size))
    return content if answers.read(1) else None


def _lines(object_ids: Iterable[str]) -> bytes:
    return "".join(f"{object_id}\n" for object_id in object_ids).encode()


def _unreadable(object_id: str) -> GitError:
    return GitError(f"git cat-file failed: the object {object_id} is missing or damaged")


def _stop(running: "list[subprocess.Popen[bytes]]") -> None:
    while running:
        with suppress(OSError), running.pop() as process:
            process.kill()


def _command(folder: Path, *arguments: str) -> list[str]:
    return ["git", "-C", os.fspath(folder), *_NO_HELPER_PROGRAMS, *arguments]


def _environment(extra: Mapping[str, str] | None) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    return {**inherited, "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **(extra or {})}
