"""Walks expressions: notes each reference, and says what an expression stands for."""

import ast
import re
from ast import Attribute, Constant, Name
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.calls import KNOWN_CALLS
from orchestrator.languages.python.names.narrowing import narrowed_by
from orchestrator.languages.python.names.scopes import ANYTHING, Chain, Scope, as_written, extend, fixed
from orchestrator.languages.python.names.symbols import last_name, parameters_of
from orchestrator.languages.python.names.walker import DOTTED_NAME, LITERAL, MAX_DOTTED_NAME, NOTHING, Walker, text_of

# A dotted name, alone or as the right side of an entry point.
_NAME_IN_STRING = re.compile(rf"({DOTTED_NAME.pattern})|[\w.-]++ *= *(?=[\w.]++:)({DOTTED_NAME.pattern})(?: *\[.*\])?")


class ExpressionWalker(Walker):
    """This is where indexing spends its time, so the commonest nodes are handled without a further call."""

    max_alternatives = 6

    def __init__(self) -> None:
        super().__init__()
        self.awaited: set[ast.expr] = set()
        self.yielded: list[Chain] = []
        self.known_calls = KNOWN_CALLS
        """With the aliases that this file imports them under."""

    def walk(self, node: ast.expr) -> Chain:
        return _WALKERS[type(node)](self, node)

    def walk_all(self, nodes: Iterable[ast.expr]) -> None:
        for node in nodes:
            if type(node) is not Constant or (type(node.value) is str and ("." in node.value or ":" in node.value)):
                _WALKERS[type(node)](self, node)

    def walk_as(self, node: ast.expr, kind: str = "reference", call: ast.Call | None = None) -> Chain:
        """Walks an expression whose last name is used in a particular way."""
        chain: Chain
        if type(node) is Attribute:
            value = node.value
            if type(value) is Name and value.id == "self":
                chain = (self.scope, "self", f" {node.attr}", value.lineno)
            else:
                scope, root, steps, line = _WALKERS[type(value)](self, value)
                chain = (scope, root, f"{steps} {node.attr}", line)
            line = node.end_lineno or 0
        elif type(node) is Name:
            chain = (self.scope, node.id, "", line := node.lineno)
        else:
            return self.walk(node)
        self.references.append((chain, kind, self.owner, line, node, call))
        return chain

    def store(self, target: ast.expr, value: Chain) -> None:
        """Binds the names in a target that defines no symbol."""
        if type(target) is Name:
            self.scope.bind(target.id, target.lineno).assign(value)
        elif isinstance(target, ast.Tuple | ast.List):
            for index, element in enumerate(target.elts):
                self.store(element, self.unpacked(value, index, len(target.elts)))
        elif type(target) is ast.Starred:
            self.store(target.value, LITERAL)
        else:
            self.walk(target)

    def unpacked(self, value: Chain, index: int, count: int) -> Chain:
        return extend(value, chains.SECOND) if (index, count) == (1, 2) else ANYTHING

    def _children(self, node: ast.expr) -> Chain:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.walk(child)
        return ANYTHING

    def _dict(self, node: ast.Dict) -> Chain:
        self.walk_all(filter(None, node.keys))
        if self._are_few_objects(node.values) and None not in node.keys:
            return extend(self.either([*map(self.walk, node.values)]), chains.MAP)
        self.walk_all(node.values)
        return LITERAL

    def _compare(self, node: ast.Compare) -> Chain:
        self.walk_all((node.left, *node.comparators))
        return LITERAL

    def _formatted(self, node: ast.JoinedStr) -> Chain:
        for part in node.values:
            if type(part) is not Constant:
                self._children(part)
        return LITERAL

    def _name(self, node: Name) -> Chain:
        scope = self.scope
        chain = (scope, node.id, "", node.lineno)
        binding = scope.bindings.get(node.id)
        if not binding or binding.kind != "local" or binding.imports:
            self.references.append((chain, "reference", self.owner, node.lineno, node, None))
        elif scope.narrowed:
            return scope.narrowed.get(node.id, chain)
        return chain

    def _constant(self, node: Constant) -> Chain:
        value = node.value
        if type(value) is str and len(value) < MAX_DOTTED_NAME and (found := _NAME_IN_STRING.fullmatch(value)):
            self.refer(fixed(chains.DOTTED + (found[1] or found[2])), "string", node)
        return NOTHING if value is None else LITERAL

    def _call(self, node: ast.Call) -> Chain:
        callee = node.func
        scope, root, steps, line = self.walk_as(callee, "call", node)
        name = callee.attr if type(callee) is Attribute else callee.id if type(callee) is Name else ""
        if name not in self.known_calls:
            self.walk_all(node.args + [keyword.value for keyword in node.keywords] if node.keywords else node.args)
        elif known := self.known_calls[name](self, node):
            return known
        return (scope, root, f"{steps} {chains.CALL}", line)

    def _subscript(self, node: ast.Subscript) -> Chain:
        container = self.walk(node.value)
        self.walk(node.slice)
        if as_written(container) == "sys modules" and _is_module_name(name := text_of(node.slice)):
            return fixed(chains.MODULE + name)
        return container if type(node.slice) is ast.Slice else extend(container, chains.SUBSCRIPT)

    def _collection(self, node: ast.List | ast.Tuple | ast.Set) -> Chain:
        if type(node) is ast.List and len(node.elts) > 1 and type(node.elts[1]) is Constant:
            self._command_line(node)
        if self._are_few_objects(node.elts):
            return extend(self.either([*map(self.walk, node.elts)]), chains.COLLECT)
        self.walk_all(node.elts)
        return LITERAL

    def _are_few_objects(self, items: list[ast.expr]) -> bool:
        return 0 < len(items) <= self.max_alternatives and type(items[0]) in (Name, Attribute, ast.Call)

    def _command_line(self, node: ast.List) -> None:
        program, script = node.elts[0], text_of(node.elts[1])
        if script.endswith(".py") and (last_name(program) == "executable" or text_of(program).startswith("python")):
            module = script.removeprefix("./").removesuffix(".py").replace("/", ".")
            if _is_module_name(module):  # No token spells the module's name, so the whole list stands for it.
                self.refer(extend(fixed(chains.MODULE + module), chains.AS_SCRIPT), "dynamic", node)
        for flag, name in pairwise(node.elts[:4]):
            if text_of(flag) == "-m" and _is_module_name(text_of(name)):
                self.refer(extend(fixed(chains.MODULE + text_of(name)), chains.AS_SCRIPT), "dynamic", name)

    def _operation(self, node: ast.BinOp) -> Chain:
        # A loop, because a long sum nests deeper than the stack allows.
        left: ast.expr = node
        while type(left) is ast.BinOp:
            self.walk(left.right)
            left = left.left
        return LITERAL if self.walk(left) is LITERAL else ANYTHING

    def _choice(self, node: ast.IfExp) -> Chain:
        self.walk(node.test)
        body = self._walk_knowing(node.body, narrowed_by(self, node.test))
        return self.either([body, self._walk_knowing(node.orelse, narrowed_by(self, node.test, holds=False))])

    def _walk_knowing(self, node: ast.expr, narrowed: dict[str, Chain]) -> Chain:
        before = self.scope.narrow(narrowed)
        value = self.walk(node)
        self.scope.widen(before, narrowed)
        return value

    def _boolean(self, node: ast.BoolOp) -> Chain:
        is_or = type(node.op) is ast.Or
        values: list[Chain] = []
        narrowed: dict[str, Chain] = {}
        for part in node.values:
            values.append(self._walk_knowing(part, narrowed) if narrowed else self.walk(part))
            narrowed = narrowed | narrowed_by(self, part, holds=not is_or)
        return self.either(values if is_or else values[-1:])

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
        return Scope("function", self.scope.prefix + self.temporary_name(), self.scope)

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
                    self.scope.narrow(narrowed_by(self, condition))
            if not isinstance(node, ast.DictComp):
                return extend(self.walk(node.elt), chains.COLLECT)
            self.walk(node.key)
            return extend(self.walk(node.value), chains.MAP)


def _is_module_name(text: str) -> bool:
    return text.replace(".", "_").isidentifier() and text[0] != "."


_WALKERS: dict[type, Callable[[ExpressionWalker, Any], Chain]] = {
    **dict.fromkeys(ast.expr.__subclasses__(), ExpressionWalker._children),
    Name: ExpressionWalker._name,
    Attribute: ExpressionWalker.walk_as,
    Constant: ExpressionWalker._constant,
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
