"""Reads a file as the index does, and also notes every token that is a variable, local ones included."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from orchestrator.index.records import LinkKind
from orchestrator.languages.python.names.scopes import Binding, Chain, Scope
from orchestrator.languages.python.names.symbols import Function, parameters_of
from orchestrator.languages.python.names.walk.handlers import HANDLERS
from orchestrator.languages.python.names.walk.walker import Handlers, Walker
from orchestrator.languages.python.syntax import Positioned


class Token(NamedTuple):
    name: str
    node: Positioned
    """The innermost node of the tree around it: for a name in a quoted annotation, the string."""
    scope: Scope
    """Where the name is bound, or where the search for it starts."""
    binds: bool
    for_typing: bool
    """Only type checkers run it."""
    statements: tuple[ast.AST, ...]
    """The statements, handlers and patterns around it, outermost first."""


class TokenWalker(Walker):
    def __init__(self, lines: list[str], handlers: Handlers = HANDLERS) -> None:
        names = dict.fromkeys((ast.Name, ast.Attribute), _walk_name)
        super().__init__(lines, handlers._replace(expressions={**handlers.expressions, **names}))
        self.tokens: list[Token] = []
        """In the order of evaluation."""
        self.nodes: dict[Scope, ast.AST] = {}
        """What opens each scope but the module's."""
        self._statements_around: tuple[ast.AST, ...] = ()

    def run(self, statements: Iterable[ast.AST]) -> None:
        outside = self._statements_around
        for statement in statements:
            self._statements_around = (*outside, statement)
            super().run([statement])
        self._statements_around = outside

    def walk_as(self, node: ast.expr, kind: LinkKind = "reference", call: ast.Call | None = None) -> Chain:
        if type(node) is ast.Name and type(node.ctx) is ast.Load:
            self._note(node.id, node, self.scope.reader_of(node.id), binds=False)
        elif type(node) is ast.Name:  # `del name` and `name += 1` give the index no value, but they bind.
            self.bind(node.id, node, node.lineno)
        elif type(node) is ast.Attribute and type(node.value) is ast.Name and node.value.id == "self":
            self.walk_as(node.value)  # The index takes a short cut here.
        return super().walk_as(node, kind, call)

    def bind(self, name: str, node: Positioned, line: int) -> Binding:
        self._note(name, node, self.scope, binds=True)
        return super().bind(name, node, line)

    def define(self, name: str, node: Positioned, line: int) -> Binding:
        self._note(name, node, self.scope, binds=True)
        return super().define(name, node, line)

    def declare(self, name: str, node: ast.Global | ast.Nonlocal) -> None:
        self._note(name, node, self.scope, binds=False)
        super().declare(name, node)

    def opened(self, scope: Scope, node: ast.AST) -> None:
        self.nodes[scope] = node
        if isinstance(node, Function | ast.Lambda):
            for parameter, _, _ in parameters_of(node.args):
                self._note(parameter.arg, parameter, scope, binds=True)

    def _note(self, name: str, node: Positioned, scope: Scope, *, binds: bool) -> None:
        self.tokens.append(
            Token(name, self.quoted or node, scope, binds, self.timing == "typing", self._statements_around)
        )


def _walk_name(walker: Walker, node: ast.expr) -> Chain:
    return walker.walk_as(node)
