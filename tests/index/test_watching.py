"""A watched folder answers as a scanned one does, and scans only after a change."""

import os
import shutil
import sys

import pytest

from orchestrator.index import watching
from orchestrator.index.files import Folder
from orchestrator.index.watching import WatchedFolder
from tests.support.repos import git, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports changes in time")

FILES = {"a.py": "a = 1", "pkg/b.py": "b = 1", "pkg/local.py": "", "build/c.py": "", ".gitignore": "build/\nlocal.py"}


def replace_by_a_copy(root):
    shutil.copytree(root.rename(root.with_name("old")), root)
    write_files(root, {"a.py": "a = 2"})


CHANGES = {
    "an edit": lambda root: write_files(root, {"pkg/b.py": "b = 2"}),
    "a removal": lambda root: (root / "pkg/b.py").unlink(),
    "new folders": lambda root: write_files(root, {"new/deep/d.py": ""}),
    "a moved folder": lambda root: (root / "pkg").rename(root / "other"),
    "a new link": lambda root: (root / "link.py").symlink_to("a.py"),
    "other ignore rules": lambda root: write_files(root, {".gitignore": ""}),
    "a private ignore rule": lambda root: write_files(root, {".git/info/exclude": "untracked.py"}),
    "an ignored file is added": lambda root: git(root, "add", "-f", "build/c.py"),
    "an edit by another name": lambda root: root.with_name("twin.py").write_text("a = 3"),
    "another folder in its place": replace_by_a_copy,
}


@pytest.fixture
def watched(make_repo, monkeypatch):
    monkeypatch.setattr(watching, "_MIN_FILES", 1)
    monkeypatch.setattr(watching, "_is_on_a_local_disk", lambda _: True)
    root = write_files(make_repo(FILES), {"untracked.py": ""})
    os.link(root / "a.py", root.with_name("twin.py"))
    folder = WatchedFolder(root)
    folder.scan()
    return folder


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen_at_once_and_so_are_the_edits_after_it(watched, change):
    before = watched.scan()
    assert watched.scan() is before
    CHANGES[change](watched.root)
    after = watched.scan()
    assert after[:2] == Folder(watched.root).scan()[:2] != before[:2]
    for path in after.files:
        if path.endswith(".py"):
            write_files(watched.root, {path: "edited = True"})
            assert watched.scan().files == Folder(watched.root).scan().files


def test_on_a_network_disk_every_question_scans(watched, monkeypatch):
    monkeypatch.setattr(watching, "_is_on_a_local_disk", lambda _: False)
    assert watched.scan() is not watched.scan()
