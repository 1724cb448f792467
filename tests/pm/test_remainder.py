"""Runs in which a model or coding agent goes on from a draft."""

import pytest

from tests.support.manager import Manager, broken, subjects, task, task_ids
from volks.protocol.messages import Approve, Hold


def drafted(*, lead=False, **assessment):
    manager = Manager(attempts=2)
    tasks = [task("T1", step="migrate"), task("T2", lead=lead)]
    manager.plan(tasks, [("T2", "T1")], engine="draft", later_engine="command", draft="d", **assessment)
    return manager


def orders(manager):
    return [(each.payload["engine"], each.payload["draft"]) for each in manager.sent if each.subject == "task"]


def test_only_the_steps_take_the_draft_and_only_an_agents_edit_is_guarded():
    for changed in (False, True):
        manager = drafted()
        manager.result("T1")
        manager.result("T2", changed=changed)
        manager.gate()
        assert orders(manager) == [("draft", "d"), ("command", None)]
        last_check = [each for each in manager.sent if each.subject == "verify"][-1]
        assert (manager.run.status, last_check.payload["guard_tests"]) == ("succeeded", changed)


@pytest.mark.parametrize("outcome", ["refused", "denied"])
def test_a_refactoring_stands_although_the_agent_fails_on_the_uses_in_doubt(outcome):
    manager = drafted()
    manager.result("T1")
    assert subjects(manager.result("T2", outcome)) == ["integrate"]


def test_a_mixed_request_fails_if_only_its_exact_part_was_done():
    manager = drafted(lead=True)
    manager.result("T1")
    manager.result("T2", changed=False)
    assert manager.run.status == "failed"


def test_failing_tests_go_back_to_the_agent_and_not_to_the_draft():
    manager = drafted()
    manager.result("T1")
    manager.result("T2", changed=False)
    assert task_ids(manager.gate(new_failures=["T1.py::test_it"])) == ["T2"]


def test_approving_the_draft_does_not_approve_what_the_agent_breaks():
    manager = drafted(hold=Hold(kind="breaking", reasons=["old goes"]))
    manager.tell(Approve())
    manager.result("T1", check=False)
    assert task_ids(manager.interfaces(breaks=[broken("old")])) == ["T2"]
    manager.result("T2", check=False)
    manager.interfaces(breaks=[broken("old"), broken("other")])
    manager.gate(breaks=[broken("old"), broken("other")])
    assert (manager.run.status, len(manager.run.hold.reasons)) == ("blocked", 1)
