"""Hands out tasks and takes their results. Two tasks that run at the same time never own the same file."""

from bus import CXPMessage
from orchestrator.errors import Notice
from volks.pm import budgets
from volks.pm.step import Step
from volks.protocol.messages import Integrate, TaskOrder, TaskResult
from volks.protocol.state import Run, Task


def dispatch(step: Step) -> None:
    """Sends every task that is ready; when none is left, moves on to integration or ends the run."""
    run = step.run
    run.stage = "tasks"
    ready = _claim_ready_tasks(run)
    if ready and (spent := budgets.exceeded(step)):
        step.finish("failed", spent)
    elif any(task.status == "running" for task in run.tasks.values()):
        step.messages += [_next_attempt(step, task) for task in ready]
    else:
        _join(step)


def take_result(step: Step, result: TaskResult) -> None:
    run = step.run
    task = run.tasks.get(result.task_id)
    if not task or task.status != "running" or result.attempts < task.attempts:
        return
    task.attempts, task.summary = result.attempts, result.summary
    budgets.charge(step, task, result)
    run.warnings += result.warnings
    if keep := _may_keep(run, task, result):
        _widen(run, task, result.needed_files, "was given")
    if keep or result.outcome == "done":
        task.status, task.feedback = "done", None
        run.patches += [result.patch] if result.patch else []
    elif result.outcome == "refused" or task.attempts >= step.settings.attempts:
        task.status = "failed"
    elif result.outcome == "needs_files":
        _widen(run, task, result.needed_files, "was queued again with")
        task.status = "pending"
    elif spent := budgets.exceeded(step):
        step.finish("failed", spent)
        return
    else:
        task.feedback = result.summary
        step.retries.append(_next_attempt(step, task))
    dispatch(step)


def give_up(step: Step, task_id: str, attempts: int, reason: str) -> None:
    task = step.run.tasks.get(task_id)
    if task and task.status == "running":
        task.status, task.summary, task.attempts = "failed", reason, max(attempts, task.attempts)
        dispatch(step)


def _claim_ready_tasks(run: Run) -> list[Task]:
    """Marks them as running. A task that waits for a failed one never becomes ready."""
    taken = {path for task in run.tasks.values() if task.status == "running" for path in task.spec.target_files}
    ready = []
    for task in run.tasks.values():
        unblocked = all(run.tasks[other].status == "done" for other in task.waits_for)
        if task.status == "pending" and unblocked and taken.isdisjoint(task.spec.target_files):
            task.status = "running"
            taken.update(task.spec.target_files)
            ready.append(task)
    return ready


def _next_attempt(step: Step, task: Task) -> CXPMessage:
    run, assessed = step.run, step.run.assessment
    assert assessed
    assert assessed.engine
    task.attempts += 1
    running = sum(other.status == "running" for other in run.tasks.values())
    order = TaskOrder(
        task_id=task.id,
        task=task.spec,
        intent=run.intent,
        design=run.design,
        source=step.source,
        engine=assessed.engine,
        draft=assessed.interim_draft if task.spec.step == "add" and assessed.interim_draft else assessed.draft,
        patches=run.patches,
        earlier=[f"{other}: {run.tasks[other].summary}" for other in task.waits_for],
        feedback=task.feedback,
        token_budget=(step.settings.token_budget - run.tokens) // running,
        cost_budget=budgets.cost_share(step, running),
        unfinished=task.unfinished,
    )
    # The bus counts its own retries on from here, so that both draw on one budget.
    return order.following(step.cause, task.spec.agent_type).model_copy(update={"attempt": task.attempts})


def _may_keep(run: Run, task: Task, result: TaskResult) -> bool:
    """An agent may pick other files each time, so a later attempt is not thrown away for files that no task owns."""
    owned = {path for other in run.tasks.values() for path in other.spec.target_files}
    repeated = result.outcome == "needs_files" and task.attempts > 1
    return repeated and result.patch is not None and owned.isdisjoint(result.needed_files)


def _widen(run: Run, task: Task, files: list[str], how: str) -> None:
    added = [path for path in files if path not in task.spec.target_files]
    task.spec = task.spec.model_copy(update={"target_files": [*task.spec.target_files, *added]})
    message = f"{task.id} needed files beyond the plan, and {how} {', '.join(added)}"
    run.warnings.append(Notice(code="WIDENED", message=message))


def _join(step: Step) -> None:
    run = step.run
    if failed := [task for task in run.tasks.values() if task.status == "failed"]:
        step.finish("failed", "\n".join(_describe_failure(task) for task in failed))
    elif any(task.status != "done" for task in run.tasks.values()):
        step.finish("failed", "The plan's tasks wait for each other")
    elif not run.patches:
        step.finish("failed", "No task changed anything")
    else:
        run.stage = "integration"
        tasks = [task.spec for task in run.tasks.values()]
        step.send("U:Ar", Integrate(intent=run.intent, source=step.source, tasks=tasks, patches=run.patches))


def _describe_failure(task: Task) -> str:
    return f"{task.id} failed after {task.attempts} attempt{'s' * (task.attempts != 1)}: {task.summary}"
