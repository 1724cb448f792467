import json
import subprocess

import pytest

from tests.support.landing import NAMES, STATS, fix
from tests.support.repos import git, write_files
from volks.cli.render.landing import next_commands
from volks.client.archive import RunFolder
from volks.config.settings import load_settings
from volks.evidence.runs import packet_of

HALF = "from stats import mean\n\n\ndef half(xs):\n    return mean(xs) / 2\n"
HALF_TEST = (
    "add('test_stats.py', '\\n    def test_half(self):\\n        import half\\n        assert half.half([4]) == 2\\n')"
)
ADD_HALF = ("Add a function half in a new file half.py", f"add('half.py', {HALF!r}); {HALF_TEST}")
BLANK = "\n\ndef blank(xs):\n    try:\n        low(xs)\n    except IndexError:\n        return True\n"
ADD_BLANK = ("Add a function blank to stats.py", f"add('stats.py', {BLANK!r}); case('blank', 'stats.blank([])')")
TAKE_TARGET = r"""
import re
text = re.sub(r"(?s)<{7} .*?\n(.*?)\|{7} .*?>{7} .*?\n", r"\1", Path("stats.py").read_text())
Path("stats.py").write_text(text)
"""


def reasons(landing):
    return {each.run_id: each.reason for each in landing.rejected}


async def test_fixes_that_each_add_to_one_test_file_all_land(team, volks_home):
    runs = [await team.run(*fix(name)) for name in NAMES[:2]]
    tip = team.commit({"NOTES.md": "Later\n"})
    calls = len(team.prompts())
    landing = await team.land(*runs)
    assert (landing.landed, landing.verified, len(landing.proof.tests)) == ([run.run_id for run in runs], True, 2)
    assert git(team.repo, "rev-parse", f"{landing.branch}~2") == tip == git(team.repo, "rev-parse", "main")
    assert team.holds(landing.branch, "stats.low([]) == stats.high([]) == 0")
    assert len(team.prompts()) == calls
    packet = json.dumps(packet_of(RunFolder(volks_home, landing.run_id), load_settings(team.repo)))
    assert all(
        text in packet for text in (runs[1].intent, "test_stats.py", git(team.repo, "rev-parse", landing.branch))
    )


@pytest.mark.slow
async def test_a_rename_covers_the_callers_that_the_target_and_a_later_run_add(team):
    rename = await team.run("Rename mean to average", allow_breaking=True)
    half = await team.run(*ADD_HALF)
    assert "Merge it" in next_commands(await team.broker.status(rename.run_id))
    team.commit({"NOTES.md": "Of no concern\n"})
    assert not (await team.broker.status(rename.run_id)).target_moved
    team.commit({"double.py": HALF.replace("half", "double")})
    assert next_commands(await team.broker.status(rename.run_id)) == {"Land it": f"volks land {rename.run_id}"}
    landing = await team.land(rename, half)
    assert (landing.landed, landing.verified) == ([rename.run_id, half.run_id], True)
    assert team.show(landing.branch, "half.py") == HALF.replace("mean", "average")
    assert "average(xs)" in team.show(landing.branch, "double.py")
    assert git(team.repo, "log", "-1", "--format=%s", f"{landing.branch}~").endswith("ename mean to average")
    git(team.repo, "merge", "-q", "--ff-only", landing.branch)
    assert not (await team.broker.status(rename.run_id)).target_moved
    again = await team.land(rename, half)
    assert (again.status, again.branch, again.rejected) == ("succeeded", None, [])


@pytest.mark.slow
async def test_a_landing_that_is_landed_again_still_computes_its_rename(team):
    first = await team.land(await team.run(*fix("low")), await team.run("Rename mean to average", allow_breaking=True))
    team.commit({"half.py": HALF})
    second = await team.land(first)
    assert team.show(second.branch, "half.py") == HALF.replace("mean", "average")
    assert team.holds(second.branch, "stats.low([]) == 0")


