"""The facts about a file that only a comparison needs, and that the index therefore does not keep."""

import re
from collections.abc import Sequence
from functools import cached_property

from orchestrator.index.records import Symbol
from orchestrator.text import with_lf


class FileText:
    """Goes by the lines alone. A language that knows more has a subclass."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def lines(self) -> list[str]:
        return with_lf(self._text).split("\n")

    def text_of(self, symbol: Symbol) -> str:
        return "\n".join(self.lines[symbol.start_line - 1 : symbol.end_line])

    @cached_property
    def imports(self) -> dict[str, tuple[str, str | None]]:
        """Each name that others can import because the file does: its module, and its name there."""
        return {}

    @cached_property
    def listed_exports(self) -> set[str] | None:
        """The names that a wildcard import gets, if the file lists them."""
        return None

    def serves_lazily(self, name: str, holder: Symbol | None = None) -> bool:
        """Whether the module, or the class `holder`, makes up the name when it is asked for."""
        return False

    def top_level_code(self, definitions: Sequence[Symbol]) -> list[str]:
        """What belongs to no definition, and may concern all of them."""
        owned = {number for symbol in definitions for number in range(symbol.start_line, symbol.end_line + 1)}
        lines = (line.strip() for number, line in enumerate(self.lines, 1) if number not in owned)
        return [line for line in lines if line and not line.startswith(("//", "/*", "*"))]

    def has_setter(self, symbol: Symbol) -> bool:
        """For a property."""
        return False

    def lines_naming(self, name: str) -> set[int]:
        return {number for number, line in enumerate(self.lines, 1) if name in re.findall(r"\w+", line)}

    def lines_assigning(self, attribute: str) -> set[int]:
        assignment = re.compile(rf"\.{re.escape(attribute)}\s*(?:[-+*/%|&?]*=(?!=)|\+\+|--)")
        return {number for number, line in enumerate(self.lines, 1) if assignment.search(line)}
