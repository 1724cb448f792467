import time

from orchestrator.graph import KGDesignStore
from orchestrator.graph.interface import GRACE_SECONDS, Snapshot
from orchestrator.graph.names import design_of, origins_of, stored_name
from tests.support.repos import git


def test_two_repositories_of_one_name_share_only_what_was_stored_before_names_had_owners(graph):
    KGDesignStore(graph, "twin").store_intent("old", "from a release")
    for origin in ("first", "second", "first"):
        KGDesignStore(graph, stored_name(graph, "twin", [origin])).store_intent(origin, f"from the {origin}")
    for origin in ("first", "second"):
        found = {item.description for item in design_of(graph, "twin", [origin])}
        assert found == {"from a release", f"from the {origin}"}
    assert (
        stored_name(graph, "twin", ["first", "a new remote"]) == stored_name(graph, "twin", ["a new remote"]) == "twin"
    )


def test_an_index_is_dropped_only_when_it_is_named_and_idle(graph):
    for name in ("unused", "used"):
        graph.put_snapshot(Snapshot(f"key-{name}", name, {}, b""))
    graph.drop_indexes(["unused"], time.time())
    assert {"unused", "used"} <= graph.last_uses().keys()
    graph.drop_indexes(["unused"], time.time() + 2 * GRACE_SECONDS)
    assert {"unused", "used"} & graph.last_uses().keys() == {"used"}


def test_work_trees_and_clones_of_one_remote_have_an_origin_in_common(make_repo, tmp_path):
    first, second, third = (make_repo({"a.py": ""}, f"{place}/shop") for place in "abc")
    git(first, "worktree", "add", "-q", tmp_path / "tree")
    assert origins_of(first) == origins_of(tmp_path / "tree") != origins_of(second)
    git(first, "remote", "add", "origin", "git@example.com:team/shop.git")
    git(second, "remote", "add", "origin", "https://user:token@example.com/team/shop")
    git(third, "remote", "add", "origin", "https://example.com/others/shop")
    assert set(origins_of(first)) & set(origins_of(second))
    assert not set(origins_of(first)) & set(origins_of(third))