@pytest.mark.slow
async def test_a_refactoring_follows_another_and_one_that_is_no_longer_possible_is_rejected(team):
    intents = ["Rename mean to average", "Move mean to means.py", "Rename high to top"]
    runs = [await team.run(intent, allow_breaking=True) for intent in intents]
    team.commit({"stats.py": STATS + "\n\ndef top():\n    pass\n"})
    landing = await team.land(*runs)
    assert "def average" in team.show(landing.branch, "means.py")
    assert "can no longer be made" in reasons(landing)[runs[2].run_id]


@pytest.mark.slow
async def test_without_a_coder_a_true_conflict_rejects_only_that_run(project):
    async with project.working():
        runs = [await project.run(*each) for each in (fix("low"), fix("low", 1), fix("high"))]
    async with project.working(coder_command=None):
        landing = await project.land(*runs)
    assert landing.landed == [runs[0].run_id, runs[2].run_id]
    assert reasons(landing) == {runs[1].run_id: "Conflict in stats.py: both changed the same lines, in low"}


@pytest.mark.slow
async def test_a_true_conflict_goes_to_the_coder_with_both_intents(team):
    first = await team.run(*fix("low"))
    second = await team.run(
        "Make low in stats.py the least",
        "swap('stats.py', 'ys[0]  # low', 'min(ys)'); case('least', 'stats.low([2, 1]) == 1')",
    )
    team.teach("Land", TAKE_TARGET + "swap('stats.py', 'ys[0] if', 'min(ys) if')")
    landing = await team.land(first, second)
    assert team.holds(landing.branch, "stats.low([]) == 0 and stats.low([2, 1]) == 1")
    assert all(text in team.prompts()[-1] for text in (first.intent, second.intent, "both changed the same lines"))
    assert "REWORKED" in [warning.code for warning in landing.warnings]

    team.teach("Land", TAKE_TARGET)
    assert "test_least" in reasons(await team.land(first, second))[second.run_id]
    team.teach("Land", "add('stats.py', '# Looked at it\\n')")
    assert "markers are left" in reasons(await team.land(first, second))[second.run_id]


@pytest.mark.slow
async def test_a_run_that_fails_with_another_gets_one_repair(team):
    runs = [await team.run(*each) for each in (fix("low"), ADD_BLANK, fix("high"))]
    team.teach("Land", "swap('stats.py', 'low(xs)\\n    except', 'xs[0]\\n    except')")
    landing = await team.land(*runs)
    assert (landing.rejected, landing.verified) == ([], True)
    assert team.holds(landing.branch, "stats.blank([]) and stats.high([]) == 0")

    team.teach("Land", "swap('stats.py', ' if ys else 0  # low', ''); swap('test_stats.py', 'stats.low([]) == 0', '1')")
    landing = await team.land(*runs)
    assert "changed that work's tests" in reasons(landing)[runs[1].run_id]
    assert landing.landed == [runs[0].run_id, runs[2].run_id]


@pytest.mark.slow
async def test_a_caller_that_no_test_runs_may_not_be_left_broken(team):
    script = "swap('stats.py', 'def span(xs)', 'def span(xs, unit)'); case('unit', 'stats.span([1], 2) == 1')"
    first = await team.run("Give span in stats.py a unit", script, allow_breaking=True)
    second = await team.run("Add wide.py", "add('wide.py', 'from stats import span\\n\\nWIDE = span([1])\\n')")
    landing = await team.land(first, second)
    assert "wide.py, line 3" in reasons(landing)[second.run_id]


@pytest.mark.slow
async def test_a_person_s_commit_lands_with_its_author_and_a_run_with_its_revision_lands_once(team):
    first = await team.run(*fix("low"))
    team.commit({"NOTES.md": "By hand\n"}, "Write a note", on=first.branch)
    second = await team.revise(first, *fix("high"))
    team.commit({"OTHER.md": "Later\n"})
    landing = await team.land(first, second)
    assert landing.landed == [first.run_id, second.run_id]
    log = git(team.repo, "log", "--format=%an %s", f"main..{landing.branch}").splitlines()
    assert (len(log), log[1]) == (3, "Test Write a note")


