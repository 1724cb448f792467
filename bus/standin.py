"""fakeredis on a unix socket, for a machine with no Redis. fakeredis's own server has only TCP, open to every user."""

import contextlib
import socket
import threading
from pathlib import Path
from typing import Any, Self

from redis.exceptions import NoScriptError, RedisError

from bus.errors import BusUnavailableError
from bus.sockets import make_folders, socket_path, socket_url


class StandInServer:
    """Like `PrivateServer`, but served from threads of this process. It is slow, and its data ends with `stop`."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        self._acceptor: threading.Thread | None = None
        self._stopping = threading.Event()
        self._connections: set[socket.socket] = set()

    @property
    def url(self) -> str:
        return socket_url(self.folder)

    def start(self) -> str:
        """Returns the URL. Does nothing if the server is running."""
        if self._acceptor is None:
            self._stopping.clear()
            self._acceptor = threading.Thread(target=self._accept, args=(self._listen(),), daemon=True)
            self._acceptor.start()
        return self.url

    def stop(self) -> None:
        if self._acceptor is None:
            return
        self._stopping.set()
        self._acceptor.join()
        self._acceptor = None
        socket_path(self.folder).unlink(missing_ok=True)
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _listen(self) -> socket.socket:
        path = socket_path(self.folder)
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)) == 0:
                raise BusUnavailableError(f"The bus in {self.folder} is in use by another process")
        listener = socket.socket(socket.AF_UNIX)
        try:
            make_folders(self.folder)
            path.unlink(missing_ok=True)
            listener.bind(str(path))
            path.chmod(0o600)
            listener.listen()
        except OSError as error:
            listener.close()
            raise BusUnavailableError(f"Cannot serve a bus in {self.folder}: {error}") from None
        listener.settimeout(0.1)
        return listener

    def _accept(self, listener: socket.socket) -> None:
        from fakeredis import FakeRedisConnection, FakeServer

        data = FakeServer()
        with listener:
            while not self._stopping.is_set():
                with contextlib.suppress(TimeoutError):
                    connection, _ = listener.accept()
                    self._connections.add(connection)
                    backend = FakeRedisConnection(server=data, protocol=2)
                    threading.Thread(target=self._serve, args=(connection, backend), daemon=True).start()

    def _serve(self, connection: socket.socket, backend: Any) -> None:
        import hiredis

        requests = hiredis.Reader()
        try:
            with connection, contextlib.suppress(OSError, hiredis.ProtocolError):
                while chunk := connection.recv(2**20):
                    requests.feed(chunk)
                    while request := requests.gets():
                        connection.sendall(_answer(backend, request))
        finally:
            self._connections.discard(connection)
            backend.disconnect()


def _answer(backend: Any, request: list[bytes]) -> bytes:
    try:
        backend.send_packed_command([_encode(request)])
        return _encode(backend.read_response())
    except RedisError as error:
        code = "NOSCRIPT" if isinstance(error, NoScriptError) else "ERR"
        return f"-{code} {' '.join(str(error).split())}\r\n".encode()


def _encode(value: Any) -> bytes:
    """The Redis protocol, version 2."""
    if value is None:
        return b"$-1\r\n"
    if isinstance(value, int):
        return b":%d\r\n" % value
    if isinstance(value, list):
        return b"*%d\r\n%s" % (len(value), b"".join(map(_encode, value)))
    return b"$%d\r\n%s\r\n" % (len(value), value)
