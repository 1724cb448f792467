"""What a summary says about a landing or a batch."""

from orchestrator.impact.models import Record
from volks.protocol.lineage import Rejection
from volks.protocol.state import Run


class BatchRow(Record):
    run_id: str
    intent: str
    result: str
    """`landed` or `rejected`; for a run that has not got so far, its status, `pending` or `skipped`."""
    proof: str | None
    tokens: int
    cost: float | None
    on_top_of: str | None


def landed_runs(run: Run) -> list[str]:
    return run.landing.run_ids if run.landing and run.status == "succeeded" else []


def queued_runs(run: Run) -> list[str]:
    return run.landing.run_ids if run.landing and run.status != "succeeded" else []


def rejected_runs(run: Run) -> list[Rejection]:
    return run.landing.rejected if run.landing else []


def batch_rows(run: Run) -> list[BatchRow]:
    if not run.batch:
        return []
    landed, rejected = landed_runs(run), {each.run_id for each in rejected_runs(run)}
    rows = []
    for run_id, member in run.batch.members.items():
        result: str = member.status
        if run_id in landed:
            result = "landed"
        elif run_id in rejected and result == "succeeded":
            result = "rejected"
        elif run.is_final and result in ("pending", "running"):
            result = "skipped" if result == "pending" else "cancelled"
        spent = member.model_dump(include={"proof", "tokens", "cost"})
        rows.append(BatchRow(run_id=run_id, intent=member.item.intent, result=result, on_top_of=member.after, **spent))
    return rows
