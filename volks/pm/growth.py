"""The plan grows from the real diff: by what the lead proposes, and by the callers that a task has broken."""

from orchestrator.impact.models import AgentTask, BreakingChange, BreakingType, ParallelPlan
from orchestrator.impact.planner.batches import in_batches
from orchestrator.impact.wording import listed
from volks.pm import revision
from volks.pm.step import Step
from volks.protocol.gate import BrokenCaller, InterfacesChecked, Verify
from volks.protocol.planning import CheckPlan, PlanChecked
from volks.protocol.state import Run, Task


def propose_plan(step: Step, plan: str) -> None:
    step.run.checking_plan = True
    step.send("U:Ar", CheckPlan(source=step.source, patches=step.run.patches, plan=plan))


def take_plan(step: Step, checked: PlanChecked) -> None:
    """A bad plan goes back to the lead once. After that, the run would be only a part of what was asked."""
    run = step.run
    run.checking_plan = False
    lead = run.lead
    assert lead
    if checked.plan:
        run.plan_was_taken = True
        _add_plan(run, checked.plan, lead)
    elif run.plan_was_returned:
        lead.status, lead.summary = "failed", checked.error or ""
    else:
        run.plan_was_returned = True
        lead.status = "pending"
        lead.feedback = f"{checked.error}. Your edits were kept. Write the plan again, or do the rest yourself."


def check_interfaces(step: Step) -> None:
    run = step.run
    assert run.assessment
    run.checking_interfaces = True
    request = Verify(source=step.source, patches=run.patches, fan_out=run.assessment.fan_out)
    step.send("U:Ar", revision.of_the_whole(run, request) if revision.takes_over_callers(run) else request)


def take_interfaces(run: Run, checked: InterfacesChecked) -> None:
    if revision.takes_over_callers(run):
        # The earlier work was checked as one more patch, and is no part of this run's commits.
        checked = checked.model_copy(update={"patches": checked.patches - 1, "edited": []})
    run.interfaces, run.checking_interfaces = checked, False
    if run.is_drafted and run.assessment and run.assessment.hold:
        # The draft was accepted with all that it breaks. What an agent adds to it was not.
        run.approved_names += [change.entity for change in checked.breaks]
    while following := _following_approved_breaks(run, checked):
        run.approved_names += following


def unapproved_breaks(run: Run) -> list[BreakingChange]:
    if not run.interfaces or run.options.allow_breaking or "breaking" in run.approved_holds:
        return []
    return [change for change in run.interfaces.breaks if change.entity not in run.approved_names]


def add_wave(step: Step) -> None:
    """Gives the broken callers to new tasks. One whose file has an unfinished task is left to that task."""
    run = step.run
    unfinished = [task for task in run.tasks.values() if task.status in ("pending", "running")]
    owned = {path for task in unfinished for path in task.spec.target_files}
    # Since the check, another task may have mended it.
    changed = run.files_changed_since(run.checked_patches)
    callers = [each for each in broken_callers(run) if each.path not in owned | changed and _is_worth_a_task(run, each)]
    if unfinished or changed:
        # What a new call or import lacks may be another task's to add.
        callers = [each for each in callers if not _is_new_use(run, each)]
    for path, entity in {(each.path, each.entity) for each in callers}:
        run.assigned_callers.setdefault(path, []).append(entity)
    for files in in_batches((each.path for each in callers), step.settings.workers, step.settings.max_tasks):
        _add_task_for(run, [each for each in callers if each.path in files])


def broken_callers(run: Run) -> list[BrokenCaller]:
    return run.interfaces.broken_callers if run.interfaces else []


def _is_new_use(run: Run, caller: BrokenCaller) -> bool:
    breaks = run.interfaces.breaks if run.interfaces else []
    return any(each.type is BreakingType.BROKEN_USE and each.detail == caller.detail for each in breaks)


def _is_worth_a_task(run: Run, caller: BrokenCaller) -> bool:
    """A task that edited the file may have missed a line. One that left it alone has judged that it is not broken."""
    times = run.assigned_callers.get(caller.path, []).count(caller.entity)
    return times == 0 or (times == 1 and caller.path in run.files_changed_since(0))


def _following_approved_breaks(run: Run, checked: InterfacesChecked) -> list[str]:
    approved = set(run.approved_names)
    return [name for name, causes in checked.causes.items() if name not in approved and approved.intersection(causes)]


def _add_task_for(run: Run, callers: list[BrokenCaller]) -> None:
    origins = {each.origin for each in callers}
    providers = list(dict.fromkeys(patch.task_id for patch in run.patches if origins.intersection(patch.files)))
    spec = AgentTask(
        task_id=run.free_task_id(),
        description=f"Adapt the callers of {listed(sorted({each.entity for each in callers}), 2)}",
        target_files=list(dict.fromkeys(each.path for each in callers)),
        agent_type="U:Qa" if all(each.is_test for each in callers) else "U:Cd",
        priority=1 + max((run.tasks[task_id].spec.priority for task_id in providers), default=0),
    )
    run.tasks[spec.task_id] = Task(spec=spec, waits_for=providers)


def _add_plan(run: Run, plan: ParallelPlan, lead: Task) -> None:
    ids = {}
    for spec in plan.ordered_tasks:
        ids[spec.task_id] = run.free_task_id() if spec.task_id in run.tasks else spec.task_id
        placed = spec.model_copy(update={"task_id": ids[spec.task_id], "priority": spec.priority + 1})
        run.tasks[placed.task_id] = Task(spec=placed, waits_for=[lead.id])
    for then, first in plan.dependencies:
        run.tasks[ids[then]].waits_for.append(ids[first])
