"""Gives a run that does not fit into a landing to the coder, as an ordinary task."""

from orchestrator.impact.models import AgentTask
from volks.engines.registry import open_ended_engine
from volks.pm import budgets, schedule
from volks.pm.step import Step
from volks.protocol.landing import Landing, Placement, Problem, Repair, Rework
from volks.protocol.planning import ImpactAssessed
from volks.protocol.state import Task

_LONGEST_INTENT = 2_000
_KEEP_BOTH = "Both must hold afterwards. Do not undo either, and do not weaken or remove a test of the earlier work."
_MARKERS = "Where a file has conflict markers, `target` is the earlier work and `incoming` is the change to fit in."


def may_offer(step: Step, landing: Landing, run_id: str, problem: Problem) -> bool:
    has_coder = open_ended_engine(step.settings) is not None
    return has_coder and (run_id, problem) not in landing.offered and not budgets.exceeded(step)


def resolve(step: Step, landing: Landing, placement: Placement) -> None:
    landing.offered.append((placement.run_id, "conflict"))
    found = [f"{path}: {reason}" for path, reason in placement.conflicts.items()]
    feedback = "\n".join(["The two conflict. Resolve each of these.", _MARKERS, *found])
    _send(step, landing, placement, f"Conflict in {'; '.join(found)}", feedback)


def repair(step: Step, landing: Landing, placement: Placement) -> None:
    landing.offered.append((placement.run_id, "failure"))
    feedback = f"The two were merged, but do not work together.\n{landing.complaint}\n\n{landing.output}"
    _send(step, landing, placement, landing.complaint, feedback)


def conclude(step: Step, landing: Landing) -> str | None:
    """Records what the coder did. Gives the reason to reject the run, if that is nothing."""
    run, repair = step.run, landing.repair
    assert repair
    landing.repair, task = None, run.tasks[repair.task_id]
    mended = [patch for patch in run.patches if patch.task_id == task.id]
    if task.status == "failed":
        return f"{repair.complaint}. The coder failed: {task.summary}"
    if not mended:
        return f"{repair.complaint}. The coder changed nothing"
    landing.reworks[repair.run_id] = repair.rework.model_copy(update={"mended": mended})
    return None


def _send(step: Step, landing: Landing, placement: Placement, complaint: str, feedback: str) -> None:
    run = step.run
    assert placement.patch
    earlier = landing.placements[: landing.placements.index(placement)]
    onto = landing.patches[: len(earlier)]
    task_id = run.free_task_id()
    rework = Rework(onto=onto, given=placement.patch, mended=[], conflicts=placement.conflicts)
    landing.repair = Repair(run_id=placement.run_id, task_id=task_id, complaint=complaint, rework=rework)
    spec = AgentTask(
        task_id=task_id,
        description=f"Fit the change of run {placement.run_id} in with the earlier work",
        target_files=list(placement.conflicts or placement.patch.files),
        agent_type="U:Cd",
        priority=1,
    )
    run.tasks[task_id] = Task(spec=spec, feedback=feedback, notes=_intents(landing, placement, earlier))
    run.assessment = ImpactAssessed(engine=open_ended_engine(step.settings))
    run.patches, run.tests, run.interfaces = [*onto, placement.patch], None, None
    schedule.dispatch(step)


def _intents(landing: Landing, placement: Placement, earlier: list[Placement]) -> dict[str, str]:
    """For a conflict, only the runs that changed its files. A failure may come from any."""
    files = set(placement.conflicts)
    others = [each.run_id for each in earlier if each.patch and (not files or files.intersection(each.patch.files))]
    work = [f"- {landing.queued(run_id).intent[:_LONGEST_INTENT]}" for run_id in others]
    work.append("- Whatever the target branch has gained meanwhile, which `git log` shows")
    return {
        "The change to fit in was asked for with": landing.queued(placement.run_id).intent,
        "The earlier work was asked for with": "\n".join([*work, "", _KEEP_BOTH]),
    }
