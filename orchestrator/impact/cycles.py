"""Import cycles that run at import time."""

from collections.abc import Collection

from orchestrator.index import Codebase


def import_cycles(codebase: Codebase, paths: Collection[str]) -> list[list[str]]:
    """A shortest cycle through each of `paths` that is on one, in import order."""
    raise NotImplementedError
