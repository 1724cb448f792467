"""The flags that the commands which start a run or a team have in common."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from orchestrator.errors import InputError
from volks.cli.common import Deprecate, Each, Target, read_intent, read_plan

if TYPE_CHECKING:
    from volks.protocol.messages import Options

InProcess = Annotated[bool, Option("--in-process", help="Run the team in this process, without Ray.")]
IncludeUncommitted = Annotated[
    bool, Option("--include-uncommitted", help="Start from the working tree, and not from HEAD.")
]
Base = Annotated[str | None, Option(metavar="REF", help="Start from this branch or commit, and not from HEAD.")]
Issue = Annotated[
    str | None,
    Option(metavar="N", help="Take the intent from this issue on GitHub or GitLab: its number or its address."),
]


@dataclass(frozen=True)
class GateFlags:
    """Each is the field of `Options` that has its name."""

    allow_breaking: Annotated[
        bool, Option("--allow-breaking", help="Do not wait for approval of a breaking change.")
    ] = False
    review: Annotated[bool, Option("--review", help="Hold the finished change until you approve it.")] = False
    full_tests: Annotated[bool, Option("--full-tests", help="Run all tests, and not only the affected ones.")] = False
    require_proof: Annotated[bool, Option("--require-proof", help="Fail the run unless it is verified.")] = False

    def options(self, **more: Any) -> "Options":
        from volks.protocol.messages import Options

        return Options(**vars(self), **more)


@dataclass(frozen=True)
class RunFlags(GateFlags):
    """Adds those that only a single intent can have."""

    target: Target = None
    deprecate: Deprecate = False
    plan_only: Annotated[bool, Option("--plan-only", help="Stop once there is a plan.")] = False


@dataclass(frozen=True)
class SplitFlags:
    """Two ways to say how the work is split."""

    each: Each = None
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="Carry out these tasks; `analyze --format plan` writes such a file.")
    ] = None

    def read(self, intent: str, file: Path | None, issue: str | None = None) -> tuple[str, dict[str, Any]]:
        """The intent, and the fields of `Options`. With a plan, its tasks can stand for the intent."""
        if self.each and self.plan:
            raise InputError("Give --each or --plan, not both")
        plan = read_plan(self.plan) if self.plan else None
        if plan and plan.tasks and not (intent or file):
            intent = "\n".join(dict.fromkeys(task.description for task in plan.tasks))
        return read_intent(intent, file) if intent or file or not issue else "", {"each": self.each, "plan": plan}


@dataclass(frozen=True)
class TeamFlags:
    in_process: InProcess = False
    test_command: Annotated[
        str | None, Option(metavar="CMD", help="Runs the tests; {tests} stands for the chosen files.")
    ] = None
    coder_command: Annotated[
        str | None,
        Option(metavar="CMD", help="Your coding agent: a command, or a preset such as claude, codex or gemini."),
    ] = None

    def commands(self) -> dict[str, Any]:
        """As overrides of the settings."""
        return {"test_command": self.test_command, "coder_command": self.coder_command}

    @property
    def need_own_team(self) -> bool:
        """A running team has commands of its own, and a message cannot give it others."""
        return any(vars(self).values())


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so a parameter whose type is a dataclass is shown to it field by field."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def call(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call
