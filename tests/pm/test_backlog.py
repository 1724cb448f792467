import pytest

from bus import RunActivity
from tests.support.manager import Manager, task
from volks.pm.backlog import extension, in_its_lane
from volks.protocol.messages import Deadline


@pytest.mark.parametrize(
    ("worked", "pending", "expected"),
    [(50, 2, 1000), (450, 2, 600), (1049, 2, 30), (1050, 2, None), (50, 1, None)],
    ids=["only queued", "partly worked", "nearly out of time", "out of time", "nothing would ever happen"],
)
def test_a_deadline_is_put_off_by_the_time_that_nobody_worked_on_the_run(worked, pending, expected):
    manager = Manager()
    manager.review()
    deadline = Deadline(clock=manager.run.clock, worked=50)
    assert extension(manager.run, deadline, RunActivity(worked, pending), timeout=1000) == expected


@pytest.mark.parametrize("draft", [None, "digest"])
def test_new_work_and_open_ended_tasks_wait_their_turn_and_the_rest_does_not(draft):
    manager = Manager()
    manager.plan([task("T1")], draft=draft, engine="draft" if draft else "model")
    manager.result("T1")
    lanes = {sent.subject: in_its_lane(sent).express for sent in manager.sent}
    assert (lanes.pop("assess_impact"), lanes.pop("task")) == (False, bool(draft))
    assert set(lanes.values()) == {True}
