"""What every store must do."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from orchestrator.graph import DesignItem, KGDesignStore
from orchestrator.graph.interface import (
    GRACE_SECONDS,
    KEPT_SECONDS,
    KEPT_SNAPSHOTS,
    Definition,
    Link,
    Snapshot,
    Unit,
    place,
)


def link(path, target, kind="call"):
    return Link(path, target, kind, True, False, place("main", 3) + place("", 9))


def unit(key, path, *links, defines=(), facts=()):
    return Unit(key, path, path, facts, [Definition(name, "function", 1) for name in defines], links, key.encode())


def store(graph, key, *units, repository="shop"):
    graph.put_units(units)
    snapshot = Snapshot(key, repository, {each.path: each.key for each in units}, b"\0notes\xff")
    graph.put_snapshot(snapshot)
    return snapshot


def test_facts_come_back_byte_for_byte(graph):
    facts = {"all": bytes(range(256)) * 1000, "none": b""}
    graph.put_facts(facts)
    assert graph.facts(["all", "none", "absent"]) == facts
    assert graph.missing_facts(["all", "absent"]) == {"absent"}


def test_an_empty_store_and_empty_batches_give_empty_answers(graph):
    graph.put_facts({})
    graph.put_units([])
    graph.put_design([])
    assert graph.snapshot("shop", "s") is None
    assert (graph.facts([]), graph.missing_facts([]), graph.reads("s")) == ({}, set(), {})
    assert graph.links_to("s", ["a"]) == graph.links_from("s", ["a"], ["call"]) == []
    assert graph.names("s") == graph.files_defining("s", "a") == graph.design("shop") == []
    assert store(graph, "s") == graph.snapshot("shop", "s")


def test_links_are_found_from_both_ends(graph):
    call, eager = link("a.py", "b.py::f"), link("a.py", "b.py", "eager")
    guess = Link("c.py", "::f", "call", False, True, place("", 1))
    store(graph, "s", unit("a", "a.py", call, eager), unit("c", "c.py", guess))
    assert sorted(graph.links_to("s", ["b.py::f", "::f", "::f", "other"])) == [call, guess]
    assert graph.links_from("s", ["a.py", "c.py"], ["eager"]) == [eager]
    assert graph.reads("s") == {"a.py": b"a", "c.py": b"c"}


def test_definitions_are_found_by_their_last_part(graph):
    store(graph, "s", unit("b", "b.py", defines=["A.run", "B.run", "A"]), unit("a", "a.py", defines=["run"]))
    assert graph.files_defining("s", "run") == ["a.py", "b.py"]
    assert graph.files_defining("s", "Run") == []
    assert graph.names("s") == ["A", "run"]


def test_snapshots_and_repositories_do_not_see_each_other(graph):
    shared, old, new = link("a.py", "t.py::f"), link("b.py", "t.py::f"), link("b.py", "t.py::g")
    store(graph, "one", unit("a", "a.py", shared), unit("b1", "b.py", old, defines=["old"]))
    store(graph, "two", unit("a", "a.py", shared), unit("b2", "b.py", new, defines=["new"]))
    store(graph, "far", unit("z", "z.py", link("z.py", "t.py::f"), defines=["old"]), repository="site")
    assert sorted(graph.links_to("one", ["t.py::f"])) == [shared, old]
    assert graph.links_to("two", ["t.py::f"]) == [shared]
    assert graph.links_from("two", ["b.py", "z.py"], ["call"]) == [new]
    assert (graph.files_defining("two", "old"), graph.names("two")) == ([], ["new"])
    assert graph.snapshot("site", "one").key == "far"


def test_an_unknown_key_gives_the_snapshot_used_last(graph):
    first, second = store(graph, "one", unit("a", "a.py")), store(graph, "two", unit("b", "b.py"))
    assert [graph.snapshot("shop", key) for key in ("new", "one", "new")] == [second, first, first]


def test_writers_that_race_or_repeat_themselves_store_one_copy(graph):
    units = [unit(f"u{n}", f"{n}.py", link(f"{n}.py", "t.py::f"), defines=["f"]) for n in range(120)]

    def write(turn):
        graph.put_facts({"fact": b"data"})
        store(graph, "s", *(units if turn % 2 else reversed(units)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(6)))
    assert len(graph.links_to("s", ["t.py::f"])) == len(graph.files_defining("s", "f")) == 120


@pytest.mark.parametrize(
    "text", ["x'}) DETACH DELETE n // \"`; DROP TABLE unit; $key \\u0027", "größe 大 😀", "é" * 9000]
)
def test_any_name_is_only_a_name(graph, text):
    near = link("a.py", f"b.py::{text}x")
    found = link("a.py", f"b.py::{text}")
    store(graph, "s", unit("a", "a.py", found, near, defines=[text]), repository=text[:100])
    graph.draw_map(text[:100], "s")
    graph.put_design([item := DesignItem(text[:100], text[:100], text[:100], "story", text, None, (text,), ("a.py",))])
    assert graph.links_to("s", [found.target]) == [found]
    assert (graph.files_defining("s", text), graph.names("s")) == (["a.py"], [text])
    assert graph.design(text[:100]) == [item]


def test_pruning_spares_what_is_recent_and_what_is_still_needed(graph):
    keys = [f"s{n}" for n in range(KEPT_SNAPSHOTS + 2)]
    graph.put_facts(dict.fromkeys(["shared", *keys], b""))
    shared = unit("shared", "a.py", link("a.py", "t.py::f"), facts=["shared"])
    for key in keys:
        store(graph, key, shared, unit(key, "b.py", link("b.py", f"t.py::{key}"), facts=[key]))
    store(graph, "far", shared, repository="site")

    def kept():
        return [key for key in [*keys, "far"] if graph.reads(key)], graph.facts(["shared", *keys]).keys()

    graph.prune(time.time())
    assert kept() == ([*keys, "far"], {"shared", *keys})
    graph.prune(time.time() + GRACE_SECONDS + 1)
    assert kept() == ([*keys[2:], "far"], {"shared", *keys[2:]})
    assert len(graph.links_to("s2", ["t.py::f", "t.py::s2"])) == 2
    graph.prune(time.time() + KEPT_SECONDS + 1)
    assert kept() == ([], set())


def test_a_design_is_updated_in_place_and_keeps_its_files(graph):
    design = KGDesignStore(graph, "shop")
    design.store_requirements("s1", [{"id": "REQ-001-US1-001", "description": "Tax"}])
    design.store_user_stories("s1", [{"id": "US-001", "description": "Pay", "acceptance_criteria": ["b", "a"]}])
    for paths in (["b.py"], ["a.py", "b.py"]):
        design.link_files("s1", {"REQ-001-US1-001": paths})
    design.store_requirements("s1", [{"id": "REQ-001-US1-001", "description": "Add tax"}])
    design.store_intent("s0", "Earlier")
    KGDesignStore(graph, "site").store_intent("s1", "Elsewhere")
    assert design.items("s1") == [
        DesignItem("shop", "s1", "REQ-001-US1-001", "requirement", "Add tax", "US-001", (), ("a.py", "b.py")),
        DesignItem("shop", "s1", "US-001", "story", "Pay", None, ("b", "a"), ("a.py", "b.py")),
    ]
    assert [item.description for item in design.items()] == ["Earlier", "Add tax", "Pay"]
