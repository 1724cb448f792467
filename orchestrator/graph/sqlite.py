"""The knowledge graph in one SQLite file."""

import json
import sqlite3
import time
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from orchestrator.graph.database import Database
from orchestrator.graph.interface import GRACE_SECONDS, KEPT_SECONDS, KEPT_SNAPSHOTS, DesignItem, Link, Snapshot, Unit

_VERSION = 1
# A list is passed as one JSON parameter, because the number of parameters is limited.
_LISTED = "(SELECT value FROM json_each(?))"
_IN_SNAPSHOT = "member.snapshot = (SELECT id FROM snapshot WHERE key = ?)"
_UNITS = f"member JOIN unit ON unit.id = member.unit WHERE {_IN_SNAPSHOT}"

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
# As `Link._make`, without a Python call for each row.
_link = partial(tuple.__new__, Link)


class SqliteGraph:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, Path(__file__).with_name("schema.sql"), _VERSION)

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
            for unit in units:
                if not sql.execute("UPDATE unit SET used = ? WHERE key = ?", (now, unit.key)).rowcount:
                    _insert_unit(sql, unit, now)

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
            return Snapshot(found, repository, dict(sql.execute(f"SELECT path, key FROM {_UNITS}", (found,))), notes)

    def reads(self, snapshot: str) -> dict[str, bytes]:
        return dict(self._rows(f"SELECT path, reads FROM {_UNITS}", snapshot))

    def files_defining(self, snapshot: str, name: str) -> list[str]:
        query = f"SELECT path FROM {_UNITS} AND member.unit IN (SELECT unit FROM name WHERE name IN {_LISTED})"
        return sorted(path for (path,) in self._rows(query, snapshot, _to_json([name])))

    def names(self, snapshot: str) -> list[str]:
        query = f"SELECT DISTINCT name FROM member JOIN name USING (unit) WHERE {_IN_SNAPSHOT}"
        return sorted(name for (name,) in self._rows(query, snapshot))

    def links_to(self, snapshot: str, targets: Collection[str]) -> list[Link]:
        # CROSS JOIN fixes the order of the joins: start from the few targets, not from all the snapshot's files.
        source = f"""link CROSS JOIN member ON member.unit = link.unit CROSS JOIN unit ON unit.id = link.unit
            WHERE {_IN_SNAPSHOT} AND target IN {_LISTED}"""
        return self._links(source, snapshot, _to_json([*targets]))

    def links_from(self, snapshot: str, paths: Collection[str], kinds: Collection[str]) -> list[Link]:
        source = f"""unit CROSS JOIN member ON member.unit = unit.id CROSS JOIN link ON link.unit = unit.id
            WHERE {_IN_SNAPSHOT} AND path IN {_LISTED} AND kind IN {_LISTED}"""
        return self._links(source, snapshot, _to_json([*paths]), _to_json([*kinds]))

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

    def _links(self, source: str, *parameters: str) -> list[Link]:
        rows = self._rows(f"SELECT path, target, kind, certain, virtual, places FROM {source}", *parameters)
        return [
            _link((path, target, kind, certain == 1, virtual == 1, places))
            for path, target, kind, certain, virtual, places in rows
        ]


def _drop_unneeded(sql: sqlite3.Connection, idle: float) -> None:
    sql.execute("DELETE FROM unit WHERE used < ? AND id NOT IN (SELECT unit FROM member)", (idle,))
    sql.execute("DELETE FROM link WHERE unit NOT IN (SELECT id FROM unit)")
    sql.execute("DELETE FROM name WHERE unit NOT IN (SELECT id FROM unit)")
    needed = "SELECT value FROM unit, json_each(unit.facts)"
    sql.execute(f"DELETE FROM fact WHERE used < ? AND key NOT IN ({needed})", (idle,))


def _insert_unit(sql: sqlite3.Connection, unit: Unit, now: float) -> None:
    row = (unit.key, unit.path, now, _to_json(unit.facts), unit.reads)
    number = sql.execute("INSERT INTO unit VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
    names = {definition.name.rpartition(".")[2] for definition in unit.definitions}
    sql.executemany("INSERT INTO name VALUES (?, ?)", [(name, number) for name in names])
    # sqlite3 looks for an adapter for every bool, and binds an int at once.
    rows = [(number, target, kind, +sure, +virtual, places) for _, target, kind, sure, virtual, places in unit.links]
    sql.executemany("INSERT INTO link VALUES (?, ?, ?, ?, ?, ?)", rows)
