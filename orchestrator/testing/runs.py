"""Runs one suite on the trees of a change: each tree once, and again only to see whether an outcome repeats."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import replace

from orchestrator.testing.cache import ResultCache
from orchestrator.testing.checkouts import Checkouts
from orchestrator.testing.diff.trees import Trees
from orchestrator.testing.results import Results, Selection, file_of
from orchestrator.testing.runner import Runner
from orchestrator.testing.runners.choice import takes_files


class SuiteRuns:
    """Its methods raise `InputError` if the command cannot start, or a checkout cannot be prepared."""

    def __init__(
        self,
        runner: Runner,
        trees: Trees,
        checkouts: Checkouts,
        cache: ResultCache,
        stop: threading.Event,
        *,
        observe: bool = False,
    ) -> None:
        """`observe` applies to the branch's first run."""
        self._observe = observe
        self._runner, self._trees, self._cache, self._stop = runner, trees, cache, stop
        self._checkouts = checkouts
        self._known: dict[tuple[str, tuple[str, ...] | None], Results] = {}

    def results(self, tree: str, selection: Selection) -> Results:
        """From an earlier run if there was one. Those from the cache have no output."""
        files = self._present(tree, selection)
        known = self._known.get((tree, files)) or self._cache.find(tree, _listed(files))
        return known or self.measured(tree, selection, ())

    def measured(self, tree: str, selection: Selection, measure: Sequence[str]) -> Results:
        """Always from a new run."""
        results = self._run(tree, selection, measure)
        if measure and results.is_unexplained_failure and results.status is not None:
            # Measuring may be the cause, as when it wakes one of the project's coverage thresholds.
            results = replace(self._run(tree, selection, ()), coverage=results.coverage)
        files = self._present(tree, selection)
        self._known[tree, files] = results
        self._cache.keep(tree, _listed(files), results)
        return results

    def repeat(
        self, tree: str, tests: Collection[str], first: Results, selection: Selection, measure: Sequence[str] = ()
    ) -> tuple[set[str], Results]:
        """Runs the tests again, and gives those whose outcome differs from that in `first`, with the new results.

        They run alone at first. An outcome may depend on the tests before it, so only the whole selection can show
        one to be flaky. It then runs twice in a row, which no test that alternates survives.
        """
        if not tests or first.status is None:
            return set(), first
        narrowed = self._narrowed(tests, selection)
        repeats = [self._run(tree, narrowed, measure)]
        if all(repeats[0].outcome(test) == first.outcome(test) for test in tests):
            return set(), repeats[0]
        if narrowed != selection:
            repeats = [self._run(tree, selection, measure) for _ in range(2)]
        self._cache.forget(tree)
        return {test for test in tests for again in repeats if _gave_both_answers(test, first, again)}, repeats[-1]

    def can_choose(self, files: Collection[str]) -> bool:
        """Whether the command can run just these. A test's name does not always begin with a file."""
        return takes_files(self._runner.command) and self._trees.paths.issuperset(files)

    def _narrowed(self, tests: Collection[str], selection: Selection) -> Selection:
        files = sorted({file_of(test) for test in tests})
        if not self.can_choose(files):
            return selection
        return Selection(tuple(files), tuple(sorted(tests)) if all("::" in test for test in tests) else ())

    def _present(self, tree: str, selection: Selection) -> tuple[str, ...] | None:
        if selection.files is None:
            return None
        return tuple(sorted(path for path in selection.files if self._trees.has(tree, path)))

    def _run(self, tree: str, selection: Selection, measure: Sequence[str]) -> Results:
        if self._present(tree, selection) == ():
            return Results()
        observe = self._observe and tree == self._trees.branch
        self._observe = self._observe and not observe
        return self._runner.run(self._checkouts.of(tree), selection, self._stop, measure, observe=observe)


def _gave_both_answers(test: str, first: Results, again: Results) -> bool:
    """A file that could not be loaded is no longer listed once it can, and its tests are."""
    answers = {first.outcome(test), again.outcome(test)}
    is_loaded_now = None in answers and any(name.startswith(f"{test}::") for name in again.outcomes)
    return len(answers) > 1 and (is_loaded_now or not answers.isdisjoint(("passed", "flaky")))


def _listed(files: tuple[str, ...] | None) -> list[str] | None:
    return None if files is None else list(files)
