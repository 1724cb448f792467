import pytest

from bus import RejectedError
from tests.support.manager import SOURCE, Manager, broken, subjects, task, task_ids
from volks.protocol.messages import Approve, Cancel, Deadline, DeliveryFailed, Hold, Resume, SourcePinned
from volks.protocol.planning import ImpactAssessed

BREAKING = {"hold": Hold.for_breaks([broken("f")]), "breaks": [broken("f")]}


def failure(subject, **fields):
    return DeliveryFailed(recipient="U:Ar", subject=subject, reason="boom", attempts=4, **fields)


def test_scope_review_becomes_an_impact_request():
    [request] = Manager().review()
    assert (request.recipient, request.subject, request.payload["intent"]) == ("U:Ar", "assess_impact", "Do it")


def test_a_run_without_a_commit_asks_the_operator_for_one():
    pm = Manager()
    assert subjects(pm.review(source=None)) == ["source_needed"]
    assert subjects(pm.tell(SourcePinned(source=SOURCE))) == ["assess_impact"]
    assert pm.tell(SourcePinned(source=SOURCE)) == []


def test_a_breaking_change_waits_for_approval():
    pm = Manager()
    [asked] = pm.plan([task("T1")], **BREAKING)
    assert (asked.recipient, pm.run.status) == ("U:Ox", "blocked")
    assert "ERR-007" in asked.payload["reasons"][0]
    assert task_ids(pm.tell(Approve())) == ["T1"]


def test_allow_breaking_needs_no_approval():
    assert task_ids(Manager().plan([task("T1")], options={"allow_breaking": True}, **BREAKING)) == ["T1"]


def test_a_repeated_approval_does_not_approve_a_later_hold():
    pm = Manager()
    pm.plan([task("T1")], options={"review": True}, **BREAKING)
    pm.tell(Approve(hold=1))
    pm.result("T1")
    pm.gate()
    assert pm.tell(Approve(hold=1)) == []
    assert pm.run.hold.kind == "review"


def test_an_unsure_run_needs_a_target_whatever_else_is_allowed():
    pm = Manager()
    pm.plan([], options={"allow_breaking": True}, hold=Hold(kind="unsure", reasons=["two of them"]))
    assert pm.tell(Approve()) == []
    [again] = pm.tell(Approve(target="a.py::f"))
    assert again.payload["options"]["target"] == "a.py::f"


@pytest.mark.parametrize(
    ("given", "status", "words"),
    [
        ({"engine": None}, "planned", "VOLKS_MODEL"),
        ({"engine": None, **BREAKING}, "planned", "--coder-command"),
        ({"options": {"plan_only": True}, **BREAKING}, "planned", ""),
        ({"refusal": "the name is taken"}, "failed", "taken"),
    ],
)
def test_a_run_that_cannot_or_need_not_work_ends_at_once(given, status, words):
    pm = Manager()
    assert subjects(pm.plan([task("T1")], **given)) == ["run_finished"]
    assert (pm.run.status, pm.run.branch) == (status, None)
    assert words in (pm.run.reason or "")


def test_a_cancel_that_overtakes_the_analyst_wins():
    pm = Manager()
    pm.tell(Cancel())
    assert pm.review() == []
    assert pm.run.status == "cancelled"


def test_only_the_latest_deadline_of_a_running_run_counts():
    pm = Manager()
    pm.plan([task("T1")], **BREAKING)
    pm.tell(Deadline(clock=1))
    pm.tell(Approve())
    pm.tell(Resume())
    pm.tell(Deadline(clock=2))
    assert pm.run.status == "running"
    pm.tell(Deadline(clock=3))
    assert (pm.run.status, pm.run.tasks["T1"].status) == ("failed", "skipped")


def test_a_dead_letter_ends_the_run_unless_it_was_a_stray():
    pm = Manager()
    pm.review()
    assert pm.tell(failure("gossip")) == []
    pm.tell(failure("assess_impact"))
    assert (pm.run.status, "boom" in pm.run.reason) == ("failed", True)


def test_a_message_for_no_run_is_rejected():
    with pytest.raises(RejectedError, match="no run"):
        Manager().tell(ImpactAssessed())


def test_the_state_that_was_given_is_left_as_it_is():
    pm = Manager()
    pm.plan([task("T1")])
    before, stored = pm.run, pm.run.model_dump_json()
    pm.result("T1")
    assert before.model_dump_json() == stored != pm.run.model_dump_json()
