"""The one format in which a person, the rules and a lead task write a plan. See docs/reference/runs.md."""

import posixpath
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import PureWindowsPath
from typing import Self

from pydantic import ConfigDict, Field, ValidationError, field_validator

from orchestrator.errors import InputError
from orchestrator.impact.models import ParallelPlan, Record

MAX_PLAN_CHARACTERS = 1_000_000


class PlannedTask(Record):
    # A misspelt `after` must not pass unnoticed.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    # With the length in the pattern, pydantic would take 30 ms to compile it.
    id: str = Field(pattern=r"^\w[\w .-]*$", max_length=64)
    description: str = Field(min_length=1)
    files: list[str] = Field(min_length=1)
    after: list[str] = []

    @field_validator("files")
    @classmethod
    def _normalized(cls, files: list[str]) -> list[str]:
        return list(dict.fromkeys(posixpath.normpath(path.replace("\\", "/")) for path in files))


class Plan(Record):
    tasks: list[PlannedTask]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `InputError`, which names what is wrong."""
        if len(text) > MAX_PLAN_CHARACTERS:
            raise InputError(f"Bad plan: it is longer than {MAX_PLAN_CHARACTERS:,} characters")
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise InputError(f"Bad plan: {place}: {fault['msg']}" if place else f"Bad plan: {fault['msg']}") from None

    @classmethod
    def of(cls, plan: ParallelPlan) -> Self:
        tasks = [
            PlannedTask(
                id=task.task_id,
                description=task.description,
                files=task.target_files,
                after=[first for then, first in plan.dependencies if then == task.task_id],
            )
            for task in plan.ordered_tasks
        ]
        return cls(tasks=tasks)

    @property
    def files(self) -> list[str]:
        return [path for task in self.tasks for path in task.files]

    def check(self, max_tasks: int) -> None:
        """Raises `InputError` for what can be seen to be wrong without the repository."""
        if fault := self._fault(max_tasks):
            raise InputError(f"Bad plan: {fault}")

    def _fault(self, max_tasks: int) -> str | None:
        if not self.tasks:
            return "it has no tasks"
        if len(self.tasks) > max_tasks:
            return f"it has {len(self.tasks):,} tasks, and max_tasks is {max_tasks}"
        ids = Counter(task.id for task in self.tasks)
        for task in self.tasks:
            if ids[task.id] > 1:
                return f"two tasks have the id {task.id}"
            for earlier in task.after:
                if earlier not in ids:
                    return f"{task.id} comes after {earlier}, and there is no such task"
            for path in task.files:
                if not is_inside_repository(path):
                    return f"{task.id} names {path}, which is not a file inside the repository"
        try:
            TopologicalSorter({task.id: task.after for task in self.tasks}).prepare()
        except CycleError as error:
            return f"its tasks wait for each other in a cycle: {' -> '.join(error.args[1])}"
        return None


def is_inside_repository(name: str) -> bool:
    """Whether a path stays below the root and out of `.git`."""
    # A Windows path has an anchor for a drive as well as for a leading slash.
    path = PureWindowsPath(name.lower())
    return bool(path.parts) and not path.anchor and {"..", ".git"}.isdisjoint(path.parts)
