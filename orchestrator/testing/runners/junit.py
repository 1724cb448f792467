"""JUnit XML: the reports that many runners write, and that the setting `junit_xml` names."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree import ElementTree

from orchestrator.execution.commands import Command
from orchestrator.testing.results import Outcome, merged
from orchestrator.testing.runners.base import Adapter, Invocation, SuiteReport
from orchestrator.text import decode_text, printable

_CONTROL_REFERENCE = re.compile(r"&#0*([12]?\d|3[01]|x0*1?[0-9a-fA-F]);")


class JUnitAdapter(Adapter):
    def __init__(self, pattern: str) -> None:
        """`pattern` finds the reports from the folder where the command starts."""
        self._pattern = pattern

    def command(self, command: Command, invocation: Invocation) -> Command:
        # A report that was committed, or is left from the last run, says nothing about this one.
        for report in self._reports(invocation):
            report.unlink()
        return super().command(command, invocation)

    def report(self, invocation: Invocation, output: str) -> SuiteReport:
        cases = {report: _cases(report) for report in self._reports(invocation)}
        unreadable = [report for report, found in cases.items() if found is None]
        gap = f"the report {min(unreadable).relative_to(invocation.checkout)} cannot be read" if unreadable else None
        by_report = {report: _outcomes(found or ()) for report, found in cases.items()}
        return SuiteReport(self.joined(by_report, invocation), gap)

    def joined(self, by_report: Mapping[Path, dict[str, Outcome]], invocation: Invocation) -> dict[str, Outcome]:
        """The outcomes of all reports, under the names that the tests go by."""
        return merged(pair for outcomes in by_report.values() for pair in outcomes.items())

    def _reports(self, invocation: Invocation) -> list[Path]:
        """A linked folder is the user's own, and is left alone."""
        found = invocation.start.glob(self._pattern)
        return [path for path in found if path.is_file() and path.resolve().is_relative_to(invocation.checkout)]


def read_junit(reports: Iterable[Path]) -> dict[str, Outcome]:
    return _outcomes(case for report in reports for case in _cases(report) or ())


def _outcomes(cases: Iterable[ElementTree.Element]) -> dict[str, Outcome]:
    return merged((_name(case), _outcome(case)) for case in cases if _name(case))


def _cases(report: Path) -> list[ElementTree.Element] | None:
    """None if it cannot be read. Runners copy a test's output into it, with control characters that XML forbids."""
    try:
        text = printable(decode_text(report.read_bytes()))
        return list(ElementTree.fromstring(_CONTROL_REFERENCE.sub(" ", text).strip()).iter("testcase"))
    except (OSError, ValueError, ElementTree.ParseError):
        return None


def _name(case: ElementTree.Element) -> str:
    return "::".join(filter(None, (case.get("classname"), case.get("name"))))


def _outcome(case: ElementTree.Element) -> Outcome:
    marks = {child.tag for child in case}
    if marks & {"failure", "error"}:
        return "failed"
    if marks & {"flakyFailure", "flakyError"}:
        return "flaky"
    # GoogleTest and CTest mark a test that is switched off by its status alone.
    return "skipped" if "skipped" in marks or case.get("status") in ("notrun", "disabled") else "passed"
