import json
import re
from contextlib import closing

import pytest
from typer.testing import CliRunner

from orchestrator.errors import ChangeError
from orchestrator.graph import KGDesignStore
from orchestrator.search import tokenize
from orchestrator.search.vector import SemanticSearchError, SentenceModel
from orchestrator.site import RuVectorBridge, Site, assess_site_intent
from tests.support.parts import missing
from tests.support.repos import write_files
from tests.support.sites import EXAMPLE
from volks.agent.graph import graph_for
from volks.cli import app
from volks.config.settings import load_settings


@pytest.fixture(scope="module")
def sentence_model():
    try:
        SentenceModel.load(on_download=print)
    except SemanticSearchError as error:
        missing(f"the extra `search` with its model ({error})")


@pytest.fixture
def bridge():
    return RuVectorBridge(Site(EXAMPLE))


def names(items):
    return [item.name for item in items]


def search(*arguments):
    return json.loads(
        CliRunner().invoke(app, ["search", "--json", *map(str, arguments)], catch_exceptions=False).stdout
    )


@pytest.mark.parametrize(
    ("query", "project"),
    [
        ("astronomy", "Star Atlas"),
        ("cooking dinner", "Pantry"),
        ("accounting", "Ledger Lite"),
        ("music", "Chord Finder"),
    ],
)
def test_meaning_finds_a_project_that_shares_no_word_with_the_query(sentence_model, bridge, query, project):
    words = {word for path in EXAMPLE.rglob("*.*") for word in tokenize(path.read_text(encoding="utf-8"))}
    assert not words & set(tokenize(query))
    found = bridge.search_projects(query)
    assert (found.source, found.results[0].name, found.confidence) == ("ruvector", project, found.results[0].score)


def test_an_unrelated_query_finds_nothing_by_meaning(sentence_model, bridge):
    found = bridge.search_projects("football")
    assert (found.results, found.confidence) == ([], 0)


def test_projects_are_embedded_once(sentence_model, bridge, monkeypatch):
    first, embedded, embed = bridge.search_projects("astronomy"), [], SentenceModel.embed
    monkeypatch.setattr(SentenceModel, "embed", lambda model, text: embedded.append(text) or embed(model, text))
    assert RuVectorBridge(Site(EXAMPLE)).search_projects("astronomy") == first
    assert embedded == ["astronomy"]


def test_a_damaged_cache_only_costs_time(sentence_model, bridge, volks_home):
    (volks_home / "embeddings-1.sqlite").write_bytes(b"not a database" * 100)
    assert names(bridge.search_projects("astronomy").results) == ["Star Atlas"]


def test_keywords_answer_when_the_model_is_broken(sentence_model, tmp_path):
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("broken")
    found = RuVectorBridge(Site(EXAMPLE), model=tmp_path).search_projects("recipes")
    assert (found.source, names(found.results)) == ("keyword", ["Pantry"])
    assert "did not load" in found.message
    with pytest.raises(SemanticSearchError):
        RuVectorBridge(Site(EXAMPLE), model=tmp_path, fallback_mode=False).initialize()


def test_a_question_never_downloads_the_model(sentence_model, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("downloaded"))
    answer = assess_site_intent(EXAMPLE, "Find projects about recipes").answer
    assert answer.startswith("Pantry")
    assert "not downloaded yet" in answer


def test_without_the_extra_keywords_answer_and_say_so(bridge):
    weak, strong = bridge.search_projects("guitar"), bridge.search_projects("guitar chords")
    assert (weak.source, names(weak.results)) == ("keyword", ["Chord Finder"])
    assert "'.[search]'" in weak.message
    assert 0 < weak.confidence < strong.confidence < 1
    assert names(bridge.search_projects("something in C++").results) == ["Chord Finder"]
    assert bridge.search_projects("something in C#").results == []


