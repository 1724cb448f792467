"""Intents, stories and requirements, linked to each other and to the map's files."""

from collections.abc import Sequence

from orchestrator.graph.interface import DesignItem
from orchestrator.graph.neo4j.connection import Connection

_PUT = """
    UNWIND $items AS row
    MERGE (item:Design {repository: row.repository, session_id: row.session_id, id: row.id})
    SET item.kind = row.kind, item.description = row.description, item.parent = row.parent,
        item.acceptance_criteria = row.acceptance_criteria
    REMOVE item:Intent:Story:Requirement
    FOREACH (_ IN CASE row.kind WHEN 'intent' THEN [1] END | SET item:Intent)
    FOREACH (_ IN CASE row.kind WHEN 'story' THEN [1] END | SET item:Story)
    FOREACH (_ IN CASE row.kind WHEN 'requirement' THEN [1] END | SET item:Requirement)
    FOREACH (path IN row.files |
        MERGE (file:File {repository: row.repository, path: path})
        MERGE (item)-[:IMPLEMENTED_BY]->(file))"""
# Items come in any order, so a session's tree is made anew from all that it has.
_CONNECT = """
    UNWIND $sessions AS session
    MATCH (item:Design {repository: session.repository, session_id: session.id}) WHERE item.id IS NOT NULL
    FOREACH (old IN [()-[link:HAS_STORY|HAS_REQUIREMENT]->(item) | link] | DELETE old)
    WITH session, collect(item) AS items
    UNWIND items AS item
    FOREACH (intent IN [other IN items WHERE other:Intent AND item:Story] | CREATE (intent)-[:HAS_STORY]->(item))
    FOREACH (story IN [other IN items WHERE other.id = item.parent] | CREATE (story)-[:HAS_REQUIREMENT]->(item))"""
_FIELDS = """
    RETURN item.session_id, item.id, item.kind, item.description, item.parent, item.acceptance_criteria,
        [(item)-[:IMPLEMENTED_BY]->(file) | file.path]"""
# Neo4j uses the constraint's index only for a statement that mentions all three of its properties.
_OF_SESSION = "MATCH (item:Design {repository: $repository, session_id: $session}) WHERE item.id IS NOT NULL" + _FIELDS
_OF_REPOSITORY = "MATCH (item:Design {repository: $repository})" + _FIELDS


def put(connection: Connection, items: Sequence[DesignItem]) -> None:
    keys = {(item.repository, item.session_id) for item in items}
    sessions = [{"repository": repository, "id": session_id} for repository, session_id in keys]
    connection.write(_PUT, _CONNECT, items=[item._asdict() for item in items], sessions=sessions)


def get(connection: Connection, repository: str, session_id: str | None) -> list[DesignItem]:
    statement = _OF_REPOSITORY if session_id is None else _OF_SESSION
    rows = connection.run(statement, repository=repository, session=session_id)
    return sorted(
        DesignItem(repository, session, item_id, kind, description, parent, tuple(criteria), tuple(sorted(files)))
        for session, item_id, kind, description, parent, criteria, files in rows
    )
