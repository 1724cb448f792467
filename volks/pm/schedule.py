"""Hands out tasks and takes their results. Two tasks that run at the same time never own the same file."""

from pathlib import PurePosixPath

from bus import CXPMessage
from orchestrator.text import counted
from volks.pm import budgets, collisions, growth
from volks.pm.step import Step
from volks.protocol.gate import Integrate, InterfacesChecked
from volks.protocol.messages import Hold
from volks.protocol.planning import PlanChecked
from volks.protocol.state import Run, Task
from volks.protocol.tasks import TaskOrder, TaskResult

_LIKELIEST_TESTS = 10


def dispatch(step: Step) -> None:
    """Sends every task that is ready; when none is left, moves on to integration or ends the run."""
    run = step.run
    run.stage = "tasks"
    collisions.settle(run)
    if step.engine.open_ended and not (run.failed_tasks or run.landing):
        _follow_the_diff(step)
    ready = _claim_ready_tasks(step)
    if ready and (spent := budgets.exceeded(step)):
        stop(step, ready, spent)
    elif run.checking_interfaces or run.checking_plan or run.running_tasks:
        step.messages += [_next_attempt(step, task) for task in ready]
    else:
        _join(step)


def take_result(step: Step, task: Task, result: TaskResult) -> None:
    """For an attempt that came to its own end. `limits` takes the others."""
    run = step.run
    task.last_failure = None
    run.warnings += result.warnings
    if result.outcome == "done" or (result.outcome == "needs_files" and result.patch):
        collisions.take_work(run, task, result.patch)
        if task.spec.lead and result.proposed_plan and not run.plan_was_taken:
            growth.propose_plan(step, result.proposed_plan)
    elif result.outcome == "refused" or task.attempts >= step.settings.attempts:
        task.status = "failed"
    elif result.outcome == "needs_files":
        task.own(result.needed_files)
        task.status = "pending"
    elif spent := budgets.exceeded(step):
        stop(step, [task], spent)
        return
    else:
        task.last_failure = result.summary
        step.retries.append(_next_attempt(step, task))
    dispatch(step)


def take_plan(step: Step, checked: PlanChecked) -> None:
    growth.take_plan(step, checked)
    dispatch(step)


def take_interfaces(step: Step, checked: InterfacesChecked) -> None:
    growth.take_interfaces(step.run, checked)
    dispatch(step)


def accept_breaks(step: Step) -> None:
    step.run.approved_names += [change.entity for change in growth.unapproved_breaks(step.run)]
    dispatch(step)


def give_up(step: Step, task_id: str, attempts: int, reason: str) -> None:
    task = step.run.tasks.get(task_id)
    if task and task.status == "running":
        task.status, task.summary, task.attempts = "failed", reason, max(attempts, task.attempts)
        dispatch(step)


def stop(step: Step, tasks: list[Task], reason: str) -> None:
    """For a cause that would stop any other task too. The run ends, unless it can do without these."""
    if not all(map(step.run.can_do_without, tasks)):
        step.finish("failed", reason)
        return
    for task in tasks:
        task.status, task.summary = "failed", reason
    dispatch(step)


def _follow_the_diff(step: Step) -> None:
    """One check is under way at a time, so tasks that end together share the next."""
    run = step.run
    if not run.checking_plan:
        growth.add_wave(step)
    if run.checked_patches < len(run.patches) and not run.checking_interfaces:
        growth.check_interfaces(step)


def _claim_ready_tasks(step: Step) -> list[Task]:
    """Marks them as running. A task that waits for a failed one never becomes ready."""
    run = step.run
    taken = run.files_in_use
    unchecked = {patch.task_id for patch in run.patches[run.checked_patches :]} if step.engine.open_ended else set()
    # New work is not paid for while a break waits for approval. A repair may well undo the break, so it goes ahead.
    on_hold = any(change.public for change in growth.unapproved_breaks(run))
    ready = []
    for task in run.tasks.values():
        if task.status != "pending" or (on_hold and not task.attempts):
            continue
        unblocked = all(run.tasks[other].status == "done" and other not in unchecked for other in task.waits_for)
        if unblocked and taken.isdisjoint(task.spec.target_files):
            task.status = "running"
            taken.update(task.spec.target_files)
            ready.append(task)
    return ready


