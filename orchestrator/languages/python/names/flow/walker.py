"""Reads a file as the index does, and also notes what is passed, stored and appended."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from orchestrator.index.records import LinkKind
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.extractor import ParsedModule
from orchestrator.languages.python.names.scopes import ANYTHING, LITERAL, NOTHING, Chain, Scope, extend, fixed
from orchestrator.languages.python.names.symbols import Function, last_name, parameters_of, text_of
from orchestrator.languages.python.names.walk.walker import Handlers, Reference, Walker
from orchestrator.languages.python.positions import Positions

EMPTY = "empty"
"""The name of a made-up built-in that stands for `[]` and `{}`, which hold nothing yet."""

_CONTAINERS = frozenset({"list", "set", "dict", "deque", "OrderedDict"})
_ADDING = {"append": chains.COLLECT, "appendleft": chains.COLLECT, "add": chains.COLLECT, "insert": chains.COLLECT}
_ADDING |= {"setdefault": chains.MAP, "extend": chains.VALUE, "update": chains.VALUE}
_MAX_STEPS_LENGTH = 200


class Store(NamedTuple):
    """`receiver.name = value`, or something put into `receiver.name`."""

    receiver: Chain
    value: Chain
    fills: bool
    """It counts only if the attribute is a container."""


class FlowWalker(Walker):
    max_alternatives = 60
    defines_nested_functions = True

    def __init__(self, lines: list[str], handlers: Handlers) -> None:
        super().__init__(lines, handlers)
        self.chain_of: dict[ast.expr, Chain] = {}
        self.functions: dict[str, Function] = {}
        self.decorators: set[ast.expr] = set()
        self.stores: dict[str, list[Store]] = defaultdict(list)
        self._filled: list[tuple[Scope, ast.Name, Chain]] = []

    def walk(self, node: ast.expr) -> Chain:
        chain = self.walk_as(node) if type(node) is ast.Attribute else super().walk(node)
        if _is_empty_container(node):
            chain = fixed(chains.BUILTIN + EMPTY)
        elif type(node) is ast.Call and type(node.func) is ast.Attribute and node.func.attr in _ADDING and node.args:
            self._put_into(node.func.value, extend(self.chain_of.get(node.args[-1], ANYTHING), _ADDING[node.func.attr]))
        self.chain_of[node] = chain
        return chain

    def walk_all(self, nodes: Iterable[ast.expr]) -> None:
        for node in nodes:
            self.walk(node)

    def walk_as(self, node: ast.expr, kind: LinkKind = "reference", call: ast.Call | None = None) -> Chain:
        chain = self.chain_of[node] = super().walk_as(node, kind, call)
        scope, name, steps, line = chain
        while type(node) is ast.Attribute:  # The index walks receivers without coming back here.
            node, steps = node.value, steps.rpartition(" ")[0]
            self.chain_of[node] = (scope, name, steps, line)
        return chain

    def unpacked(self, value: Chain, index: int, count: int) -> Chain:
        """A tuple's parts are not kept apart, so each may be any of them."""
        return self.either([super().unpacked(value, index, count), extend(value, chains.ELEMENT)])

    def run(self, statements: Iterable[ast.AST]) -> None:
        for statement in statements:
            super().run([statement])
            if type(statement) is ast.Assign:
                for target in statement.targets:
                    self._note_assignment(target, statement.value)
            elif type(statement) is ast.AnnAssign and statement.value:
                self._note_annotated(statement.target, statement.value)

    def opened(self, scope: Scope, node: ast.AST) -> None:
        if isinstance(node, Function | ast.ClassDef):
            self.decorators.update(node.decorator_list)
        if isinstance(node, Function):
            self.functions[scope.name] = node
            self._note_parameters(node, scope)

    def finish(self) -> None:
        """A function may fill a variable that is bound further down."""
        for scope, name, value in self._filled:
            binding = scope.find(name.id, name.lineno)
            if binding and any(map(_is_container, binding.values)):
                binding.values.append(value)

    def _note_annotated(self, target: ast.expr, assigned: ast.expr) -> None:
        if type(target) is ast.Name:  # What is assigned need not be of the annotated type.
            self.scope.bind(target.id, target.lineno).values.append(self.chain_of.get(assigned, ANYTHING))
        else:
            self._note_assignment(target, assigned)

    def _note_assignment(self, target: ast.expr, assigned: ast.expr) -> None:
        value = self.chain_of.get(assigned, ANYTHING)
        if type(target) is ast.Subscript:
            self._put_into(target.value, extend(value, chains.MAP))
        elif type(target) is ast.Attribute:
            self.stores[target.attr].append(Store(self.chain_of.get(target.value, ANYTHING), value, fills=False))
        elif type(target) is ast.Name and (binding := self.scope.bindings.get(target.id)) and binding.kind == "local":
            # Until the next branch or loop, the variable is this and nothing that it was before.
            _, _, steps, _ = value
            is_container = isinstance(assigned, ast.List | ast.Dict | ast.Set) or _is_empty_container(assigned)
            if not (binding.annotated or is_container or value is NOTHING) and len(steps) < _MAX_STEPS_LENGTH:
                self.scope.narrow({target.id: value})

    def _put_into(self, holder: ast.expr, value: Chain) -> None:
        if type(holder) is ast.Name:
            self._filled.append((self.scope, holder, value))
        elif type(holder) is ast.Attribute:
            self.stores[holder.attr].append(Store(self.chain_of.get(holder.value, ANYTHING), value, fills=True))

    def _note_parameters(self, node: Function, scope: Scope) -> None:
        has_receiver = self.scope.kind == "class" and "staticmethod" not in map(last_name, node.decorator_list)
        for parameter, passing, default in parameters_of(node.args)[has_receiver:]:
            binding = scope.bindings[parameter.arg]
            if passing.startswith("var_"):
                binding.values = [ANYTHING]
            elif listed := self._parametrized_values(node, parameter.arg):
                binding.values = [listed]
            elif binding.annotated or binding.values == [ANYTHING]:
                declared = binding.values if binding.annotated else []
                mark = chains.PARAMETER + f"{scope.name}:{parameter.arg}"
                binding.values = [*declared, fixed(mark), *([self.chain_of[default]] if default else [])]

    def _parametrized_values(self, node: Function, name: str) -> Chain | None:
        for decorator in node.decorator_list:
            is_parametrize = isinstance(decorator, ast.Call) and last_name(decorator) == "parametrize"
            arguments = decorator.args if isinstance(decorator, ast.Call) and is_parametrize else []
            if len(arguments) == 2 and text_of(arguments[0]) == name:
                return extend(self.chain_of[arguments[1]], chains.ELEMENT)
        return None


