"""The knowledge graph in one SQLite file."""

import json
import sqlite3
import time
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.graph.database import Database
from orchestrator.graph.interface import GRACE_SECONDS, KEPT_SECONDS, KEPT_SNAPSHOTS, DesignItem, Link, Snapshot, Unit
from orchestrator.graph.packing import pack_links, unpack_links

_VERSION = 2
_OUTDATED = ("member", "note", "snapshot", "link", "name", "unit")
"""Version 1 had a row for each link. All of these are derived from source files, and are made again."""
_REMEMBERED_SNAPSHOTS = 4
# A list is passed as one JSON parameter, because the number of parameters is limited.
_LISTED = "(SELECT value FROM json_each(?))"
_IN_SNAPSHOT = "member.snapshot = (SELECT id FROM snapshot WHERE key = ?)"

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class _Members(NamedTuple):
    """The units of one snapshot."""

    paths: dict[int, str]
    units: dict[str, int]
    keys: dict[str, str]
    batches: str
    """As JSON."""


class SqliteGraph:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, Path(__file__).with_name("schema.sql"), _VERSION, _OUTDATED)
        self._members_by_number = lru_cache(_REMEMBERED_SNAPSHOTS)(partial(_read_members, self._database))

    def put_facts(self, facts: Mapping[str, bytes]) -> None:
        now = time.time()
        with self._database.transaction(write=True) as sql:
            sql.executemany("REPLACE INTO fact VALUES (?, ?, ?)", [(key, now, data) for key, data in facts.items()])

    def facts(self, keys: Collection[str]) -> dict[str, bytes]:
        return dict(self._rows(f"SELECT key, data FROM fact WHERE key IN {_LISTED}", _to_json([*keys])))

    def missing_facts(self, keys: Collection[str]) -> set[str]:
        listed, now = _to_json([*keys]), time.time()
        with self._database.transaction(write=True) as sql:
            sql.execute(f"UPDATE fact SET used = ? WHERE key IN {_LISTED} AND used < ?", (now, listed, now - 60))
            stored = sql.execute(f"SELECT key FROM fact WHERE key IN {_LISTED}", (listed,))
            return set(keys).difference(key for (key,) in stored)

    def put_units(self, units: Sequence[Unit]) -> None:
        now = time.time()
        with self._database.transaction(write=True) as sql:
            new = {}
            for unit in units:
                if not sql.execute("UPDATE unit SET used = ? WHERE key = ?", (now, unit.key)).rowcount:
                    new[unit.key] = unit
            _insert_batch(sql, [*new.values()], now)

    def put_snapshot(self, snapshot: Snapshot) -> None:
        with self._database.transaction(write=True) as sql:
            row = (snapshot.key, snapshot.repository, time.time())
            added = sql.execute("INSERT OR IGNORE INTO snapshot VALUES (NULL, ?, ?, ?)", row)
            if added.rowcount:
                sql.execute("INSERT INTO note VALUES (?, ?)", (added.lastrowid, snapshot.notes))
                members = (added.lastrowid, _to_json([*snapshot.units.values()]))
                sql.execute(f"INSERT INTO member SELECT ?, id FROM unit WHERE key IN {_LISTED}", members)

    def snapshot(self, repository: str, key: str) -> Snapshot | None:
        with self._database.transaction(write=True) as sql:
            best = "SELECT id, key FROM snapshot WHERE repository = ? ORDER BY key = ? DESC, used DESC LIMIT 1"
            if not (row := sql.execute(best, (repository, key)).fetchone()):
                return None
            number, found = row
            sql.execute("UPDATE snapshot SET used = ? WHERE id = ?", (time.time(), number))
            (notes,) = sql.execute("SELECT notes FROM note WHERE snapshot = ?", (number,)).fetchone()
        return Snapshot(found, repository, self._members_by_number(number).keys, notes)

    def reads(self, snapshot: str) -> dict[str, bytes]:
        query = f"SELECT path, reads FROM member JOIN unit ON unit.id = member.unit WHERE {_IN_SNAPSHOT}"
        return dict(self._rows(query, snapshot))

    def files_defining(self, snapshot: str, name: str) -> list[str]:
        paths = self._members(snapshot).paths
        rows = self._rows(f"SELECT unit FROM name WHERE name IN {_LISTED}", _to_json([name]))
        return sorted(paths[unit] for (unit,) in rows if unit in paths)

    def names(self, snapshot: str) -> list[str]:
        query = f"SELECT DISTINCT name FROM name CROSS JOIN member USING (unit) WHERE {_IN_SNAPSHOT}"
        return sorted(name for (name,) in self._rows(query, snapshot))

    def links_to(self, snapshot: str, targets: Collection[str]) -> list[Link]:
        members = self._members(snapshot)
        # The plus makes SQLite look each target up once, and not once for each batch.
        query = f"SELECT links FROM incoming WHERE target IN {_LISTED} AND +batch IN {_LISTED}"
        return unpack_links(self._rows(query, _to_json([*targets]), members.batches), members.paths)

    def links_from(self, snapshot: str, paths: Collection[str], kinds: Collection[str]) -> list[Link]:
        members = self._members(snapshot)
        units = [members.units[path] for path in paths if path in members.units]
        query = f"SELECT links FROM outgoing WHERE unit IN {_LISTED} AND kind IN {_LISTED}"
        return unpack_links(self._rows(query, _to_json(units), _to_json([*kinds])), members.paths)

    def draw_map(self, name: str, snapshot: str) -> None:
        """Does nothing: the map is for people who browse a Neo4j server."""

    def prune(self, now: float) -> None:
        idle = now - GRACE_SECONDS
        with self._database.transaction(write=True) as sql:
            surplus = """DELETE FROM snapshot WHERE used < ? OR used < ? AND id IN (SELECT id FROM (
                SELECT id, row_number() OVER (PARTITION BY repository ORDER BY used DESC) AS age FROM snapshot
            ) WHERE age > ?)"""
            if sql.execute(surplus, (now - KEPT_SECONDS, idle, KEPT_SNAPSHOTS)).rowcount:
                _drop_unneeded(sql, idle)

    def last_uses(self) -> dict[str, float]:
        return dict(self._rows("SELECT repository, max(used) FROM snapshot GROUP BY repository"))

    def drop_indexes(self, repositories: Collection[str], now: float) -> None:
        idle = now - GRACE_SECONDS
        with self._database.transaction(write=True) as sql:
            sql.execute(
                f"DELETE FROM snapshot WHERE used < ? AND repository IN {_LISTED}", (idle, _to_json([*repositories]))
            )
            _drop_unneeded(sql, idle)
        self._database.compact()

    def put_design(self, items: Sequence[DesignItem]) -> None:
        with self._database.transaction(write=True) as sql:
            for item in items:
                key = (item.repository, item.session_id, item.id)
                fields = _to_json([item.kind, item.description, item.parent, item.acceptance_criteria])
                sql.execute("REPLACE INTO design VALUES (?, ?, ?, ?)", (*key, fields))
                sql.executemany("REPLACE INTO design_file VALUES (?, ?, ?, ?)", [(*key, path) for path in item.files])

    def design(self, repository: str, session_id: str | None = None) -> list[DesignItem]:
        query = """SELECT session_id, id, fields, json_group_array(path) FILTER (WHERE path IS NOT NULL)
            FROM design LEFT JOIN design_file USING (repository, session_id, id)
            WHERE repository = ? AND session_id = coalesce(?, session_id)
            GROUP BY session_id, id ORDER BY session_id, id"""
        items = []
        for session, item_id, fields, paths in self._rows(query, repository, session_id):
            kind, description, parent, criteria = json.loads(fields)
            files = tuple(sorted(json.loads(paths)))
            items.append(DesignItem(repository, session, item_id, kind, description, parent, tuple(criteria), files))
        return items

    def close(self) -> None:
        self._database.close()

    def _rows(self, query: str, *parameters: str | None) -> list[Any]:
        return self._database.rows(query, parameters)

    def _members(self, snapshot: str) -> _Members:
        """Remembered by the snapshot's number: one that was pruned and stored again has other units."""
        found = self._rows("SELECT id FROM snapshot WHERE key = ?", snapshot)
        return self._members_by_number(found[0][0] if found else None)


