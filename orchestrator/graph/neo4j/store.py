"""The graph's operations in Cypher. Labels that start with `Volks` hold every snapshot."""

import json
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from orchestrator.graph.interface import DesignItem, Link, Snapshot, Unit
from orchestrator.graph.neo4j import code_map, design, pruning
from orchestrator.graph.neo4j.address import Address
from orchestrator.graph.neo4j.connection import Connection
from orchestrator.graph.neo4j.schema import as_key, prepare

_UNITS_AT_ONCE = 50

_PUT_FACTS = """
    UNWIND $facts AS row
    MERGE (fact:VolksFact {key: row.key}) ON CREATE SET fact.data = row.data
    SET fact.used = $now"""
_FACTS = "MATCH (fact:VolksFact) WHERE fact.key IN $keys RETURN collect([fact.key, fact.data])"
_USE_FACTS = "MATCH (fact:VolksFact) WHERE fact.key IN $keys SET fact.used = $now RETURN collect(fact.key)"
_USE_UNITS = "MATCH (unit:VolksUnit) WHERE unit.key IN $keys SET unit.used = $now RETURN collect(unit.key)"
_PUT_NAMES = "UNWIND $names AS key MERGE (:VolksName {key: key})"
_PUT_UNITS = """
    UNWIND $units AS row
    OPTIONAL MATCH (stored:VolksUnit {key: row.properties.key})
    WITH row WHERE stored IS NULL
    CREATE (unit:VolksUnit) SET unit = row.properties, unit.used = $now
    WITH unit, row
    CALL (unit, row) {
        UNWIND row.declared AS key
        MATCH (name:VolksName {key: key})
        CREATE (unit)-[:DECLARES]->(name)
    }
    CALL (unit, row) {
        UNWIND row.references AS reference
        WITH reference[0] AS target, reference[1] AS kind, reference[2] AS link
        MATCH (name:VolksName {key: target})
        CREATE (unit)-[:REFERS_TO {kind: kind, link: link}]->(name)
    }"""
_PUT_SNAPSHOT = """
    OPTIONAL MATCH (stored:VolksSnapshot {key: $key})
    WITH stored WHERE stored IS NULL
    CREATE (snapshot:VolksSnapshot {key: $key, repository: $repository, notes: $notes, used: $now})
    WITH snapshot
    MATCH (unit:VolksUnit) WHERE unit.key IN $units
    CREATE (snapshot)-[:INCLUDES]->(unit)"""
_USE_SNAPSHOT = """
    MATCH (snapshot:VolksSnapshot {repository: $repository})
    WITH snapshot ORDER BY snapshot.key = $key DESC, snapshot.used DESC LIMIT 1
    SET snapshot.used = $now
    RETURN snapshot.key, [(snapshot)-[:INCLUDES]->(unit) | [unit.path, unit.key]], snapshot.notes"""
_READS = "MATCH (:VolksSnapshot {key: $snapshot})-[:INCLUDES]->(unit) RETURN collect([unit.path, unit.reads])"
_FILES_DEFINING = """
    MATCH (snapshot:VolksSnapshot {key: $snapshot}), (name:VolksName {key: $name})
    RETURN [(name)<-[:DECLARES]-(unit) WHERE (snapshot)-[:INCLUDES]->(unit) | unit.path]"""
_DEFINITIONS = "MATCH (:VolksSnapshot {key: $snapshot})-[:INCLUDES]->(unit) RETURN collect(unit.definitions)"
# The comprehension fixes the plan: start from the few targets, not from all the snapshot's files.
_LINKS_TO = """
    MATCH (snapshot:VolksSnapshot {key: $snapshot}), (name:VolksName) WHERE name.key IN $targets
    UNWIND [(name)<-[reference:REFERS_TO]-(unit) WHERE (snapshot)-[:INCLUDES]->(unit) | reference.link] AS link
    RETURN collect(link)"""
