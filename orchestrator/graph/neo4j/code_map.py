"""The map: one snapshot of each repository as modules, files, classes and functions, for people to query.

A file is written whole, with the relationships that start in it, and records the unit that it shows. What it points to
is created bare if need be. So files can be written in any order, and an interrupted update goes on where it stopped.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

from orchestrator.graph.interface import Link
from orchestrator.graph.neo4j.connection import Connection
from orchestrator.graph.neo4j.map_rows import LINK_KINDS, FileRows

LinksFrom = Callable[[str, Collection[str], Collection[str]], list[Link]]

_FILES_AT_ONCE = 50

_IS_CURRENT = "MATCH (:Repository {name: $name, drawn: $snapshot}) RETURN true"
_BEGIN = "MERGE (repository:Repository {name: $name}) SET repository.drawing = $snapshot, repository.drawn = null"
_SHOWN = "MATCH (file:File {repository: $name}) WHERE file.unit IS NOT NULL RETURN collect([file.path, file.unit])"
_WANTED = "MATCH (:VolksSnapshot {key: $snapshot})-[:INCLUDES]->(unit) RETURN collect([unit.path, unit.key])"
_UNITS = "MATCH (unit:VolksUnit) WHERE unit.key IN $keys RETURN unit.key, unit.path, unit.module, unit.definitions"
# Of two updates at once, the one that began later goes on, and the other's statements match nothing.
_IF_STILL_WANTED = "MATCH (repository:Repository {name: $name, drawing: $snapshot}) WITH repository LIMIT 1"
_CLEAR = f"""{_IF_STILL_WANTED}
    UNWIND $paths AS path
    MATCH (file:File {{repository: $name, path: path}})
    REMOVE file.unit
    FOREACH (link IN [()-[held:HAS_FILE]->(file) | held] | DELETE link)
    WITH file
    MATCH (file)-[:DEFINES*0..]->(part)
    WITH collect(part) AS parts
    UNWIND parts AS part
    REMOVE part:Class:Function, part.line, part.methods
    FOREACH (link IN [(part)-[start:DEFINES|IMPORTS|CALLS|INHERITS]->() | start] | DELETE link)"""
_FILES = f"""{_IF_STILL_WANTED}
    UNWIND $files AS row
    MERGE (file:File {{repository: $name, path: row.path}}) SET file.unit = row.unit
    MERGE (module:Module {{repository: $name, name: row.module}})
    MERGE (repository)-[:HAS_MODULE]->(module)
    CREATE (module)-[:HAS_FILE]->(file)
    FOREACH (link IN row.imports |
        MERGE (target:File {{repository: $name, path: link.target}})
        CREATE (file)-[:IMPORTS {{kind: link.kind, lines: link.lines}}]->(target))"""
_DEFINITIONS = f"""{_IF_STILL_WANTED}
    UNWIND $definitions AS row
    MERGE (definition:Definition {{repository: $name, id: row.id}})
    SET definition += row
    FOREACH (_ IN CASE WHEN row.methods IS NOT NULL THEN [1] END | SET definition:Class)
    FOREACH (_ IN CASE WHEN row.methods IS NULL AND row.line IS NOT NULL THEN [1] END | SET definition:Function)"""
_RELATIONSHIPS = f"""{_IF_STILL_WANTED}
    UNWIND $relationships AS row
    MATCH (file:File {{repository: $name, path: row.path}})
    OPTIONAL MATCH (owner:Definition {{repository: $name, id: row.source}})
    MATCH (target:Definition {{repository: $name, id: row.target}})
    WITH row, coalesce(owner, file) AS source, target
    FOREACH (_ IN CASE row.kind WHEN 'define' THEN [1] END | CREATE (source)-[:DEFINES]->(target))
    FOREACH (_ IN CASE row.kind WHEN 'inherit' THEN [1] END | CREATE (source)-[:INHERITS]->(target))
    FOREACH (_ IN CASE row.kind WHEN 'call' THEN [1] END | CREATE (source)-[:CALLS {{lines: row.lines}}]->(target))"""
_FINISH = f"""{_IF_STILL_WANTED}
    SET repository.drawn = $snapshot
    WITH repository
    CALL (repository) {{
        MATCH (repository)-[:HAS_MODULE]->(module) WHERE NOT (module)-[:HAS_FILE]->() DETACH DELETE module
    }}
    CALL () {{ MATCH (file:File {{repository: $name}}) WHERE NOT (file)--() DELETE file }}
    CALL () {{ MATCH (definition:Definition {{repository: $name}}) WHERE NOT (definition)--() DELETE definition }}"""


def update(connection: Connection, name: str, snapshot: str, links_from: LinksFrom) -> None:
    """Rewrites only the files that differ from what the map shows."""
    which = {"name": name, "snapshot": snapshot}
    if connection.run(_IS_CURRENT, **which):
        return
    [[shown]] = connection.write(_BEGIN, _SHOWN, **which)
    [[wanted]] = connection.run(_WANTED, **which)
    old, new = dict(shown), dict(wanted)
    changed = sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
    for start in range(0, len(changed), _FILES_AT_ONCE):
        paths = changed[start : start + _FILES_AT_ONCE]
        units = connection.run(_UNITS, keys=[new[path] for path in paths if path in new])
        rows = _rows(units, links_from(snapshot, paths, LINK_KINDS))
        connection.write(_CLEAR, _FILES, _DEFINITIONS, _RELATIONSHIPS, **which, paths=paths, **rows)
    connection.write(_FINISH, **which)


def _rows(units: Sequence[Any], links: Sequence[Link]) -> dict[str, list[Any]]:
    links_in = defaultdict(list)
    for link in links:
        if link.certain:
            links_in[link.path].append(link)
    files = [FileRows(key, path, module, json.loads(found), links_in[path]) for key, path, module, found in units]
    targets = {row["id"]: row for file in files for row in file.targets()}
    definitions = {row["id"]: row for file in files for row in file.definitions()}
    return {
        "files": [file.file() for file in files],
        "definitions": [*(targets | definitions).values()],
        "relationships": [row for file in files for row in file.relationships()],
    }
