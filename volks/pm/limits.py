"""What stops a task from outside: a limit makes it wait, and a refused key ends the run."""

from datetime import timedelta

from volks.pm import budgets, schedule
from volks.pm.step import Step
from volks.protocol.state import Task, Wait
from volks.protocol.tasks import Limit, LimitOver, TaskActivity, TaskResult

_LONGEST_GUESS = 900
# In units of `retry_delay`. Most limits that name no time are counted by the minute.
_FIRST_GUESS = 30


def take_result(step: Step, result: TaskResult) -> None:
    task = _working(step, result.task_id)
    if not task or result.attempts < task.attempts:
        return
    task.activity = None
    task.unfinished = None if result.outcome in ("done", "needs_files") else result.patch or task.unfinished
    task.attempts, task.summary = result.attempts, result.summary
    budgets.charge(step, task, result)
    if result.outcome not in ("denied", "limited"):
        task.limits = 0
        schedule.take_result(step, task, result)
    elif result.limit:
        _wait(step, task, result.limit)
    else:
        _fail(step, task, result.summary)


def go_on(step: Step, over: LimitOver) -> None:
    task = step.run.tasks.get(over.task_id)
    if not task or not task.wait:
        return
    # The attempt that was interrupted is given back.
    task.status, task.wait, task.attempts = "pending", None, task.attempts - 1
    schedule.dispatch(step)


def take_activity(step: Step, activity: TaskActivity) -> None:
    if task := _working(step, activity.task_id):
        task.activity = activity.text


def _working(step: Step, task_id: str) -> Task | None:
    task = step.run.tasks.get(task_id)
    return task if task and task.status == "running" and not task.wait else None


def _wait(step: Step, task: Task, limit: Limit) -> None:
    """The task counts as running meanwhile, and so keeps its files."""
    now, settings = step.cause.created_at, step.settings
    # Also where a time is named, since one that keeps proving wrong must not make a busy loop.
    first_wait = settings.retry_delay * (1 if limit.resets_at else _FIRST_GUESS)
    backoff = timedelta(seconds=min(first_wait * 2 ** min(task.limits, 32), _LONGEST_GUESS))
    until = max(limit.resets_at or now, now + backoff)
    task.limits += 1
    task.waited += (until - now).total_seconds()
    if spent := budgets.exceeded(step):
        _fail(step, task, spent)
    elif task.waited > settings.limit_wait:
        _fail(step, task, f"{task.id} would wait longer than limit_wait, {settings.limit_wait:g} s. {limit.reason}")
    else:
        task.wait = Wait(until=until, reason=limit.reason)
        step.timers.append((until, LimitOver(task_id=task.id).following(step.cause, "U:PM")))


def _fail(step: Step, task: Task, reason: str) -> None:
    task.status = "failed"
    schedule.stop(step, [task], reason)
