"""The state of a walk through one file. What is done at each kind of node is up to its handlers."""

import ast
from ast import Attribute, Constant, Name
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from orchestrator.index.records import ImportKind, LinkKind, Symbol
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import ANYTHING, LITERAL, Binding, Chain, Scope, extend, fixed
from orchestrator.languages.python.names.symbols import Describer, Function
from orchestrator.languages.python.syntax import Positioned

Reference = tuple[Chain, LinkKind, str, int, Positioned, ast.Call | None]
"""What is referred to, the kind of use or import, the owner, the line, the node, and the call if it is called."""

# By the type of the node, which each handler takes as its second argument.
StatementHandlers = dict[type, Callable[["Walker", Any], None]]
ExpressionHandlers = dict[type, Callable[["Walker", Any], Chain]]
CallHandlers = dict[str, Callable[["Walker", ast.Call], Chain | None]]
"""By the last name of what is called."""


class Handlers(NamedTuple):
    statements: StatementHandlers
    expressions: ExpressionHandlers
    calls: CallHandlers


class Walker:
    """This is where indexing spends its time, so the commonest nodes are handled without a further call."""

    max_alternatives = 6
    defines_nested_functions = False
    """The index does without them: no other file can name one."""

    def __init__(self, lines: list[str], handlers: Handlers) -> None:
        self._statements, self._expressions, self.known_calls = handlers
        self.describe = Describer(lines)
        self._temporaries = 0
        self._choices = Scope("function")
        """Holds a variable for each expression that has several values."""

        # Where the walk is.
        self.scope = Scope("module")
        self.owner = ""
        self.timing: ImportKind = "eager"
        """The kind that an import has here."""
        self.is_conditional = False
        self.receiver: tuple[str, Scope] | None = None
        """The name of `self` here, and its class."""
        self.quoted: Constant | None = None
        """The string whose text is being walked as an annotation."""
        self.returned: list[Chain] = []
        self.yielded: list[Chain] = []

        # Like `known_calls`, these grow by the aliases that the file imports them under.
        self.fixture_marks = {"fixture"}
        self.typing_flags = {"TYPE_CHECKING", "MYPY"}

        # What it has found.
        self.references: list[Reference] = []
        self.definitions: list[tuple[str, Function | ast.ClassDef]] = []
        self.symbols: list[tuple[Symbol, Binding]] = []
        self.classes: list[Scope] = []
        self.awaited: set[ast.expr] = set()
        self.allowed_by: dict[ast.expr, list[Chain]] = {}
        """The values that each annotation allows."""
        self.notes: dict[str, list[str]] = {}
        """The parts of the surface that are not names in the program."""

    def run(self, statements: Iterable[ast.AST]) -> None:
        handlers = self._statements
        for statement in statements:
            handlers[type(statement)](self, statement)

    def walk(self, node: ast.expr) -> Chain:
        """Notes the references in an expression, and returns what it stands for."""
        return self._expressions[type(node)](self, node)

    def walk_all(self, nodes: Iterable[ast.expr]) -> None:
        handlers = self._expressions
        for node in nodes:
            if type(node) is not Constant or (type(text := node.value) is str and ("." in text or ":" in text)):
                handlers[type(node)](self, node)

    def walk_as(self, node: ast.expr, kind: LinkKind = "reference", call: ast.Call | None = None) -> Chain:
        """Walks an expression whose last name is used in a particular way."""
        chain: Chain
        if type(node) is Attribute:
            value = node.value
            if type(value) is Name and value.id == "self":
                chain = (self.scope, "self", f" {node.attr}", value.lineno)
            else:
                scope, root, steps, line = self._expressions[type(value)](self, value)
                chain = (scope, root, f"{steps} {node.attr}", line)
            line = node.end_lineno or 0
        elif type(node) is Name:
            scope, line = self.scope, node.lineno
            chain = (scope.reader_of(node.id) if scope.kind == "class" else scope, node.id, "", line)
        else:
            return self.walk(node)
        self.references.append((chain, kind, self.owner, line, node, call))
        return chain

    def refer(self, chain: Chain, kind: LinkKind, node: Positioned) -> None:
        self.references.append((chain, kind, self.owner, node.lineno, node, None))

    def bind(self, name: str, node: Positioned, line: int) -> Binding:
        """`node` spells the name, which is bound from the end of `line` on."""
        return self.scope.bind(name, line)

    def define(self, name: str, node: Positioned, line: int) -> Binding:
        """As `bind`, for an import or a definition. One that always runs hides an earlier import."""
        if self.scope.kind == "module" and not self.is_conditional:
            return self.scope.rebind(name, line)
        return self.scope.bind(name, line)

    def declare(self, name: str, node: ast.Global | ast.Nonlocal) -> None:
        if type(node) is ast.Global:
            self.scope.declare_global(name)
        else:
            self.scope.declare_nonlocal(name)

    def store(self, target: ast.expr, value: Chain) -> None:
        """Binds the names in a target that defines no symbol."""
        if type(target) is Name:
            self.bind(target.id, target, target.lineno).assign(value)
        elif isinstance(target, ast.Tuple | ast.List):
            for index, element in enumerate(target.elts):
                self.store(element, self.unpacked(value, index, len(target.elts)))
        elif type(target) is ast.Starred:
            self.store(target.value, LITERAL)
        else:
            self.walk(target)

    def unpacked(self, value: Chain, index: int, count: int) -> Chain:
        return extend(value, chains.SECOND) if (index, count) == (1, 2) else ANYTHING

    def opened(self, scope: Scope, node: ast.AST) -> None:
        """Told of each scope once its parameters are bound, and before its body is walked."""

    def either(self, alternatives: Sequence[Chain]) -> Chain:
        if len(alternatives) == 1:
            return alternatives[0]
        name = f"{self.scope.name}{chains.LOCALS}.{self.temporary_name()}"
        self._choices.bindings[name] = Binding(name, "local", 0, [*alternatives], [])
        return (self._choices, name, "", 0)

    def temporary_name(self) -> str:
        self._temporaries += 1
        return f"<{self._temporaries}>"

    def fixture(self, name: str) -> Chain:
        holder = self.scope if self.scope.kind == "class" else self.scope.enclosing("class")
        return fixed(chains.FIXTURE + (holder.prefix if holder else "") + name)

    @contextmanager
    def inside(self, scope: Scope, owner: str) -> Iterator[None]:
        outside = self.scope, self.owner
        self.scope, self.owner = scope, owner
        yield
        self.scope, self.owner = outside
