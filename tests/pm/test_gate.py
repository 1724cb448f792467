import pytest

from orchestrator.testing.models import ChangedExpectation, Proof
from tests.support.manager import Manager, broken, subjects, task, task_ids
from volks.protocol import gate
from volks.protocol.gate import Integrated, InterfacesChecked
from volks.protocol.messages import Approve, Hold


def at_the_gate(tasks=None, **plan):
    pm, tasks = Manager(), tasks or [task("T1")]
    pm.plan(tasks, **plan)
    if pm.run.hold:
        pm.tell(Approve())
    for each in tasks:
        pm.result(each.task_id)
    return pm


def test_the_interface_check_is_made_once_and_chooses_the_tests():
    pm = Manager()
    pm.plan([task("T1")], engine="draft")
    pm.result("T1")
    assert [each.recipient for each in pm.tell(Integrated(commit="b" * 40))] == ["U:Ar"]
    [verify] = pm.tell(InterfacesChecked(test_files=["test_a.py"]))
    assert (verify.recipient, verify.payload["test_files"]) == ("U:Qa", ["test_a.py"])
    [finished] = pm.gate()
    assert finished.payload == {"status": "succeeded", "verified": True, "branch": "volks/run1", "reason": None}


def test_a_failure_goes_back_to_the_task_that_it_names_with_the_output():
    pm = at_the_gate([task("T1", "a.py"), task("T2", "b.py"), task("T3", "test_c.py", agent="U:Qa")])
    [order] = pm.gate(new_failures=["test_x"], output="b.py:3: KeyError")
    assert order.payload["task_id"] == "T2"
    assert "KeyError" in order.payload["feedback"]


def test_a_failure_that_names_only_a_test_also_goes_to_the_code():
    pm = at_the_gate([task("T1", "a.py"), task("T2", "test_c.py", agent="U:Qa")])
    assert task_ids(pm.gate(new_failures=["test_x"], output="test_c.py:3: AssertionError")) == ["T1", "T2"]


def test_a_failing_new_test_goes_back_to_the_coder_that_wrote_nothing():
    pm = Manager()
    pm.plan([task("T1", "a.py"), task("T2", "test_c.py", agent="U:Qa")])
    pm.result("T1", changed=False)
    pm.result("T2")
    assert task_ids(pm.gate(new_failures=["test_x"], output="test_c.py:3: AssertionError")) == ["T1", "T2"]


def test_a_branch_with_tests_and_none_of_the_planned_code_says_so():
    pm = Manager()
    pm.plan([task("T1"), task("T2", agent="U:Qa")])
    pm.result("T1", changed=False)
    pm.result("T2")
    pm.gate()
    assert [warning.code for warning in pm.run.warnings] == ["ONLY_TESTS"]


def test_repairs_are_bounded():
    pm = at_the_gate()
    for _ in range(2):
        assert task_ids(pm.gate(new_failures=["test_x"])) == ["T1"]
        pm.result("T1")
    pm.gate(new_failures=["test_x"])
    assert (pm.run.status, pm.run.branch, pm.run.verified) == ("failed", None, False)


def test_a_repair_that_changed_nothing_is_not_asked_for_again():
    pm = at_the_gate()
    pm.gate(new_failures=["test_x"])
    pm.result("T1", changed=False)
    assert subjects(pm.gate(new_failures=["test_x"])) == ["run_finished"]


def test_a_draft_is_not_sent_back_because_it_would_come_out_the_same():
    assert subjects(at_the_gate(engine="draft").gate(new_failures=["test_x"])) == ["run_finished"]


def test_only_a_break_that_was_not_approved_waits():
    pm = at_the_gate(hold=Hold.for_breaks([broken("f")]), breaks=[broken("f")])
    [asked] = pm.gate(breaks=[broken("f"), broken("g")])
    assert [" g " in reason for reason in asked.payload["reasons"]] == [True]
    pm.tell(Approve())
    assert pm.run.status == "succeeded"


