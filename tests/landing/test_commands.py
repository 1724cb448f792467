"""The commands, with a team of their own or that of a service, and killed halfway."""

import subprocess
import time

import pytest

from tests.support.command import in_background, volks, volks_json
from tests.support.landing import fix
from tests.support.parts import program
from tests.support.redis import private_server
from tests.support.repos import git, write_files
from tests.support.team import UNITTEST
from volks.client.archive import RunFolder

pytestmark = pytest.mark.slow

LEAST = (
    "Make low in stats.py give the least",
    "swap('stats.py', 'ys[0] if ys', 'min(ys) if ys'); case('least', 'stats.low([2, 1]) == 1')",
)
WAIT = "(folder / 'waiting').touch()\nwhile not (folder / 'go').exists(): time.sleep(0.05)\n"


def backlog(project, *items):
    for item in items:
        project.teach(*item)
    return write_files(project.folder, {"todo.md": "".join(f"- {intent}\n" for intent, _ in items)}) / "todo.md"


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def with_subject(home, subject):
    return next((each for each in RunFolder.all(home) if subject in [entry.subject for entry in each.log()]), None)


def test_a_batch_stacks_what_collides_and_is_not_held_up_by_a_run_that_waits_or_fails(project):
    file = backlog(
        project, fix("low"), ("Rename mean to average", ""), LEAST, ("Fix span in stats.py", ""), fix("high")
    )
    batch = volks_json("batch", file, *project.flags, status=1)
    rows = batch["batch"]
    assert [row["result"] for row in rows] == ["landed", "blocked", "landed", "failed", "landed"]
    assert [row["on_top_of"] for row in rows] == [None, None, rows[0]["run_id"], None, None]
    assert project.holds(batch["branch"], "stats.low([2, 1]) == 1 and stats.low([]) == stats.high([]) == 0")
    shown = volks("status", batch["run_id"]).stdout
    assert f"{rows[0]['run_id']}  landed  proven" in shown
    assert "waits for approval" in shown

    assert volks_json("approve", rows[1]["run_id"])["status"] == "succeeded"
    # The test command is that of the runs.
    landing = volks_json("land", batch["run_id"], rows[1]["run_id"], "--in-process")
    assert project.holds(landing["branch"], "stats.average([2]) == 2 and stats.high([]) == 0")


def test_a_service_runs_a_batch_and_a_revision_from_snapshots(project, monkeypatch, tmp_path):
    file = backlog(project, fix("low"), LEAST)
    with private_server(tmp_path / "redis") as server:
        monkeypatch.setenv("VOLKS_REDIS_URL", server.start())
        with in_background("up", *project.flags, "--json", stderr=subprocess.DEVNULL) as service:
            service.stdout.readline()
            batch = volks_json("batch", file, "--repo", project.repo)
            revision = volks_json("revise", batch["run_id"], project.teach(*fix("high")), "--repo", project.repo)
    assert (len(batch["landed"]), revision["verified"]) == (2, True)
    assert project.holds(revision["branch"], "stats.low([2, 1]) == 1 and stats.high([]) == 0")


@pytest.mark.parametrize("subject", ["combine", "tests_checked", "task"])
def test_a_kill_in_the_middle_of_a_landing_loses_and_doubles_nothing(project, volks_home, subject):
    program("redis-server")
    blank = "\n\ndef blank():\n    try:\n        low([])\n    except IndexError:\n        return 1\n"
    script = f"add('stats.py', {blank!r})"
    changes = fix("low"), ("Add blank to stats.py", script + "; case('blank', 'stats.blank()')"), fix("high")
    runs = [volks_json("run", project.teach(*change), *project.flags)["run_id"] for change in changes]
    project.teach("Land", WAIT + "swap('stats.py', 'low([])\\n', '[][0]\\n')")
    with in_background("land", *runs, *project.flags):
        folder = until(lambda: with_subject(volks_home, "combine"))
        until(lambda: subject in [entry.subject for entry in folder.log()])
    assert not folder.has_ended()
    (project.folder / "go").touch()
    landing = volks_json("resume", folder.run_id)
    assert landing["landed"] == runs
    trailers = git(
        project.repo, "log", "--reverse", "--format=%(trailers:key=Volks-Run,valueonly)", f"main..{landing['branch']}"
    )
    assert trailers.split() == runs
    assert project.show(landing["branch"], "test_stats.py").count("def test_") == 4
    sent = [entry.subject for entry in folder.log()]
    assert [sent.count(each) for each in ("implement", "task", "task_result", "run_finished")] == [1, 1, 1, 1]
    assert len(git(project.repo, "branch", "--list", "volks/*").split()) == 4


@pytest.mark.parametrize("ending", ["resume", "cancel"])
def test_a_batch_that_was_killed_goes_on_or_ends_with_all_its_runs(project, volks_home, ending):
    program("redis-server")
    file = backlog(project, fix("low"), (LEAST[0], WAIT + LEAST[1]))
    with in_background("batch", file, *project.flags):
        until((project.folder / "waiting").exists)
        folder = until(lambda: with_subject(volks_home, "run_reported"))
    second = volks_json("status", folder.run_id)["batch"][1]["run_id"]
    assert f"volks resume {folder.run_id}" in volks("resume", second).stderr
    (project.folder / "go").touch()
    batch = volks_json(ending, folder.run_id)
    assert len(RunFolder.all(volks_home)) == 3
    if ending == "cancel":
        assert volks_json("status", second)["status"] == "cancelled"
    else:
        assert project.holds(batch["branch"], "stats.low([2, 1]) == 1 and stats.low([]) == 0")
        assert sum(fix("low")[0] in prompt for prompt in project.prompts()) == 1


def test_a_revision_has_its_parent_s_commands_and_status_shows_the_chain(project):
    first = volks_json("run", project.teach(*fix("low")), *project.flags)["run_id"]
    second = volks_json("revise", first, project.teach(*LEAST), "--in-process", "--review", status=3)["run_id"]
    assert volks_json("approve", second)["tests"]["command"] == UNITTEST
    assert f"Revisions: {first} -> [{second}]" in volks("status", second).stdout
    assert f"Revisions: [{first}] -> {second}" in volks("status", first).stdout