def test_filters_narrow_a_search(bridge):
    assert names(bridge.search_projects("SQLite", category="Tools").results) == ["Ledger Lite"]
    assert names(bridge.search_projects("", technologies=["typescript", "webgl"]).results) == ["Star Atlas"]
    assert names(bridge.search_projects("TypeScript", status="archived").results) == ["Trail Log"]
    assert len(bridge.search_projects("", limit=2).results) == 2


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("projects using Node.js", ["Trail Log"]),
        ("What projects use react native?", ["Trail Log"]),
        ("projects using C++", ["Chord Finder"]),
        ("projects using C", []),
        ("projects using React", []),
        ("projects using Rust or Python and SQLite", ["Ledger Lite", "Pantry"]),
        ("related to star-atlas", ["Chord Finder", "Trail Log", "Pantry"]),
        ("projects in the mobile category", ["Trail Log"]),
        ("What technologies does Ledger Lite use?", ["SQLite", "Rust"]),
        ("projects using the same technology", ["TypeScript", "WebAssembly", "SQLite"]),
        ("Which categories are there?", ["web", "tools", "mobile"]),
    ],
)
def test_the_graph_answers(bridge, query, expected):
    found = bridge.query_graph(query)
    assert (found.source, names(found.results)) == ("graph", expected)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Show my archived projects", ["Old"]),
        ("Show me cloud native projects", ["New"]),
        ("List projects using Go", ["Old", "New"]),
        ("Find projects related to boats", ["Old"]),
    ],
)
def test_a_question_filters_by_the_sites_own_words_and_searches_for_others(tmp_path, question, expected):
    old = "- {name: Old, about: Boats in a cloud, status: archived, tags: Go}\n"
    root = write_files(tmp_path, {"_data/projects.yml": old + "- {name: New, category: Cloud Native, tags: Go}\n"})
    assert re.findall(r"^(\w+) \(Go\)", assess_site_intent(root, question).answer, re.MULTILINE) == expected


def test_related_items_of_every_type(bridge):
    assert bridge.find_related("pantry", "project").items[0].reason == "shares SQLite"
    assert names(bridge.find_related("sqlite", "technology").items) == ["Pantry", "Ledger Lite"]
    assert names(bridge.find_related("Tools", "category").items) == ["Ledger Lite"]
    assert bridge.find_related("x", "colour").source == "unknown_type"
    assert bridge.query_graph("the weather").source == "unknown_query"
    with pytest.raises(ChangeError, match="no project"):
        bridge.find_related("nope", "project")


def test_recommendations_give_reasons_and_leave_out_what_was_just_seen(bridge):
    found = {
        (one.type, one.value): one for one in bridge.get_recommendations(recent_projects=["Pantry"]).recommendations
    }
    assert found["project", "Ledger Lite"].reason == "shares SQLite"
    assert found["technology", "Rust"].reason.endswith("used by Ledger Lite")
    assert found["category", "web"].confidence == 0.6
    assert ("project", "Pantry") not in found


def test_the_command_searches_a_site():
    found = search("recipes", "--repo", EXAMPLE)
    assert (found["source"], [result["name"] for result in found["results"]]) == ("keyword", ["Pantry"])
    assert search("--status", "archived", "--repo", EXAMPLE)["results"][0]["name"] == "Trail Log"


def test_the_command_searches_symbols_and_earlier_runs(make_repo):
    repo = make_repo({"shop.py": 'def send_invoice():\n    """Mails the bill."""\n\n\ndef other(): ...\n'})
    with closing(graph_for(load_settings(repo))) as graph:
        store = KGDesignStore(graph, repo.name)
        store.store_intent("run-1", "Send invoices as PDF")
        store.store_requirements("run-1", [{"id": "REQ-1", "description": "An invoice shows tax"}])
        store.store_intent("run-2", "Add dark mode")
    found = {result["kind"]: result["name"] for result in search("invoice", "--repo", repo)["results"]}
    assert found == {"symbol": "send_invoice", "intent": "Send invoices as PDF", "requirement": "An invoice shows tax"}
