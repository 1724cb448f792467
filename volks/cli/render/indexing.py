"""A progress line for indexing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from orchestrator.index import Progress

# Fewer files than this are done before anyone could read the line.
_WORTH_SHOWING = 100
_CLEAR_LINE = "\r" + " " * 50 + "\r"


@contextmanager
def indexing_progress() -> Iterator[Progress | None]:
    """Rewrites one line of standard error and clears it at the end. Gives None when that is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return

    def show(stage: str, done: int, total: int) -> None:
        if total >= _WORTH_SHOWING:
            print(f"{_CLEAR_LINE}{stage.capitalize()} {done:,} of {total:,} files", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
