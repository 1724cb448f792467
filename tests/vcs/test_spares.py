"""A large checkout serves the next workspace, as if it were new."""

import shutil
import stat
import subprocess
from contextlib import closing

import pytest

from orchestrator.vcs import spares
from orchestrator.vcs.repository import Repository
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace
from tests.support.repos import git, write_files
from volks.client.cleaning.survey import Survey
from volks.config.settings import load_settings

FILES = {"a.py": "a = 1\n", "b.py": "b = 1\n", "deep/c.py": "c = 1\n", "d.py": "d = 1\n", ".gitignore": ".env\n"}


@pytest.fixture
def work(volks_home, monkeypatch):
    monkeypatch.setattr(spares, "MIN_FILES", len(FILES))
    return volks_home / "work"


@pytest.fixture
def open_workspace(make_repo, work):
    repository = Repository(make_repo(FILES))
    return lambda: closing(Workspace(work, repository.pin(), repository.objects_folder()))


def contents(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path): (folder / path).read_text() for path in files if path.parts[0] != ".git"}


def test_nothing_that_one_run_did_reaches_the_next(open_workspace, work):
    with open_workspace() as first:
        changed = Tree(first, first.base_tree).with_files({"new.py": File(b"new"), "b.py": File(b"b = 2\n")})
        checkout = write_files(first.checkout(changed, "shop"), {"a.py": "a = 2\n", ".env": "key", "x/y.py": "y"})
        first.capture(checkout)
        shutil.rmtree(checkout / "deep")
        untouched = (checkout / "d.py").stat()
    assert not [*work.rglob(".env")]
    with open_workspace() as second:
        checkout = second.checkout(second.base_tree, "shop")
        assert contents(checkout) == FILES
        assert (checkout / "d.py").stat().st_mtime_ns == untouched.st_mtime_ns
        assert (second.capture(checkout), git(checkout, "status", "--short")) == (second.base_tree, "")


def statuses(folder):
    paths = (path for path in [folder, *folder.rglob("*")] if not path.is_relative_to(folder / ".git"))
    return {path.relative_to(folder): (path.lstat().st_mode, path.lstat().st_nlink) for path in paths}


@pytest.mark.parametrize(
    "command",
    ["git init -q deep", "mkfifo deep/pipe", "chmod 444 a.py", "chmod 500 . deep", 'ln a.py "$0/link"', "mv deep new"],
)
def test_what_git_overlooks_reaches_neither_the_next_tree_nor_the_next_run(open_workspace, tmp_path, command):
    def use(checkout):
        subprocess.run(["sh", "-c", f'rm -f "$0/link"; {command}', tmp_path], cwd=checkout, check=True)

    with open_workspace() as first:
        checkout = first.checkout(first.base_tree, "shop")
        fresh = statuses(checkout)
        use(checkout)
        assert statuses(first.checkout(first.base_tree, "shop", reuse=checkout)) == fresh
        use(checkout)
    with open_workspace() as second:
        assert statuses(second.checkout(second.base_tree, "shop")) == fresh


def test_a_spare_is_private_and_holds_nothing_that_was_copied_over_a_tracked_file(open_workspace, work):
    with open_workspace() as workspace:
        write_files(workspace.checkout(workspace.base_tree, "shop"), {"a.py": "key"})
    (spare,) = spares.Spares(work).all()
    assert stat.S_IMODE(spare.stat().st_mode) == 0o700
    assert "key" not in contents(spare / "files").values()


def test_two_workspaces_never_share_a_spare(open_workspace, work):
    for _ in range(2):
        with open_workspace() as first, open_workspace() as second:
            one, other = (each.checkout(each.base_tree, "shop") for each in (first, second))
            write_files(one, {"a.py": "mine"})
            assert contents(other) == FILES
        assert len(spares.Spares(work).all()) == 1


@pytest.mark.parametrize("part", ["index", "files"])
def test_a_damaged_spare_is_replaced(open_workspace, work, part):
    with open_workspace() as first:
        first.checkout(first.base_tree, "shop")
    (spare,) = spares.Spares(work).all()
    (spare / part).rename(spare / "lost")
    (spare / part).write_text("damaged")
    with open_workspace() as second:
        assert contents(second.checkout(second.base_tree, "shop")) == FILES


def test_clean_removes_a_spare_once_it_is_old(open_workspace, work):
    with open_workspace() as workspace:
        workspace.checkout(workspace.base_tree, "shop")
    assert Survey(load_settings(), unmerged=False).of_everything(days=1).leftovers == []
    assert Survey(load_settings(), unmerged=False).of_everything(days=0).carry_out() == []
    assert not [*work.rglob("a.py")]


def test_a_link_in_place_of_the_checkout_is_not_followed(open_workspace, tmp_path):
    elsewhere = write_files(tmp_path / "elsewhere", {"mine.py": "mine", ".git/HEAD": ""})
    with open_workspace() as workspace:
        checkout = workspace.checkout(workspace.base_tree, "shop")
        shutil.rmtree(checkout)
        checkout.symlink_to(elsewhere)
    assert sorted(path.name for path in elsewhere.iterdir()) == [".git", "mine.py"]
