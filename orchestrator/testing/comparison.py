"""Compares what one suite shows on the trees of a change. docs/reference/proof.md has the rules."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from orchestrator.testing.coverage import Coverage
from orchestrator.testing.diff import edits
from orchestrator.testing.diff.reach import CodeChange
from orchestrator.testing.diff.roles import Role
from orchestrator.testing.diff.trees import Trees
from orchestrator.testing.models import ChangedExpectation
from orchestrator.testing.required import is_file, matching
from orchestrator.testing.results import Outcome, Results, Selection, file_of, function_of, old_names
from orchestrator.testing.runs import SuiteRuns
from orchestrator.text import last_line

_PROGRAM_NOT_FOUND = 127
_UNTRACKED_HINT = "If the tests need files that git does not hold, set copy_paths, link_paths or setup_command"


@dataclass
class Findings:
    branch: Results
    output: str
    """Of the run that shows the new failures, or else of the branch's."""
    new_failures: set[str] = field(default_factory=set)
    old_failures: set[str] = field(default_factory=set)
    flaky: set[str] = field(default_factory=set)
    lost: set[str] = field(default_factory=set)
    """Tests that ran at the base, and are skipped or gone on the branch."""
    changed: list[ChangedExpectation] = field(default_factory=list)
    edited: set[str] = field(default_factory=set)
    """Tests whose text changed, although the old one still passes."""
    added: set[str] = field(default_factory=set)
    old_names: dict[str, str] = field(default_factory=dict)
    """Of the tests that a computed change renamed along with the code."""
    required: dict[str, set[str]] = field(default_factory=dict)
    proving: set[str] = field(default_factory=set)
    unrelated: set[str] = field(default_factory=set)
    """They fail before and pass after, without exercising anything that changed."""
    mended_by_tests: set[str] = field(default_factory=set)
    """Old failures that pass on the branch, unedited, but not with the base's other tests and helpers."""
    preserving: set[str] = field(default_factory=set)
    """They reach the change, and pass before and after."""
    broken: str | None = None
    """Why the command could not run tests, with or without the change."""
    doubt: str | None = None
    """Why a new failure could have gone unseen."""


