"""The tests that were seen to run a change's targets, and those of which the trace cannot say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.impact.models import ChosenTest, Target
from orchestrator.impact.traces.current import CurrentTrace
from orchestrator.impact.traces.parts import CONTENT, is_traced
from orchestrator.impact.traces.store import WHOLE_FILE
from orchestrator.impact.traces.witnesses import Witnesses
from orchestrator.index import Codebase
from orchestrator.text import counted


class TracedChoice:
    def __init__(
        self, codebase: Codebase, trace: CurrentTrace, targets: Sequence[Target], *, names_disappear: bool
    ) -> None:
        self.settled: list[Target] = []
        self.unsettled: list[Target] = []
        """The targets for which the trace rules no test out."""
        self._recordings = trace.test_files
        self._seen: dict[str, int] = defaultdict(int)
        self._reasons: dict[str, str] = {}
        for target in targets:
            witnesses = Witnesses(codebase, trace, target, names_disappear=names_disappear)
            (self.settled if witnesses.is_complete else self.unsettled).append(target)
            self._add(trace, target, witnesses)
        test_files = (path for path, file in codebase.files.items() if file.is_test and is_traced(codebase, path))
        self.has_gaps = any(self._unsure(path) & ~self._seen.get(path, 0) for path in test_files)
        """Whether there are tests that the trace neither chooses nor rules out."""

    def chosen(self) -> list[ChosenTest]:
        """The files with the most such tests come first."""
        chosen = []
        for path in sorted(self._seen, key=lambda path: (-self._count(path), path)):
            names = self._names(path, self._seen[path])
            is_current = bool(self._seen[path] & ~self._unsure(path)) and not self._unsure(path) & WHOLE_FILE
            subject = counted(len(names), "test") if names else "it"
            reason = f"{subject} {self._reasons[path]}{'' if is_current else ' when last traced'}"
            chosen.append(ChosenTest(path=path, certainty="certain", reason=reason, tests=names, observed=True))
        return chosen

    def not_ruled_out(self, static: Iterable[ChosenTest]) -> Iterator[ChosenTest]:
        """Narrows a choice that was made without the trace to the tests of which the trace cannot say."""
        for test in static:
            if unsure := self._unsure(test.path):
                yield test.model_copy(update={"tests": self._names(test.path, unsure)})

    def _add(self, trace: CurrentTrace, target: Target, witnesses: Witnesses) -> None:
        for path, part in sorted(witnesses.parts, key=lambda each: (each != (target.path, target.symbol), each)):
            for test_file, tests in trace.tests_running(path, part):
                self._see(test_file, tests, f"read {path}" if part == CONTENT else f"ran {part or path}")
        for path, part in sorted(witnesses.inherited):
            for test_file, tests in trace.tests_running(path, part):
                # This says so little that, for a stale test, the source is the better guide.
                unsure = self._unsure(test_file)
                if not unsure & WHOLE_FILE and tests & ~unsure:
                    self._see(test_file, tests & ~unsure, f"ran {part}")
        for test_file, line in witnesses.test_files.items():
            if test_file in self._recordings:
                self._see(test_file, WHOLE_FILE, f"needs the target at line {line}")

    def _see(self, test_file: str, tests: int, reason: str) -> None:
        self._seen[test_file] |= tests
        self._reasons.setdefault(test_file, reason)

    def _unsure(self, path: str) -> int:
        return self._recordings[path].unsure if path in self._recordings else WHOLE_FILE

    def _count(self, path: str) -> int:
        return len(self._names(path, self._seen[path]) or self._recordings[path].tests[1:])

    def _names(self, path: str, tests: int) -> list[str]:
        """None at all for the whole file. In a file that has changed, the recorded names may be gone."""
        if (tests | self._unsure(path)) & WHOLE_FILE:
            return []
        return [f"{path}::{name}" for bit, name in enumerate(self._recordings[path].tests) if tests >> bit & 1]
