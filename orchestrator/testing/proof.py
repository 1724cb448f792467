"""From the findings of every suite to the level of proof, and the sentence that explains it."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from orchestrator.testing.comparison import Findings
from orchestrator.testing.coverage import Coverage
from orchestrator.testing.diff.reach import CodeChange
from orchestrator.testing.models import Level, Proof
from orchestrator.text import counted

MOST_TESTS_KEPT = 500


def conclude(
    findings: Sequence[Findings], code: CodeChange, *, keeps_behaviour: bool, obstacle: str | None = None
) -> Proof:
    """`obstacle` says why the change cannot be verified, whatever its tests show."""
    coverages = [found.branch.coverage for found in findings if found.branch.coverage]
    proving = _all(found.proving for found in findings)
    obstacle = obstacle or code.why_no_behaviour_changes
    level: Level = "unproven"
    if obstacle:
        reason = f"Not proven: {obstacle}"
    elif proving:
        level, reason = "proven", f"Proven by {_some(proving)}: {_fails(proving)} before, {_passes(proving)} after"
    elif keeps_behaviour and any(found.preserving for found in findings):
        level, reason = "preserved", "Behaviour is preserved: the tests that reach the change pass before and after"
    else:
        reason = f"Not proven: {next(_what_is_missing(findings, keeps_behaviour))}"
    if level != "unproven" and code.unmeasured(coverages):
        reason += f" ({unknown_lines(coverages)})"
    return Proof(level=level, tests=proving[:MOST_TESTS_KEPT], unrun=code.unrun(coverages), reason=f"{reason}.")


def unknown_lines(coverages: Sequence[Coverage]) -> str:
    """The proof and its warning say it in the same words, so that a reader of both is told once."""
    problem = next((coverage.problem for coverage in coverages if coverage.problem), None)
    return "which changed lines ran is unknown" + (f": {problem}" if problem else "")


def _what_is_missing(findings: Sequence[Findings], keeps_behaviour: bool) -> Iterator[str]:
    """The most telling explanation comes first."""
    if not any(found.branch.passed for found in findings):
        yield "no test is known to reach this change" if not findings else "no test passed, or the command did not say"
    if tests := _all(found.mended_by_tests for found in findings):
        yield f"{_some(tests)} still {_fails(tests)} with the base's tests and helpers"
    if tests := _all(found.unrelated for found in findings):
        yield f"{_some(tests)} {_fails(tests)} before and {_passes(tests)} after, without running the changed code"
    if tests := _all(found.flaky for found in findings):
        yield f"{_some(tests)} gave both answers on one tree, and no steady test fails without the change"
    if keeps_behaviour:
        yield "no test that is known to run the changed code passes before and after"
    if tests := _all(found.added & found.branch.having("passed") for found in findings):
        yield f"{_some(tests)} {_passes(tests)} without the change too"
    if tests := _all(found.added & found.branch.having("skipped") for found in findings):
        yield f"{_some(tests)} {'is' if len(tests) == 1 else 'are'} skipped, or expected to fail"
    yield "no test fails without the change"


def _all(by_suite: Iterable[set[str]]) -> list[str]:
    return sorted({test for tests in by_suite for test in tests})


def _some(tests: Sequence[str]) -> str:
    return tests[0] if len(tests) == 1 else f"{tests[0]} and {counted(len(tests) - 1, 'other test')}"


def _fails(tests: Collection[str]) -> str:
    return "fails" if len(tests) == 1 else "fail"


def _passes(tests: Collection[str]) -> str:
    return "passes" if len(tests) == 1 else "pass"
