import pytest

from orchestrator.impact.models import BreakingType
from orchestrator.impact.planner.schedule import plan_of
from tests.support.manager import Manager, broken, subjects, task, task_ids
from volks.protocol.gate import BrokenCaller, Integrated
from volks.protocol.lineage import Revision
from volks.protocol.messages import Approve
from volks.protocol.planning import ImpactAssessed, PlanChecked

USERS = [f"user{number}.py" for number in range(8)]


def callers(entity, *paths):
    return [
        BrokenCaller(path=path, line=3, is_test="test" in path, entity=entity, origin="a.py", detail="changed")
        for path in paths
    ]


def led(**options):
    pm = Manager()
    pm.plan([task("T1", "a.py", lead=True)], options=options)
    return pm


def test_a_small_change_is_one_task_and_its_interfaces_are_checked_once():
    pm = led()
    assert subjects(pm.result("T1", files=["elsewhere.py"])) == ["integrate"]
    pm.tell(Integrated(commit="b" * 40))
    assert [each.recipient for each in pm.sent if each.subject == "verify"] == ["U:Ar", "U:Qa"]
    assert task_ids(pm.sent) == ["T1"]


def test_broken_callers_become_one_task_for_each_worker_and_each_is_told_its_lines():
    pm = led(allow_breaking=True)
    pm.result("T1", check=False)
    wave = pm.interfaces(breaks=[broken("f")], broken_callers=callers("f", *USERS))
    assert [len(each.payload["task"]["target_files"]) for each in wave] == [2, 2, 2, 2]
    assert [(each["path"], each["line"]) for each in wave[0].payload["broken_callers"]] == [
        ("user0.py", 3),
        ("user1.py", 3),
    ]


def test_a_wave_waits_for_approval_which_also_covers_what_follows_from_the_break():
    pm = led()
    pm.result("T1", check=False)
    assert subjects(pm.interfaces(breaks=[broken("f")], broken_callers=callers("f", "b.py"))) == ["approval_required"]
    assert task_ids(pm.tell(Approve())) == ["T2"]
    pm.result("T2", check=False)
    breaks = [broken("f"), broken("g")]
    assert task_ids(pm.interfaces(breaks=breaks, causes={"g": ["f"]}, broken_callers=callers("g", "c.py"))) == ["T3"]
    pm.result("T3", check=False)
    sent = pm.interfaces(breaks=[*breaks, broken("h")], broken_callers=callers("h", "d.py"))
    assert subjects(sent) == ["approval_required"]
    assert "h" in pm.run.hold.reasons[0].split()


def test_the_next_wave_does_not_wait_for_the_rest_of_this_one():
    pm = led(allow_breaking=True)
    pm.result("T1", check=False)
    assert task_ids(pm.interfaces(broken_callers=callers("f", "b.py", "c.py"))) == ["T2", "T3"]
    pm.result("T2", check=False)
    assert task_ids(pm.interfaces(broken_callers=callers("f", "c.py") + callers("g", "d.py"))) == ["T4"]
    assert pm.run.tasks["T3"].status == "running"


def test_a_new_use_gets_a_task_only_once_no_other_task_can_supply_what_it_lacks():
    pm = Manager()
    pm.plan([task("T1", "a.py"), task("T2", "b.py")])
    new_use = broken("f").model_copy(update={"type": BreakingType.BROKEN_USE, "detail": "changed", "public": False})
    found = {"breaks": [new_use], "broken_callers": callers("f", "a.py")}
    pm.result("T1", check=False)
    assert task_ids(pm.interfaces(**found)) == []
    assert task_ids(pm.result("T2", check=False)) == []
    assert task_ids(pm.interfaces(**found)) == ["T3"]


@pytest.mark.parametrize(("edits", "tasks"), [(True, 3), (False, 2)])
def test_a_caller_that_stays_broken_is_tried_again_only_once_and_only_after_an_edit(edits, tasks):
    pm = led(allow_breaking=True)
    while pm.run.stage == "tasks":
        running = next(each.id for each in pm.run.tasks.values() if each.status == "running")
        pm.result(running, changed=edits or running == "T1", check=False)
        if pm.run.checking_interfaces:
            pm.interfaces(broken_callers=callers("f", "b.py"))
    assert len(pm.run.tasks) == tasks


def test_tests_that_must_be_migrated_go_to_the_tester():
    pm = led(allow_breaking=True)
    pm.result("T1", check=False)
    assert [each.recipient for each in pm.interfaces(broken_callers=callers("f", "b.py", "test_b.py"))] == [
        "U:Cd",
        "U:Qa",
    ]


def test_the_leads_plan_is_carried_out_in_its_order_even_if_it_reuses_an_id():
    pm = led()
    assert subjects(pm.result("T1", proposed_plan="{}")) == ["check_plan"]
    plan = plan_of([task("T1", "b.py"), task("T2", "c.py")], {"T1": [], "T2": ["T1"]})
    [first] = pm.tell(PlanChecked(plan=plan))
    [second] = pm.result(first.payload["task_id"])
    assert [each.payload["task"]["target_files"] for each in (first, second)] == [["b.py"], ["c.py"]]


def test_a_bad_plan_goes_back_to_the_lead_once():
    pm = led()
    pm.result("T1", proposed_plan="{")
    [again] = pm.tell(PlanChecked(error="Bad plan: no JSON"))
    assert "Bad plan: no JSON" in again.payload["feedback"]
    assert len(again.payload["patches"]) == 1
    pm.result("T1", changed=False, proposed_plan="{")
    pm.tell(PlanChecked(error="Bad plan: still no JSON"))
    assert (pm.run.status, "still no JSON" in pm.run.reason) == ("failed", True)


def test_the_leads_second_plan_counts_although_its_callers_have_got_tasks_meanwhile():
    pm = led(allow_breaking=True)
    pm.result("T1", proposed_plan="{", check=False)
    pm.interfaces(broken_callers=callers("f", "b.py"))
    assert (task_ids(pm.tell(PlanChecked(error="Bad plan"))), list(pm.run.tasks)) == (["T1"], ["T1", "T2"])
    assert "check_plan" in subjects(pm.result("T1", changed=False, proposed_plan="{}"))
    assert task_ids(pm.tell(PlanChecked(plan=plan_of([task("rest", "c.py")], {"rest": []})))) == ["rest"]


def revising(intent="Also take None", **fields):
    pm = Manager()
    pm.review(allow_breaking=True)
    pm.run.intent = intent
    pm.run.revision = Revision(chain=["r0"], base="0" * 40, patch="earlier", files=["a.py"], **fields)
    (order,) = pm.tell(ImpactAssessed(tasks=[task("T1", "docs/guess.py", lead=True)], engine="model"))
    return pm, order.payload["task"]["target_files"]


def test_a_revisions_lead_starts_from_the_earlier_files_unless_its_words_name_one():
    assert [revising()[1], revising("Tidy guess.py")[1]] == [["a.py", "docs/guess.py"], ["docs/guess.py"]]


def test_a_revision_adapts_the_callers_that_an_unfinished_run_broke():
    pm, _ = revising(has_succeeded=False)
    (asked,) = pm.result("T1", check=False)
    assert asked.payload["source"]["commit"] == "0" * 40
    assert task_ids(pm.interfaces(broken_callers=callers("f", "b.py"))) == ["T2"]
    assert subjects(pm.result("T2")) == ["integrate"]
