"""Turns the calls that a runner's adapter observed in one run of a suite into recordings, and stores them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from orchestrator.impact.traces.parts import CONTENT, FileParts, is_traced
from orchestrator.impact.traces.store import WHOLE_FILE, Recording, SeenCall, trace_file, writing
from orchestrator.index import Codebase
from orchestrator.testing.language import testing_of
from orchestrator.testing.results import Results, file_of, function_of
from orchestrator.testing.runners.base import json_lines

_READ = -1


class Recordings:
    """`codebase` is the tree that was tested, as it was before the tests ran in it."""

    def __init__(self, codebase: Codebase) -> None:
        self.by_path: dict[str, Recording] = {}
        self.calls: set[SeenCall] = set()
        self._codebase = codebase
        self._parts = cache(lambda path: FileParts(codebase, path))
        self._bits: dict[str, int] = {}

    @property
    def test_files(self) -> list[Recording]:
        return [recording for recording in self.by_path.values() if len(recording.tests) > 1]

    def read(self, results: Results) -> None:
        unfinished: Counter[str] = Counter()
        ran_something = set()
        for kind, name, *seen in json_lines(results.reports, "*.calls") if results.reports else ():
            if kind == "import":
                self._add(name, WHOLE_FILE, *seen)
            elif self._is_in_a_test_file(name):
                unfinished[name] += 1 if kind == "begin" else -1
                if seen and seen[0]["ran"]:
                    ran_something.add(name)
                    self._add(file_of(name), self._bit_of(name), *seen)
        for name in unfinished:
            # One that failed stopped early, and one that passed without running anything ran in another process.
            is_whole = results.outcome(name) == "skipped" or (
                results.outcome(name) == "passed" and name in ran_something
            )
            bit = self._bit_of(name)
            if unfinished[name] or not is_whole:
                self.by_path[file_of(name)].unsure |= bit
        for path, recording in self.by_path.items():
            if path and self._codebase.files[path].is_test and (results.stopped_early or self._lacks_tests(recording)):
                recording.unsure |= WHOLE_FILE

    def store(self, *, pinned: bool) -> None:
        """Raises `InputError`."""
        recordings = list(self.by_path.values())
        paths = {path for recording in recordings for path in (recording.path, *recording.ran)} - {""}
        paths.update(call.caller_path for call in self.calls)
        fingerprints = {path: self._parts(path).fingerprints for path in paths}
        with writing(trace_file(self._codebase.repository)) as store:
            store.add(recordings, self.calls, fingerprints, pinned=pinned)

    def _is_in_a_test_file(self, name: str) -> bool:
        file = self._codebase.files.get(file_of(name))
        return bool(file and file.is_test and "::" in name)

    def _bit_of(self, name: str) -> int:
        """The cases of a parametrized test share one."""
        function = function_of(name)
        if function not in self._bits:
            path, _, within = function.partition("::")
            tests = self.by_path.setdefault(path, Recording(path)).tests
            self._bits[function] = 1 << len(tests)
            tests.append(within)
        return self._bits[function]

    def _add(self, owner: str, tests: int, seen: Mapping[str, Any]) -> None:
        owner = self._indexed(owner) or ""
        recording = self.by_path.setdefault(owner, Recording(owner))
        for name, lines in seen["ran"].items():
            if path := self._indexed(name):
                parts = recording.ran.setdefault(path, defaultdict(int))
                for line in lines:
                    is_data = line == _READ or not is_traced(self._codebase, path)
                    parts[CONTENT if is_data else self._parts(path).owner(line)] |= tests
        for call in seen["calls"]:
            self._add_call(*call)

    def _add_call(self, name: str, first_line: int, caller_name: str, line: int) -> None:
        path, caller_path = self._indexed(name), self._indexed(caller_name)
        if not (path and caller_path):
            return
        callees, callers = self._parts(path), self._parts(caller_path)
        callee, caller = callees.owner(first_line), callers.owner(line)
        # A lambda or an inner function starts further down.
        if first_line in callees.starts and line in callers.lines[caller]:
            self.calls.add(SeenCall(path, callee, caller_path, caller, callers.lines[caller].index(line)))

    def _indexed(self, name: str) -> str | None:
        path = self._codebase.aliases.get(name, name)
        return path if path in self._codebase.files else None

    def _lacks_tests(self, recording: Recording) -> bool:
        """As when the command leaves some out, or the file could not be loaded."""
        named = {test.rpartition("::")[2] for test in recording.tests}
        unrun = self._parts(recording.path).functions - recording.ran.get(recording.path, {}).keys()
        short_names = {function.rpartition(".")[2] for function in unrun}
        return len(recording.tests) == 1 or any(map(testing_of(recording.path).is_test_name, short_names - named))
