"""What the adapter of a test runner is given, and what it does."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.execution.commands import Command
from orchestrator.testing.command import with_files
from orchestrator.testing.coverage import Coverage
from orchestrator.testing.results import Outcome

_LOG = "output.log"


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

    def logged(self, command: Command) -> Command:
        """Made to print into a file, because only the end of a command's output is kept."""
        script = 'command -v "$1" >/dev/null || { echo "$1 is not installed"; exit 127; }; exec "$@" >"$0" 2>&1'
        return Command(("/bin/sh", "-c", script, str(self.reports / _LOG), *command.arguments), command.variables)

    def log(self) -> str:
        file = self.reports / _LOG
        return file.read_text("utf-8", errors="replace") if file.exists() else ""


class SuiteReport(NamedTuple):
    outcomes: dict[str, Outcome]
    gap: str | None = None
    """Why `outcomes` may lack tests, if the runner's reports show that."""


class Adapter:
    """The defaults suit a runner of which nothing is known."""

    def command(self, command: Command, invocation: Invocation) -> Command:
        """The user's command, made to run the chosen tests to the end and to report on them."""
        return with_files(command, invocation.relative_files)

    def report(self, invocation: Invocation, output: str) -> SuiteReport:
        return SuiteReport({})

    def output(self, invocation: Invocation, output: str) -> str:
        """What a person should read."""
        return output

    def failed_to_compile(self, output: str) -> bool:
        """Whether a compiler's error kept tests from running that `report` does not name."""
        return False

    def coverage(self, invocation: Invocation) -> Coverage:
        return Coverage(problem="Volks cannot measure it with this test runner")


def json_lines(reports: Path, pattern: str) -> Iterator[Any]:
    for file in sorted(reports.glob(pattern)):
        with file.open("rb") as lines:
            for line in lines:
                with suppress(ValueError):  # The last line of a process that was killed may be cut short.
                    yield json.loads(line)
