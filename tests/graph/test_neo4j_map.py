"""What a person sees in the Neo4j browser."""

import re
from pathlib import Path

import pytest

from orchestrator.graph import KGDesignStore
from orchestrator.graph.neo4j import code_map
from orchestrator.impact import ImpactAnalyzer
from orchestrator.index import Codebase
from tests.support.repos import write_files
from tests.support.shop import SHOP

pytestmark = pytest.mark.xdist_group("neo4j")

TEST_CLASS = "from shop.cart import Cart\n\n\nclass TestCart:\n    def test_empty(self):\n        Cart(1)\n"


@pytest.fixture
def shop(tmp_path, neo4j_graph):
    root = write_files(tmp_path / "shop", SHOP | {"tests/test_cart.py": TEST_CLASS})
    ImpactAnalyzer(root, neo4j_graph).analyze_intent("Rename add_tax to with_tax")
    return root


@pytest.fixture
def documented(cypher):
    """Runs the query of the manual that has this title."""
    page = (Path(__file__).parents[2] / "docs/reference/servers.md").read_text(encoding="utf-8")
    queries = dict(re.findall(r"```cypher\n// (.*?)\n(.*?)```", page, re.DOTALL))
    return lambda title, **parameters: cypher(queries[title], repository="shop", **parameters)


@pytest.fixture
def picture(cypher):
    """Every node and relationship of one repository's map."""

    def take(name):
        query = """MATCH (n {repository: $name}) WHERE n:Module OR n:File OR n:Definition
            RETURN labels(n), properties(n), [(n)-[r]->(m) | [type(r), coalesce(m.id, m.path), r.kind, r.lines]]"""
        return {
            str((sorted(labels), sorted((fields | {"repository": ""}).items()), sorted(map(str, links))))
            for labels, fields, links in cypher(query, name=name)
        }

    return take


def test_the_documented_query_finds_affected_files(shop, documented):
    assert documented("Affected files", module_name="shop.invoice") == [[["shop/checkout.py"], ["shop/prices.py"]]]


def test_the_documented_query_finds_tests(shop, documented):
    assert documented("Tests", target_path="shop/cart.py") == [["tests/test_cart.py", ["TestCart"]]]
    assert documented("Tests", target_path="shop/prices.py") == [["tests/test_prices.py", ["test_tax"]]]


def test_the_documented_query_finds_an_interface(shop, documented):
    classes = [["Cart", ["__init__", "total", "describe"]], ["GiftCart", ["total"]]]
    assert documented("Interface", module_name="shop.cart") == classes


def test_calls_and_bases_join_definitions_across_files(shop, cypher):
    callers = "MATCH (f:Function)-[c:CALLS]->(:Function {name: 'add_tax'}) RETURN f.name, c.lines ORDER BY f.name"
    assert cypher(callers) == [["Cart.total", [10]], ["bill", [5]], ["test_tax", [5]]]
    assert cypher("MATCH (a:Class)-[:INHERITS]->(b:Class) RETURN a.name, b.name") == [["GiftCart", "Cart"]]


def test_requirements_lead_to_the_files_that_implement_them(shop, neo4j_graph, documented):
    design = KGDesignStore(neo4j_graph, "shop")
    design.store_requirements("run", [{"id": "REQ-001-US1-001", "description": "Bills show tax"}])
    design.store_user_stories("run", [{"id": "US-001", "description": "Pay"}])
    design.store_intent("run", "Show tax")
    design.link_files("run", {"REQ-001-US1-001": ["shop/invoice.py"]})
    assert documented("Why a module exists", module_name="shop.invoice") == [["Show tax", "Pay", "Bills show tax"]]


def test_the_documented_query_removes_one_map_only(shop, neo4j_graph, documented, picture):
    snapshot, whole = Codebase.open(shop, neo4j_graph).id, picture("shop")
    neo4j_graph.draw_map("twin", snapshot)
    documented("Remove a repository's map and design")
    assert (picture("shop"), picture("twin")) == (set(), whole)
    neo4j_graph.draw_map("shop", snapshot)
    assert picture("shop") == whole


def test_a_redrawn_map_equals_a_new_one(shop, neo4j_graph, picture):
    first, prices = picture("shop"), (shop / "shop/prices.py").read_text()
    (shop / "shop/checkout.py").unlink()
    write_files(shop, {"shop/prices.py": "class forgotten:\n    def again(self): ...\n"})
    for step in ("lost", "back"):
        snapshot = Codebase.open(shop, neo4j_graph).id
        neo4j_graph.draw_map("shop", snapshot)
        neo4j_graph.draw_map(step, snapshot)
        assert first != picture("shop") == picture(step)
        write_files(shop, {"shop/prices.py": prices})


@pytest.mark.parametrize("overtaken", [False, True])
def test_an_update_that_is_interrupted_or_overtaken_leaves_a_true_map(
    shop, neo4j_graph, picture, monkeypatch, overtaken
):
    wanted = Codebase.open(shop, neo4j_graph).id
    other = Codebase.open(write_files(shop, {"shop/prices.py": "def other(): ...\n"}), neo4j_graph).id
    links_from, batches = neo4j_graph.links_from, []

    def meddle(*arguments):
        batches.append(arguments)
        if len(batches) == 2 and overtaken:
            neo4j_graph.draw_map("twin", wanted)
        elif len(batches) == 2:
            raise KeyboardInterrupt
        return links_from(*arguments)

    monkeypatch.setattr(code_map, "_FILES_AT_ONCE", 3)
    monkeypatch.setattr(neo4j_graph, "links_from", meddle)
    if overtaken:
        neo4j_graph.draw_map("twin", other)
    else:
        with pytest.raises(KeyboardInterrupt):
            neo4j_graph.draw_map("twin", other)
        neo4j_graph.draw_map("twin", wanted)
    assert picture("twin") == picture("shop")
