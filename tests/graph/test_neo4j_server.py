"""Volks on a real Neo4j: the same results as on SQLite, and what happens when the server fails."""

import socket
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import psutil
import pytest

from orchestrator.errors import GraphTimeoutError, GraphUnavailableError, InputError
from orchestrator.graph import open_graph
from orchestrator.graph.neo4j import Neo4jGraph, store
from orchestrator.graph.neo4j.connection import Connection
from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.check import check_change
from tests.support.command import volks_json
from tests.support.repos import write_files
from tests.support.shop import SHOP, codes
from tests.support.team import run_intent

pytestmark = pytest.mark.xdist_group("neo4j")

RENAME = "Rename add_tax to with_tax"
ENDLESS = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b WITH a + b AS c WHERE c < 0 RETURN collect(c)"


def test_both_stores_give_the_same_reports(neo4j_graph, tmp_path):
    before = write_files(tmp_path / "before", SHOP)
    after = write_files(tmp_path / "after", SHOP | {"shop/invoice.py": "def bill(amount, currency): ...\n"})
    intents = [RENAME, "Remove shop/invoice.py", "Fix the total of the gift cart", "Rename add_taxes to tax"]

    def reports(graph):
        analyzer = ImpactAnalyzer(before, graph)
        return [*map(analyzer.analyze_intent, intents), check_change(before, after, graph)]

    with closing(open_graph()) as sqlite:
        expected = reports(sqlite)
    assert "shop/checkout.py" in expected[0].scope.affected_files
    assert reports(neo4j_graph) == expected


async def test_a_run_keeps_all_that_it_knows_in_neo4j(server, cypher, make_repo, volks_home):
    run = await run_intent(make_repo(SHOP), RENAME, {"allow_breaking": True}, neo4j_url=server.url, test_command="true")
    assert run.status == "succeeded"
    implemented = "MATCH (:Requirement)-[:IMPLEMENTED_BY]->(:File)-[:DEFINES]->(f:Function) RETURN DISTINCT f.name"
    assert ["add_tax"] in cypher(implemented)
    assert cypher("MATCH (r:Repository) RETURN r.name") == [["repo"]]
    assert not (volks_home / "graph.sqlite").exists()
    assert not [
        path for path in volks_home.rglob("*") if path.is_file() and server.password.encode() in path.read_bytes()
    ]


def test_commands_take_the_address_user_and_password_from_variables(server, cypher, make_repo, monkeypatch, volks_home):
    monkeypatch.setenv("VOLKS_NEO4J_URL", f"neo4j://127.0.0.1:{server.port}/neo4j?timeout=120")
    monkeypatch.setenv("VOLKS_NEO4J_USER", server.user)
    monkeypatch.setenv("VOLKS_NEO4J_PASSWORD", server.password)
    repo = make_repo(SHOP)
    assert volks_json("analyze", RENAME, "--repo", repo)["scope"]["target_module"] == "shop.prices"
    assert volks_json("check", "--base", "HEAD", "--repo", repo)["compatibility"]["is_compatible"]
    assert cypher("MATCH (:Module {name: 'shop.prices'})-[:HAS_FILE]->(f) RETURN f.path") == [["shop/prices.py"]]
    assert not (volks_home / "graph.sqlite").exists()


def test_tls_checks_the_servers_certificate(server, driver):
    secure = server.url.replace("bolt:", "bolt+s:")
    with closing(Neo4jGraph(f"{secure}&ca_file={server.certificate}")) as graph:
        assert graph.design("shop") == []
    with pytest.raises(GraphUnavailableError, match=r"(?i)certificate"):
        Neo4jGraph(secure)
    with pytest.raises(GraphUnavailableError, match="No such file"):
        Neo4jGraph(f"{secure}&ca_file={server.folder}/absent.pem")


@pytest.mark.parametrize("password", ["not-the-password", None])
def test_a_wrong_password_is_named_as_the_cause_and_not_shown(server, driver, password):
    with pytest.raises(GraphUnavailableError, match="refused the user or password") as caught:
        Neo4jGraph(f"bolt://127.0.0.1:{server.port}", server.user, password)
    assert "not-the-password" not in str(caught.value)


def test_a_newer_format_is_refused_untouched(server, cypher):
    everything = "MATCH (n) RETURN properties(n)"
    cypher("MATCH (format:VolksFormat) SET format.version = format.version + 1")
    try:
        before = cypher(everything)
        with pytest.raises(InputError, match="newer Volks"):
            Neo4jGraph(server.url)
        assert cypher(everything) == before
    finally:
        cypher("MATCH (format:VolksFormat) SET format.version = format.version - 1")


def test_a_query_that_times_out_is_tried_twice_and_the_report_is_partial(server, neo4j_graph, tmp_path, monkeypatch):
    root, tries = write_files(tmp_path / "shop", SHOP), []
    whole = ImpactAnalyzer(root, neo4j_graph).analyze_intent(RENAME)
    transact = Connection._transact
    monkeypatch.setattr(Connection, "_transact", lambda *given: tries.append(given[1]) or transact(*given))
    monkeypatch.setattr(store, "_LINKS_TO", ENDLESS)
    with closing(Neo4jGraph(server.url)) as hasty:
        # Only now, since opening a graph makes queries too.
        hasty._connection.address = replace(hasty._connection.address, timeout=0.5)
        with pytest.raises(GraphTimeoutError) as caught:
            hasty.links_to("snapshot", ["a.py"])
        assert (caught.value.code, tries.count((ENDLESS,))) == ("ERR-014", 2)
    monkeypatch.setattr(neo4j_graph, "links_to", Mock(side_effect=caught.value))
    partial = ImpactAnalyzer(root, neo4j_graph).analyze_intent(RENAME)
    assert "ERR-014" in set(codes(partial)) - set(codes(whole))
    assert partial.targets == whole.targets


def test_a_writer_that_stalls_loses_its_turn(neo4j_graph, driver):
    with driver.session() as session:
        session.begin_transaction(timeout=0.5).run("MATCH (format:VolksFormat) SET format.written = 0").consume()
        neo4j_graph.put_facts({"key": b"data"})
    assert neo4j_graph.facts(["key"]) == {"key": b"data"}


def test_the_test_server_listens_on_loopback_only(server, driver):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {(each.laddr.ip.removeprefix("::ffff:"), each.type) for each in sockets} == {
        ("127.0.0.1", socket.SOCK_STREAM)
    }
