import pytest

from orchestrator.errors import InputError
from tests.support.landing import STATS, fix
from tests.support.repos import git
from volks.cli.render.landing import next_commands

NONE = "swap('stats.py', 'def low(xs):\\n    ys = list(xs)', 'def low(xs):\\n    ys = list(xs or [])')\n"
NONE_TEST = "case('none', 'stats.low(None) == 0')"
BREAK_MEAN = "\nswap('stats.py', 'sum(xs) /', 'sum(xs) + 1 /')"


async def test_a_revision_builds_on_the_run_and_on_a_person_s_commit(team):
    first = await team.run(*fix("low"))
    added = team.commit({"NOTES.md": "By hand\n"}, on=first.branch)
    second = await team.revise(first, "Also handle None", NONE + NONE_TEST)
    assert (second.status, second.parent, second.verified) == ("succeeded", first.run_id, True)
    assert git(team.repo, "rev-parse", f"{second.branch}^") == added
    assert [len(proof.tests) for proof in (second.proof, second.tests.step_proof)] == [2, 1]
    assert team.holds(second.branch, "stats.low([]) == stats.low(None) == 0")
    assert all(text in team.prompts()[-1] for text in ("Also handle None", first.intent, "+    return ys[0] if ys"))
    assert (await team.broker.status(first.run_id)).revisions == [second.run_id]
    git(team.repo, "merge", "-q", "--ff-only", first.branch)
    assert not (await team.broker.status(second.run_id)).target_moved


@pytest.mark.slow
async def test_the_first_run_s_test_is_no_proof_of_the_new_step(team):
    first = await team.run(*fix("low"))
    second = await team.revise(first, "Also handle None", NONE)
    assert (second.status, second.verified) == ("succeeded", False)
    assert "for the new step" in second.proof.reason
    assert [task.agent_type for task in second.tasks] == ["U:Cd", "U:Qa"]


@pytest.mark.slow
async def test_a_revision_may_not_drop_the_earlier_test_unseen(team):
    first = await team.run(*fix("low"))
    second = await team.revise(
        first, "Also handle None", NONE + "swap('test_stats.py', 'test_low_0', 'low_0')\n" + NONE_TEST
    )
    assert second.hold.kind == "tests_lost"


@pytest.mark.slow
async def test_what_a_failed_run_broke_must_be_mended_by_its_revision(team):
    intent, script = fix("low")
    failed = await team.run(intent, script + BREAK_MEAN)
    assert failed.status == "failed"
    unmended = await team.revise(failed, "Also handle None", NONE + NONE_TEST)
    assert (unmended.status, "test_mean" in unmended.reason) == ("failed", True)
    mended = await team.revise(failed, "Leave mean alone", "swap('stats.py', '+ 1 /', '/')")
    assert mended.verified
    assert "test_mean" in team.prompts()[-1].partition("Why the last run stopped")[2]


@pytest.mark.slow
async def test_a_failed_run_can_be_finished_by_hand_and_landed(team):
    intent, script = fix("low")
    failed = await team.run(intent, script + BREAK_MEAN)
    git(team.repo, *next_commands(failed)["Finish it by hand"].split()[3:], "--quiet")
    team.commit({"stats.py": (team.repo / "stats.py").read_text().replace("+ 1 /", "/")}, on=f"volks/{failed.run_id}")
    landed = await team.land(failed)
    assert team.holds(landed.branch, "stats.low([]) == 0")


@pytest.mark.slow
async def test_revising_a_waiting_run_does_not_get_round_its_approval(team):
    intent, script = fix("low")
    waiting = await team.run(intent, script + "\nswap('stats.py', 'def span(xs)', 'def span(xs, unit)')")
    assert waiting.hold.kind == "breaking"
    second = await team.revise(waiting, "Also handle None", NONE + NONE_TEST)
    assert second.hold.kind == "breaking"
    await team.broker.approve(second.run_id)
    assert (await team.broker.wait(second.run_id)).verified


@pytest.mark.slow
async def test_a_revision_adapts_the_untested_caller_that_a_waiting_run_broke(team):
    team.commit({"report.py": "from stats import span\n\n\ndef width(xs):\n    return span(xs)\n"})
    intent, script = fix("low")
    waiting = await team.run(intent, script + "\nswap('stats.py', 'def span(xs)', 'def span(xs, unit)')")
    adapt = "if os.environ['VOLKS_TASK_FILES'] == 'report.py': swap('report.py', 'span(xs)', 'span(xs, 1)'); sys.exit()"
    second = await team.revise(waiting, "Also handle None", f"{adapt}\n{NONE}{NONE_TEST}")
    assert (second.hold.kind, second.tasks[0].target_files[:2]) == ("breaking", ["stats.py", "test_stats.py"])
    await team.broker.approve(second.run_id)
    second = await team.broker.wait(second.run_id)
    assert (second.verified, "span(xs, 1)" in team.show(second.branch, "report.py")) == (True, True)


@pytest.mark.slow
async def test_a_revision_can_be_a_refactoring(team):
    first = await team.run(*fix("low"))
    second = await team.revise(first, "Rename low to lowest", allow_breaking=True)
    assert (second.proof.level, second.tests.step_proof.level) == ("proven", "preserved")
    assert team.holds(second.branch, "stats.lowest([]) == 0")


@pytest.mark.slow
async def test_a_run_can_start_from_any_commit(team):
    git(team.repo, "branch", "release")
    tip = team.commit({"stats.py": STATS + "\n\nOLD = 1\n"}, on="release")
    run = await team.run(*fix("low"), base="release")
    assert git(team.repo, "rev-parse", f"{run.branch}^") == tip


async def test_the_edits_of_an_agent_that_was_cut_off_can_be_revised(team):
    intent, script = fix("low")
    failed = await team.run(intent, script + "\nsys.exit('Credit balance is too low')")
    assert (failed.status, failed.branch, failed.changed_files) == ("failed", None, ["stats.py", "test_stats.py"])
    second = await team.revise(failed, "Also handle None", NONE + NONE_TEST)
    assert (second.verified, len(second.proof.tests)) == (True, 2)


async def test_bad_requests_are_refused_before_anything_starts(team):
    with pytest.raises(InputError, match="not a branch, tag or commit"):
        await team.broker.submit("Fix low", base="--all")
    with pytest.raises(InputError, match="cannot go with another base"):
        await team.broker.submit("Fix low", base="main", include_uncommitted=True)
    with pytest.raises(InputError, match="There is no run"):
        await team.broker.revise("nosuchrun", "More")
    with pytest.raises(InputError, match="There is no run"):
        await team.broker.land(["nosuchrun"])
