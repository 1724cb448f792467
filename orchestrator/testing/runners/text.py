"""The last resort: the names of failures and the closing counts, scraped from what a command printed."""

import re

from orchestrator.testing.results import Outcome, Results

_UNITTEST_TOTAL = re.compile(r"^Ran (\d+) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?", re.MULTILINE)
_UNITTEST_COUNT = re.compile(r"(failures|errors|skipped)=(\d+)")
_FAILED_NAMES = re.compile(
    r"^(?:(?:FAIL|ERROR): (\S+ \(\S+\))"  # unittest
    r"|(?:FAILED|ERROR) (\S+\.py\S*)"  # pytest
    r"| FAIL  (.+)"  # Vitest
    r"|  ● (?!Console)(.+)"  # Jest
    r"| *--- FAIL: (\S+)"  # Go
    r"|test (\S+) \.\.\. FAILED"  # Cargo
    r"| *not ok \d+ - (.+))",  # TAP, as written by node --test
    re.MULTILINE,
)
_PASSED = re.compile(r"\b(\d{1,9}) pass(?:ed|ing)\b|^[#ℹ] pass (\d+)$|^ok  \t\S+\t[^\[\n]*$", re.MULTILINE)
_FAILED = re.compile(r"\b[1-9]\d{0,8} fail(?:ed|ing)\b|^[#ℹ] fail [1-9]|^FAILED \(|^FAIL\t", re.MULTILINE)
_SKIPPED = re.compile(r"\b(\d{1,9}) (?:skipped|pending|ignored|todo|xfailed)\b|^[#ℹ] skipped (\d+)$", re.MULTILINE)
_COUNTS_FILES = re.compile(r"^ *Test (?:Suites:|Files ).*$", re.MULTILINE)


def scrape(status: int | None, output: str) -> Results:
    names = (found[found.lastindex or 0].strip() for found in _FAILED_NAMES.finditer(output))
    # A pipe, as in `| tee log`, hides the runner's exit status.
    failures: dict[str, Outcome] = dict.fromkeys(names if status or _FAILED.search(output) else (), "failed")
    return Results(status, output, failures, *_counts(output))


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
