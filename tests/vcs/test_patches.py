"""Patches that are joined or narrowed, and files that are read without a checkout."""

import random
import subprocess
from contextlib import closing

import pytest

from orchestrator.changes.changeset import ChangeSet
from orchestrator.errors import ChangeError
from orchestrator.index import Codebase
from orchestrator.vcs.patches import narrowed, text_edits
from orchestrator.vcs.repository import Repository
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace
from tests.support.repos import git, write_files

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


def test_text_edits_give_what_git_made_the_patch_from(open_workspace):
    lines = [b"a\n", b"\n", b"b\r\n", b"@@ -1 +1 @@\n", b"\\ x\n", b"+\n", b"-- \n", b"c\r", b"\xff", b"diff --git \n"]
    draw = random.Random(1)
    before = {path: draw.choices(lines, k=draw.choice([0, 1, 3, 40])) for path in MANY}
    after = {path: [line for line in old if draw.random() > 0.1] + draw.choices(lines) for path, old in before.items()}
    before["many/0.py"], after["many/0.py"] = [b"emptied"], []
    steps = [{path: File(b"".join(content)) for path, content in each.items()} for each in (before, after)]
    with open_workspace() as workspace:
        (_, patch), _ = patches_for(workspace, *steps)
    results = {edit.path: File(edit.applied_to(steps[0][edit.path].content)) for edit in text_edits(patch)}
    assert results == steps[1]


def test_many_edits_go_to_git_where_a_file_has_moved_on(open_workspace):
    files = {path: File(b"y\n") for path in MANY}
    with open_workspace() as workspace:
        (patch,), _ = patches_for(workspace, files)
        _, moved_on = patches_for(workspace, {"many/7.py": File(b"z\n")})
        with pytest.raises(ChangeError, match=r"many/7\.py"):
            workspace.apply([patch], moved_on)


def test_a_wide_change_reaches_the_users_repository_as_one_pack(repo, open_workspace):
    files = {f"new/{number}.py": File(b"%d" % number) for number in range(120)}
    with open_workspace() as workspace:
        commit = workspace.commit(patches_for(workspace, files)[1], workspace.base, "Add")
        Repository(repo).refs.keep("x", "result", commit, [workspace.pack(commit)])
    assert len([*repo.glob(".git/objects/pack/*.pack")]) == 1
    assert (git(repo, "show", f"{commit}:new/7.py"), git(repo, "fsck", "--no-dangling")) == ("7", "")
