"""What a run has spent, in tokens and in money, against what it may."""

from orchestrator.errors import Notice
from orchestrator.text import dollars
from volks.pm.step import Step
from volks.protocol.state import Run, Task
from volks.protocol.tasks import TaskResult

_COST_UNKNOWN = Notice(code="COST_UNKNOWN", message="A task reported no cost, so cost_budget does not cover it")


def add(spender: Run | Task, tokens: int, cost: float | None) -> None:
    spender.tokens += tokens
    if cost is not None:
        spender.cost = (spender.cost or 0) + cost


def charge(step: Step, task: Task, result: TaskResult) -> None:
    add(task, result.tokens, result.cost)
    add(step.run, result.tokens, result.cost)
    if step.settings.cost_budget and step.engine.open_ended and not result.cost and result.outcome == "done":
        step.run.warnings.append(_COST_UNKNOWN)


def exceeded(step: Step) -> str | None:
    """Why nothing more may be spent, if that is so."""
    run, settings = step.run, step.settings
    if run.tokens >= settings.token_budget:
        return f"The run spent {run.tokens:,} tokens; token_budget is {settings.token_budget:,}"
    if settings.cost_budget and run.cost and run.cost >= settings.cost_budget:
        return f"The run spent {dollars(run.cost)}; cost_budget is {dollars(settings.cost_budget)}"
    return None


def cost_share(step: Step, running: int) -> float | None:
    """What each of the running tasks may spend."""
    budget = step.settings.cost_budget
    return budget and (budget - (step.run.cost or 0)) / running
