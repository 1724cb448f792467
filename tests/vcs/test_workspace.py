import subprocess
import sys
from contextlib import closing

import pytest

from orchestrator.changes.changeset import ChangeSet
from orchestrator.changes.governance import SpecialPaths
from orchestrator.errors import ChangeError, InputError
from orchestrator.index import Codebase
from orchestrator.vcs.repository import Repository
from orchestrator.vcs.scratch import new_scratch, sweep_scratch
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace
from tests.support.repos import commit_all, git, write_files

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


@pytest.fixture
def workspace_of(tmp_path):
    def open_workspace(repo, *, remote=False):
        repository = Repository(repo)
        base = repository.pin()
        objects = repository.snapshot(base) if remote else repository.objects_folder()
        return closing(Workspace(tmp_path / "work", base, objects))

    return open_workspace


@pytest.mark.parametrize("remote", [False, True])
def test_a_patch_carries_any_bytes_to_a_branch_of_the_users_repository(make_repo, workspace_of, remote):
    repo = make_repo({"crlf.txt": b"a \r\nb\r\n", "gone.txt": "x", "sp ace/é.bin": b"\0\1"})
    commit_all(write_files(repo, {".gitattributes": "*.txt text=auto eol=crlf"}), "History that is not sent")
    files = {"crlf.txt": File(b"a \r\nc"), "gone.txt": None, "sp ace/é.bin": File(b"\0\xff"), "run": File(b"", True)}
    with workspace_of(repo, remote=remote) as first:
        patch = first.patch(first.base_tree, Tree(first, first.base_tree).with_files(files))
    with workspace_of(repo, remote=remote) as second:
        tree = second.apply([patch])
        assert ChangeSet.load(ChangeSet.between(second, second.base_tree, tree).dump()).after == files
        commit = second.commit(tree, second.base, "Change")
        Repository(repo).refs.keep("x", "result", commit, [second.pack(commit)])
        Repository(repo).refs.make_branch("x", "volks/x", commit)
    assert git(repo, "rev-parse", "volks/x^{tree}", "volks/x~").split() == [tree, git(repo, "rev-parse", "HEAD")]
    assert git(repo, "fsck", "--no-dangling") == ""
    assert list(second.folder.parent.iterdir()) == []


def test_submodules_and_lfs_pointers_pass_through_a_checkout_intact(make_repo, workspace_of):
    repo = make_repo({"big.bin": LFS_POINTER, ".gitattributes": "*.bin filter=lfs", "a.py": ""})
    git(repo, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    git(repo, "commit", "-qm", "Add a submodule")
    with workspace_of(repo) as workspace:
        checkout = workspace.checkout(workspace.base_tree, "repo")
        write_files(checkout, {"a.py": "x = 1", "__pycache__/a.pyc": "litter"})
        git(checkout, "commit", "-qam", "An agent may commit")
        assert workspace.changed(workspace.base_tree, workspace.capture(checkout)) == ["a.py"]
        special = SpecialPaths.of(Tree(workspace, workspace.base_tree), ["big.bin"], [])
    assert (special.submodules, special.lfs_files) == ({"vendor"}, {"big.bin"})


@pytest.mark.parametrize("path", ["folder", "file/inside.py"])
def test_a_new_file_may_not_displace_a_folder_or_a_file(make_repo, workspace_of, path):
    with workspace_of(make_repo({"folder/a.py": "", "file": ""})) as workspace, pytest.raises(ChangeError):
        Tree(workspace, workspace.base_tree).with_files({path: File(b"x")})


def test_uncommitted_changes_are_pinned_without_touching_the_index(make_repo):
    repo = write_files(make_repo({"a.py": "old", ".gitignore": ".env"}), {"a.py": "new", "b.py": "", ".env": "KEY"})
    index = (repo / ".git/index").read_bytes()
    commit = Repository(repo).pin(include_uncommitted=True)
    assert (repo / ".git/index").read_bytes() == index
    assert git(repo, "diff", "--name-only", "HEAD", commit).split() == ["a.py", "b.py"]


def test_a_repository_without_commits_has_an_empty_base(tmp_path):
    git(tmp_path, "init", "-q")
    assert git(tmp_path, "ls-tree", Repository(tmp_path).pin()) == ""


def test_a_branch_called_volks_is_named_before_any_work_is_done(make_repo):
    repo = make_repo({"a.py": ""})
    git(repo, "branch", "volks")
    with pytest.raises(InputError, match="rename it"):
        Repository(repo).pin()


def test_a_partial_clone_that_lacks_files_is_named_before_any_work_is_done(make_repo, tmp_path):
    origin = make_repo({"a.py": "", "far/b.py": "B = 1"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--sparse", origin.as_uri(), "part")
    with pytest.raises(InputError, match="partial clone"):
        Repository(tmp_path / "part").pin()
    git(tmp_path / "part", "sparse-checkout", "disable")
    assert Repository(tmp_path / "part").pin() == git(origin, "rev-parse", "HEAD")


def test_a_locked_file_whose_name_is_not_utf8_is_left_out(make_repo):
    root = make_repo({"caf\udce9": ""})
    (root / "caf\udce9").chmod(0o444)
    assert Repository(root).read_only() == []


def test_locked_files_and_folders_are_listed(make_repo):
    repo = make_repo({"a.py": "", "b.py": "", "lib/c.py": ""})
    (repo / "a.py").chmod(0o444)
    (repo / "lib").chmod(0o555)
    assert Repository(repo).read_only() == ["lib/", "a.py"]
    (repo / "lib").chmod(0o755)


def test_only_a_dead_process_loses_its_scratch_folders(tmp_path):
    script = "import sys, pathlib, orchestrator.vcs.scratch as s; s.new_scratch(pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    mine = new_scratch(tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
    sweep_scratch(tmp_path)
    assert list(tmp_path.iterdir()) == [mine]


@pytest.mark.parametrize("remote", [False, True])
def test_a_checkout_is_indexed_from_what_is_known_of_the_one_before(make_repo, workspace_of, remote):
    repo = make_repo({"a.py": "", "b.py": "import a\n", "c.py": "import a\n"})
    with workspace_of(repo, remote=remote) as first:
        Codebase.open(first.checkout(first.base_tree, "repo") if remote else repo)
    with workspace_of(repo, remote=remote) as second:
        tree = Tree(second, second.base_tree).with_files({"c.py": File(b"import b\n")})
        steps = []
        Codebase.open(second.checkout(tree, "repo"), progress=lambda *step: steps.append(step))
    assert steps == [("parsing", 1, 1), ("linking", 1, 1)]
