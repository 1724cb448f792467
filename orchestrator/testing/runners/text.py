"""The last resort: the names of failures and the closing counts, scraped from what a command printed."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.testing.language import Printed, all_testing
from orchestrator.testing.results import Outcome, Results

# The words that many runners share, and those of TAP.
_COMMON = Printed(
    failed_test=r"^ *not ok \d+ - (.+)",
    failure=r"\b[1-9]\d{0,8} fail(?:ed|ing)\b|^[#ℹ] fail [1-9]",
    passed=r"\b(\d{1,9}) pass(?:ed|ing)\b|^[#ℹ] pass (\d+)$",
    skipped=r"\b(\d{1,9}) (?:skipped|pending|ignored|todo|xfailed)\b|^[#ℹ] skipped (\d+)$",
)


def scrape(status: int | None, output: str) -> Results:
    forms = [_COMMON, *(testing.printed for testing in all_testing())]
    # A pipe, as in `| tee log`, hides the runner's exit status.
    has_failed = status or any(_found([form.failure for form in forms], output))
    names = _found([form.failed_test for form in forms], output) if has_failed else ()
    failures: dict[str, Outcome] = dict.fromkeys(names, "failed")
    return Results(status, output, failures, *_counts(forms, output))


def has_stopped_early(output: str) -> bool:
    return any(_found([testing.printed.stopped_early for testing in all_testing()], output))


def _counts(forms: Sequence[Printed], output: str) -> tuple[int, int]:
    """How many tests passed, and how many were skipped."""
    for testing in all_testing():
        if counts := testing.closing_counts(output):
            return counts
    for line in _found([form.other_counts for form in forms], output):
        output = output.replace(line, "")
    passed = sum(int(it) if it.isdigit() else 1 for it in _found([form.passed for form in forms], output))
    return passed, sum(map(int, _found([form.skipped for form in forms], output)))


def _found(patterns: Sequence[str], output: str) -> Iterator[str]:
    """Of each match, its group, or else all of it."""
    for pattern in filter(None, patterns):
        yield from (found[found.lastindex or 0].strip() for found in re.finditer(pattern, output, re.MULTILINE))
