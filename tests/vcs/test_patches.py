"""Patches that are joined or narrowed, and files that are read without a checkout."""

import subprocess
from contextlib import closing

import pytest

from orchestrator.changes.changeset import ChangeSet
from orchestrator.index import Codebase
from orchestrator.vcs.patches import narrowed
from orchestrator.vcs.repository import Repository
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace
from tests.support.repos import write_files

MANY = {f"many/{number}.py": f"x = {number}\n" for number in range(60)}


@pytest.fixture
def repo(make_repo):
    return make_repo({"a.py": "a = 1\n", "sp ace é.py": "b = 1\n", "c.py": "c = 1\n", "d.py": "d = 1\n", **MANY})


@pytest.fixture
def open_workspace(repo, tmp_path):
    repository = Repository(repo)
    return lambda: closing(Workspace(tmp_path / "work", repository.pin(), repository.objects_folder()))


def patches_for(workspace, *steps):
    trees = [workspace.base_tree]
    for files in steps:
        trees.append(Tree(workspace, trees[-1]).with_files(files))
    return [*map(workspace.patch, trees, trees[1:])], trees[-1]


STEPS = (
    {"new.py": File(b"diff --git a/x b/x\n"), "a.py": File(b"a = 2"), "d.py": File(b"d = 2\n")},
    {"sp ace é.py": File(b"\0b"), "c.py": File(b"c = 2\n")},
    {"new.py": None, "a.py": File(b"a = 3\n")},
    {"c.py": None},
)


def test_patches_apply_as_if_one_after_another(open_workspace):
    with open_workspace() as first, open_workspace() as second:
        patches, tree = patches_for(first, *STEPS)
        assert second.apply(patches) == tree


@pytest.mark.parametrize("path", ["a.py", "sp ace é.py", "c.py", "new.py"])
def test_narrowed_patches_give_the_same_file_and_the_same_paths(open_workspace, path):
    with open_workspace() as workspace:
        patches, tree = patches_for(workspace, *STEPS)
        whole, narrow = Tree(workspace, tree), Tree(workspace, workspace.apply(narrowed(patches, [path])))
        assert narrow.read(path) == whole.read(path)
        assert narrow.entries.keys() == whole.entries.keys()
        assert narrow.read("d.py") == File(b"d = 1\n")


def test_a_commits_files_are_its_own_whatever_the_working_tree_holds(repo, open_workspace):
    write_files(repo, {"a.py": "z = 1\n"})
    (repo / "c.py").unlink()
    with open_workspace() as workspace:
        codebase = Codebase.open(workspace.files(workspace.base_tree, "repo"))
        assert [codebase.read(path) for path in ("a.py", "c.py", "d.py")] == [b"a = 1\n", b"c = 1\n", b"d = 1\n"]


def test_a_change_to_many_files_starts_git_only_a_few_times(open_workspace, monkeypatch):
    files = {path: File(text.replace("x", "y").encode()) for path, text in MANY.items()}
    with open_workspace() as first, open_workspace() as second:
        started, start = [], subprocess.Popen
        monkeypatch.setattr(subprocess, "Popen", lambda *given, **more: started.append(given) or start(*given, **more))
        patches, _ = patches_for(first, files)
        assert ChangeSet.between(second, second.base_tree, second.apply(patches)).after == files
    assert len(started) < 20
