"""The PM's part in landings and batches, driven by hand."""

import math

import pytest

from orchestrator.testing.models import Proof
from tests.support.manager import SOURCE, Manager, broken, subjects
from volks.protocol import gate
from volks.protocol.batch import CollisionsFound, QueuePinned, RunReported
from volks.protocol.gate import Integrated, InterfacesChecked
from volks.protocol.landing import Combined, Placement
from volks.protocol.lineage import Accepted, BatchItem, Change, Queue, QueuedRun
from volks.protocol.messages import Approve, Deadline, Implement, Patch

CHANGE = Change(base="a" * 40, commits=["b" * 40])
PROVEN = Proof(level="proven", tests=["t"], reason="Proven by t.")


def queued(run_id, **fields):
    return QueuedRun(
        run_id=run_id, intent=run_id, changes=[CHANGE], **{"tests": [f"t.py::{run_id}"], "is_verified": True, **fields}
    )


def land(runs, fails=lambda ids: False, breaks=(), manager=None, coder="refused", **options):
    """Answers for U:Ar and U:Qa until the landing rests. Gives the manager, and the runs of each test run."""
    manager, tested = manager or Manager(), []
    sent = manager.tell(Implement(requirements="Land", source=SOURCE, queue=Queue(runs=runs), options=options))
    while manager.run.status == "running":
        (message,) = sent
        if message.subject == "combine":
            ids = [each["run_id"] for each in message.payload["runs"]]
            patches = [Patch(task_id=each, digest=each, files=["a.py"]) for each in ids]
            placements = [
                Placement(run_id=each.task_id, patch=each, tests=[f"t.py::{each.task_id}"]) for each in patches
            ]
            sent = manager.tell(Combined(placements=placements, result=Integrated(commit="c" * 40)))
        elif message.subject == "task":
            sent = manager.result(message.payload["task_id"], coder)
        elif message.recipient == "U:Ar":
            sent = manager.tell(InterfacesChecked(test_files=[], breaks=list(breaks)))
        else:
            tested.append([patch["task_id"] for patch in message.payload["patches"]])
            assert message.payload["required_tests"] == [f"t.py::{each}" for each in tested[-1]]
            failures = ["t.py::x"] if fails(set(tested[-1])) else []
            sent = manager.tell(gate.TestsChecked(verified=not failures, new_failures=failures, proof=PROVEN))
    return manager, tested


SIXTEEN = [queued(f"r{number}") for number in range(16)]


def test_a_sound_queue_is_tested_once():
    manager, tested = land(SIXTEEN)
    assert (manager.run.verified, len(tested)) == (True, 1)


def test_the_tests_are_told_of_a_changed_module_that_nothing_imports():
    manager = Manager()
    manager.tell(Implement(requirements="Land", source=SOURCE, queue=Queue(runs=[queued("r")])))
    placement = Placement(run_id="r", patch=Patch(task_id="r", digest="r", files=["plugin.py"]))
    manager.tell(Combined(placements=[placement], result=Integrated(commit="c" * 40)))
    (verify,) = manager.tell(InterfacesChecked(test_files=[], unimported=["plugin.py"]))
    assert (verify.recipient, verify.payload["unimported"]) == ("U:Qa", ["plugin.py"])


@pytest.mark.parametrize("culprit", [1, 6, 15])
def test_the_later_of_two_that_clash_is_found_in_few_test_runs(culprit):
    manager, tested = land(SIXTEEN, lambda ids: {"r0", f"r{culprit}"} <= ids)
    assert [each.run_id for each in manager.run.landing.rejected] == [f"r{culprit}"]
    assert manager.run.landing.run_ids in tested
    assert len(tested) <= math.log2(16) + 2


def test_every_run_is_either_landed_or_rejected():
    manager, _ = land(SIXTEEN, lambda ids: bool(ids & {"r0", "r7", "r8"}))
    landing = manager.run.landing
    assert ([each.run_id for each in landing.rejected], len(landing.run_ids)) == (["r0", "r7", "r8"], 13)