def _read_members(database: Database, snapshot: int | None) -> _Members:
    query = "SELECT id, batch, path, key FROM member JOIN unit ON unit.id = member.unit WHERE snapshot = ?"
    rows = database.rows(query, [snapshot])
    return _Members(
        paths={unit: path for unit, _, path, _ in rows},
        units={path: unit for unit, _, path, _ in rows},
        keys={path: key for _, _, path, key in rows},
        batches=_to_json([*{batch for _, batch, _, _ in rows}]),
    )


def _drop_unneeded(sql: sqlite3.Connection, idle: float) -> None:
    sql.execute("DELETE FROM unit WHERE used < ? AND id NOT IN (SELECT unit FROM member)", (idle,))
    sql.execute("DELETE FROM incoming WHERE batch NOT IN (SELECT batch FROM unit)")
    sql.execute("DELETE FROM outgoing WHERE unit NOT IN (SELECT id FROM unit)")
    sql.execute("DELETE FROM name WHERE unit NOT IN (SELECT id FROM unit)")
    needed = "SELECT value FROM unit, json_each(unit.facts)"
    sql.execute(f"DELETE FROM fact WHERE used < ? AND key NOT IN ({needed})", (idle,))


def _insert_batch(sql: sqlite3.Connection, units: Sequence[Unit], now: float) -> None:
    """The batch is known by the id of its first unit."""
    (batch,) = sql.execute("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'unit'").fetchone()
    numbered = dict(enumerate(units, batch))
    rows = [(n, batch, unit.key, unit.path, now, _to_json(unit.facts), unit.reads) for n, unit in numbered.items()]
    sql.executemany("INSERT INTO unit VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    for number, unit in numbered.items():
        names = [*{definition.name.rpartition(".")[2] for definition in unit.definitions}]
        sql.execute("INSERT INTO name SELECT value, ? FROM json_each(?)", (number, _to_json(names)))
    incoming, outgoing = pack_links({number: unit.links for number, unit in numbered.items()})
    sql.executemany(f"INSERT INTO incoming VALUES (?, {batch}, ?)", incoming)
    sql.executemany("INSERT INTO outgoing VALUES (?, ?, ?)", outgoing)
