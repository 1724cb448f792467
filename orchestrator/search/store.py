"""The keyword index on disk: segments in one SQLite file, shared by every checkout and process.

A segment is written in one transaction and never changes, so a kill loses at most the segment under way. A reader
reserves the segments that it uses, which keeps them from eviction for at least half an hour.
"""

import json
import marshal
import sqlite3
import time
import zlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from orchestrator.graph.database import Database
from orchestrator.search.segment import Passage, Postings, Segment

FORMAT_VERSION = 1
MAX_BYTES = 1 << 29
MAX_IDLE_SECONDS = 30 * 24 * 3600
_RESERVED_SECONDS = 3600
_BUCKETS = 8192
_AMONG = "IN (SELECT value FROM json_each(?))"


class StoredSegment(NamedTuple):
    """A stored segment's files. A file's number is its place in these sequences."""

    segment: int
    keys: Sequence[int]
    first_passages: Sequence[int]
    lengths: Sequence[int]
    file_of_passage: Sequence[int]


class SegmentStore:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, Path(__file__).with_name("schema.sql"), FORMAT_VERSION)

    def close(self) -> None:
        self._database.close()

    def segments(self, max_files: int) -> list[StoredSegment]:
        query = "SELECT id, keys, first_passages, lengths, file_of_passage FROM segments WHERE length(keys) <= 8 * ?"
        with self._database.transaction() as db:
            rows = db.execute(query, [max_files]).fetchall()
        return [
            StoredSegment(segment, memoryview(keys).cast("q"), _numbers(firsts), _numbers(lengths), _numbers(files))
            for segment, keys, firsts, lengths, files in rows
        ]

    def postings(self, stored: StoredSegment, terms: Collection[str]) -> dict[str, Postings]:
        query = f"SELECT terms FROM buckets WHERE segment = ? AND number {_AMONG}"
        with self._database.transaction() as db:
            rows = db.execute(query, (stored.segment, _json(map(_bucket, terms)))).fetchall()
        entries = (item for (bucket,) in rows for item in marshal.loads(bucket).items())
        return {term: Postings.of(_numbers(found), stored.file_of_passage) for term, found in entries if term in terms}

    def outline(self, segment: int, number: int) -> list[Passage]:
        query = "SELECT passages FROM outlines WHERE segment = ? AND number = ?"
        with self._database.transaction() as db:
            (passages,) = db.execute(query, (segment, number)).fetchone()
        return list(map(Passage._make, json.loads(passages)))

    def reserve(self, segments: Iterable[int]) -> set[int]:
        """Protects segments from eviction for a while, and returns those that still exist."""
        now, wanted = time.time(), _json(segments)
        with self._database.transaction() as db:
            last_used = dict(db.execute(f"SELECT id, used_at FROM segments WHERE id {_AMONG}", [wanted]))
        if all(now - used_at < _RESERVED_SECONDS / 2 for used_at in last_used.values()):
            return set(last_used)
        with self._database.transaction(write=True) as db:
            db.execute(f"UPDATE segments SET used_at = ? WHERE id {_AMONG}", (now, wanted))
            return {segment for (segment,) in db.execute(f"SELECT id FROM segments WHERE id {_AMONG}", [wanted])}

    def idle_bytes(self, since: float) -> int:
        """The size of the segments that `drop_idle` would drop."""
        with self._database.transaction() as db:
            return int(
                db.execute("SELECT total(bytes) FROM segments WHERE used_at < ?", [_unreserved(since)]).fetchone()[0]
            )

    def drop_idle(self, since: float) -> None:
        with self._database.transaction(write=True) as db:
            db.execute("DELETE FROM segments WHERE used_at < ?", [_unreserved(since)])
        self._database.compact()

    def add(self, segment: Segment) -> StoredSegment:
        buckets = _packed_buckets(segment)
        size = sum(map(len, buckets.values()))
        columns = (segment.first_passages, segment.lengths, segment.file_of_passage)
        files = (array("q", segment.keys).tobytes(), *map(_blob, columns))
        with self._database.transaction(write=True) as db:
            _evict(db, room=MAX_BYTES - size)
            row = (size, time.time(), *files)
            new = db.execute("INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
            outlines = ((new, number, json.dumps(outline)) for number, outline in enumerate(segment.outlines))
            db.executemany("INSERT INTO outlines VALUES (?, ?, ?)", outlines)
            db.executemany(f"INSERT INTO buckets VALUES ({new}, ?, ?)", sorted(buckets.items()))
        return StoredSegment(new, segment.keys, *columns)


def _unreserved(since: float) -> float:
    return min(since, time.time() - _RESERVED_SECONDS)


def _packed_buckets(segment: Segment) -> dict[int, bytes]:
    buckets = defaultdict[int, dict[str, bytes]](dict)
    for term, passages in segment.occurrences().items():
        buckets[_bucket(term)][term] = passages
    return {number: marshal.dumps(terms, 4) for number, terms in buckets.items()}


def _bucket(term: str) -> int:
    return zlib.crc32(term.encode(errors="surrogatepass")) % _BUCKETS


def _evict(db: sqlite3.Connection, room: int) -> None:
    """Drops what has long been idle, and the least recently used beyond `room` bytes. SQLite reuses their pages."""
    now = time.time()
    for segment, size, used_at in db.execute("SELECT id, bytes, used_at FROM segments ORDER BY 3 DESC").fetchall():
        room -= size
        if now - used_at > (MAX_IDLE_SECONDS if room >= 0 else _RESERVED_SECONDS):
            db.execute("DELETE FROM segments WHERE id = ?", [segment])


def _json(items: Iterable[int | str]) -> str:
    return json.dumps(list(items))


def _blob(numbers: Sequence[int]) -> bytes:
    return array("I", numbers).tobytes()


def _numbers(blob: bytes) -> Sequence[int]:
    return memoryview(blob).cast("I")
