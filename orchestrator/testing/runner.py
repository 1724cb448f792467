"""Runs the test command in one checkout."""

import posixpath
import shlex
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.execution.commands import Command, run_command
from orchestrator.execution.preparation import Preparation
from orchestrator.testing.command import runner_of, takes_files, with_files
from orchestrator.testing.imports import ImportRoots
from orchestrator.testing.results import Results, read_results


@dataclass(frozen=True)
class Runner:
    command: Command
    preparation: Preparation
    roots: ImportRoots
    folder: str = ""
    """Where the command starts."""

    def run(self, checkout: Path, files: Sequence[str] | None, stop: threading.Event) -> Results:
        """Runs those of `files` that the checkout has; None is the whole suite."""
        present = [path for path in files or () if (checkout / path).is_file()]
        has_none = files is not None and not present and takes_files(self.command)
        if has_none or not (checkout / self.folder).is_dir():
            return Results()
        self.preparation.apply(checkout, stop)
        reports = checkout.with_name(f"{checkout.name}.junit")
        options = [f"--junitxml={reports}/$VOLKS_PYTHON_ID.xml", "--continue-on-collection-errors", "--maxfail=0"]
        start, own = checkout / self.folder, self.preparation.repository
        command = self.command.found_from(start, own and own / self.folder)
        is_pytest = runner_of(command) in ("pytest", "py.test")
        command = with_files(command, [posixpath.relpath(it, self.folder or ".") for it in present if not is_pytest])
        environment = {**self.preparation.environment, **command.variables}
        environment |= self.roots.variables(checkout, self.preparation.repository, environment)
        if is_pytest:
            environment["VOLKS_CHOSEN_TESTS"] = "\n".join(str(checkout / path) for path in present)
            # Last, so that they overrule the user's own -x: an old failure must not hide a new one.
            command = replace(command, arguments=(*command.arguments, *options, "-p", "volks_pytest"))
        else:
            environment["PYTEST_ADDOPTS"] = f"{environment.get('PYTEST_ADDOPTS', '')} {shlex.join(options)}"
        command = replace(command, arguments=_without_failfast(command.arguments), variables={})
        confinement = self.preparation.sandbox.for_tests(checkout)
        finished = run_command(
            command, start, environment, timeout=self.preparation.timeout, stop=stop, confinement=confinement
        )
        results = read_results(finished, reports)
        return replace(results, output=results.output.replace(f"{checkout}/", ""))


def _without_failfast(arguments: tuple[str, ...]) -> tuple[str, ...]:
    start = arguments.index("unittest") if "unittest" in arguments else len(arguments)
    return (*arguments[:start], *(word for word in arguments[start:] if word not in ("-f", "--failfast")))