def _is_container(chain: Chain) -> bool:
    _, root, steps, _ = chain
    return chain is LITERAL or root == chains.BUILTIN + EMPTY or steps.endswith((chains.COLLECT, chains.MAP))


def _is_empty_container(node: ast.expr) -> bool:
    if type(node) is ast.Call:
        return last_name(node) in _CONTAINERS and not node.args and not node.keywords
    return isinstance(node, ast.List | ast.Tuple | ast.Dict) and not getattr(node, "elts", getattr(node, "keys", None))


class FlowModule:
    """One file, with every chain spelled out."""

    def __init__(self, text: str) -> None:
        parsed = ParsedModule(text, FlowWalker)
        walker = parsed.walker
        assert isinstance(walker, FlowWalker)
        walker.finish()
        spell = parsed.speller.spell
        self.tree = parsed.tree
        self.positions = Positions(parsed.lines)
        self.functions, self.decorators = walker.functions, walker.decorators
        self.references: list[tuple[str, Reference]] = [*parsed.references()]
        self.chain_of = {node: spell(chain) for node, chain in walker.chain_of.items()}
        self.allowed_by = {node: [*map(spell, allowed)] for node, allowed in walker.allowed_by.items()}
        self.stores = {
            name: [(spell(store.receiver), spell(store.value), store.fills) for store in stores]
            for name, stores in walker.stores.items()
        }
        self.calls: dict[int, list[ast.Call]] = defaultdict(list)
        """By the line of the name that is called."""
        for _, _, _, line, _, call in walker.references:
            if call:
                self.calls[line].append(call)
        self.surface = parsed.surface()
