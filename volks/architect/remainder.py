"""The task that a model or coding agent gets after a refactoring: the uses in doubt, or the rest of the request."""

from collections.abc import Sequence

from orchestrator.changes.changeset import ChangeSet
from orchestrator.changes.refactorings.sequence import Refactored
from orchestrator.impact.models import AgentTask, ParallelPlan, Refactoring
from orchestrator.impact.planner.refactoring import summarise
from orchestrator.impact.planner.schedule import Job, plan_of, schedule

_LONGEST_HINT = 1_000
_JUDGE_EACH = (
    "The request has been carried out, except at these lines, whose meaning could not be worked out. "
    "Adapt each that uses what was changed, leave the others as they are, and change nothing else."
)


def settling_task(refactored: Refactored) -> AgentTask | None:
    if not refactored.left:
        return None
    return AgentTask(
        task_id="",
        description="Adapt the uses that were left in doubt",
        target_files=sorted(refactored.left),
        agent_type="U:Cd",
        priority=0,
        hints=[_JUDGE_EACH, *_doubts(refactored)],
    )


def exact_plan(refactorings: Sequence[Refactoring], draft: ChangeSet) -> ParallelPlan:
    return schedule([[Job(summarise(refactorings), sorted(draft.after), "U:Cd", "migrate")]], 1)


def lead_after(lead: AgentTask, refactored: Refactored, draft: ChangeSet) -> AgentTask:
    """The lead task, for the files as the refactoring leaves them."""
    gone = {path for path, file in draft.after.items() if file is None}
    files = [path for path in lead.target_files if path not in gone]
    done = "What earlier tasks did is in the files already, so the places below may have other names now."
    return lead.model_copy(update={"target_files": files, "hints": [done, *lead.hints, *_doubts(refactored)]})


def followed_by(plan: ParallelPlan, task: AgentTask) -> ParallelPlan:
    """Gives the task the next id."""
    tasks = plan.ordered_tasks
    last = task.model_copy(update={"task_id": f"T{len(tasks) + 1}"})
    waits = {each.task_id: [first for then, first in plan.dependencies if then == each.task_id] for each in tasks}
    waits[last.task_id] = [each.task_id for each in tasks if each.priority == tasks[-1].priority]
    return plan_of([*tasks, last], waits).model_copy(update={"checkpoints": plan.checkpoints})


def _doubts(refactored: Refactored) -> list[str]:
    return [notice.message[:_LONGEST_HINT] for notice in refactored.notices if notice.code == "UNCERTAIN_USE"]
