"""Neo4j is down (ERR-004). This file sorts last, because a restarted server has to plan every query again."""

import socket

import pytest

from orchestrator.errors import GraphUnavailableError
from orchestrator.graph import KGDesignStore
from orchestrator.graph.neo4j import Neo4jGraph, connection
from tests.support.command import volks
from tests.support.shop import SHOP, codes
from tests.support.team import run_intent

RENAME = "Rename add_tax to with_tax"


def test_a_server_that_accepts_and_says_nothing_is_given_up(monkeypatch):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(GraphUnavailableError):
        Neo4jGraph(f"bolt://127.0.0.1:{silent.getsockname()[1]}?timeout=3600")


@pytest.mark.xdist_group("neo4j")
async def test_an_outage_fails_cleanly_and_loses_nothing(server, neo4j_graph, make_repo, monkeypatch):
    design, repo = KGDesignStore(neo4j_graph, "shop"), make_repo(SHOP)
    design.store_intent("session", "Kept")
    server.kill()
    with pytest.raises(GraphUnavailableError, match=r"^Knowledge graph unavailable") as caught:
        design.items()
    assert caught.value.code == "ERR-004"

    monkeypatch.setenv("VOLKS_NEO4J_URL", server.url)
    done = volks("analyze", RENAME, "--repo", repo)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "Knowledge graph unavailable" in done.stderr
    run = await run_intent(repo, RENAME)
    assert run.status == "failed"
    assert "DESIGN_NOT_STORED" in codes(run)
    assert "Knowledge graph unavailable" in run.model_dump_json(exclude={"warnings"})
    assert server.password not in done.stderr + run.model_dump_json()

    server.start()
    assert [item.description for item in design.items()] == ["Kept"]
