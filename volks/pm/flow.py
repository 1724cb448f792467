"""The PM as a pure function: a run and a message give the next run and the messages to send."""

from collections.abc import Callable
from typing import Any

from bus import CXPMessage, RejectedError
from volks import messages
from volks.messages import Approve, Cancel, Deadline, DeliveryFailed, Payload, Resume, ScopeReview
from volks.pm import gate, planning, schedule
from volks.pm.turn import Turn
from volks.run import Run, Stage
from volks.settings import Settings


def advance(run: Run | None, message: CXPMessage, settings: Settings) -> Turn:
    """Leaves `run` as it is. A message that comes too late, or twice, changes nothing."""
    if message.subject not in _HANDLERS:
        raise RejectedError(f"U:PM does not handle the subject {message.subject!r}")
    payload_type, stage, handler = _HANDLERS[message.subject]
    payload = payload_type.read(message)
    if run is None and not isinstance(payload, ScopeReview | Cancel | DeliveryFailed | Resume):
        raise RejectedError(f"there is no run {message.correlation_id}")
    run = run.model_copy(deep=True) if run else Run(run_id=message.correlation_id, created_at=message.created_at)
    turn = Turn(run, message, settings)
    if not run.is_final and (stage is None or (stage == run.stage and run.status == "running")):
        handler(turn, payload)
    return turn


def _approve(turn: Turn, approval: Approve) -> None:
    run = turn.run
    if not run.hold or approval.hold not in (None, run.holds):
        return
    plan_again = bool(approval.target or approval.deprecate) and run.stage == "assessment"
    if run.hold.kind in ("unsure", "refused") and not plan_again:
        return
    hold, run.hold, run.status = run.hold, None, "running"
    turn.start_clock()
    if plan_again:
        planning.plan_again(turn, approval)
    elif run.stage == "assessment":
        planning.go_ahead(turn)
    else:
        gate.accept(turn, hold)


def _cancel(turn: Turn, _: Cancel) -> None:
    turn.finish("cancelled", "Cancelled by the operator")


def _resume(turn: Turn, _: Resume) -> None:
    # The time during which nothing was running does not count against the run.
    if turn.run.status == "running":
        turn.start_clock()


def _time_is_up(turn: Turn, deadline: Deadline) -> None:
    if turn.run.status == "running" and deadline.clock == turn.run.clock:
        turn.finish("failed", f"The run took longer than run_timeout, {turn.settings.run_timeout:g} s")


def _delivery_failed(turn: Turn, failure: DeliveryFailed) -> None:
    reason = f"{failure.recipient} could not handle {failure.failed_subject}: {failure.reason}"
    if failure.failed_subject == messages.TaskOrder.subject and failure.task_id:
        schedule.give_up(turn, failure.task_id, failure.attempts, reason)
    elif failure.failed_subject in _STEPS or turn.run.stage == "analysis":
        turn.finish("failed", reason)


_ROUTES: list[tuple[type[Payload], Stage | None, Callable[[Turn, Any], None]]] = [
    (ScopeReview, "analysis", planning.review_scope),
    (messages.SourcePinned, "source", planning.take_source),
    (messages.ImpactAssessed, "assessment", planning.take_assessment),
    (messages.TaskResult, "tasks", schedule.take_result),
    (messages.Integrated, "integration", gate.take_integration),
    (messages.TestsChecked, "verification", gate.take_tests),
    (messages.InterfacesChecked, "verification", gate.take_interfaces),
    (Approve, None, _approve),
    (Cancel, None, _cancel),
    (Resume, None, _resume),
    (Deadline, None, _time_is_up),
    (DeliveryFailed, None, _delivery_failed),
]
_HANDLERS = {route[0].subject: route for route in _ROUTES}
# A run cannot go on without these, while a stray message must not end it.
_STEPS = {"assess_impact", "integrate", "verify", *(route[0].subject for route in _ROUTES if route[1])}
