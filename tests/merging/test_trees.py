import pytest

from orchestrator.changes.merging.trees import merge_trees
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace
from tests.support.repos import git

LONG = b"".join(b"line %d\n" % number for number in range(20))


@pytest.fixture
def merge(make_repo, tmp_path):
    """Each side is {path: bytes, File or None}. Gives the merged files, and the conflicts."""
    repo = make_repo({"a.txt": LONG, "b.txt": b"b\n"})
    workspace = Workspace(tmp_path / "work", git(repo, "rev-parse", "HEAD"), repo / ".git/objects")
    base = Tree(workspace, workspace.base_tree)

    def tree_with(files):
        return base.with_files({path: File(new) if isinstance(new, bytes) else new for path, new in files.items()})

    def merge(ours, theirs):
        result = merge_trees(workspace, base.id, tree_with(ours), tree_with(theirs))
        tree = Tree(workspace, result.tree)
        return {path: tree.read(path) for path in tree.entries}, result.conflicts

    return merge


def test_an_edit_follows_a_file_that_the_other_side_moved(merge):
    moved, edited = {"a.txt": None, "new/a.txt": LONG}, {"a.txt": LONG + b"more\n"}
    expected = {"b.txt": File(b"b\n"), "new/a.txt": File(LONG + b"more\n")}, {}
    assert merge(moved, edited) == merge(edited, moved) == expected


def test_a_new_mode_and_new_content_are_both_kept(merge):
    files, conflicts = merge({"b.txt": File(b"b\n", executable=True)}, {"b.txt": b"c\n"})
    assert (files["b.txt"], conflicts) == (File(b"c\n", executable=True), {})


def test_a_conflict_leaves_markers_and_the_other_files_merged(merge):
    files, conflicts = merge({"b.txt": b"c\n"}, {"b.txt": b"d\n", "e.txt": b"e\n"})
    assert conflicts == {"b.txt": "both changed the same lines"}
    assert files["b.txt"].content == b"<<<<<<< target\nc\n||||||| base\nb\n=======\nd\n>>>>>>> incoming\n"
    assert "e.txt" in files


@pytest.mark.parametrize(
    ("ours", "theirs", "reason"),
    [
        ({"b.txt": None}, {"b.txt": b"c\n"}, "one deleted it"),
        ({"a.txt": None, "x": LONG}, {"a.txt": None, "y": LONG}, "moved it to y"),
        ({"x": b"1"}, {"x/y": b"2"}, "a folder"),
        ({"x/y": b"1"}, {"x": b"2"}, "a folder"),
        ({"x": b"1"}, {"X": b"2"}, "letter case"),
    ],
)
def test_paths_that_cannot_both_be_are_a_conflict(merge, ours, theirs, reason):
    assert reason in "".join(merge(ours, theirs)[1].values())
