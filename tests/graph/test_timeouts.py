"""Who may go on after a query has timed out (ERR-014)."""

from contextlib import closing
from unittest.mock import Mock

import pytest

from orchestrator.changes.refactorings import refactor
from orchestrator.errors import GraphTimeoutError
from orchestrator.graph import open_graph
from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.check import check_change
from tests.support.repos import write_files
from tests.support.shop import SHOP, codes

RENAME = "Rename add_tax to with_tax"


@pytest.fixture
def graph():
    with closing(open_graph()) as opened:
        yield opened


@pytest.fixture
def shop(tmp_path):
    return write_files(tmp_path / "shop", SHOP)


def time_out(monkeypatch, graph, operation):
    monkeypatch.setattr(graph, operation, slow := Mock(side_effect=GraphTimeoutError("slow", "ERR-014")))
    return slow


@pytest.mark.parametrize("operation", ["links_to", "links_from", "files_defining"])
def test_a_partial_report_says_so_and_spoils_no_later_one(graph, shop, monkeypatch, operation):
    analyzer = ImpactAnalyzer(shop, graph)
    with monkeypatch.context() as patch:
        slow = time_out(patch, graph, operation)
        partial = analyzer.analyze_intent(RENAME)
    assert codes(partial)[0] == "ERR-014"
    assert partial.scope.severity.name != "LOW"
    assert slow.call_count <= 3
    whole = analyzer.analyze_intent(RENAME)
    assert "ERR-014" not in codes(whole)
    assert "shop/checkout.py" in whole.scope.affected_files


def test_an_unfinished_map_takes_nothing_from_the_report(graph, shop, monkeypatch):
    whole = ImpactAnalyzer(shop, graph).analyze_intent(RENAME)
    time_out(monkeypatch, graph, "draw_map")
    assert ImpactAnalyzer(shop, graph).analyze_intent(RENAME) == whole


def test_no_edit_and_no_verdict_rests_on_a_partial_answer(graph, shop, tmp_path, monkeypatch):
    report = ImpactAnalyzer(shop, graph).analyze_intent(RENAME)
    time_out(monkeypatch, graph, "links_to")
    with pytest.raises(GraphTimeoutError):
        refactor(shop, report.refactorings, graph)
    with pytest.raises(GraphTimeoutError):
        check_change(shop, write_files(tmp_path / "after", SHOP | {"shop/prices.py": ""}), graph)
