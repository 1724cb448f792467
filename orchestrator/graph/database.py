"""A versioned SQLite file that threads and processes share."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from orchestrator.errors import GraphUnavailableError, InputError

_BUSY_SECONDS = 60
_SETTINGS = ("synchronous = NORMAL", "foreign_keys = ON", "cache_size = -32000", "wal_autocheckpoint = 4000")


class Database:
    def __init__(self, path: Path, schema: Path, version: int) -> None:
        self._path = path
        self._lock = threading.Lock()
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, self._connection.close)
            (found,) = self._connection.execute("PRAGMA user_version").fetchone()
            if found > version:
                raise InputError(f"{path} was written by a newer Volks (format {found}); upgrade Volks to use it")
            if not found:
                self._connection.execute("PRAGMA page_size = 16384")
                self._switch_to_wal()
                script = schema.read_text(encoding="utf-8")
                self._connection.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {version}; COMMIT;")
            for setting in _SETTINGS:
                self._connection.execute(f"PRAGMA {setting}").fetchall()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._connection

    def rows(self, query: str, parameters: Sequence[Any]) -> list[Any]:
        """One statement is a transaction by itself."""
        with self._lock, self._explained():
            return self._connection.execute(query, parameters).fetchall()

    def compact(self) -> None:
        """Gives the room of what was deleted back to the disk."""
        with self._lock, self._explained():
            self._connection.execute("VACUUM")
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _switch_to_wal(self) -> None:
        # SQLite does not wait for this lock by itself, and two processes may create the file at once.
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL").fetchone()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise GraphUnavailableError(f"Knowledge graph unavailable: {self._path}: {error}", "ERR-004") from error
