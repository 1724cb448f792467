"""The flags of the commands that start a run or a team."""

from typing import Annotated

import typer

AllowBreaking = Annotated[bool, typer.Option("--allow-breaking", help="Do not wait for approval of a breaking change.")]
PlanOnly = Annotated[bool, typer.Option("--plan-only", help="Stop once there is a plan.")]
Review = Annotated[bool, typer.Option("--review", help="Hold the finished change until you approve it.")]
FullTests = Annotated[bool, typer.Option("--full-tests", help="Run all tests, and not only the affected ones.")]
IncludeUncommitted = Annotated[
    bool, typer.Option("--include-uncommitted", help="Start from the working tree, and not from HEAD.")
]
InProcess = Annotated[bool, typer.Option("--in-process", help="Run the team in this process, without Ray.")]
TestCommand = Annotated[
    str | None, typer.Option(metavar="CMD", help="Runs the tests; {tests} stands for the chosen files.")
]
CoderCommand = Annotated[
    str | None,
    typer.Option(metavar="CMD", help="Your coding agent: a command, or claude, codex, aider, qodercli or opencode."),
]
