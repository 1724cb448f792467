"""Keeps a backlog from harming the runs in it: what finishes a run goes first, and waiting costs a run no time."""

from bus import CXPMessage, RunActivity
from volks.protocol.messages import OPERATOR, Deadline
from volks.protocol.planning import AssessImpact
from volks.protocol.state import Run
from volks.protocol.tasks import TaskOrder

_SHORTEST_EXTENSION = 30
_SHORTEST_SHARE = 0.1


def in_its_lane(message: CXPMessage) -> CXPMessage:
    """New work, and tasks for a model or an agent, wait their turn. Checks and drafted tasks never wait for those."""
    if message.recipient == OPERATOR:
        return message
    is_open_ended = message.subject == TaskOrder.subject and not message.payload.get("draft")
    waits_its_turn = is_open_ended or message.subject == AssessImpact.subject
    return message.model_copy(update={"express": not waits_its_turn})


def counting_from(deadline: CXPMessage, activity: RunActivity) -> CXPMessage:
    return deadline.model_copy(update={"payload": deadline.payload | {"worked": activity.worked}})


def extension(run: Run, deadline: Deadline, activity: RunActivity, timeout: float) -> float | None:
    """The seconds after which to look again, if the run has time left because it was not being worked on."""
    left = timeout - (activity.worked - deadline.worked)
    # One pending message is the deadline itself. With no other, nothing would ever happen again.
    if run.status != "running" or deadline.clock != run.clock or left <= 0 or activity.pending <= 1:
        return None
    # A run that queues with a second to spare must not fill its log with deadlines.
    return max(left, min(_SHORTEST_EXTENSION, _SHORTEST_SHARE * timeout))


def timeout_reason(run: Run, timeout: float) -> str:
    reason = f"The run took longer than run_timeout, {timeout:g} s"
    if not run.patches:
        return reason
    return f"{reason}. Its finished tasks are kept, untested: see `volks diff {run.run_id}`"
