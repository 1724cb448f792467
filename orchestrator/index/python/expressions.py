"""Walks expressions: notes each reference, and says what an expression stands for."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from orchestrator.index.python import chains
from orchestrator.index.python.scopes import ANYTHING, Chain, Scope, extend, fixed
from orchestrator.index.python.symbols import last_name, parameters_of

Reference = tuple[Chain, str, str, Any, ast.Call | None]
"""What is referred to, the kind of use or import, the owner, the node that names it, and the call if it is called."""

NOTHING = fixed(f"{chains.BUILTIN}None")
LITERAL = extend(fixed(f"{chains.BUILTIN}str"), chains.CALL)
"""Any value of a built-in type."""
DOTTED_NAME = re.compile(r"[^\W\d]\w*+(?:[.:][^\W\d]\w*+)++")
MAX_DOTTED_NAME = 300

_MODULE_NAME = re.compile(r"\.*+(?:\w++\.?)*+")
_BY_NAME = frozenset({"getattr", "hasattr", "setattr", "delattr", "object", "spy"})
_IMPORTERS = frozenset({"import_module", "__import__", "importorskip", "run_module"})
_SAME_ELEMENTS = frozenset({"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"})
_KNOWN_CALLS = {
    "getLogger",
    "usefixtures",
    "getfixturevalue",
    "cast",
    "super",
    "type",
    *_BY_NAME,
    *_IMPORTERS,
    *_SAME_ELEMENTS,
}
_MAX_ALTERNATIVES = 6


class ExpressionWalker:
    def __init__(self) -> None:
        self.scope = Scope("module")
        self.owner = ""
        self.references: list[Reference] = []
        self.awaited: set[ast.expr] = set()
        self.yielded: list[Chain] = []
        self.notes: dict[str, list[str]] = {}
        """The parts of the surface that are not names in the program."""
        self._temporaries = 0

    def walk(self, node: ast.expr) -> Chain:
        return _WALKERS.get(type(node), ExpressionWalker._children)(self, node)

    def refer(self, chain: Chain, kind: str, node: ast.AST) -> None:
        self.references.append((chain, kind, self.owner, node, None))

    def walk_as(self, node: ast.expr, kind: str = "reference", call: ast.Call | None = None) -> Chain:
        """Walks an expression whose last name is used in a particular way."""
        chain: Chain
        if type(node) is ast.Attribute:
            scope, root, steps, line = self.walk(node.value)
            chain = (scope, root, f"{steps} {node.attr}", line)
        elif type(node) is ast.Name:
            chain = (self.scope, node.id, "", node.lineno)
        else:
            return self.walk(node)
        self.references.append((chain, kind, self.owner, node, call))
        return chain

    def store(self, target: ast.expr, value: Chain) -> None:
        """Binds the names in a target that defines no symbol."""
        if type(target) is ast.Name:
            self.scope.bind(target.id, target.lineno).assign(value)
        elif isinstance(target, ast.Tuple | ast.List):
            for element in target.elts:
                self.store(element, ANYTHING)
        elif type(target) is ast.Starred:
            self.store(target.value, LITERAL)
        else:
            self.walk(target)

    def either(self, alternatives: Sequence[Chain]) -> Chain:
        if len(alternatives) == 1:
            return alternatives[0]
        self._temporaries += 1
        holder = Scope("function", self.scope.name)
        name = f"<{self._temporaries}>"
        holder.bind(name, 0).values = [*alternatives]
        return (holder, name, "", 0)

    @contextmanager
    def inside(self, scope: Scope, owner: str) -> Iterator[None]:
        outside = self.scope, self.owner
        self.scope, self.owner = scope, owner
        yield
        self.scope, self.owner = outside

    def _children(self, node: ast.expr) -> Chain:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.walk(child)
        return ANYTHING

    def _dict(self, node: ast.Dict) -> Chain:
        for part in (*node.keys, *node.values):
            if part:
                self.walk(part)
        return LITERAL

    def _compare(self, node: ast.Compare) -> Chain:
        for part in (node.left, *node.comparators):
            self.walk(part)
        return LITERAL

    def _formatted(self, node: ast.JoinedStr) -> Chain:
        for part in node.values:
            if type(part) is not ast.Constant:
                self._children(part)
        return LITERAL

    def _name(self, node: ast.Name) -> Chain:
        scope = self.scope
        chain = (scope, node.id, "", node.lineno)
        binding = scope.bindings.get(node.id)
        if not binding or binding.kind != "local" or binding.imports:
            self.references.append((chain, "reference", self.owner, node, None))
        return chain

    def _constant(self, node: ast.Constant) -> Chain:
        value = node.value
        is_candidate = type(value) is str and ("." in value or ":" in value) and len(value) < MAX_DOTTED_NAME
        if is_candidate and DOTTED_NAME.fullmatch(value):
            self.refer(fixed(chains.DOTTED + value), "string", node)
        return NOTHING if value is None else LITERAL

    def _call(self, node: ast.Call) -> Chain:
        function = self.walk_as(node.func, "call", node)
        callee = node.func
        name = callee.attr if type(callee) is ast.Attribute else callee.id if type(callee) is ast.Name else ""
        is_known = name in _KNOWN_CALLS
        if is_known and node.args:
            if name in _IMPORTERS:
                return self._dynamic_import(node)
            if name == "getLogger" and type(node.args[0]) is ast.Constant:
                return LITERAL
        arguments = [*map(self.walk, node.args)]
        for keyword in node.keywords:
            self.walk(keyword.value)
        if is_known and (known := self._known_call(name, node, arguments)):
            return known
        return (function[0], function[1], f"{function[2]} {chains.CALL}", function[3])

    def _known_call(self, name: str, node: ast.Call, arguments: list[Chain]) -> Chain | None:
        if name in _BY_NAME and len(arguments) > 1:
            chain = self._by_name(arguments[0], node.args[1])
            return chain if name == "getattr" else None
        if name in ("usefixtures", "getfixturevalue"):
            for argument in node.args:
                if text_of(argument).isidentifier():
                    self.refer(self.fixture(text_of(argument)), "fixture", argument)
        elif name == "cast" and len(arguments) == 2:
            return extend(arguments[0], chains.TYPED) if last_name(node.args[0]) else arguments[1]
        elif type(node.func) is ast.Name:
            if name == "super" and (holder := self.scope.enclosing("class")):
                return extend(arguments[0] if arguments else fixed(holder.name), chains.SUPER)
            if name == "type" and len(arguments) == 1:
                return extend(arguments[0], chains.TYPE_OF)
            if name in _SAME_ELEMENTS and arguments:
                return extend(extend(arguments[0], chains.ELEMENT), chains.COLLECT)
        return None

    def _by_name(self, receiver: Chain, name: ast.expr) -> Chain | None:
        if text_of(name).isidentifier():
            chain = extend(receiver, text_of(name))
            self.refer(chain, "string", name)
            return chain
        if receiver[1:3] in (("self", ""), ("cls", "")) and (holder := self.scope.enclosing("class")):
            self.notes.setdefault(chains.COMPUTED + holder.name, []).append(_fixed_start(name))
        return None

    def fixture(self, name: str) -> Chain:
        holder = self.scope if self.scope.kind == "class" else self.scope.enclosing("class")
        return fixed(chains.FIXTURE + (holder.prefix if holder else "") + name)

    def _dynamic_import(self, node: ast.Call) -> Chain:
        first, *others = [*node.args, *(keyword.value for keyword in node.keywords)]
        for argument in others:
            self.walk(argument)
        name, package = text_of(first), text_of(others[0]) if others else ""
        if name and _MODULE_NAME.fullmatch(name):
            module = fixed(chains.MODULE + (package + name if name.startswith(".") else name))
            self.refer(module, "dynamic", first)
            return module
        self.walk(first)
        prefix = _fixed_start(first)
        if prefix.endswith(".") and _MODULE_NAME.fullmatch(prefix):
            self.refer(extend(fixed(chains.MODULE + (prefix[:-1] or ".")), chains.SUBMODULES), "dynamic", first)
        return fixed(chains.ANY_MODULE)

    def _subscript(self, node: ast.Subscript) -> Chain:
        container = self.walk(node.value)
        self.walk(node.slice)
        return container if type(node.slice) is ast.Slice else extend(container, chains.ELEMENT)

    def _collection(self, node: ast.List | ast.Tuple | ast.Set) -> Chain:
        elements = [*map(self.walk, node.elts)]
        if 0 < len(elements) <= _MAX_ALTERNATIVES and type(node.elts[0]) is not ast.Constant:
            return extend(self.either(elements), chains.COLLECT)
        return LITERAL

    def _operation(self, node: ast.BinOp) -> Chain:
        # A loop, because a long sum nests deeper than the stack allows.
        left: ast.expr = node
        while type(left) is ast.BinOp:
            self.walk(left.right)
            left = left.left
        return LITERAL if self.walk(left) is LITERAL else ANYTHING

    def _choice(self, node: ast.IfExp) -> Chain:
        self.walk(node.test)
        return self.either([self.walk(node.body), self.walk(node.orelse)])

    def _boolean(self, node: ast.BoolOp) -> Chain:
        values = [self.walk(value) for value in node.values]
        return self.either(values if type(node.op) is ast.Or else values[-1:])

    def _await(self, node: ast.Await) -> Chain:
        self.awaited.add(node.value)
        return self.walk(node.value)

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> Chain:
        value = self.walk(node.value) if node.value else NOTHING
        self.yielded.append(value if type(node) is ast.Yield else extend(value, chains.ELEMENT))
        return ANYTHING

    def _walrus(self, node: ast.NamedExpr) -> Chain:
        value = self.walk(node.value)
        scope = self.scope
        while scope.parent and scope.name.endswith(">"):
            scope = scope.parent
        scope.bind(node.target.id, node.lineno).assign(value)
        return value

    def _anonymous_scope(self) -> Scope:
        self._temporaries += 1
        return Scope("function", f"{self.scope.prefix}<{self._temporaries}>", self.scope)

    def _lambda(self, node: ast.Lambda) -> Chain:
        scope = self._anonymous_scope()
        for parameter, _, default in parameters_of(node.args):
            scope.bind(parameter.arg, node.lineno).assign(ANYTHING)
            if default:
                self.walk(default)
        with self.inside(scope, self.owner):
            self.walk(node.body)
        return ANYTHING

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Chain:
        outermost = self.walk(node.generators[0].iter)
        with self.inside(self._anonymous_scope(), self.owner):
            for index, loop in enumerate(node.generators):
                self.store(loop.target, extend(self.walk(loop.iter) if index else outermost, chains.ELEMENT))
                for condition in loop.ifs:
                    self.walk(condition)
            if not isinstance(node, ast.DictComp):
                return extend(self.walk(node.elt), chains.COLLECT)
            self.walk(node.key)
            self.walk(node.value)
            return LITERAL


def _fixed_start(node: ast.expr) -> str:
    """How a string that is put together at run time begins."""
    start = node.values[0] if type(node) is ast.JoinedStr and node.values else getattr(node, "left", node)
    return text_of(start).partition("%")[0]


def text_of(node: ast.AST) -> str:
    """The value of a string literal; empty for anything else."""
    return node.value if type(node) is ast.Constant and type(node.value) is str else ""


_WALKERS: dict[type, Callable[[ExpressionWalker, Any], Chain]] = {
    ast.Name: ExpressionWalker._name,
    ast.Attribute: ExpressionWalker.walk_as,
    ast.Constant: ExpressionWalker._constant,
    ast.Call: ExpressionWalker._call,
    ast.Subscript: ExpressionWalker._subscript,
    ast.BinOp: ExpressionWalker._operation,
    ast.IfExp: ExpressionWalker._choice,
    ast.BoolOp: ExpressionWalker._boolean,
    ast.Await: ExpressionWalker._await,
    ast.NamedExpr: ExpressionWalker._walrus,
    ast.Dict: ExpressionWalker._dict,
    ast.Compare: ExpressionWalker._compare,
    ast.JoinedStr: ExpressionWalker._formatted,
    ast.Lambda: ExpressionWalker._lambda,
    **dict.fromkeys((ast.Yield, ast.YieldFrom), ExpressionWalker._yield),
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), ExpressionWalker._collection),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), ExpressionWalker._comprehension),
}
