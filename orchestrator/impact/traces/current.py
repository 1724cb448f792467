"""The stored trace, held against the files as they are now."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from orchestrator.impact.traces.parts import CONTENT, FileParts, Fingerprint, holders, is_traced
from orchestrator.impact.traces.store import WHOLE_FILE, StoredRecording, TraceStore, reading, trace_file
from orchestrator.index import Codebase, Location
from orchestrator.index.languages import conventions_of

T = TypeVar("T")


class ObservedCall(NamedTuple):
    """A line from which a test was seen to reach a function."""

    path: str
    line: int
    owner: str
    callee: Location


class CurrentTrace:
    def __init__(self, codebase: Codebase, store: TraceStore) -> None:
        self._codebase, self._store = codebase, store
        self._recorded = cache(store.fingerprints)
        self._parts = cache(lambda path: FileParts(codebase, path))
        self._runs = cache(self._runs_in)
        self._versions: dict[str, list[int]] = defaultdict(list)
        self._paths: dict[int, str] = {}
        self._edited: set[int] = set()
        for version, path, digest in store.versions():
            self._versions[path].append(version)
            self._paths[version] = path
            if path not in codebase.files or codebase.files[path].digest != digest:
                self._edited.add(version)

    @cached_property
    def test_files(self) -> dict[str, StoredRecording]:
        """Of each one's recordings, that which fits best. A test that ran what has since changed is `unsure`."""
        stale = self._stale_tests()
        best: dict[str, StoredRecording] = {}
        for recording in self._recordings.values():
            if self._is_test(recording.path):
                is_same = recording.version is not None and self._has_same_code(recording.version)
                unsure = recording.unsure | stale[recording.id] | (0 if is_same else WHOLE_FILE)
                current = recording._replace(unsure=unsure)
                best[recording.path] = min(best.get(recording.path, current), current, key=_doubt)
        return best

    def knows(self, path: str, function: str) -> bool:
        """Whether the function was there to be run, with the decorators that it has now."""
        for version in self._versions[path]:
            then, now = self._recorded(version).get(function), self._now(version).get(function)
            if then and now and then.decorators == now.decorators:
                return True
        return False

    def tests_running(self, path: str, part: str) -> Iterator[tuple[str, int]]:
        """Test files, each with those of its tests that ran the part, as it is or as it was."""
        for recording, tests in self._runs(path).get(part, ()):
            if recording.path in self.test_files and self.test_files[recording.path].id == recording.id:
                yield recording.path, tests

    def imports_running(self, path: str, part: str) -> set[str]:
        """The modules, other than tests, whose import ran the part. An empty path: it ran outside any test."""
        return {each.path for each, _ in self._runs(path).get(part, ()) if not self._is_test(each.path)}

    def calls_to(self, callee: Location) -> Iterator[ObservedCall]:
        """Only from parts that have not changed since."""
        for version, caller, position in self._store.calls_to(callee.path, callee.symbol or ""):
            if self._is_unchanged(version, caller):
                path = self._paths[version]
                for line in self._parts(path).lines[caller][position : position + 1]:
                    yield ObservedCall(path, line, caller, callee)

    @cached_property
    def _recordings(self) -> dict[int, StoredRecording]:
        return {recording.id: recording for recording in self._store.recordings()}

    def _runs_in(self, path: str) -> dict[str, list[tuple[StoredRecording, int]]]:
        by_part = defaultdict(list)
        for version in self._versions[path]:
            for recording, part, tests in self._store.runs(version):
                by_part[part].append((self._recordings[recording], tests))
        return by_part

    def _stale_tests(self) -> dict[int, int]:
        """By recording. What such a test runs may have led it anywhere."""
        stale: dict[int, int] = defaultdict(int)
        for version in self._edited:
            changed = {part for part in self._recorded(version) if not self._is_unchanged(version, part)}
            prefix = conventions_of(self._paths[version]).test_function_prefix
            affected = {part for part in self._recorded(version) if not changed.isdisjoint(holders(part))}
            for recording, part, tests in self._store.runs(version):
                if part in affected:
                    stale[recording] |= tests
                    # A class that test files inherit their tests from may have gained some, which no recording names.
                    if part.rpartition(".")[2].startswith(prefix) and not changed.isdisjoint(holders(part)[1:]):
                        stale[recording] |= WHOLE_FILE
        return stale

    def _has_same_code(self, version: int) -> bool:
        if version not in self._edited:
            return True
        parts = (self._recorded(version).keys() | self._now(version).keys()) - {CONTENT}
        return all(self._is_unchanged(version, part) for part in parts)

    def _is_unchanged(self, version: int, part: str) -> bool:
        return version not in self._edited or self._recorded(version).get(part) == self._now(version).get(part)

    def _now(self, version: int) -> dict[str, Fingerprint]:
        path = self._paths[version]
        if version not in self._edited:
            return self._recorded(version)
        return self._parts(path).fingerprints if path in self._codebase.files else {}

    def _is_test(self, path: str) -> bool:
        return path in self._codebase.files and self._codebase.files[path].is_test and is_traced(self._codebase, path)


def ask_trace(codebase: Codebase, question: Callable[[CurrentTrace], T]) -> T | None:
    """None if there is no trace that can be read."""
    file = trace_file(codebase.repository)
    if not file.exists():
        return None
    try:
        with reading(file) as store:
            return question(CurrentTrace(codebase, store))
    except sqlite3.DatabaseError:
        return None


def observed_calls(codebase: Codebase, callees: Collection[Location]) -> list[ObservedCall]:
    found = ask_trace(codebase, lambda trace: {call for callee in callees for call in trace.calls_to(callee)})
    return sorted(found or ())


def _doubt(recording: StoredRecording) -> tuple[int, int]:
    return recording.unsure & WHOLE_FILE, recording.unsure.bit_count()
