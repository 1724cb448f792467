"""The one place that runs git."""

import io
import os
import subprocess
import threading
import weakref
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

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
            if object_id in self._expected and len(self._expected) >= _WORTH_A_PROCESS:
                self._read_expected()
            if object_id in self._kept:
                return self._kept[object_id]
            try:
                return self._read(object_id)
            except BaseException:
                _stop(self._running)  # Or the rest of this answer would be taken for the next.
                raise

    def sizes(self, object_ids: Sequence[str]) -> list[int]:
        answers = self._ask_about(object_ids, "--batch-check=%(objectsize)")
        try:
            return [*map(int, answers.splitlines())]
        except ValueError as error:
            raise GitError(f"git cat-file failed: an object is missing or damaged ({error})") from None

    def close(self) -> None:
        with self._lock:
            _stop(self._running)

    def _read_expected(self) -> None:
        expected, self._expected = sorted(self._expected), set()
        fitting = {}
        for object_id, size in zip(expected, self.sizes(expected), strict=True):
            if size <= self._room:
                fitting[object_id] = size
                self._room -= size
        answers = io.BytesIO(self._ask_about(fitting, "--batch"))
        for object_id, size in fitting.items():
            if answers.readline().split()[-1:] == [b"%d" % size]:
                self._kept[object_id] = answers.read(size + 1)[:-1]

    def _ask_about(self, object_ids: Iterable[str], question: str) -> bytes:
        request = "".join(f"{object_id}\n" for object_id in object_ids).encode()
        return git(self._folder, "cat-file", question, "--buffer", stdin=request, env=self._env) if request else b""

    def _read(self, object_id: str) -> bytes:
        if not self._running:
            command, pipe = _command(self._folder, "cat-file", "--batch"), subprocess.PIPE
            self._running.append(
                subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=_environment(self._env)
                )
            )
        requests, answers = self._running[0].stdin, self._running[0].stdout
        assert requests
        assert answers
        with suppress(OSError):
            requests.write(f"{object_id}\n".encode())
            requests.flush()
            size = answers.readline().rpartition(b" ")[2].strip()
            if size.isdigit():
                content = answers.read(int(size))
                if answers.read(1):
                    return content
        raise GitError(f"git cat-file failed: the object {object_id} is missing or damaged")


def _stop(running: "list[subprocess.Popen[bytes]]") -> None:
    while running:
        with suppress(OSError), running.pop() as process:
            process.kill()


def _command(folder: Path, *arguments: str) -> list[str]:
    return ["git", "-C", os.fspath(folder), *_NO_HELPER_PROGRAMS, *arguments]


def _environment(extra: Mapping[str, str] | None) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    return {**inherited, "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **(extra or {})}
