"""The PM as a pure function: a run and a message give the next run and the messages to send."""

from collections.abc import Callable
from typing import Any

from bus import CXPMessage, RejectedError
from volks.config.settings import Settings
from volks.pm import backlog, batch, gate, landing, limits, planning, schedule
from volks.pm.step import Step
from volks.protocol.batch import CollisionsFound, QueuePinned, RunReported
from volks.protocol.gate import Integrated, InterfacesChecked, TestsChecked
from volks.protocol.landing import Combined
from volks.protocol.messages import (
    Approve,
    Cancel,
    Deadline,
    DeliveryFailed,
    Implement,
    Payload,
    Resume,
    ScopeReview,
    SourcePinned,
)
from volks.protocol.planning import ImpactAssessed, PlanChecked
from volks.protocol.state import Run, Stage
from volks.protocol.tasks import LimitOver, TaskActivity, TaskOrder, TaskResult


def advance(run: Run | None, message: CXPMessage, settings: Settings) -> Step:
    """Leaves `run` as it is. A message that comes too late, or twice, changes nothing."""
    if message.subject not in _PAYLOADS:
        raise RejectedError(f"U:PM does not handle the subject {message.subject!r}")
    payload = _PAYLOADS[message.subject].read(message)
    if run is None and not isinstance(payload, ScopeReview | Implement | Cancel | DeliveryFailed | Resume):
        raise RejectedError(f"there is no run {message.correlation_id}")
    run = run.model_copy(deep=True) if run else Run(run_id=message.correlation_id, created_at=message.created_at)
    step = Step(run, message, settings)
    handler = _HANDLERS.get((message.subject, None))
    if not handler and run.status == "running":
        handler = _HANDLERS.get((message.subject, run.stage))
    if handler and not run.is_final:
        handler(step, payload)
        landing.take_repair(step)
    return step


def _begin_with_many(step: Step, request: Implement) -> None:
    if not request.source or not (request.queue or request.batch):
        raise RejectedError("U:PM takes only a landing or a batch, with its source; an intent goes to U:BA")
    planning.open_run(step, request)
    if request.queue:
        landing.begin(step, request.queue)
    else:
        batch.begin(step, request.batch)


def _approve(step: Step, approval: Approve) -> None:
    run = step.run
    if not run.hold or approval.hold not in (None, run.holds):
        return
    plan_again = bool(approval.target or approval.deprecate) and run.stage == "assessment"
    if run.hold.kind in ("unsure", "refused") and not plan_again:
        return
    hold, run.hold, run.status = run.hold, None, "running"
    step.start_clock()
    if plan_again:
        planning.plan_again(step, approval)
    elif run.stage == "assessment":
        planning.go_ahead(step)
    elif run.stage == "tasks":
        schedule.accept_breaks(step)
    elif run.stage == "landing":
        landing.accept(step, hold)
    else:
        gate.accept(step, hold)


def _cancel(step: Step, _: Cancel) -> None:
    step.finish("cancelled", "Cancelled by the operator")


def _resume(step: Step, _: Resume) -> None:
    # The time during which nothing was running does not count against the run.
    if step.run.status == "running":
        step.start_clock()


def _time_is_up(step: Step, deadline: Deadline) -> None:
    # While a batch waits for its runs, each of them has a clock of its own.
    if step.run.status == "running" and step.run.stage != "batch" and deadline.clock == step.run.clock:
        step.run.timed_out = True
        step.finish("failed", backlog.timeout_reason(step.run, step.settings.run_timeout))


def _delivery_failed(step: Step, failure: DeliveryFailed) -> None:
    reason = f"{failure.recipient} could not handle {failure.failed_subject}: {failure.reason}"
    if failure.failed_subject == TaskOrder.subject and failure.task_id:
        schedule.give_up(step, failure.task_id, failure.attempts, reason)
    elif failure.failed_subject in _STEPS or step.run.stage == "analysis":
        step.finish("failed", reason)


_ROUTES: list[tuple[type[Payload], Stage | None, Callable[[Step, Any], None]]] = [
    (ScopeReview, "analysis", planning.review_scope),
    (SourcePinned, "source", planning.take_source),
    (ImpactAssessed, "assessment", planning.take_assessment),
    (TaskResult, "tasks", limits.take_result),
    (LimitOver, "tasks", limits.go_on),
    (TaskActivity, None, limits.take_activity),
    (PlanChecked, "tasks", schedule.take_plan),
    (InterfacesChecked, "tasks", schedule.take_interfaces),
    (Integrated, "integration", gate.take_integration),
    (TestsChecked, "verification", gate.take_tests),
    (InterfacesChecked, "verification", gate.take_interfaces),
    (Implement, "analysis", _begin_with_many),
    (CollisionsFound, "batch", batch.take_collisions),
    (RunReported, "batch", batch.take_report),
    (QueuePinned, "batch", batch.take_queue),
    (Combined, "landing", landing.take_combination),
    (InterfacesChecked, "landing", landing.take_interfaces),
    (TestsChecked, "landing", landing.take_tests),
    (Approve, None, _approve),
    (Cancel, None, _cancel),
    (Resume, None, _resume),
    (Deadline, None, _time_is_up),
    (DeliveryFailed, None, _delivery_failed),
]
_PAYLOADS = {payload.subject: payload for payload, _, _ in _ROUTES}
_HANDLERS = {(payload.subject, stage): handler for payload, stage, handler in _ROUTES}
# A run cannot go on without these, while a stray message must not end it.
_REQUESTS = ("assess_impact", "check_plan", "integrate", "verify", "find_collisions", "combine")
_STEPS = {*_REQUESTS, *(payload.subject for payload, stage, _ in _ROUTES if stage and payload is not Implement)}
