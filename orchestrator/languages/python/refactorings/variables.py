"""The variables of one file: where their tokens stand in the text, and which of them are the same variable.

The index says what a name refers to across files. This tells what else must change with it, and what it would hide.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.languages.python.names.scopes import Scope
from orchestrator.languages.python.names.symbols import Function, parameters_of
from orchestrator.languages.python.names.walk.tokens import TokenWalker
from orchestrator.languages.python.refactorings.syntax_tree import SyntaxTree
from orchestrator.languages.python.syntax import Positioned, split_lines

_OPENING_QUOTES = re.compile(r"""\w*['"]+""")


@dataclass(frozen=True)
class Occurrence:
    name: str
    offset: int
    node: Positioned
    scope: Scope
    binds: bool

    @property
    def home(self) -> Scope:
        return self.scope.home_of(self.name)

    @property
    def is_global(self) -> bool:
        return self.home.kind == "module"


class Variables:
    def __init__(self, file: SyntaxTree) -> None:
        self._file = file
        walker = TokenWalker(split_lines(file.text))
        walker.run(file.tree.body)
        self.module = walker.scope
        self.nodes = {self.module: file.tree, **walker.nodes}
        """What opens each scope."""
        found = {
            offset: Occurrence(token.name, offset, token.node, token.scope, token.binds)
            for token in walker.tokens
            for offset in self._offsets(token.name, token.node)
        }
        self.all = [*found.values()]

    def named(self, name: str, home: Scope | None = None) -> list[Occurrence]:
        return [each for each in self.all if each.name == name and home in (None, each.home)]

    def bindings(self, name: str, home: Scope | None = None) -> list[Occurrence]:
        """In the module's scope, unless another is given."""
        return [each for each in self.named(name, home or self.module) if each.binds]

    def clash(self, name: str, home: Scope, users: list[Occurrence]) -> Occurrence | None:
        """A use of `name` that a new variable of that name in `home` would capture, or that would hide it."""
        for other in self.named(name):
            way = list(other.scope.outwards())
            if home in way[: way.index(other.home) + 1]:
                return other
            for user in users if other.binds else ():
                way = list(user.scope.outwards())
                if other.home in way[: way.index(user.home)]:
                    return other
        return None

    def _offsets(self, name: str, node: Positioned) -> list[int]:
        start, end = self._file.span(node)
        match node:
            case ast.Name() | ast.arg() | ast.alias(asname=None):
                return [start]
            case ast.alias() | ast.MatchAs() | ast.MatchStar():
                return [end - len(name)]
            case ast.MatchMapping():
                return [self._file.text.rindex(name, start, end)]
            case ast.Constant():
                return [*self._in_quotes(name, start, end)]
            case ast.ExceptHandler(type=ast.expr() as caught):
                start = self._file.span(caught).end
        found = re.compile(rf"(?<!\w){name}(?!\w)").search(self._file.text, start)
        return [found.start() if found else start]

    def _in_quotes(self, name: str, start: int, end: int) -> Iterator[int]:
        """Not in a string inside that string, such as `"Literal['name']"`."""
        text = self._file.text
        for found in re.compile(rf"(?<![\w.]){name}(?!\w)").finditer(text, start, end):
            if text[found.start() - 1] not in "'\"" or _OPENING_QUOTES.fullmatch(text, start, found.start()):
                yield found.start()


def parameter_nodes(node: Function | ast.Lambda) -> list[ast.arg]:
    return [parameter for parameter, _, _ in parameters_of(node.args)]
