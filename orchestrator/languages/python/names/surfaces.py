"""The stored form of a Python file's facts, and how other files read them.

They are plain tuples and strings, because linking reads millions of them. `chains` describes the strings.
"""

from collections.abc import Callable, Mapping
from typing import Literal, cast

from orchestrator.index.memo import Memo

FunctionKind = Literal["function", "method", "classmethod", "staticmethod", "property", "fixture"]
Kind = FunctionKind | Literal["class", "variable", "attribute", "local", "import"]
"""An attribute is set only on `self`, and a variable in the body of a module or class."""

Entry = tuple[Kind, list[str], list[str]]
"""A name's kind; the chains of a class's bases, a function's results or a variable's values; those of its imports."""
Note = list[str]
"""What stands under a key that is no name in the program, such as `chains.ALL`."""
Surface = dict[str, Entry | Note]


class Surfaces:
    """Each answer but that of `peek` notes in the memo what it depends on."""

    def __init__(self, memo: Memo) -> None:
        self._memo = memo
        self._surface = cast(Callable[[str], Mapping[str, Entry]], memo.surface)

    def entry(self, path: str, key: str) -> Entry | None:
        entry: Entry | None = self._memo.entry(path, key)
        return entry

    def peek(self, path: str, key: str) -> Entry | None:
        return self._surface(path).get(key)

    def kind(self, path: str, key: str) -> Kind | None:
        entry: Entry | None = self._memo.entry(path, key)
        return entry[0] if entry else None

    def values(self, path: str, key: str) -> list[str]:
        _, values, _ = self.entry(path, key) or (None, [], None)
        return values

    def note(self, path: str, key: str) -> Note:
        """Empty if there is none."""
        return self._memo.entry(path, key) or []

    def has(self, path: str, key: str) -> bool:
        return self._memo.entry(path, key) is not None
