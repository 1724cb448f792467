"""What a change did to the tests that were already there, read from their source."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from orchestrator.index import Codebase


@dataclass(frozen=True)
class EditedTests:
    deleted: list[str] = field(default_factory=list)
    rewritten: list[str] = field(default_factory=list)

    @classmethod
    def between(cls, before: Codebase, after: Codebase, test_files: Iterable[str]) -> Self:
        edits = cls()
        for path in test_files:
            old, new = _tests_in(before, path), _tests_in(after, path)
            edits.deleted.extend(name for name in old if name not in new)
            edits.rewritten.extend(name for name in old if new.get(name, old[name]) != old[name])
        return edits


def _tests_in(codebase: Codebase, path: str) -> dict[str, list[str]]:
    """The lines of each test, by its name."""
    if path not in codebase.files:
        return {}
    lines = codebase.read_text(path).split("\n")
    return {
        f"{path}::{symbol.name}": lines[symbol.start_line - 1 : symbol.end_line]
        for symbol in codebase.definitions(path)
        if symbol.kind in ("function", "method") and symbol.short_name.startswith("test")
    }
