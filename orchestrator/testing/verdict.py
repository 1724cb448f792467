"""Compares the tests of a change with those of its base commit."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from orchestrator.testing.results import Results

_NO_TESTS_COLLECTED = 5
_PROGRAM_NOT_FOUND = 127
_UNTRACKED_HINT = "If the tests need files that git does not hold, set copy_paths, link_paths or setup_command"


@dataclass(frozen=True)
class Ruling:
    new_failures: list[str] = field(default_factory=list)
    old_failures: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    """Tests that ran at the base commit, and are now skipped or gone."""
    broken: str | None = None
    """Why the command could not run tests, with or without the change."""
    doubt: str | None = None
    """Why the run proves nothing, although nothing is known to be wrong."""

    @property
    def verified(self) -> bool:
        return not (self.new_failures or self.broken or self.doubt)


def judge(changed: Results, base: Results | None, *, guard_tests: bool, affected: Sequence[str] = ()) -> Ruling:
    """`base` may be None where the change's tests all passed and need no guarding. `affected` lists test files."""
    base = base or Results()
    lost = _lost_tests(changed, base) if guard_tests else []
    if changed.failures:
        new, old = sorted(changed.failures - base.failures), sorted(changed.failures & base.failures)
        return Ruling(new, old) if new else Ruling([], old, lost, doubt=_doubt_beside_old_failures(changed, affected))
    if changed.status == 0 or _found_no_tests(changed):
        doubt = None if changed.passed else "The test command ran no test, or did not say how many passed"
        return Ruling(lost=lost, doubt=doubt)
    ending = "timed out" if changed.status is None else f"exited with status {changed.status}"
    if base.status != changed.status or base.failures:
        return Ruling(new_failures=[f"the test command {ending}"])
    if changed.passed:
        return Ruling(lost=lost, doubt=f"The test command {ending} at the base commit too, naming no failed test")
    last_line = changed.output.strip().rpartition("\n")[2][:300]
    broken = f"The test command {ending} without running a test, at the base commit too: {last_line}"
    return Ruling(broken=f"{broken}. {_UNTRACKED_HINT}" if changed.status == _PROGRAM_NOT_FOUND else broken)


def _doubt_beside_old_failures(results: Results, affected: Sequence[str]) -> str | None:
    if not results.passed:
        return f"Every test that ran had failed at the base commit too. {_UNTRACKED_HINT}"
    if results.stopped_early:
        return "The tests stopped at an old failure, so the rest did not run"
    if affected and results.names_passes and not results.passed_in(affected):
        return "No test that reaches the change passed: each failed at the base commit too, or did not run"
    return None


def _found_no_tests(results: Results) -> bool:
    return results.status == _NO_TESTS_COLLECTED and not results.passed


def _lost_tests(changed: Results, base: Results) -> list[str]:
    if not (base.names_passes or changed.names_passes):
        # This runner names only its failures, so the counts must tell.
        if changed.skipped > base.skipped or changed.total < base.total:
            return [f"{base.total - base.skipped} tests ran before, and {changed.total - changed.skipped} run now"]
        return []
    still_run = [name for name, outcome in changed.outcomes.items() if outcome != "skipped"]
    ran_before = [name for name, outcome in base.outcomes.items() if outcome != "skipped" and "::" in name]
    return sorted(name for name in set(ran_before) - set(still_run) if not _was_reworded(name, ran_before, still_run))


def _was_reworded(name: str, before: list[str], after: list[str]) -> bool:
    """The id of a parametrized case changes with its values, so cases are counted and not matched."""
    prefix = name.partition("[")[0] + "["
    return sum(test.startswith(prefix) for test in after) >= max(1, sum(test.startswith(prefix) for test in before))