def test_a_landing_of_which_nothing_is_left_fails():
    manager, _ = land(SIXTEEN[:2], bool)
    assert (manager.run.status, manager.run.branch, len(manager.run.landing.rejected)) == ("failed", None, 2)


@pytest.mark.parametrize("coder", ["refused", "denied"])
def test_a_coder_that_fails_costs_only_its_run(coder):
    manager = Manager(coder_command="agent")
    land(SIXTEEN[:3], lambda ids: bool(ids & {"r0", "r1"}), manager=manager, coder=coder)
    assert (manager.run.status, manager.run.landing.run_ids) == ("succeeded", ["r2"])
    assert subjects(manager.sent).count("task") == 2


def test_a_landing_is_no_better_verified_than_its_runs():
    manager, _ = land([queued("a"), queued("b", is_verified=False)])
    assert (manager.run.status, manager.run.verified) == ("succeeded", False)
    assert "b came without proof" in manager.run.proof.reason


def test_a_test_that_only_follows_a_rename_is_no_proof_of_a_landing():
    manager = Manager()
    manager.tell(Implement(requirements="Land", source=SOURCE, queue=Queue(runs=[queued("a")])))
    patch = Patch(task_id="a", digest="a", files=["a.py"])
    manager.tell(Combined(placements=[Placement(run_id="a", patch=patch, tests=["own"], refactored=["t.py"])]))
    manager.tell(InterfacesChecked(test_files=[]))
    manager.tell(gate.TestsChecked(verified=True, proof=PROVEN.model_copy(update={"tests": ["renamed", "own"]})))
    assert (manager.run.proof.tests, manager.run.verified) == (["own"], True)


def test_only_a_break_that_no_run_was_allowed_waits():
    runs = [queued("a", accepted=Accepted(breaks=["old"]))]
    assert land(runs, breaks=[broken("old")])[0].run.status == "succeeded"
    manager, _ = land(runs, breaks=[broken("old"), broken("other")])
    assert [reason.split()[2] for reason in manager.run.hold.reasons] == ["other"]
    manager.tell(Approve())
    assert manager.run.status == "succeeded"


def batch(count, after=(), **settings):
    manager = Manager(**settings)
    items = [BatchItem(run_id=f"r{number}", intent="Do it") for number in range(count)]
    manager.tell(Implement(requirements="Batch", source=SOURCE, batch=items))
    return manager, needed(manager.tell(CollisionsFound(after=dict(after))))


def needed(sent):
    return [(message.subject, *message.payload["run_ids"]) for message in sent]


def test_a_batch_fills_its_coders_and_stacks_what_collides():
    manager, first = batch(4, {"r1": "r0", "r2": "r1"}, slots=1)
    assert first == [("runs_needed", "r0", "r3")]
    assert needed(manager.tell(RunReported(run_id="r0", status="succeeded"))) == [("runs_needed", "r1")]
    assert manager.tell(RunReported(run_id="r0", status="succeeded")) == []
    assert needed(manager.tell(RunReported(run_id="r1", status="blocked"))) == [("runs_needed", "r2")]
    assert manager.run.batch.base_run(manager.run.batch.members["r2"]) == "r0"
    assert manager.tell(RunReported(run_id="r3", status="failed")) == []
    assert needed(manager.tell(RunReported(run_id="r2", status="succeeded"))) == [
        ("queue_needed", "r0", "r1", "r2", "r3")
    ]


def test_a_batch_starts_no_run_past_its_budget_and_lands_what_it_has():
    manager, _ = batch(2, {"r1": "r0"}, cost_budget=1)
    assert needed(manager.tell(RunReported(run_id="r0", status="succeeded", cost=1.5))) == [("queue_needed", "r0")]
    assert subjects(manager.tell(QueuePinned(source=SOURCE, queue=Queue(runs=[queued("r0")])))) == ["combine"]
    assert "cost_budget" in manager.run.landing.rejected[0].reason


def test_a_batch_s_clock_does_not_run_while_its_runs_work():
    manager, _ = batch(1)
    manager.tell(Deadline(clock=manager.run.clock))
    assert manager.run.status == "running"