def test_allow_breaking_does_not_excuse_a_lost_test():
    pm = at_the_gate(options={"allow_breaking": True})
    assert task_ids(pm.gate(lost=["test_x"])) == ["T1"]
    pm.result("T1", changed=False)
    pm.gate(lost=["test_x"])
    assert (pm.run.hold.kind, pm.run.branch) == ("tests_lost", None)


def test_review_holds_the_branch_until_approval():
    pm = at_the_gate(options={"review": True})
    pm.gate()
    assert (pm.run.status, pm.run.branch) == ("blocked", None)
    pm.tell(Approve())
    assert pm.run.branch == "volks/run1"


UNPROVEN = {
    "verified": False,
    "proof": Proof(level="unproven", reason="Not proven: no test fails without the change."),
    "files_for_proof": ["test_a.py"],
}
PROVEN = Proof(level="proven", tests=["test_a.py::test"], reason="Proven.")


def edit(old="total(1) == 1", new="total(1) == 2"):
    return ChangedExpectation(tests=["test_a.py::test"], path="test_a.py", old=old, new=new)


def test_missing_proof_is_asked_for_once_with_the_reason():
    pm = at_the_gate()
    [order] = pm.gate(**UNPROVEN)
    assert (order.recipient, order.payload["task"]["target_files"]) == ("U:Qa", ["test_a.py"])
    assert order.payload["feedback"].startswith("Not proven: no test fails")
    pm.result("T2")
    pm.gate(**UNPROVEN)
    assert (pm.run.status, pm.run.verified, len(pm.run.tasks)) == ("succeeded", False, 2)


@pytest.mark.parametrize("outcome", ["done", "refused"])
def test_if_no_test_comes_of_it_the_verdict_stands_and_nothing_runs_again(outcome):
    pm = at_the_gate()
    pm.tell(Integrated(commit="b" * 40, changes="c"))
    pm.tell(gate.TestsChecked(**UNPROVEN))
    pm.result("T2", outcome, changed=False)
    assert subjects(pm.tell(Integrated(commit="d" * 40, changes="c"))) == ["run_finished"]
    assert (pm.run.status, pm.run.result.commit) == ("succeeded", "b" * 40)


def test_a_test_that_was_asked_for_and_fails_goes_to_the_coder_alone():
    pm = at_the_gate()
    pm.gate(**UNPROVEN)
    pm.result("T2")
    assert task_ids(pm.gate(new_failures=["test_a.py::test"])) == ["T1"]


def test_require_proof_fails_a_run_that_is_not_verified():
    pm = at_the_gate(engine="draft", options={"require_proof": True})
    pm.gate(**UNPROVEN)
    assert (pm.run.status, pm.run.reason.startswith("Not proven")) == ("failed", True)


def test_a_changed_expectation_goes_straight_to_a_person():
    pm = at_the_gate()
    assert subjects(pm.gate(proof=PROVEN, changed=[edit()])) == ["approval_required"]
    assert (pm.run.hold.kind, pm.run.verified, pm.run.proof.level) == ("tests_changed", False, "unproven")
    pm.tell(Approve())
    assert (pm.run.status, pm.run.verified, pm.run.proof.level) == ("succeeded", True, "proven")


def test_an_approval_does_not_cover_an_edit_that_comes_later():
    pm = at_the_gate()
    pm.gate(changed=[edit()], **UNPROVEN)
    pm.tell(Approve())
    pm.result("T2")
    pm.gate(proof=PROVEN, changed=[edit(), edit(new="True")])
    assert (pm.run.status, len(pm.run.hold.reasons)) == ("blocked", 1)


@pytest.mark.parametrize(("new", "status"), [("amount(1) == 1", "succeeded"), ("amount(1) == 2", "blocked")])
def test_tests_that_only_follow_an_approved_rename_need_no_second_approval(new, status):
    pm = at_the_gate(hold=Hold.for_breaks([broken("Cart.total")]), breaks=[broken("Cart.total")])
    pm.gate(proof=PROVEN, changed=[edit(new=new)])
    assert pm.run.status == status
