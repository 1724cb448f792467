"""pytest, unittest and Django's runner, which report through the modules in guard/.

Any command may start one of them, so this is also the adapter of the commands that are not recognised.
"""

import json
import shlex
from collections import defaultdict
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from orchestrator.execution.commands import Command
from orchestrator.testing.command import runner_of, with_files
from orchestrator.testing.coverage import Coverage, Lines
from orchestrator.testing.results import Outcome
from orchestrator.testing.runners.base import Adapter, Invocation, SuiteReport, json_lines
from orchestrator.testing.runners.junit import read_junit


class PythonAdapter(Adapter):
    def command(self, command: Command, invocation: Invocation) -> Command:
        _write_request(invocation)
        variables = {**command.variables, "VOLKS_REPORTS": str(invocation.reports)}
        options = ["--continue-on-collection-errors", "--maxfail=0"]
        if runner_of(command) in ("pytest", "py.test"):
            # Last, so that they overrule the user's own -x: an old failure must not hide a new one.
            return replace(with_files(command, []).extended(*options, "-p", "volks_pytest"), variables=variables)
        # The JUnit file is for a pytest that is out of the guard's reach, as under a script that sets PYTHONPATH.
        options.append(f"--junitxml={invocation.reports}/$VOLKS_PYTHON_ID.xml")
        variables["PYTEST_ADDOPTS"] = f"{variables.get('PYTEST_ADDOPTS', '')} {shlex.join(options)}"
        command = with_files(command, invocation.relative_files)
        return Command(_with_recording_unittest(command.arguments), variables)

    def report(self, invocation: Invocation, output: str) -> SuiteReport:
        events = _events(invocation)
        if not events:
            return SuiteReport(read_junit(invocation.reports.glob("*.xml")))
        unfinished = [test for test, seen in events.items() if seen == {"started"}]
        gap = f"the process ended during {min(unfinished)}, so the rest did not run" if unfinished else None
        return SuiteReport({test: _outcome(seen) for test, seen in events.items()}, gap)

    def coverage(self, invocation: Invocation) -> Coverage:
        reports = invocation.reports
        if not any(reports.glob("*.events")):
            return super().coverage(invocation)
        if (reports / "unmeasured").exists():
            return Coverage(problem=(reports / "unmeasured").read_text("utf-8", errors="replace"))
        files = [file for file in reports.glob("lines.*") if not file.name.endswith("-journal")]
        return _read_coverage_py(files, invocation.checkout)


def _write_request(invocation: Invocation) -> None:
    coverage = find_spec("coverage")
    measured = [path for path in invocation.measure if path.endswith((".py", "*"))]
    request = {
        "files": [str(invocation.checkout / path) for path in invocation.files],
        "tests": list(invocation.tests),
        "measure": [str(invocation.checkout / path.replace("*", "**")) for path in measured],
        "observe": invocation.observe,
        "coverage": coverage and coverage.origin,
    }
    (invocation.reports / "request.json").write_text(json.dumps(request), encoding="utf-8")


def _with_recording_unittest(arguments: tuple[str, ...]) -> tuple[str, ...]:
    if "unittest" not in arguments or arguments[arguments.index("unittest") - 1] != "-m":
        return arguments
    place = arguments.index("unittest")
    return (*arguments[:place], "volks_unittest", *arguments[place + 1 :])


def _events(invocation: Invocation) -> dict[str, set[str]]:
    """By test."""
    events: dict[str, set[str]] = defaultdict(set)
    for test, event in json_lines(invocation.reports, "*.events"):
        events[test.replace(f"{invocation.checkout}/", "")].add(event)
    return events


def _outcome(events: set[str]) -> Outcome:
    if "failed" in events:
        return "failed"
    if "skipped" in events:
        return "skipped"
    if "passed" in events:
        return "flaky" if "rerun" in events else "passed"
    return "failed"  # It started, and the process ended or was ended before it did.


def _read_coverage_py(files: list[Path], checkout: Path) -> Coverage:
    """`files` are data files whose contexts are the names of tests."""
    from coverage import CoverageData, CoverageException

    by_test: dict[str, Lines] = defaultdict(lambda: defaultdict(set))
    for file in files:
        data = CoverageData(str(file))
        try:
            data.read()
            for measured in data.measured_files():
                path = measured.removeprefix(f"{checkout}/")
                for line, tests in data.contexts_by_lineno(measured).items():
                    for test in tests:
                        by_test[test][path].add(line)
        except CoverageException as error:
            return Coverage(problem=f"the data of coverage.py cannot be read: {error}")
        finally:
            data.close()
    return Coverage({test: dict(lines) for test, lines in by_test.items()}, suffixes=(".py",))