@dataclass
class SuiteComparison:
    runs: SuiteRuns
    trees: Trees
    code: CodeChange
    selection: Selection
    reaching: Collection[str] = ()
    """The test files that reach the change, by the graph."""
    required: Sequence[str] = ()
    guard_tests: bool = True
    """False for a computed change, which cannot cheat and may rewrite tests."""

    def findings(self) -> Findings:
        trees = self.trees
        branch = self.runs.measured(trees.branch, self.selection, self.code.measurable)
        base = self.runs.results(trees.base, self.selection)
        found = Findings(branch, branch.output, flaky=branch.having("flaky"))
        found.added = {test for test in branch.outcomes if test not in base.outcomes and "::" in test}
        found.required = matching(self.required, {*base.outcomes, *branch.outcomes})
        found.old_names = {} if self.guard_tests else old_names(base, branch)
        self._find_new_failures(found, base)
        if found.new_failures or found.broken:
            return found
        if self.guard_tests:
            self._run_old_tests_on_new_code(found, base)
        elif branch.ran < base.ran and (lost := _lost(base, branch) - set(found.old_names.values())):
            found.doubt = f"fewer tests run than at the base commit: {min(lost)}"
        if self.guard_tests and not found.new_failures and not self.code.why_no_behaviour_changes:
            self._run_new_tests_on_old_code(found, base)
        found.preserving = (found.preserving | self._old_tests_preserving(found, base)) - found.flaky
        return found

    def _find_new_failures(self, found: Findings, base: Results) -> None:
        branch, required = found.branch, _all_of(found.required)
        failures = branch.failures - required
        found.old_failures = {test for test in failures if self._failed_before(found.old_names.get(test, test), base)}
        found.new_failures = self._confirmed(found, self.trees.branch, branch.failures - found.old_failures, base)
        unmet = {test for test in required - branch.failures if branch.outcome(test) not in ("passed", "flaky")}
        found.new_failures |= unmet - _reworded(unmet, base, branch) - self._never_ran(unmet, found, base)
        if branch.is_unexplained_failure:
            self._explain_failed_command(found, base)
        elif branch.stopped_early and branch.status is None and base.status is not None:
            found.new_failures.add("the test command timed out")
        elif branch.stopped_early:
            found.doubt = "the tests stopped at an old failure, so the rest did not run"
        elif branch.gap:
            found.doubt = branch.gap
        elif branch.failures and not branch.passed and not found.new_failures:
            found.doubt = f"every test that ran had failed at the base commit too. {_UNTRACKED_HINT}"

    def _failed_before(self, test: str, base: Results) -> bool:
        """A test that the branch adds to a file that could not be loaded did not fail before."""
        is_new = test not in base.outcomes and edits.is_edited(self.trees, test)
        return base.outcome(test) in ("failed", "flaky") and not is_new

    def _never_ran(self, tests: set[str], found: Findings, base: Results) -> set[str]:
        """Where a whole file must pass, it may keep the tests that it skipped, and no longer fail to load."""
        named = {test for entry, meant in found.required.items() if not is_file(entry) for test in meant}
        return {test for test in tests - named if base.outcome(test) == "skipped" or "::" not in test}

    def _explain_failed_command(self, found: Findings, base: Results) -> None:
        branch = found.branch
        if base.status != branch.status or base.failures:
            found.new_failures.add(f"the test command {branch.ending}")
        elif branch.passed:
            found.doubt = f"the test command {branch.ending} at the base commit too, naming no failed test"
        else:
            hint = f". {_UNTRACKED_HINT}" if branch.status == _PROGRAM_NOT_FOUND else ""
            found.broken = f"the test command {branch.ending} without running a test, at the base commit too: "
            found.broken += last_line(branch.output)[:300] + hint

    def _confirmed(self, found: Findings, tree: str, failures: set[str], base: Results) -> set[str]:
        """Those that fail on this tree every time, and do not fail at the base now and then."""
        first = self.runs.results(tree, self.selection)
        flaky, again = self.runs.repeat(tree, failures, first, self.selection)
        passed_before = (failures - flaky) & base.having("passed")
        flaky |= self.runs.repeat(self.trees.base, passed_before, base, self.selection)[0]
        found.flaky |= flaky
        if failures - flaky:
            found.output = again.output
        return failures - flaky

    def _run_old_tests_on_new_code(self, found: Findings, base: Results) -> None:
        trees, branch = self.trees, found.branch
        old = self.runs.results(trees.old_tests, self.selection) if trees.having(Role.CODE) else base
        if (old.stopped_early or old.gap) and old is not base and not found.doubt:
            found.doubt = f"the base's tests did not all run on the new code: {old.gap or 'they stopped early'}"
        before = _with_unreached(base, old)
        found.added -= before.outcomes.keys()
        expected = self._expected_to_pass(found, before, old)
        failing = {test for test in expected if old.outcome(test) == "failed"}
        failing |= {test for test in expected & branch.having("passed") if old.outcome(test) == "skipped"}
        failing = self._confirmed(found, trees.old_tests, failing, base) if trees.having(Role.CODE) else failing
        if old.is_unexplained_failure and base.status == 0 and not failing:
            found.new_failures.add(f"the test command {old.ending} with the base's tests and settings")
            found.output = old.output

        lost = _lost(before, branch) - found.flaky
        lost -= {test for test in failing & lost if self._is_only_kept_from_running(test, branch)}
        replaced = {test: self._replacements(test, found) for test in failing & lost}
        successors = {test: tests for test, tests in replaced.items() if tests}
        successors |= self._edited_to_pass(failing - lost, before)
        found.new_failures |= failing - lost - successors.keys()
        found.changed = edits.side_by_side(trees, successors)
        lost -= successors.keys()
        found.lost = lost - edits.renamed(trees, lost - failing, found.added & branch.having("passed"))
        found.edited = {test for test in _functions(expected - failing - lost) if edits.is_edited(trees, test)}
        if found.new_failures:
            found.output = f"With the base's tests, helpers and runner settings:\n{found.output}"
        else:
            found.output = branch.output

    def _expected_to_pass(self, found: Findings, base: Results, old: Results) -> set[str]:
        """The base's tests that the new code must not fail: those that passed, and those that are required."""
        expected = {test for test in {*base.outcomes, *old.failures} if base.outcome(test) == "passed"}
        expected |= {test for test in _all_of(found.required) if base.outcome(test) == "failed" and "::" in test}
        # That the branch's version of a test is flaky says nothing of the old one.
        is_edited = self.trees.old_tests not in (self.trees.branch, self.trees.base)
        return expected if is_edited else expected - found.flaky

    def _is_only_kept_from_running(self, test: str, branch: Results) -> bool:
        """It stands in its file as it did, and something else skips it or leaves it out."""
        is_there = edits.source_of(self.trees, self.trees.branch, test) and not edits.is_edited(self.trees, test)
        return bool(is_there) and function_of(test) not in _functions(branch.having("passed"))

    def _replacements(self, test: str, found: Findings) -> list[str]:
        """A skipped test is not replaced. A deleted one is, by the tests that are new where it was."""
        if found.branch.outcome(test) == "skipped":
            return []
        if function_of(test) in _functions(found.branch.having("passed")):
            return [test]  # One of its cases is gone.
        added = sorted(found.added & found.branch.having("passed"))
        is_file_gone = not self.trees.has(self.trees.branch, file_of(test)) and file_of(test) in self.trees.paths
        return [each for each in added if is_file_gone or file_of(each) == file_of(test)]

    def _edited_to_pass(self, failing: set[str], base: Results) -> dict[str, list[str]]:
        """Not those that pass only thanks to a runner setting, a hook or another test file."""
        if not failing or self.trees.edited_tests == self.trees.old_tests:
            return {}
        files = {file_of(test) for test in failing}
        is_narrow = self.trees.edited_tests != self.trees.branch and self.runs.can_choose(files)
        selection = Selection(tuple(sorted(files))) if is_narrow else self.selection
        edited = self.runs.results(self.trees.edited_tests, selection)
        reworded = _reworded(failing, base, edited)
        reworded -= {test for test in reworded if function_of(test) in _functions(edited.failures)}
        return {test: [test] for test in failing if edited.outcome(test) == "passed" or test in reworded}

    def _run_new_tests_on_old_code(self, found: Findings, base: Results) -> None:
        trees, branch, selection = self.trees, found.branch, self._selection_for_old_code()
        old = self.runs.results(trees.old_code, selection)
        if old.unnamed_passes and (branch.ran < old.ran or branch.unnamed_skips > old.unnamed_skips):
            return  # The test that failed may not have run on the branch.
        passing = {test for test in {*branch.outcomes, *old.failures} if branch.outcome(test) == "passed"}
        found.mended_by_tests = self._mended_by_tests(passing, base)
        passing -= found.flaky | found.mended_by_tests
        rerun = {test for test in passing if selection is self.selection or file_of(test) in (selection.files or ())}
        failed = {test for test in rerun if self._fails_on_its_own_account(test, old, base)}
        mended = {test for test in passing - rerun if base.outcome(test) == "failed"}
        # To the graph, every test file that changed reaches the change, so a new test has to be seen to.
        if coverage := branch.coverage:
            steady = passing & found.added & old.having("passed")
            found.preserving = {test for test in steady if self.code.is_seen_by(test, coverage)}

        flaky = self.runs.repeat(trees.old_code, failed, old, selection)[0]
        flaky |= self.runs.repeat(trees.base, mended, base, self.selection)[0]
        candidates = (failed | mended) - flaky
        unsteady, again = self.runs.repeat(trees.branch, candidates, branch, self.selection, self._all_code)
        found.flaky |= flaky | unsteady
        candidates -= unsteady
        found.proving = {test for test in candidates if self.code.is_exercised_by(test, again.coverage)}
        found.unrelated = candidates - found.proving

    def _mended_by_tests(self, passing: set[str], base: Results) -> set[str]:
        old = self.runs.results(self.trees.old_tests, self.selection)
        return {test for test in passing & base.failures & old.failures if not edits.is_edited(self.trees, test)}

    @property
    def _all_code(self) -> list[str]:
        return ["*", *self.code.measurable]

    def _selection_for_old_code(self) -> Selection:
        """Where only test files changed, the others have already run on the old code, at the base."""
        branch = self.runs.results(self.trees.branch, self.selection)
        changed = {*self.trees.having(Role.TEST), *self.trees.with_inline_tests}
        files = sorted(changed & set(map(file_of, branch.outcomes)))
        is_enough = files and self.runs.can_choose(files) and not self.trees.having(Role.SUPPORT, Role.SETTINGS)
        return Selection(tuple(files)) if is_enough else self.selection

    def _fails_on_its_own_account(self, test: str, old: Results, base: Results) -> bool:
        """An old test does not, if its file merely imports something new for the sake of another."""
        only_failed_to_load = test not in old.outcomes and base.outcomes.get(test) == "passed"
        return old.outcome(test) == "failed" and not (only_failed_to_load and not edits.is_edited(self.trees, test))

    def _old_tests_preserving(self, found: Findings, base: Results) -> set[str]:
        branch = found.branch
        if branch.unnamed_passes:
            return {"the suite"} if base.passed and self.reaching else set()
        steady = (test for test in branch.having("passed") if base.outcome(found.old_names.get(test, test)) == "passed")
        return {test for test in steady if self._reaches(test, branch.coverage)}

    def _reaches(self, test: str, coverage: Coverage | None) -> bool:
        """By the lines that it ran, or else by the graph. Where neither can tell, it does not count."""
        if coverage and self.code.is_seen_by(test, coverage):
            return True
        # Resolved names made a computed change, so the graph can be trusted on what reaches it.
        if self.guard_tests and coverage and self.code.is_measured_by(coverage):
            return False
        file = file_of(test)
        return file in self.reaching if file in self.trees.paths else bool(self.reaching)


