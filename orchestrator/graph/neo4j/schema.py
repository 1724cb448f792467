"""The constraints, and the version of the stored format."""

import hashlib

from orchestrator.errors import InputError
from orchestrator.graph.neo4j.connection import Connection

VERSION = 1
_LONGEST_KEY = 500
_CONSTRAINTS = (
    "CREATE CONSTRAINT volks_format IF NOT EXISTS FOR (n:VolksFormat) REQUIRE n.name IS UNIQUE",
    "CREATE CONSTRAINT volks_fact IF NOT EXISTS FOR (n:VolksFact) REQUIRE n.key IS UNIQUE",
    "CREATE CONSTRAINT volks_unit IF NOT EXISTS FOR (n:VolksUnit) REQUIRE n.key IS UNIQUE",
    "CREATE CONSTRAINT volks_name IF NOT EXISTS FOR (n:VolksName) REQUIRE n.key IS UNIQUE",
    "CREATE CONSTRAINT volks_snapshot IF NOT EXISTS FOR (n:VolksSnapshot) REQUIRE n.key IS UNIQUE",
    "CREATE INDEX volks_snapshots IF NOT EXISTS FOR (n:VolksSnapshot) ON (n.repository)",
    "CREATE CONSTRAINT volks_repository IF NOT EXISTS FOR (n:Repository) REQUIRE n.name IS UNIQUE",
    "CREATE CONSTRAINT volks_module IF NOT EXISTS FOR (n:Module) REQUIRE (n.repository, n.name) IS UNIQUE",
    "CREATE CONSTRAINT volks_file IF NOT EXISTS FOR (n:File) REQUIRE (n.repository, n.path) IS UNIQUE",
    "CREATE CONSTRAINT volks_definition IF NOT EXISTS FOR (n:Definition) REQUIRE (n.repository, n.id) IS UNIQUE",
    "CREATE CONSTRAINT volks_design IF NOT EXISTS FOR (n:Design) REQUIRE (n.repository, n.session_id, n.id) IS UNIQUE",
)


def prepare(connection: Connection) -> None:
    """Sets up an empty database. The version is written last, so an interrupted set-up is done again."""
    [[found]] = connection.run("MATCH (format:VolksFormat) RETURN max(format.version)")
    if found is None:
        connection.run(*_CONSTRAINTS)
        connection.run("MERGE (format:VolksFormat {name: 'volks'}) ON CREATE SET format.version = $new", new=VERSION)
    elif found > VERSION:
        where = f"The graph in Neo4j at {connection.address.server}"
        raise InputError(f"{where} was written by a newer Volks (format {found}); upgrade Volks to use it")


def as_key(name: str) -> str:
    """Neo4j refuses to index a value of over 8 KB, and generated code has names of any length."""
    if len(name) <= _LONGEST_KEY:
        return name
    return name[:_LONGEST_KEY] + hashlib.sha256(name.encode(errors="replace")).hexdigest()
