"""A Redis of one's own, reachable only through a unix socket."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import time
from functools import cache
from pathlib import Path
from typing import BinaryIO, Self

from bus.errors import BusError, BusUnavailableError
from bus.requirements import is_new_enough
from bus.sockets import make_folders, socket_path, socket_url

_PROGRAMS = ("redis-server", "valkey-server")
_START_TIMEOUT = 60.0
_STOP_TIMEOUT = 10.0
# Standard input is a pipe from the owner. However the owner ends, the pipe closes and the server's group is stopped.
_ENDS_WITH_OWNER = 'exec 3<&0; (read -r _ <&3; kill 0) & exec "$@"'
# With "appendfsync no" each write reaches the kernel before its reply. "everysec" may hold one back for two seconds.
_OPTIONS = ("--port", "0", "--unixsocketperm", "700", "--save", "", "--appendonly", "yes", "--appendfsync", "no")


class PrivateServer:
    """Keeps its data in `folder`. Ignores the terminal's Ctrl-C, and never outlives the process that started it."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        self._socket = socket_path(self.folder)
        self._process: subprocess.Popen[bytes] | None = None
        self._ownership: BinaryIO | None = None

    @staticmethod
    def available() -> bool:
        """Whether a server that is new enough is on the PATH."""
        return os.name == "posix" and any(map(_usable_program, _PROGRAMS))

    @property
    def url(self) -> str:
        """The same for every process, so others can connect to a folder's server without owning it."""
        return socket_url(self.folder)

    @property
    def pid(self) -> int | None:
        """None unless this object's server is running."""
        return self._process.pid if self._process and self._process.poll() is None else None

    def start(self) -> str:
        """Returns the URL once the server answers. Starts it again if it has died; does nothing if it is running."""
        if self.pid:
            return self.url
        self._end_process()
        try:
            make_folders(self.folder)
            self._ownership = self._ownership or self._lock("owner.lock")
            if not self._ownership:
                raise BusError(f"The bus in {self.folder} is in use by another process")
            self._launch()
        except BaseException as error:
            self.stop()
            if isinstance(error, OSError):
                raise BusUnavailableError(f"Cannot start a private Redis in {self.folder}: {error}") from None
            raise
        return self.url

    def stop(self) -> None:
        self._end_process()
        if self._ownership:
            self._ownership.close()
            self._ownership = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _launch(self) -> None:
        command = ["/bin/sh", "-c", _ENDS_WITH_OWNER, "sh", self._program(), *_OPTIONS]
        command += ["--unixsocket", str(self._socket)]
        log = self.folder / "redis.log"
        with self._displace_leftover() as lock, log.open("wb") as output:
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[lock.fileno()],
                start_new_session=True,
            )
        deadline = time.monotonic() + _START_TIMEOUT
        while self._ask(b"PING") != b"+PONG":
            if not self.pid or time.monotonic() > deadline:
                reason = log.read_text(errors="replace").strip().rpartition("\n")[2] or "the disk may be full"
                raise BusUnavailableError(f"The private Redis in {self.folder} did not start: {reason}")
            time.sleep(0.005)

    def _program(self) -> str:
        """Redis and Valkey cannot always read each other's files, so a folder stays with the first one it saw."""
        record = self.folder / "program"
        recorded = record.read_text(errors="replace").strip() if record.exists() else ""
        names = [recorded] if recorded in _PROGRAMS else _PROGRAMS
        for name in names:
            if path := _usable_program(name):
                if name != recorded:
                    record.write_text(name)
                return os.path.abspath(path)  # noqa: PTH100 (Redis reads its own name, so links must stay unresolved)
        raise BusUnavailableError(f"The bus in {self.folder} needs {' or '.join(names)} on the PATH, 6.2 or later")

    def _displace_leftover(self) -> BinaryIO:
        """Returns the lock that a server holds all its life, so that two never write the same files."""
        deadline = time.monotonic() + _STOP_TIMEOUT
        while not (lock := self._lock("server.lock")):
            if time.monotonic() > deadline:
                raise BusUnavailableError(f"An earlier Redis still holds {self.folder} and does not answer")
            self._ask(b"SHUTDOWN")
            time.sleep(0.02)
        return lock

    def _lock(self, name: str) -> BinaryIO | None:
        import fcntl

        file = (self.folder / name).open("ab")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
        return file

    def _ask(self, command: bytes) -> bytes:
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(1)
            connection.connect(str(self._socket))
            connection.sendall(command + b"\r\n")
            return connection.recv(256).strip()
        return b""

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        process.terminate()
        try:
            process.communicate(timeout=_STOP_TIMEOUT)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        self._socket.unlink(missing_ok=True)


def _usable_program(name: str) -> str | None:
    path = shutil.which(name)
    return path if path and is_new_enough(_version_of(path)) else None


@cache
def _version_of(program: str) -> str:
    """Empty if it will not say."""
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=10).stdout
        if found := re.search(rb"v=([\d.]+)", said):
            return found[1].decode()
    return ""
