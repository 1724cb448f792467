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
    def __init__(self, path: Path, schema: Path, version: int, outdated: Sequence[str] = ()) -> None:
        """A file of an earlier version loses the tables `outdated`, which the schema then makes anew."""
        self._path = path
        self._lock = threading.Lock()
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, self._connection.close)
            found = self._version()
            if found > version:
                raise InputError(f"{path} was written by a newer Volks (format {found}); upgrade Volks to use it")
            if not found:
                self._connection.execute("PRAGMA page_size = 16384")
                self._switch_to_wal()
            if found < version:
                self._upgrade(schema, version, outdated)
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

    def _version(self) -> int:
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])

    def _upgrade(self, schema: Path, version: int, outdated: Sequence[str]) -> None:
        with self.transaction(write=True) as sql:
            if self._version() >= version:  # Another process was first.
                return
            for table in outdated:
                sql.execute(f"DROP TABLE IF EXISTS {table}")
            for statement in schema.read_text(encoding="utf-8").split(";\n"):
                sql.execute(statement)
            sql.execute(f"PRAGMA user_version = {version}")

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
