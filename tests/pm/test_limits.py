from datetime import UTC, datetime, timedelta

import pytest

from orchestrator.testing.models import Proof
from tests.support.manager import Manager, subjects, task, task_ids
from volks.config.settings import Settings
from volks.protocol.messages import Patch
from volks.protocol.tasks import Limit, LimitOver, TaskActivity, TaskResult

HALF = Patch(task_id="T1", digest="half", files=["T1.py"])


def started(*names, **settings):
    manager = Manager(**settings)
    manager.plan([task(name) for name in names or ["T1"]])
    return manager


def limit(manager, hours=None, **fields):
    """Interrupts T1, and gives the seconds for which it waits."""
    now = datetime.now(UTC)
    met = Limit(reason="Usage limit", resets_at=None if hours is None else now + timedelta(hours=hours))
    attempts = manager.run.tasks["T1"].attempts
    manager.tell(TaskResult(task_id="T1", outcome="limited", attempts=attempts, summary="", limit=met, **fields))
    return [round((time - now).total_seconds()) for time, _ in manager.step.timers]


def test_a_limit_waits_for_its_reset_keeps_the_work_and_spends_no_attempt():
    manager = started(attempts=1)
    for _ in range(3):
        assert limit(manager, hours=5, patch=HALF, tokens=10) == [5 * 3600]
        assert (manager.step.messages, manager.run.patches) == ([], [])
        assert "half" in manager.run.digests()
        (order,) = manager.tell(LimitOver(task_id="T1"))
        assert (order.attempt, order.payload["unfinished"]["digest"]) == (1, "half")
    assert manager.tell(LimitOver(task_id="T1")) == []
    assert subjects(manager.result("T1")) == ["integrate"]
    assert (manager.run.tokens, manager.run.tasks["T1"].unfinished) == (30, None)


@pytest.mark.parametrize(("hours", "expected"), [(None, [30, 60, 120, 240, 480, 900, 900]), (-1, [1, 2, 4])])
def test_without_a_reset_to_come_the_waits_grow(hours, expected):
    manager, waits = started(), []
    for _ in expected:
        waits += limit(manager, hours)
        manager.tell(LimitOver(task_id="T1"))
    assert waits == expected


def test_other_tasks_go_on_meanwhile_and_the_run_waits_for_the_limited_one():
    manager = started("T1", "T2")
    limit(manager, hours=1)
    assert (manager.result("T2"), manager.run.status) == ([], "running")
    assert task_ids(manager.tell(LimitOver(task_id="T1"))) == ["T1"]


def test_waiting_is_bounded():
    manager = started(limit_wait=3 * 3600)
    limit(manager, hours=2)
    manager.tell(LimitOver(task_id="T1"))
    assert (limit(manager, hours=2), manager.run.status) == ([], "failed")
    assert manager.run.reason.endswith("limit_wait, 10800 s. Usage limit")


def test_a_refused_key_ends_the_run_at_once():
    manager = started("T1", "T2")
    assert subjects(manager.result("T1", "denied", summary="Not logged in")) == ["run_finished"]
    assert (manager.run.reason, [each.status for each in manager.run.tasks.values()]) == (
        "Not logged in",
        ["failed", "skipped"],
    )


def test_money_is_shared_out_added_up_and_bounded():
    manager = started("T1", "T2", cost_budget=3)
    assert [order.payload["cost_budget"] for order in manager.sent[-2:]] == [1.5, 1.5]
    manager.result("T1", cost=1.25)
    (retry,) = manager.result("T2", "failed", cost=1)
    assert retry.payload["cost_budget"] == 0.75
    manager.result("T2", "failed", cost=1)
    assert manager.run.reason == "The run spent $3.25; cost_budget is $3.00"


def test_a_cost_budget_that_cannot_be_watched_is_pointed_out():
    manager = started(cost_budget=3)
    manager.result("T1", tokens=10)
    assert (manager.run.cost, [warning.code for warning in manager.run.warnings]) == (None, ["COST_UNKNOWN"])


def test_a_coding_agent_has_the_larger_token_budget_unless_one_is_set():
    given = [{}, {"coder_command": "claude"}, {"coder_command": "claude", "token_budget": 5}]
    assert [Settings(**each).token_budget for each in given] == [10**6, 10**8, 5]


def test_activity_is_shown_only_while_the_task_works():
    manager = started("T1", "T2")
    manager.tell(TaskActivity(task_id="T1", text="Read a.py"))
    assert manager.run.tasks["T1"].activity == "Read a.py"
    manager.result("T1")
    manager.tell(TaskActivity(task_id="T1", text="Late"))
    assert manager.run.tasks["T1"].activity is None


def test_an_attempt_that_fails_costs_neither_the_tasks_feedback_nor_its_earlier_edits():
    manager = started()
    manager.result("T1")
    manager.gate(new_failures=["test_a"])
    limit(manager, hours=1, patch=HALF)
    manager.tell(LimitOver(task_id="T1"))
    (retry,) = manager.result("T1", "failed", summary="It crashed")
    assert all(text in retry.payload["feedback"] for text in ("test_a", "It crashed"))
    assert retry.payload["unfinished"]["digest"] == "half"


@pytest.mark.parametrize(("cost", "outcome"), [(3, None), (1, "denied"), (1, "failed")])
def test_a_finished_change_stands_when_no_test_can_be_paid_for(cost, outcome):
    manager = started(cost_budget=3)
    manager.result("T1", cost=cost, summary="Rounded it")
    unproven = Proof(level="unproven", reason="No test.")
    sent = manager.gate(verified=False, proof=unproven, files_for_proof=["test_a.py"])
    if outcome:
        assert sent[0].payload["earlier"] == ["T1: Rounded it"]
        manager.result("T2", outcome, cost=2)
    manager.gate(verified=False, proof=unproven)
    assert (manager.run.status, manager.run.tasks["T2"].status) == ("succeeded", "failed")
