"""The stored form of a Python file's facts, and how other files read them.

They are plain tuples and strings, because linking reads millions of them. `chains` describes the strings.
"""

from collections.abc import Callable, Mapping
from typing import Literal, cast

from orchestrator.index.memo import Memo
from orchestrator.languages.python.names import chains

FunctionKind = Literal["function", "method", "classmethod", "staticmethod", "property", "fixture"]
Kind = FunctionKind | Literal["class", "variable", "attribute", "local", "import"]
"""An attribute is set only on `self`, and a variable in the body of a module or class."""

Key = tuple[str, str]
"""A path, and a key of its surface."""
Entry = tuple[Kind, list[str], list[str]]
"""A name's kind; the chains of a class's bases, a function's results or a variable's values; those of its imports."""
Note = list[str]
"""What stands under a key that is no name in the program, such as `chains.ALL`."""
Surface = dict[str, Entry | Note]


class Surfaces:
    def __init__(self, memo: Memo) -> None:
        self._memo = memo
        self.of = cast(Callable[[str], Mapping[str, Entry]], memo.surface)
        """For a caller that notes in the memo what it reads."""
        self.entry: Callable[[str, str], Entry | None] = memo.entry

    def kind(self, path: str, key: str) -> Kind | None:
        """Only for an entry that has been noted as read, or whose name has."""
        entry = self.of(path).get(key)
        return entry[0] if entry else None

    def note(self, path: str, key: str) -> Note:
        """Empty if there is none."""
        return self._memo.entry(path, key) or []

    def has(self, path: str, key: str) -> bool:
        return self.entry(path, key) is not None

    def member_names(self, path: str, key: str) -> frozenset[str]:
        """Whoever relies on a name being there, or not, notes that name as read."""
        return frozenset(cast(Note, self.of(path).get(chains.NAMES + key, ())))
