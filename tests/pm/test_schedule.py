import random
from itertools import combinations, permutations

import pytest

from tests.support.manager import Manager, subjects, task
from volks.protocol.messages import DeliveryFailed
from volks.protocol.state import Run


def test_every_ready_task_goes_out_at_once_to_its_own_volk():
    sent = Manager().plan([task("T1"), task("T2"), task("T3", agent="U:Qa"), task("T4")], [("T4", "T1")])
    assert [(each.recipient, each.payload["task_id"]) for each in sent] == [
        ("U:Cd", "T1"),
        ("U:Cd", "T2"),
        ("U:Qa", "T3"),
    ]


@pytest.mark.parametrize("order", list(permutations(["T1", "T2", "T3"])))
def test_results_are_joined_once_in_any_order(order):
    pm = Manager()
    pm.plan([task(name) for name in sorted(order)])
    assert [subjects(pm.result(name)) for name in order] == [[], [], ["integrate"]]
    assert pm.result(order[0]) == []
    assert [patch.task_id for patch in pm.run.patches] == list(order)


def test_a_task_starts_from_its_predecessors_work():
    pm = Manager()
    pm.plan([task("T1"), task("T2")], [("T2", "T1")])
    [order] = pm.result("T1", summary="Added f")
    assert (order.payload["patches"][0]["task_id"], order.payload["earlier"]) == ("T1", ["T1: Added f"])


def test_a_failed_task_is_retried_three_times_and_then_its_dependents_stop():
    pm = Manager()
    pm.plan([task("T1"), task("T2"), task("T3")], [("T2", "T1")])
    for attempt in (2, 3, 4):
        [retry] = pm.result("T1", "failed", summary="ERR-010 Timed out")
        assert (retry.attempt, retry.payload["feedback"]) == (attempt, "ERR-010 Timed out")
        assert pm.step.retries == [retry]
    assert pm.result("T1", "failed") == []
    assert subjects(pm.result("T3")) == ["run_finished"]
    assert [each.status for each in pm.run.tasks.values()] == ["failed", "skipped", "done"]


def test_the_bus_and_the_manager_draw_on_one_budget_of_attempts():
    pm = Manager()
    pm.plan([task("T1")])
    assert subjects(pm.result("T1", "failed", attempts=4)) == ["run_finished"]


def test_a_refusal_or_a_dead_letter_is_not_retried():
    pm = Manager()
    pm.plan([task("T1"), task("T2")])
    pm.result("T1", "refused")
    pm.tell(DeliveryFailed(recipient="U:Cd", subject="task", reason="its consumer died", attempts=4, task_id="T2"))
    assert pm.run.status == "failed"
    assert "T1 failed after 1 attempt:" in pm.run.reason
    assert "consumer died" in pm.run.reason


def test_a_task_that_only_asks_for_anothers_file_is_queued_until_that_is_free():
    pm = Manager()
    pm.plan([task("T1", "a.py"), task("T2", "b.py")])
    assert pm.result("T1", "needs_files", changed=False, needed_files=["b.py"]) == []
    [order] = pm.result("T2")
    assert order.payload["task"]["target_files"] == ["a.py", "b.py"]


def test_work_in_files_that_no_task_owns_is_kept_at_once():
    pm = Manager()
    pm.plan([task("T1", "a.py"), task("T2", "b.py")])
    assert pm.result("T1", files=["a.py", "free.py"]) == []
    assert (pm.run.tasks["T1"].status, pm.run.patches[0].files) == ("done", ["a.py", "free.py"])


def test_work_in_a_running_tasks_file_is_kept_if_that_task_leaves_the_file_alone():
    pm = Manager()
    pm.plan([task("T1", "a.py"), task("T2", "b.py", "c.py")])
    pm.result("T1", files=["a.py", "b.py"])
    assert pm.run.patches == []
    assert subjects(pm.result("T2", files=["c.py"])) == ["integrate"]
    assert [patch.task_id for patch in pm.run.patches] == ["T2", "T1"]


@pytest.mark.parametrize("first", ["T1", "T2"])
def test_after_a_real_collision_the_task_starts_again_with_its_diff_and_the_reason(first):
    pm = Manager()
    pm.plan([task("T1", "a.py"), task("T2", "b.py")])
    ends = {"T1": lambda: pm.result("T1", files=["a.py", "b.py"]), "T2": lambda: pm.result("T2")}
    ends.pop(first)()
    [order] = ends.popitem()[1]()
    assert (order.payload["task_id"], [each["task_id"] for each in order.payload["patches"]]) == ("T1", ["T2"])
    assert order.payload["earlier_diff"] in pm.run.digests()
    assert "another task changed b.py" in order.payload["feedback"]
    assert subjects(pm.result("T1")) == ["integrate"]


def test_a_run_in_which_no_task_changed_anything_has_failed():
    pm = Manager()
    pm.plan([task("T1")])
    pm.result("T1", changed=False)
    assert pm.run.status == "failed"


@pytest.mark.parametrize("outcome", ["done", "failed"])
def test_the_token_budget_stops_further_work(outcome):
    pm = Manager(token_budget=100)
    [order] = pm.plan([task("T1"), task("T2")], [("T2", "T1")])
    assert order.payload["token_budget"] == 100
    assert subjects(pm.result("T1", outcome, tokens=100)) == ["run_finished"]
    assert "token_budget" in pm.run.reason


@pytest.mark.parametrize("seed", range(40))
def test_any_run_ends_once_and_its_running_tasks_never_share_a_file(seed):
    chance = random.Random(seed)
    names, files = [f"T{number}" for number in range(6)], [f"{letter}.py" for letter in "abcdefg"]
    dependencies = [(later, earlier) for earlier, later in combinations(names, 2) if chance.random() < 0.2]
    pm = Manager()
    pm.plan([task(name, *chance.sample(files, 2)) for name in names], dependencies)
    while not pm.run.is_final:
        pm.run = Run.load(pm.run.model_dump_json().encode())
        running = [each for each in pm.run.tasks.values() if each.status == "running"]
        owned = [path for each in running for path in each.spec.target_files]
        assert len(owned) == len(set(owned))
        assert all(pm.run.tasks[other].status == "done" for each in running for other in each.waits_for)
        if not running:
            pm.gate(new_failures=["test_x"] if chance.random() < 0.5 else [])
            continue
        outcome = chance.choices(["done", "failed", "needs_files"], [6, 1, 1])[0]
        pm.result(chance.choice(running).id, outcome, files=chance.sample(files, 2), needed_files=files[:1])
    assert subjects(pm.sent).count("run_finished") == 1
    assert max(each.attempts for each in pm.run.tasks.values()) <= 4
