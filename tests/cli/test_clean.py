import json
import os
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from orchestrator.errors import InputError
from orchestrator.impact import ImpactAnalyzer
from orchestrator.vcs.refs import Refs
from tests.support.repos import commit_all, git, write_files
from tests.support.team import working_team
from volks.cli import app
from volks.client.archive import Launch, RunFolder
from volks.client.sync import collect
from volks.protocol.gate import Integrated
from volks.protocol.lineage import Revision
from volks.protocol.messages import Source
from volks.protocol.state import Run

LONG_AGO = time.time() - 100 * 86_400


@pytest.fixture
def repo(make_repo, monkeypatch):
    root = make_repo({"a.py": "def _old():\n    pass\n"})
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def add_run(repo, volks_home):
    def add(run_id, status="succeeded", *, merged=False, old=True, **fields):
        base = git(repo, "rev-parse", "HEAD")
        git(repo, "switch", "-q", "--detach")
        commit = commit_all(write_files(repo, {f"{run_id}.py": ""}))
        git(repo, "switch", "-q", "main")
        Refs(repo).keep(run_id, "result", commit)
        if status == "succeeded":
            git(repo, "branch", f"volks/{run_id}", commit)
        if merged:
            git(repo, "merge", "-q", commit)
        folder = RunFolder(volks_home, run_id)
        folder.create(Launch(run_id=run_id, intent="", repo=repo, runtime="in-process"))
        known = {"source": Source(repository="repo", commit=base), "result": Integrated(commit=commit), **fields}
        folder.save(Run(run_id=run_id, created_at=datetime.now(UTC), status=status, **known), [], [], {})
        if old:
            os.utime(folder.path / "state.json", (LONG_AGO, LONG_AGO))

    return add


def clean(*words):
    return json.loads(CliRunner().invoke(app, ["clean", "--json", *words], catch_exceptions=False).stdout)


def left(repo, home):
    """The runs, the runs with refs, and the branches."""
    branches = {branch.removeprefix("volks/") for branch in Refs(repo).branches()}
    return {folder.run_id for folder in RunFolder.all(home)}, Refs(repo).run_ids(), branches


def test_it_says_what_it_would_remove_and_spares_what_is_young_unmerged_or_waiting(repo, volks_home, add_run):
    add_run("merged", merged=True)
    add_run("young", merged=True, old=False)
    add_run("failed", "failed")
    add_run("open")
    add_run("late", "failed", timed_out=True)
    add_run("waiting", "blocked")
    before = left(repo, volks_home)
    said = clean()
    assert clean("--yes", "--dry-run") == said
    assert (left(repo, volks_home), said["removed"]) == (before, False)
    assert {each["name"] for each in said["leftovers"]} == {"merged", "failed", "volks/merged", "volks/young"}
    assert {each["name"] for each in said["spared"]} == {"open", "late", "waiting"}

    assert clean("--yes") == said | {"removed": True}
    kept = {"young", "open", "late", "waiting"}
    assert left(repo, volks_home) == (kept, kept, {"open"})
    clean("--yes", "--unmerged", "--older-than", "0")
    assert left(repo, volks_home) == ({"waiting"}, {"waiting"}, set())
    with pytest.raises(InputError, match="waits for approval"):
        clean("waiting", "--yes", "--unmerged")


def test_a_run_goes_with_the_merged_revision_of_it_and_stays_for_one_that_waits(repo, volks_home, add_run):
    def revision_of(parent):
        return Revision.model_construct(chain=[parent], base="a" * 40)

    add_run("first")
    add_run("second", merged=True, revision=revision_of("first"))
    add_run("needed", "failed")
    add_run("waiting", "blocked", revision=revision_of("needed"))
    clean("--yes")
    assert left(repo, volks_home) == ({"needed", "waiting"}, {"needed", "waiting"}, set())


def test_a_branch_with_the_users_own_commits_or_in_a_work_tree_stays(repo, volks_home, add_run, tmp_path):
    add_run("extended", merged=True)
    add_run("visited", merged=True)
    git(repo, "switch", "-q", "volks/extended")
    commit_all(write_files(repo, {"mine.py": ""}))
    git(repo, "switch", "-q", "main")
    git(repo, "worktree", "add", "-q", tmp_path / "tree", "volks/visited")
    clean("--yes", "--unmerged")
    assert left(repo, volks_home) == (set(), set(), {"extended", "visited"})


def test_work_whose_repository_has_moved_and_refs_of_an_unknown_run_stay_until_they_are_named(
    repo, volks_home, add_run
):
    add_run("moved")
    Refs(repo).keep("elsewhere", "base", git(repo, "rev-parse", "HEAD"))
    moved = repo.rename(repo.with_name("moved"))
    assert clean("--yes")["leftovers"] == []
    clean("moved", "elsewhere", "--yes")
    assert left(moved, volks_home) == (set(), {"moved"}, {"moved"})


def test_unused_indexes_go_and_are_made_again(repo, volks_home):
    report = ImpactAnalyzer(repo).analyze_intent("Make the old function faster")
    assert clean("--older-than", "0")["leftovers"] == []
    for file, statements in {
        "graph": [f"UPDATE {table} SET used = 0" for table in ("snapshot", "unit", "fact")],
        "keywords": ["UPDATE segments SET used_at = 0"],
    }.items():
        with closing(sqlite3.connect(volks_home / f"{file}.sqlite")) as database:
            database.executescript(";".join(statements))
    assert [each["name"] for each in clean("--yes")["leftovers"]] == ["code", "keywords"]
    with closing(sqlite3.connect(volks_home / "graph.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM fact").fetchone() == (0,)
    assert clean()["leftovers"] == []
    assert ImpactAnalyzer(repo).analyze_intent(report.intent).targets == report.targets


async def test_a_removed_run_does_not_come_back_from_redis(repo, volks_home):
    async with working_team(repo) as broker:
        run = await broker.wait(await broker.submit("Rename _old to _new"))
        git(repo, "merge", "-q", run.branch)
        clean("--yes", "--older-than", "0")
        with pytest.raises(InputError, match="has removed it"):
            await collect(RunFolder(volks_home, run.run_id), broker._bus, broker._settings)
    assert left(repo, volks_home) == (set(), set(), set())
