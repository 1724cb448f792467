from contextlib import closing

import pytest

from orchestrator.errors import InputError
from orchestrator.vcs.refs import IncompleteHistoryError, Refs
from orchestrator.vcs.repository import Repository
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace
from tests.support.repos import commit_all, git, write_files


@pytest.fixture
def repo(make_repo):
    return make_repo({"a.py": "A = 1\n"})


def result_on(repo, base):
    """A commit that the repository does not have yet, and its pack."""
    with closing(Workspace(repo.with_name("work"), base, Repository(repo).objects_folder())) as workspace:
        tree = Tree(workspace, workspace.base_tree).with_files({"new.py": File(b"NEW = 1\n")})
        commit = workspace.commit(tree, base, "Add new.py")
        return commit, [workspace.pack(commit)]


def delivered(repo):
    commit, packs = result_on(repo, git(repo, "rev-parse", "HEAD"))
    Refs(repo).keep("run", "result", commit, packs)
    return commit


def prune(repo):
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")


def uncommitted(repo):
    write_files(repo, {"wip.py": ""})
    return Repository(repo).pin(include_uncommitted=True), lambda: None


def rebased(repo):
    return git(repo, "rev-parse", "HEAD"), lambda: git(repo, "commit", "-q", "--amend", "-m", "Start anew")


def deleted_branch(repo):
    git(repo, "switch", "-qc", "topic")
    base = commit_all(write_files(repo, {"topic.py": ""}))
    git(repo, "switch", "-q", "main")
    return base, lambda: git(repo, "branch", "-qD", "topic")


@pytest.mark.parametrize("scenario", [uncommitted, rebased, deleted_branch])
@pytest.mark.parametrize("is_kept", [True, False])
def test_a_kept_base_survives_and_no_ref_is_written_on_a_lost_one(repo, scenario, is_kept):
    refs, (base, lose) = Refs(repo), scenario(repo)
    commit, packs = result_on(repo, base)
    if is_kept:
        refs.keep("run", "base", base)
    lose()
    prune(repo)
    if is_kept:
        refs.keep("run", "result", commit, packs)
        prune(repo)
        assert git(repo, "rev-parse", "refs/volks/run/result~") == base
    else:
        with pytest.raises(IncompleteHistoryError):
            refs.keep("run", "result", commit, packs)
        with pytest.raises(IncompleteHistoryError):
            refs.keep("run", "base", base)
        assert refs.run_ids() == set()
    git(repo, "log", "--all")
    git(repo, "clone", "-q", "--no-local", "--mirror", ".", repo.with_name("clone"))


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_or_partial_clone_takes_a_result(repo, tmp_path, option):
    commit_all(write_files(repo, {"a.py": "A = 2\n"}))
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", option, repo.as_uri(), "clone")
    repo.rename(tmp_path / "gone")
    commit = delivered(tmp_path / "clone")
    assert Refs(tmp_path / "clone").kept("run") == {"refs/volks/run/result": commit}


@pytest.mark.parametrize("taken", ["volks/run", "volks/RUN", "volks/run/notes"])
def test_a_branch_that_is_in_the_way_stays_and_the_result_gets_the_next_name(repo, taken):
    git(repo, "branch", taken)
    refs, commit = Refs(repo), delivered(repo)
    assert refs.free_branch("run") == "volks/run-2"
    assert [refs.make_branch("run", "volks/run", commit) for _ in range(2)] == ["volks/run-2"] * 2
    assert refs.branches() == {taken: git(repo, "rev-parse", "HEAD"), "volks/run-2": commit}


def test_a_branch_called_volks_that_appears_later_is_named(repo):
    git(repo, "branch", "volks")
    with pytest.raises(InputError, match="rename it"):
        Refs(repo).make_branch("run", "volks/run", delivered(repo))


@pytest.mark.parametrize("merge", [["merge", "-q"], ["cherry-pick"], ["merge", "-q", "--squash"]])
def test_work_counts_as_merged_however_it_was_merged(repo, merge):
    refs, commit = Refs(repo), delivered(repo)
    refs.make_branch("run", "volks/run", commit)
    git(repo, "branch", "volks/other", commit)
    commit_all(write_files(repo, {"a.py": "A = 2\n"}))
    assert not refs.is_merged(commit)
    git(repo, *merge, commit)
    commit_all(write_files(repo, {"more.py": ""}))
    assert refs.is_merged(commit)


@pytest.mark.parametrize("place", ["info/exclude", "core.excludesFile", "default"])
def test_what_the_user_ignores_is_no_part_of_a_change(repo, tmp_path, monkeypatch, place):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    files = {"info/exclude": repo / ".git/info/exclude", "default": tmp_path / "config/git/ignore"}
    file = files.get(place, tmp_path / "ignored")
    write_files(file.parent, {file.name: "\ufeff/notes/\r\n# Mine\r\n*.löcal\r\na.py\r\n".encode()})
    if place == "core.excludesFile":
        git(repo, "config", place, str(file))
    repository = Repository(repo)
    rules, base = repository.ignore_rules(), repository.pin()
    monkeypatch.delenv("XDG_CONFIG_HOME")  # The worker may be on another machine.
    with closing(Workspace(tmp_path / "work", base, repository.snapshot(base), rules)) as workspace:
        checkout = workspace.checkout(workspace.base_tree, "repo")
        write_files(checkout, {"notes/todo": "", "x.löcal": "", "b.py": "", "a.py": "tracked"})
        assert workspace.changed(workspace.base_tree, workspace.capture(checkout)) == ["a.py", "b.py"]
