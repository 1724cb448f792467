"""Runs a batch: each intent is a run of its own, and those that succeed are landed."""

from volks.pm import budgets, landing
from volks.pm.step import Step
from volks.protocol.batch import (
    Batch,
    CollisionsFound,
    FindCollisions,
    Member,
    QueueNeeded,
    QueuePinned,
    RunReported,
    RunsNeeded,
)
from volks.protocol.lineage import BatchItem, Rejection
from volks.protocol.messages import OPERATOR


def begin(step: Step, items: list[BatchItem]) -> None:
    run = step.run
    run.stage, run.batch = "batch", Batch(members={item.run_id: Member(item=item) for item in items})
    step.send("U:Ar", FindCollisions(source=step.source, items=items, options=run.options))


def take_collisions(step: Step, found: CollisionsFound) -> None:
    earlier: set[str] = set()
    for run_id, member in _batch(step).members.items():
        member.after = found.after[run_id] if found.after.get(run_id) in earlier else None
        earlier.add(run_id)
    _proceed(step)


def take_report(step: Step, report: RunReported) -> None:
    member = _batch(step).members.get(report.run_id)
    if not member or member.status != "running" or report.status == "running":
        return
    member.status, member.reason, member.proof = report.status, report.reason, report.proof
    member.tokens, member.cost = report.tokens, report.cost
    budgets.add(step.run, report.tokens, report.cost)
    _proceed(step)


def take_queue(step: Step, pinned: QueuePinned) -> None:
    batch = _batch(step)
    if not batch.needs_queue:
        return
    batch.needs_queue = False
    if not (pinned.source and pinned.queue):
        step.finish("failed", pinned.error)
        return
    step.run.source = pinned.source
    step.start_clock()
    named = {each.run_id for each in pinned.queue.runs} | {each.run_id for each in pinned.queue.rejected}
    unstarted = [
        Rejection(run_id=run_id, reason=member.reason or "It was not started")
        for run_id, member in batch.members.items()
        if run_id not in named
    ]
    landing.begin(step, pinned.queue.model_copy(update={"rejected": [*pinned.queue.rejected, *unstarted]}))


def _batch(step: Step) -> Batch:
    assert step.run.batch
    return step.run.batch


def _proceed(step: Step) -> None:
    """No more run at once than there are coders, so that the budgets are looked at before each starts."""
    batch = _batch(step)
    if spent := budgets.exceeded(step):
        for member in batch.having("pending"):
            member.status, member.reason = "skipped", f"It was not started. {spent}"
    room = step.settings.workers - len(batch.having("running"))
    ready = [member for member in batch.having("pending") if _is_ready(batch, member)][: max(room, 0)]
    for member in ready:
        member.status = "running"
    if ready:
        step.send(OPERATOR, RunsNeeded(run_ids=[member.item.run_id for member in ready]))
    elif not batch.having("running") and not batch.needs_queue:
        batch.needs_queue = True
        started = [run_id for run_id, member in batch.members.items() if member.status != "skipped"]
        step.send(OPERATOR, QueueNeeded(run_ids=started))


def _is_ready(batch: Batch, member: Member) -> bool:
    return not member.after or batch.members[member.after].status not in ("pending", "running")
