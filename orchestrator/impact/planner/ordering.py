"""Checks a written plan against the graph, and adds the order that its author left out."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import belongs_to_tests
from orchestrator.impact.models import AgentTask, ParallelPlan
from orchestrator.impact.plan_file import Plan, PlannedTask
from orchestrator.impact.planner.schedule import plan_of
from orchestrator.index import Codebase
from orchestrator.index.language import location
from orchestrator.index.traversal import reachable


def order_plan(plan: Plan, codebase: Codebase, max_tasks: int) -> ParallelPlan:
    """The author's own `after` comes first, then providers before users, then the written order for a shared file.

    An order that would contradict an earlier one is left out. Raises `InputError` for a bad plan.
    """
    plan.check(max_tasks)
    tasks = [_with_folders_opened(task, codebase) for task in plan.tasks]
    waits = {task.id: list(dict.fromkeys(task.after)) for task in tasks}
    for first, then in [*_providers_and_users(tasks, codebase), *_sharing_a_file(tasks)]:
        if then not in reachable(first, waits.__getitem__) and first not in reachable(then, waits.__getitem__):
            waits[then].append(first)
    return plan_of([_as_agent_task(task, codebase) for task in tasks], waits)


def _with_folders_opened(task: PlannedTask, codebase: Codebase) -> PlannedTask:
    files: list[str] = []
    for name in task.files:
        inside = [] if name in codebase.files else [path for path in codebase.files if path.startswith(f"{name}/")]
        files += inside or [name]
    return task.model_copy(update={"files": list(dict.fromkeys(files))})


def _providers_and_users(tasks: Sequence[PlannedTask], codebase: Codebase) -> Iterator[tuple[str, str]]:
    imported = {task.id: _imported_by(task, codebase) for task in tasks}
    for provider, user in permutations(tasks, 2):
        # Batches of one job make the same edit in different files, so none provides anything for another.
        if provider.description == user.description:
            continue
        new_files = [path for path in provider.files if path not in codebase.files]
        if imported[user.id].intersection(provider.files) or any(_mentions(user, path) for path in new_files):
            yield provider.id, user.id


def _imported_by(task: PlannedTask, codebase: Codebase) -> set[str]:
    """Directly, or through a re-export."""
    existing = [path for path in task.files if path in codebase.files]
    edges = codebase.edges_from(existing, ["call", "reference", "inherit"])
    used = {location(edge.target).path for edge in edges if edge.certain}
    return used.union(each.target for each in codebase.imports(*existing)).difference(task.files)


def _mentions(task: PlannedTask, new_file: str) -> bool:
    """Nothing imports a file that does not exist yet, so only the task's words can show that it will."""
    path = PurePosixPath(new_file)
    names = (path.name, str(path.with_suffix("")).replace("/", "."))
    return new_file not in task.files and any(name in task.description for name in names if "." in name)


def _sharing_a_file(tasks: Sequence[PlannedTask]) -> Iterator[tuple[str, str]]:
    for first, then in combinations(tasks, 2):
        if not set(first.files).isdisjoint(then.files):
            yield first.id, then.id


def _as_agent_task(task: PlannedTask, codebase: Codebase) -> AgentTask:
    return AgentTask(
        task_id=task.id,
        description=task.description,
        target_files=task.files,
        agent_type="U:Qa" if all(belongs_to_tests(codebase, path) for path in task.files) else "U:Cd",
        priority=1,
    )