def _next_attempt(step: Step, task: Task) -> CXPMessage:
    run, assessed = step.run, step.run.assessment
    assert assessed
    assert run.engine
    draft = assessed.interim_draft if task.spec.step == "add" and assessed.interim_draft else assessed.draft
    task.attempts += 1
    task.started_at_patch = len(run.patches)
    running = len(run.running_tasks)
    order = TaskOrder(
        task_id=task.id,
        task=task.spec,
        intent=run.intent,
        design=run.design,
        source=step.source,
        engine=run.engine,
        draft=None if step.engine.open_ended else draft,
        patches=run.patches,
        earlier=[f"{other}: {run.tasks[other].summary}" for other in _earlier_tasks(run, task)],
        feedback="\n\n".join(filter(None, [task.feedback, task.last_failure])) or None,
        notes=(run.revision.notes if run.revision else {}) | task.notes,
        token_budget=(step.settings.token_budget - run.tokens) // running,
        cost_budget=budgets.cost_share(step, running),
        unfinished=task.unfinished,
        broken_callers=[each for each in growth.broken_callers(run) if each.path in task.spec.target_files],
        test_files=_likeliest_tests(task, assessed.test_files),
        earlier_diff=task.unmerged.digest if task.unmerged else None,
    )
    # The bus counts its own retries on from here, so that both draw on one budget.
    return order.following(step.cause, task.spec.agent_type).model_copy(update={"attempt": task.attempts})


def _earlier_tasks(run: Run, task: Task) -> list[str]:
    """A missing test is asked for once all other tasks have ended."""
    if task.id == run.proof_task:
        return [other.id for other in run.tasks.values() if other.status == "done"]
    return task.waits_for


def _likeliest_tests(task: Task, test_files: list[str]) -> list[str]:
    """The run's, with those first that are named after one of the task's files."""
    stems = [PurePosixPath(path).stem for path in task.spec.target_files]
    return sorted(test_files, key=lambda path: not any(stem in path for stem in stems))[:_LIKELIEST_TESTS]


def _join(step: Step) -> None:
    run = step.run
    if run.landing:
        run.stage = "landing"  # Its one task has ended, well or not, and the landing goes on.
    elif run.failed_tasks:
        step.finish("failed", "\n".join(_describe_failure(task) for task in run.failed_tasks))
    elif any(task.status == "pending" for task in run.tasks.values()):
        _wait_or_fail(step)
    elif not run.patches:
        step.finish("failed", "No task changed anything")
    elif run.is_drafted and run.lead:
        step.finish("failed", "No task did more than the part that needs no model; ask for that alone to get it")
    else:
        run.stage = "integration"
        step.send("U:Ar", _integration(step))


def _wait_or_fail(step: Step) -> None:
    if breaks := growth.unapproved_breaks(step.run):
        step.wait_for(Hold.for_breaks(breaks))
    else:
        step.finish("failed", "The plan's tasks wait for each other")


def _integration(step: Step) -> Integrate:
    run = step.run
    assert run.assessment
    return Integrate(
        intent=run.intent,
        source=step.source,
        tasks=[task.spec for task in run.tasks.values()],
        patches=run.patches,
        kind=run.assessment.kind,
        summaries={task.id: task.summary for task in run.tasks.values() if task.spec.lead and task.attempts == 1},
        edited=run.interfaces.edited if run.interfaces else [],
    )


def _describe_failure(task: Task) -> str:
    return f"{task.id} failed after {counted(task.attempts, 'attempt')}: {task.summary}"
