"""Drops what no snapshot needs, in small transactions so that other writers get their turn."""

from collections.abc import Collection

from orchestrator.graph.interface import GRACE_SECONDS, KEPT_SECONDS, KEPT_SNAPSHOTS
from orchestrator.graph.neo4j.connection import Connection

_SNAPSHOTS = """
    MATCH (snapshot:VolksSnapshot)
    WITH snapshot ORDER BY snapshot.used DESC
    WITH snapshot.repository AS repository, collect(snapshot) AS newest_first
    UNWIND newest_first AS snapshot
    WITH snapshot, newest_first[..$kept] AS newest
    WHERE snapshot.used < $expired OR snapshot.used < $idle AND NOT snapshot IN newest
    WITH snapshot LIMIT 20
    DETACH DELETE snapshot RETURN count(*)"""
_OF_REPOSITORIES = """
    MATCH (snapshot:VolksSnapshot) WHERE snapshot.repository IN $repositories AND snapshot.used < $idle
    WITH snapshot LIMIT 20
    DETACH DELETE snapshot RETURN count(*)"""
_UNITS = """
    MATCH (unit:VolksUnit) WHERE unit.used < $idle AND NOT ()-[:INCLUDES]->(unit)
    WITH unit LIMIT 200
    DETACH DELETE unit RETURN count(*)"""
_NAMES = """
    MATCH (name:VolksName) WHERE NOT ()-->(name)
    WITH name LIMIT 20000
    DELETE name RETURN count(*)"""
_FACTS = """
    CALL () {
        MATCH (fact:VolksFact) WHERE fact.used < $idle RETURN fact.key AS key, 0 AS needed
        UNION ALL
        MATCH (unit:VolksUnit) UNWIND unit.facts AS key RETURN key, 1 AS needed
    }
    WITH key, max(needed) AS needed WHERE needed = 0
    WITH key LIMIT 5000
    MATCH (fact:VolksFact {key: key})
    DELETE fact RETURN count(*)"""


def prune(connection: Connection, now: float) -> None:
    _drop(connection, _SNAPSHOTS, idle=now - GRACE_SECONDS, expired=now - KEPT_SECONDS, kept=KEPT_SNAPSHOTS)


def drop_indexes(connection: Connection, repositories: Collection[str], now: float) -> None:
    _drop(connection, _OF_REPOSITORIES, idle=now - GRACE_SECONDS, repositories=[*repositories])


def _drop(connection: Connection, snapshots: str, **limits: object) -> None:
    def delete_all(statement: str) -> bool:
        has_deleted = False
        while connection.write(statement, **limits) != [[0]]:
            has_deleted = True
        return has_deleted

    if delete_all(snapshots):
        for statement in (_UNITS, _NAMES, _FACTS):
            delete_all(statement)