def _all_of(required: dict[str, set[str]]) -> set[str]:
    return {test for tests in required.values() for test in tests}


def _functions(tests: Collection[str]) -> set[str]:
    return {function_of(test) for test in tests}


def _with_unreached(base: Results, old_tests: Results) -> Results:
    """A failure may have ended the base's run. The tests that it did not reach are taken to have passed."""
    if not base.failures:
        return base
    reached = _functions(base.outcomes)
    tests = (test for test in old_tests.having("passed", "failed") if "::" in test and base.outcome(test) is None)
    unreached: dict[str, Outcome] = {test: "passed" for test in tests if function_of(test) not in reached}
    return replace(base, outcomes=base.outcomes | unreached)


def _lost(base: Results, branch: Results) -> set[str]:
    if base.unnamed_passes:
        is_fewer = branch.unnamed_skips > base.unnamed_skips or branch.ran < base.ran
        return {f"{base.ran} tests ran before, and {branch.ran} run now"} if is_fewer else set()
    ran_before = {test for test in base.having("passed", "failed") if "::" in test}
    missing = {test for test in ran_before if branch.outcome(test) in (None, "skipped")}
    return missing - _reworded(missing, base, branch) - _now_loaded(missing, branch)


def _now_loaded(names: set[str], branch: Results) -> set[str]:
    """A class was listed by itself while it could not be set up."""
    return {name for name in names if any(test.startswith(f"{name}::") for test in branch.outcomes)}


def _reworded(tests: set[str], base: Results, branch: Results) -> set[str]:
    """The name of a parametrized case changes with its values, so cases are counted and not matched."""
    before, after = (Counter(map(function_of, each.having("passed", "failed", "flaky"))) for each in (base, branch))
    gone = {test for test in tests if branch.outcome(test) is None}
    return {test for test in gone if after[function_of(test)] >= max(1, before[function_of(test)])}
