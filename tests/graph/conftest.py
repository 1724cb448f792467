from contextlib import closing

import neo4j
import pytest

from orchestrator.graph import open_graph
from orchestrator.graph.neo4j import Neo4jGraph
from tests.support.neo4j import Neo4jServer


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Mark its tests `xdist_group("neo4j")`, so that they share it."""
    with Neo4jServer(tmp_path_factory.mktemp("neo4j")) as started:
        Neo4jGraph(started.url).close()
        yield started


@pytest.fixture
def driver(server):
    """A client that is not Volks, on a database with nothing in it but the format's version."""
    server.start()
    address, credentials = f"bolt://127.0.0.1:{server.port}", (server.user, server.password)
    options = {"telemetry_disabled": True, "notifications_min_severity": "OFF"}
    with neo4j.GraphDatabase.driver(address, auth=credentials, **options) as opened:
        opened.execute_query("MATCH (n) WHERE NOT n:VolksFormat DETACH DELETE n")
        yield opened


@pytest.fixture
def cypher(driver):
    return lambda query, **parameters: [record.values() for record in driver.execute_query(query, parameters).records]


@pytest.fixture
def neo4j_graph(server, driver):
    with closing(Neo4jGraph(server.url)) as opened:
        yield opened


@pytest.fixture(params=["sqlite", pytest.param("neo4j", marks=pytest.mark.xdist_group("neo4j"))])
def graph(request):
    """An empty graph, once in each store."""
    if request.param == "neo4j":
        yield request.getfixturevalue("neo4j_graph")
    else:
        with closing(open_graph()) as opened:
            yield opened
