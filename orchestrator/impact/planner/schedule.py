"""Turns jobs into a plan. Jobs of one stage share no file, and wait for the stage before it or for a part of it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from pathlib import PurePosixPath

from orchestrator.impact.context import Item
from orchestrator.impact.models import AgentTask, AgentType, ParallelPlan, Step, TaskBranch

_AGENTS: tuple[AgentType, ...] = ("U:Ar", "U:Cd", "U:Qa")


@dataclass(frozen=True)
class Job:
    description: str
    files: Sequence[str]
    agent: AgentType
    step: Step | None = None
    requirements: Sequence[str] = ()
    """Given where it is known; else found from the requirements' words."""
    hints: Sequence[str] = ()
    lead: bool = False
    needs: Sequence[str] = ()
    """The files of the stage before that it builds on. By default, all of them."""


Stages = Sequence[Sequence[Job]]
Waits = Mapping[str, Sequence[str]]
"""For each task's id, those of the tasks that it waits for."""


def schedule(stages: Stages, max_tasks: int, requirements: Sequence[Item] = ()) -> ParallelPlan:
    stages = [stage for stage in stages if stage]
    if not stages:
        return ParallelPlan()
    jobs = [job for stage in stages for job in stage]
    if len(jobs) > max_tasks:
        files = list(dict.fromkeys(path for job in jobs for path in job.files))
        # The last step's files are the final ones, and "migrate" says just that for every file.
        step: Step | None = "migrate" if jobs[0].step else None
        stages = [[Job(jobs[0].description, files, "U:Cd", step)]]
    tasks = _tasks(stages, requirements)
    waits: dict[str, list[str]] = {task.task_id: [] for task in tasks[0]}
    for (before, stage), own_jobs in zip(pairwise(tasks), stages[1:], strict=True):
        for task, job in zip(stage, own_jobs, strict=True):
            needed = [each for each in before if set(job.needs).intersection(each.target_files)]
            waits[task.task_id] = [each.task_id for each in needed or before]
    everything = [task for stage in tasks for task in stage]
    is_sequential = len(everything) == len(tasks)
    described = {
        "checkpoints": [_checkpoint(stage, is_last=stage is tasks[-1]) for stage in tasks],
        "sequential_reason": _why_sequential(everything, len(jobs) > max_tasks) if is_sequential else None,
    }
    return plan_of(everything, waits).model_copy(update=described)


def plan_of(tasks: Sequence[AgentTask], waits: Waits) -> ParallelPlan:
    """Work is counted in files, so the speed-up is all the tasks' files over those on the critical path."""
    work = {task.task_id: max(1, len(task.target_files)) for task in tasks}

    def length(path: Sequence[str]) -> int:
        return sum(work[task_id] for task_id in path)

    longest_path: dict[str, list[str]] = {}
    depth: dict[str, int] = {}
    for task_id in TopologicalSorter(waits).static_order():
        before = max((longest_path[earlier] for earlier in waits[task_id]), key=length, default=[])
        longest_path[task_id] = [*before, task_id]
        depth[task_id] = 1 + max((depth[earlier] for earlier in waits[task_id]), default=0)
    critical = max((longest_path[task.task_id] for task in tasks), key=length)
    placed = [task.model_copy(update={"priority": depth[task.task_id]}) for task in tasks]
    return ParallelPlan(
        total_tasks=len(tasks),
        parallel_branches=branches(placed, [(then, first) for then in waits for first in waits[then]]),
        estimated_speedup=round(sum(work.values()) / length(critical), 2),
        critical_path=critical,
    )


def branches(tasks: Sequence[AgentTask], waits: Sequence[tuple[str, str]] = ()) -> list[TaskBranch]:
    found = []
    for agent in _AGENTS:
        if own := [task for task in tasks if task.agent_type == agent]:
            ids = {task.task_id for task in own}
            found.append(TaskBranch(agent_type=agent, tasks=own, dependencies=[w for w in waits if w[0] in ids]))
    return found


def group_by_cycle(paths: Iterable[str], cycles: Iterable[Collection[str]]) -> list[list[str]]:
    """One group per file, except that files on the same cycle, or on cycles that touch, stay together."""
    components: list[set[str]] = []
    for cycle in map(set, cycles):
        touched = [component for component in components if component & cycle]
        components = [component for component in components if not component & cycle] + [cycle.union(*touched)]
    leader = {path: min(component) for component in components for path in component}
    groups: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        groups.setdefault(leader.get(path, path), []).append(path)
    return list(groups.values())