@pytest.mark.slow
async def test_a_revision_of_a_run_that_was_landed_brings_only_its_own_step(team):
    first = await team.run(*fix("low"))
    team.commit({"NOTES.md": "Later\n"})
    git(team.repo, "merge", "-q", "--ff-only", (await team.land(first)).branch)
    script = "swap('stats.py', 'ys[0] if ys', 'min(ys) if ys'); case('least', 'stats.low([2, 1]) == 1')"
    landing = await team.land(await team.revise(first, "And make it the least", script))
    assert (landing.rejected, landing.tasks) == ([], [])


@pytest.mark.slow
async def test_after_including_uncommitted_changes_the_printed_merge_works(team):
    write_files(team.repo, {"stats.py": STATS + "\n\nMINE = 1\n", "new.py": "NEW = 1\n"})
    run_id = await team.broker.submit(team.teach(*fix("low")), include_uncommitted=True)
    await team.broker.wait(run_id)
    write_files(team.repo, {"later notes.txt": "Not a part of it\n"})
    subprocess.run(
        next_commands(await team.broker.status(run_id))["Merge it"], shell=True, check=True, capture_output=True
    )
    assert git(team.repo, "status", "--porcelain") == '?? "later notes.txt"'
    assert team.holds("main", "stats.MINE and stats.low([]) == 0")


@pytest.mark.slow
async def test_two_revisions_of_one_run_bring_that_run_once(team):
    first = await team.run(*fix("low"))
    script = "swap('stats.py', 'ys[0] if ys', 'min(ys) if ys'); case('least', 'stats.low([2, 1]) == 1')"
    revisions = [await team.revise(first, "And make it the least", script), await team.revise(first, *fix("high"))]
    landing = await team.land(*revisions)
    assert (landing.rejected, landing.tasks) == ([], [])
    assert git(team.repo, "rev-list", "--count", f"main..{landing.branch}") == "3"
    assert team.holds(landing.branch, "stats.low([2, 1]) == 1 and stats.high([]) == 0")


@pytest.mark.slow
async def test_approving_a_rename_after_the_target_gained_a_caller_offers_a_landing(team):
    waiting = await team.run("Rename mean to average")
    team.commit({"half.py": HALF})
    await team.broker.approve(waiting.run_id)
    approved = await team.broker.wait(waiting.run_id)
    assert any("half.py may have new uses of mean" in warning.message for warning in approved.warnings)
    assert next_commands(approved) == {"Land it": f"volks land {waiting.run_id}"}


HOOKS = "HOOKS = []\n\n\ndef hook(it):\n    HOOKS.append(it)\n    return it\n\n\n@hook\ndef greet():\n    return 1\n"
GREETS = (
    "import unittest\nfrom hooks import greet\n\n\nclass Hooks(unittest.TestCase):\n"
    "    def test_it(self):\n        assert greet()\n"
)


@pytest.mark.slow
async def test_a_move_that_may_lose_an_effect_is_not_verified_by_landing_or_revising_it(team):
    team.commit({"hooks.py": HOOKS, "test_hooks.py": GREETS})
    run = await team.run("Move greet to greetings.py", allow_breaking=True)
    team.commit({"NOTES.md": "Moved on\n"})
    landing = await team.land(run)
    assert (landing.landed, landing.tests.passed, landing.verified) == ([run.run_id], 1, False)
    revised = await team.revise(run, "Rename mean to average", allow_breaking=True)
    assert (revised.status, revised.verified) == ("succeeded", False)
    assert "code that ran on import may no longer run" in revised.proof.reason


@pytest.mark.slow
async def test_a_move_that_loses_an_effect_only_on_the_new_target_is_not_verified(team):
    team.commit({"hooks.py": HOOKS.replace("@hook\n", ""), "test_hooks.py": GREETS})
    run = await team.run("Move greet to greetings.py", allow_breaking=True)
    team.commit({"hooks.py": HOOKS})
    landing = await team.land(run)
    assert (run.verified, landing.landed, landing.verified) == (True, [run.run_id], False)