_LINKS_FROM = """
    MATCH (:VolksSnapshot {key: $snapshot})-[:INCLUDES]->(unit) WHERE unit.path IN $paths
    UNWIND [(unit)-[reference:REFERS_TO]->() WHERE reference.kind IN $kinds | reference.link] AS link
    RETURN collect(link)"""

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Neo4jGraph:
    """Connects at once. The URL's form is in docs/reference/servers.md."""

    def __init__(self, url: str, user: str = "neo4j", password: str | None = None) -> None:
        self._connection = Connection(Address.parse(url, user, password))
        try:
            prepare(self._connection)
        except BaseException:
            self.close()
            raise

    def put_facts(self, facts: Mapping[str, bytes]) -> None:
        rows = [{"key": key, "data": data} for key, data in facts.items()]
        self._connection.write(_PUT_FACTS, facts=rows, now=time.time())

    def facts(self, keys: Collection[str]) -> dict[str, bytes]:
        return dict(self._list(_FACTS, keys=[*keys])) if keys else {}

    def missing_facts(self, keys: Collection[str]) -> set[str]:
        [[stored]] = self._connection.write(_USE_FACTS, keys=[*keys], now=time.time())
        return set(keys).difference(stored)

    def put_units(self, units: Sequence[Unit]) -> None:
        by_key = {unit.key: unit for unit in units}
        [[stored]] = self._connection.write(_USE_UNITS, keys=[*by_key], now=time.time())
        new = sorted(by_key.keys() - stored)
        for start in range(0, len(new), _UNITS_AT_ONCE):
            rows = [_row(by_key[key]) for key in new[start : start + _UNITS_AT_ONCE]]
            names = {name for row in rows for name in row["declared"]}
            names.update(name for row in rows for name, _, _ in row["references"])
            self._connection.write(_PUT_NAMES, _PUT_UNITS, names=[*names], units=rows, now=time.time())

    def put_snapshot(self, snapshot: Snapshot) -> None:
        fields = snapshot._asdict() | {"units": [*snapshot.units.values()]}
        self._connection.write(_PUT_SNAPSHOT, **fields, now=time.time())

    def snapshot(self, repository: str, key: str) -> Snapshot | None:
        rows = self._connection.write(_USE_SNAPSHOT, repository=repository, key=key, now=time.time())
        return next((Snapshot(found, repository, dict(units), notes) for found, units, notes in rows), None)

    def reads(self, snapshot: str) -> dict[str, bytes]:
        return dict(self._list(_READS, snapshot=snapshot))

    def files_defining(self, snapshot: str, name: str) -> list[str]:
        return sorted(self._list(_FILES_DEFINING, snapshot=snapshot, name=as_key(name)))

    def names(self, snapshot: str) -> list[str]:
        stored = self._list(_DEFINITIONS, snapshot=snapshot)
        return sorted({name.rpartition(".")[2] for definitions in stored for name, _, _ in json.loads(definitions)})

    def links_to(self, snapshot: str, targets: Collection[str]) -> list[Link]:
        return _links(self._list(_LINKS_TO, snapshot=snapshot, targets=[*map(as_key, targets)])) if targets else []

    def links_from(self, snapshot: str, paths: Collection[str], kinds: Collection[str]) -> list[Link]:
        return _links(self._list(_LINKS_FROM, snapshot=snapshot, paths=[*paths], kinds=[*kinds])) if paths else []

    def draw_map(self, name: str, snapshot: str) -> None:
        code_map.update(self._connection, name, snapshot, self.links_from)

    def prune(self, now: float) -> None:
        pruning.prune(self._connection, now)

    def last_uses(self) -> dict[str, float]:
        rows = self._connection.run("MATCH (snapshot:VolksSnapshot) RETURN snapshot.repository, max(snapshot.used)")
        return dict(map(tuple, rows))

    def drop_indexes(self, repositories: Collection[str], now: float) -> None:
        pruning.drop_indexes(self._connection, repositories, now)

    def put_design(self, items: Sequence[DesignItem]) -> None:
        design.put(self._connection, items)

    def design(self, repository: str, session_id: str | None = None) -> list[DesignItem]:
        return design.get(self._connection, repository, session_id)

    def close(self) -> None:
        self._connection.close()

    def _list(self, statement: str, **parameters: Any) -> list[Any]:
        """For a statement that returns one list, which the driver reads far faster than many rows."""
        return next((values for [values] in self._connection.run(statement, **parameters)), [])


def _row(unit: Unit) -> dict[str, Any]:
    return {
        "properties": {
            "key": unit.key,
            "path": unit.path,
            "module": unit.module,
            "facts": [*unit.facts],
            "reads": unit.reads,
            "definitions": _to_json(unit.definitions),
        },
        "declared": [*{as_key(definition.name.rpartition(".")[2]) for definition in unit.definitions}],
        # A link travels as one string, because the driver's cost is by the value.
        "references": [(as_key(link.target), link.kind, _to_json(link)) for link in unit.links],
    }


def _links(stored: list[str]) -> list[Link]:
    return [Link(*fields) for fields in json.loads(f"[{','.join(stored)}]")]