def distribute(
    groups: Sequence[Sequence[str]], tests: Collection[str], limit: int
) -> list[tuple[list[str], AgentType]]:
    """At most `limit` batches of about equal size. Groups of tests go to U:Qa and the others to U:Cd."""
    testing = [group for group in groups if all(path in tests for path in group)]
    code = [group for group in groups if not all(path in tests for path in group)]
    if limit < 2 and code:
        return [(batch, "U:Cd") for batch in _batches(groups, 1)]
    for_testing = round(limit * sum(map(len, testing)) / max(1, sum(map(len, groups))))
    for_testing = min(len(testing), max(for_testing, 1, limit - len(code)), max(1, limit - bool(code)))
    shares: list[tuple[list[str], AgentType]] = [(batch, "U:Cd") for batch in _batches(code, limit - for_testing)]
    return shares + [(batch, "U:Qa") for batch in _batches(testing, for_testing)]


def file_summary(files: Sequence[str]) -> str:
    """For a description: the path, or the first file and a count."""
    first = files[0] if len(files[0]) <= 32 else "/".join(PurePosixPath(files[0]).parts[-2:])
    return first if len(files) == 1 else f"{first} and {len(files) - 1} more"


def _batches(groups: Sequence[Sequence[str]], limit: int) -> list[list[str]]:
    if len(groups) <= limit:
        return [list(group) for group in groups]
    batches: list[list[str]] = [[] for _ in range(limit)]
    for group in sorted(groups, key=len, reverse=True):
        min(batches, key=len).extend(group)
    return [sorted(batch) for batch in batches]


def _tasks(stages: Stages, requirements: Sequence[Item]) -> list[list[AgentTask]]:
    served = _requirements_of([job for stage in stages for job in stage], requirements)
    tasks: list[list[AgentTask]] = []
    for priority, stage in enumerate(stages, 1):
        first = sum(map(len, tasks))
        tasks.append(
            [
                AgentTask(
                    task_id=f"T{at + 1}",
                    description=job.description,
                    target_files=list(job.files),
                    agent_type=job.agent,
                    priority=priority,
                    requirements=served[at],
                    step=job.step,
                    lead=job.lead,
                    hints=list(job.hints),
                )
                for at, job in enumerate(stage, first)
            ]
        )
    return tasks


def _requirements_of(jobs: Sequence[Job], requirements: Sequence[Item]) -> list[list[str]]:
    """A requirement that names a coder's file is that coder's, any other is everyone's. U:Qa and U:Ar serve all."""
    served = [list(job.requirements) for job in jobs]
    for requirement in requirements:
        words = set(re.findall(r"\w+", requirement.description.lower()))
        owners = [
            job
            for job in jobs
            if requirement.id in job.requirements
            or (job.agent == "U:Cd" and any(PurePosixPath(path).stem.lower() in words for path in job.files))
        ]
        for job, ids in zip(jobs, served, strict=True):
            if not job.requirements and (job in owners or not owners or job.agent != "U:Cd"):
                ids.append(requirement.id)
    return [ids or [requirement.id for requirement in requirements] for ids in served]


def _checkpoint(stage: Sequence[AgentTask], *, is_last: bool) -> str:
    ids = stage[0].task_id + (f"-{stage[-1].task_id}" if len(stage) > 1 else "")
    if is_last:
        state = "the affected tests pass, and the interfaces are as approved"
    elif stage[0].step:
        state = "the new name works beside the old" if stage[0].step == "add" else "nothing uses the old name"
    else:
        state = "the shared interface is settled" if stage[0].agent_type == "U:Ar" else "the code is written"
    return f"After {ids}: {state}"


def _why_sequential(tasks: Sequence[AgentTask], is_capped: bool) -> str:
    if is_capped:
        return "The cap on tasks leaves no room to split the work"
    if len(tasks) > 1:
        return "Each task builds on the one before it"
    if len(tasks[0].target_files) == 1:
        return "There is only one file to edit"
    return "The files have to change together"
