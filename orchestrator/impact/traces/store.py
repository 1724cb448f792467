"""One repository's trace, as an SQLite file. It holds names and digests, and no source text."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import InputError
from orchestrator.home import volks_home
from orchestrator.impact.traces.parts import CONTENT, Fingerprint
from orchestrator.index.scan import content_digest

FORMAT_VERSION = 1
WHOLE_FILE = 1
"""A set of a file's tests is an integer with a bit for each. This bit stands for the file itself, and so for all."""

_UNPINNED_KEPT = 4
_WAIT_SECONDS = 30
_SCHEMA = (
    "versions (id INTEGER PRIMARY KEY, path TEXT, digest TEXT, fingerprints TEXT, UNIQUE (path, digest))",
    "recordings (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, version INT, tests TEXT, unsure TEXT, pinned INT)",
    "runs (version INT, recording INT, parts TEXT, PRIMARY KEY (version, recording))",
    "calls (path TEXT, callee TEXT, version INT, caller TEXT, position INT,"
    " PRIMARY KEY (path, callee, version, caller, position)) WITHOUT ROWID",
)


@dataclass
class Recording:
    """What the tests of one file ran. For any other module, what its import ran; with no path, what else did."""

    path: str
    tests: list[str] = field(default_factory=lambda: [""])
    """Their names within the file, in the order of their bits."""
    ran: dict[str, dict[str, int]] = field(default_factory=dict)
    """By path and part, the tests that ran it."""
    unsure: int = 0
    """The tests that may run more than was seen."""


class SeenCall(NamedTuple):
    path: str
    callee: str
    caller_path: str
    caller: str
    position: int
    """Of the calling line, among the lines of the caller's part."""


class StoredRecording(NamedTuple):
    id: int
    path: str
    version: int | None
    tests: list[str]
    unsure: int


def trace_file(repository: str) -> Path:
    """`repository` is that of a `Codebase`."""
    return volks_home() / "traces" / f"{content_digest(os.fsencode(repository))}.sqlite"


class TraceStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def versions(self) -> list[tuple[int, str, str]]:
        """The id, path and digest of each content that a recording refers to."""
        return self._database.execute("SELECT id, path, digest FROM versions").fetchall()

    def fingerprints(self, version: int) -> dict[str, Fingerprint]:
        (stored,) = self._database.execute("SELECT fingerprints FROM versions WHERE id = ?", [version]).fetchone()
        return {part: Fingerprint(*digests) for part, digests in json.loads(stored).items()}

    def recordings(self) -> list[StoredRecording]:
        """The newest first."""
        rows = self._database.execute("SELECT id, path, version, tests, unsure FROM recordings ORDER BY id DESC")
        return [
            StoredRecording(number, path, version, json.loads(tests), int(unsure, 16))
            for number, path, version, tests, unsure in rows
        ]

    def has_pinned(self) -> bool:
        return self._database.execute("SELECT 1 FROM recordings WHERE pinned").fetchone() is not None

    def runs(self, version: int) -> Iterator[tuple[int, str, int]]:
        """Each recording that ran a part of this content, with the part and the tests."""
        for recording, parts in self._database.execute(
            "SELECT recording, parts FROM runs WHERE version = ?", [version]
        ):
            for part, tests in json.loads(parts).items():
                yield recording, part, int(tests, 16)

    def calls_to(self, path: str, callee: str) -> list[tuple[int, str, int]]:
        """The caller's version, its part and the position in that."""
        query = "SELECT version, caller, position FROM calls WHERE path = ? AND callee = ?"
        return self._database.execute(query, [path, callee]).fetchall()

    def add(
        self,
        recordings: Sequence[Recording],
        calls: Collection[SeenCall],
        files: Mapping[str, Mapping[str, Fingerprint]],
        *,
        pinned: bool,
    ) -> None:
        """A pinned recording replaces all others of its file. The rest are of branches that may never be merged."""
        versions = {path: self._version(path, fingerprints) for path, fingerprints in files.items()}
        for recording in recordings:
            self._make_room(recording.path, pinned)
            self._insert(recording, versions, pinned)
        rows = [(each.path, each.callee, versions[each.caller_path], each.caller, each.position) for each in calls]
        self._database.executemany("INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?)", rows)
        self._database.execute("DELETE FROM runs WHERE recording NOT IN (SELECT id FROM recordings)")
        in_use = "SELECT version FROM runs UNION SELECT version FROM recordings WHERE version IS NOT NULL"
        self._database.execute(f"DELETE FROM versions WHERE id NOT IN ({in_use})")
        self._database.execute("DELETE FROM calls WHERE version NOT IN (SELECT id FROM versions)")

    def _version(self, path: str, fingerprints: Mapping[str, Fingerprint]) -> int:
        key = [path, fingerprints[CONTENT].text]
        self._database.execute(
            "INSERT OR IGNORE INTO versions VALUES (NULL, ?, ?, ?)", [*key, json.dumps(fingerprints)]
        )
        return int(self._database.execute("SELECT id FROM versions WHERE path = ? AND digest = ?", key).fetchone()[0])

    def _make_room(self, path: str, pinned: bool) -> None:
        if pinned:
            self._database.execute("DELETE FROM recordings WHERE path = ?", [path])
            return
        older = "SELECT id FROM recordings WHERE path = ? AND NOT pinned ORDER BY id DESC LIMIT -1 OFFSET ?"
        self._database.execute(f"DELETE FROM recordings WHERE id IN ({older})", [path, _UNPINNED_KEPT - 1])

    def _insert(self, recording: Recording, versions: Mapping[str, int], pinned: bool) -> None:
        row = [recording.path, versions.get(recording.path), json.dumps(recording.tests), hex(recording.unsure), pinned]
        number = self._database.execute("INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        for path, parts in recording.ran.items():
            stored = json.dumps({part: hex(tests) for part, tests in parts.items()})
            self._database.execute("INSERT INTO runs VALUES (?, ?, ?)", [versions[path], number, stored])


@contextmanager
def reading(file: Path) -> Iterator[TraceStore]:
    """Raises `sqlite3.DatabaseError` for a file that is damaged, or of another format."""
    with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
        database.execute("BEGIN")
        if _format_of(database) != FORMAT_VERSION:
            raise sqlite3.DatabaseError("it is of another format")
        yield TraceStore(database)


@contextmanager
def writing(file: Path) -> Iterator[TraceStore]:
    """All or nothing is stored. Raises `InputError`."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            if _format_of(database) not in (0, FORMAT_VERSION):
                raise InputError(f"{file} is not of format version {FORMAT_VERSION}; a newer Volks may read it")
            for table in _SCHEMA:
                database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            yield TraceStore(database)
            database.execute("COMMIT")
    except (OSError, sqlite3.DatabaseError) as error:
        raise InputError(f"Cannot write the trace {file}: {error}. If it is damaged, delete it") from None


def has_pinned_recordings(file: Path) -> bool:
    if file.exists():
        with suppress(sqlite3.DatabaseError), reading(file) as store:
            return store.has_pinned()
    return False


def _format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
