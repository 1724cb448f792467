"""Runs the test command in one checkout."""

import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.execution.commands import Command, run_command
from orchestrator.execution.preparation import Preparation
from orchestrator.testing.checkouts import LanguageVariables
from orchestrator.testing.results import Results, Selection
from orchestrator.testing.runners.base import Invocation
from orchestrator.testing.runners.choice import adapter_for, takes_files
from orchestrator.testing.runners.text import has_stopped_early, scrape
from orchestrator.text import without_colours


@dataclass(frozen=True)
class Runner:
    command: Command
    preparation: Preparation
    variables: LanguageVariables
    folder: str = ""
    """Where the command starts."""
    junit_xml: str | None = None

    def run(
        self,
        checkout: Path,
        selection: Selection,
        stop: threading.Event,
        measure: Sequence[str] = (),
        *,
        observe: bool = False,
    ) -> Results:
        """Runs those of the chosen files that the checkout has. With files to `measure`, the results have coverage."""
        present = [path for path in selection.files or () if (checkout / path).is_file()]
        if (selection.files is not None and not present) or not (checkout / self.folder).is_dir():
            return Results()
        outputs = checkout.with_name(f"{checkout.name}.reports")
        outputs.mkdir(exist_ok=True)
        files, tests = (present, selection.tests) if takes_files(self.command) else ((), ())
        reports = Path(tempfile.mkdtemp(dir=outputs))
        invocation = Invocation(checkout, self.folder, reports, files, tests, measure, observe)

        command = self.variables.added_to(self.command, checkout, self.folder, self.preparation)
        adapter = adapter_for(command, invocation.start, self.junit_xml)
        command = adapter.command(command, invocation)
        # The adapter may have put a shell before the runner.
        sandbox = replace(self.preparation.sandbox, also_run=self.command.arguments[:1])
        timeout, confinement = self.preparation.timeout, sandbox.for_tests(checkout)
        finished = run_command(command, invocation.start, {}, timeout=timeout, stop=stop, confinement=confinement)

        output = without_colours(adapter.output(invocation, finished.output)).replace(f"{checkout}/", "")
        outcomes, gap = adapter.report(invocation, output)
        results = Results(finished.status, output, outcomes, gap=gap) if outcomes else scrape(finished.status, output)
        results = replace(results, failed_to_compile=bool(finished.status) and adapter.failed_to_compile(output))
        stopped_early = finished.status is None or bool(results.failures and has_stopped_early(output))
        coverage = adapter.coverage(invocation) if measure else None
        return replace(results, stopped_early=stopped_early, coverage=coverage, reports=reports if observe else None)
