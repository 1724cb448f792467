"""A folder's index, kept in memory between queries and updated before each."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestrator.graph import Graph
from orchestrator.index.codebase import Codebase
from orchestrator.index.files import Files
from orchestrator.index.garbage import paused_gc
from orchestrator.index.update import Progress


class LiveIndex:
    def __init__(self, root: Path | str | Files, graph: Graph, progress: Progress | None = None) -> None:
        self._root, self.graph, self._progress = root, graph, progress
        self._latest: Codebase | None = None
        self._lock = threading.RLock()

    @contextmanager
    def current(self) -> Iterator[Codebase]:
        """The files as they are now. Threads take turns, because a codebase is for one at a time."""
        with self._lock, paused_gc():
            if self._latest:
                self._latest = self._latest.refreshed(self._progress)
            else:
                self._latest = Codebase.open(self._root, self.graph, self._progress)
            yield self._latest

    def forget(self) -> None:
        with self._lock:
            self._latest = None
