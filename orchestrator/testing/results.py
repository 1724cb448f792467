"""Reads what a test command did: from pytest's JUnit files, or else from the runner's closing lines."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from orchestrator.execution.commands import Finished

Outcome = Literal["passed", "failed", "skipped"]

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_UNITTEST_TOTAL = re.compile(r"^Ran (\d+) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?", re.MULTILINE)
_UNITTEST_COUNT = re.compile(r"(failures|errors|skipped)=(\d+)")
_FAILED_NAMES = re.compile(
    r"^(?:(?:FAIL|ERROR): (\S+ \(\S+\))"  # unittest
    r"|(?:FAILED|ERROR) (\S+\.py\S*)"  # pytest, where its JUnit file is out of reach
    r"| FAIL  (.+)"  # Vitest
    r"|  ● (?!Console)(.+)"  # Jest
    r"| *--- FAIL: (\S+)"  # Go
    r"|test (\S+) \.\.\. FAILED"  # Cargo
    r"| *not ok \d+ - (.+))",  # TAP, as written by node --test
    re.MULTILINE,
)
_PASSED = re.compile(r"\b(\d{1,9}) pass(?:ed|ing)\b|^[#ℹ] pass (\d+)$|^ok  \t\S+\t[^\[\n]*$", re.MULTILINE)
_FAILED = re.compile(r"\b[1-9]\d{0,8} fail(?:ed|ing)\b|^[#ℹ] fail [1-9]|^FAILED \(|^FAIL\t", re.MULTILINE)
_SKIPPED = re.compile(r"\b(\d{1,9}) (?:skipped|pending|ignored|todo)\b|^[#ℹ] skipped (\d+)$", re.MULTILINE)
_STOPPED_EARLY = re.compile(r"^!{3,} (?:stopping after|Interrupted|xdist|_pytest|KeyboardInterrupt)", re.MULTILINE)
_COUNTS_FILES = re.compile(r"^ *Test (?:Suites:|Files ).*$", re.MULTILINE)


@dataclass(frozen=True)
class Results:
    status: int | None = 0
    output: str = ""
    passed: int = 0
    skipped: int = 0
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By test name. Only pytest names every test; other runners name their failures."""

    @property
    def failures(self) -> set[str]:
        return {name for name, outcome in self.outcomes.items() if outcome == "failed"}

    @property
    def names_passes(self) -> bool:
        return "passed" in self.outcomes.values()

    def passed_in(self, files: Iterable[str]) -> bool:
        """Judged by module name, because pytest names tests from its own root."""
        modules = {Path(path).stem for path in files}
        passed = (name.partition("::")[0] for name, outcome in self.outcomes.items() if outcome == "passed")
        return any(modules.intersection(name.split(".")) for name in passed)

    def mentions(self, path: str) -> bool:
        module = "." + path.removesuffix(".py").replace("/", ".")
        return any(re.search(rf"{re.escape(module)}(\.|::|$)", f".{name}") for name in self.outcomes)

    @property
    def stopped_early(self) -> bool:
        """As pytest does under a `-x` that is out of reach, in a Makefile or a script."""
        return bool(_STOPPED_EARLY.search(self.output))

    @property
    def total(self) -> int:
        return self.passed + self.skipped + len(self.failures)


def read_results(finished: Finished, junit_folder: Path) -> Results:
    output = _COLOUR.sub("", finished.output)
    if outcomes := _junit_outcomes(junit_folder):
        seen = list(outcomes.values())
        return Results(finished.status, output, seen.count("passed"), seen.count("skipped"), outcomes)
    names = (found[found.lastindex or 0].strip() for found in _FAILED_NAMES.finditer(output))
    # A pipe, as in `| tee log`, hides the runner's exit status.
    failures: dict[str, Outcome] = dict.fromkeys(names if finished.status or _FAILED.search(output) else (), "failed")
    return Results(finished.status, output, *_counts(output), failures)


def _junit_outcomes(folder: Path) -> dict[str, Outcome]:
    cases: list[ElementTree.Element] = []
    for path in folder.glob("*.xml"):
        with suppress(OSError, ElementTree.ParseError):
            cases += ElementTree.parse(path).iter("testcase")
    outcomes: dict[str, Outcome] = {}
    for case in cases:
        name = "::".join(filter(None, (case.get("classname"), case.get("name"))))
        marks = {child.tag for child in case}
        # A test that also fails in its teardown is listed twice.
        if name and outcomes.get(name) != "failed":
            outcomes[name] = "failed" if marks & {"failure", "error"} else "skipped" if "skipped" in marks else "passed"
    return outcomes


def _counts(output: str) -> tuple[int, int]:
    """How many tests passed, and how many were skipped."""
    if totals := _UNITTEST_TOTAL.findall(output):
        others = [(kind, int(number)) for _, tail in totals for kind, number in _UNITTEST_COUNT.findall(tail)]
        passed = sum(int(ran) for ran, _ in totals) - sum(number for _, number in others)
        return max(passed, 0), sum(number for kind, number in others if kind == "skipped")
    output = _COUNTS_FILES.sub("", output)
    # Go prints no count, so each package that passed counts once.
    passed = sum(int(first or second or 1) for first, second in _PASSED.findall(output))
    return passed, sum(int(first or second) for first, second in _SKIPPED.findall(output))
