"""What one run of a test command showed.

A test's name is its file and its names within it, joined by `::`, where the runner tells the file. A name that stands
for a whole file, class or package is listed when that could not be loaded, or was skipped as a whole.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from orchestrator.execution.commands import describe_status
from orchestrator.testing.coverage import Coverage

Outcome = Literal["passed", "failed", "skipped", "flaky"]
"""A test that is expected to fail counts as skipped, and one that passed on the runner's own retry as flaky."""

NO_TESTS_COLLECTED = 5

_WORD = re.compile(r"\w+")
_BEST_TO_WORST: tuple[Outcome, ...] = ("passed", "skipped", "flaky", "failed")


@dataclass(frozen=True)
class Selection:
    files: tuple[str, ...] | None = None
    """None is the whole suite."""
    tests: tuple[str, ...] = ()
    """If any, only these are wanted of the files. A runner may run more."""


@dataclass(frozen=True)
class Results:
    status: int | None = 0
    output: str = ""
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    unnamed_passes: int = 0
    unnamed_skips: int = 0
    """Text that was scraped names only the failures, and counts the rest."""
    stopped_early: bool = False
    gap: str | None = None
    """Why else `outcomes` may lack tests."""
    failed_to_compile: bool = False
    """Then a test that is not listed failed."""
    coverage: Coverage | None = None
    reports: Path | None = None
    """Of an observed run: the folder that holds what was recorded."""

    @property
    def failures(self) -> set[str]:
        return self.having("failed")

    @property
    def passed(self) -> int:
        return len(self.having("passed")) + self.unnamed_passes

    @property
    def ran(self) -> int:
        return self.passed + len(self.having("failed", "flaky"))

    @property
    def is_unexplained_failure(self) -> bool:
        """The command failed, and names no test that did."""
        found_no_tests = self.status == NO_TESTS_COLLECTED and not self.passed
        return self.status != 0 and not self.failures and not found_no_tests

    @property
    def ending(self) -> str:
        return describe_status(self.status)

    def having(self, *outcomes: Outcome) -> set[str]:
        return {name for name, outcome in self.outcomes.items() if outcome in outcomes}

    def outcome(self, test: str) -> Outcome | None:
        """A test has the outcome of a file that could not be loaded. None if nothing is known of it."""
        if test in self.outcomes:
            return self.outcomes[test]
        if self.failed_to_compile:
            return "failed"
        if self.unnamed_passes:
            return "passed"
        if self.is_unexplained_failure and not self.outcomes:
            return "failed"
        inherited = (self.outcomes.get(container) for container in _containers(test))
        return next((outcome for outcome in inherited if outcome in ("failed", "skipped")), None)


def merged(outcomes: Iterable[tuple[str, Outcome]]) -> dict[str, Outcome]:
    """A name that is reported more than once keeps its worst outcome."""
    found: dict[str, Outcome] = {}
    for name, outcome in outcomes:
        found[name] = max(outcome, found.get(name, "passed"), key=_BEST_TO_WORST.index)
    return found


def old_names(before: Results, after: Results) -> dict[str, str]:
    """By its new name, each test in whose name one word, such as its class, has taken another's place."""
    gone = {test: _WORD.findall(test) for test in before.outcomes if test not in after.outcomes}
    found = {}
    for test in after.outcomes.keys() - before.outcomes.keys():
        words = _WORD.findall(test)
        alike = [old for old, old_words in gone.items() if _differ_in_one_word(old_words, words)]
        if len(alike) == 1:
            found[test] = alike[0]
    return found


def _differ_in_one_word(old: list[str], new: list[str]) -> bool:
    return len(old) == len(new) and len({(was, now) for was, now in zip(old, new, strict=True) if was != now}) == 1


def file_of(test: str) -> str:
    return test.partition("::")[0]


def function_of(test: str) -> str:
    """The name without the values of a parametrized case."""
    file, separator, rest = test.partition("::")
    return file + separator + (rest.partition("[")[0] if rest.endswith("]") else rest)


def _containers(test: str) -> Iterator[str]:
    for separator in ("::", "/"):
        while separator in test:
            test = test.rpartition(separator)[0]
            yield test
    yield "."
