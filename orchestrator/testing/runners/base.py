"""What the adapter of a test runner is given, and what it does."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.execution.commands import Command
from orchestrator.testing.command import with_files
from orchestrator.testing.results import Outcome
from orchestrator.testing.traces import Trace


@dataclass(frozen=True)
class Invocation:
    checkout: Path
    folder: str
    """Where the command starts."""
    reports: Path
    """An empty folder beside the checkout, for all that the runner is asked to write."""
    files: Sequence[str] = ()
    """None at all means the whole suite."""
    tests: Sequence[str] = ()
    measure: Sequence[str] = ()
    """The files whose lines are to be recorded. `*` stands for all."""
    observe: bool = False
    """Whether to record the calls and reads of each test, for the repository's trace."""

    @property
    def start(self) -> Path:
        return self.checkout / self.folder

    @property
    def relative_files(self) -> list[str]:
        return [posixpath.relpath(path, self.folder or ".") for path in self.files]


class Adapter:
    """The defaults suit a runner of which nothing is known."""

    def command(self, command: Command, invocation: Invocation) -> Command:
        """The user's command, made to run the chosen tests to the end and to report on them."""
        return with_files(command, invocation.relative_files)

    def outcomes(self, invocation: Invocation, output: str) -> dict[str, Outcome]:
        return {}

    def output(self, invocation: Invocation, output: str) -> str:
        """What a person should read."""
        return output

    def trace(self, invocation: Invocation) -> Trace:
        return Trace(problem="Volks cannot measure it with this test runner")
