"""Walks the definitions of functions and classes."""

import ast

from orchestrator.index.records import SymbolKind
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.annotations import walk_annotation
from orchestrator.languages.python.names.scopes import ANYTHING, Binding, Chain, Scope, extend, fixed
from orchestrator.languages.python.names.statements import StatementWalker
from orchestrator.languages.python.names.symbols import Function, Parameters, last_name, parameters_of
from orchestrator.languages.python.names.walker import LITERAL, Reference, text_of

_ACCESSORS = frozenset({"setter", "getter", "deleter"})
_IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})


class ModuleWalker(StatementWalker):
    defines_nested_functions = False
    """The index does without them: no other file can name one."""

    def __init__(self, lines: list[str]) -> None:
        super().__init__(lines)
        self.classes: list[Scope] = []
        self.definitions: list[Reference] = []
        self.handlers |= {ast.FunctionDef: self._function, ast.AsyncFunctionDef: self._function}
        self.handlers[ast.ClassDef] = self._class

    def _class(self, node: ast.ClassDef) -> None:
        key = self.scope.prefix + node.name
        with self.inside(self.scope, key):
            self._decorators(node)
            bases = [self._base(base) for base in node.bases]
            for keyword in node.keywords:
                self.walk(keyword.value)
        scope = Scope("class", key, self.scope)
        self.classes.append(scope)
        binding = self._named(node, "class")
        binding.values += bases
        self.symbols.append((self.describe.class_(node, key), binding))
        with self.inside(scope, key):
            self.run(node.body)

    def _base(self, node: ast.expr) -> Chain:
        if isinstance(node, ast.Subscript):
            walk_annotation(self, node.slice)
            node = node.value
        return self.walk_as(node, "inherit")

    def _decorators(self, node: Function | ast.ClassDef) -> None:
        for decorator in node.decorator_list:
            self.walk(decorator)
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if isinstance(called, ast.Attribute) and called.attr not in _ACCESSORS and self.scope.kind == "module":
                holder = called.value
                if isinstance(holder, ast.Name):
                    self.refer(extend((self.scope, holder.id, "", node.lineno), chains.VALUE), "registers", decorator)

    def _named(self, node: Function | ast.ClassDef, kind: str) -> Binding:
        binding = self.define(node.name, node.end_lineno or node.lineno)
        binding.line = min(binding.line, node.end_lineno or node.lineno)
        if binding.kind != kind:
            binding.kind, binding.values, binding.annotated = kind, [], False
        self.definitions.append((fixed(binding.key), "definition", binding.key, node.lineno, node, None))
        return binding

    def _function(self, node: Function) -> None:
        is_nested = self.scope.kind == "function"
        key = self.scope.prefix + node.name
        decorators = {last_name(decorator) for decorator in node.decorator_list}
        kind = "fixture" if decorators & self.fixture_marks else _kind(node, decorators, self.scope.kind == "class")
        scope = Scope("function", key, self.scope)
        owner = self.owner if is_nested else key
        parameters = parameters_of(node.args)
        outside, self.owner = self.owner, owner
        self._decorators(node)
        self._parameters(node, parameters, kind, scope)
        declared = self.annotation(node.returns) if node.returns else None
        self.owner = outside
        returned, yielded = self._body(node, kind, scope, owner)
        if is_nested and not self.defines_nested_functions:
            self.scope.bind(node.name, node.lineno).assign(ANYTHING)
            return
        binding = self._named(node, kind)
        results = declared if declared is not None else [extend(one, chains.COLLECT) for one in yielded] or returned
        for result in results:
            binding.assign(extend(result, chains.ELEMENT) if yielded and kind == "fixture" else result)
        shown: SymbolKind = (
            "function" if self.scope.kind == "module" else "property" if kind == "property" else "method"
        )
        self.symbols.append((self.describe.function(node, parameters, key, shown), binding))
        if kind == "fixture" or (self.scope.kind == "module" and node.name.startswith("pytest_")):
            self._note_fixture(node, key)

    def _body(self, node: Function, kind: str, scope: Scope, owner: str) -> tuple[list[Chain], list[Chain]]:
        """What it returns, and what it yields."""
        outside = self.scope, self.owner, self.timing, self.receiver, self.returned, self.yielded
        if self.scope.kind == "class":
            positional = [*node.args.posonlyargs, *node.args.args]
            self.receiver = (positional[0].arg, self.scope) if positional and kind != "staticmethod" else None
        self.timing = "typing" if self.timing == "typing" else "deferred"
        self.scope, self.owner, self.returned, self.yielded = scope, owner, [], []
        self.run(node.body)
        results = self.returned, self.yielded
        self.scope, self.owner, self.timing, self.receiver, self.returned, self.yielded = outside
        return results

    def _parameters(self, node: Function, parameters: Parameters, kind: str, scope: Scope) -> None:
        takes_fixtures = kind == "fixture" or (node.name.startswith("test") and self.scope.kind != "function")
        supplied = _parametrized(node) if takes_fixtures and node.decorator_list else set()
        has_receiver = self.scope.kind == "class" and kind != "staticmethod"
        for index, (parameter, passing, default) in enumerate(parameters):
            binding = scope.bind(parameter.arg, node.lineno)
            allowed = self.annotation(parameter.annotation) if parameter.annotation else None
            if default:
                self.walk(default)
            if passing.startswith("var_"):
                binding.assign(LITERAL)
            elif has_receiver and not index:
                instance = extend(fixed(self.scope.name), chains.SELF)
                binding.annotate([extend(instance, chains.TYPE_OF) if kind == "classmethod" else instance])
            else:
                is_fixture = takes_fixtures and not default and parameter.arg not in supplied
                value = ANYTHING
                if is_fixture:
                    value = self.fixture(parameter.arg + chains.HIDDEN * (parameter.arg == node.name))
                    self.refer(value, "fixture", parameter)
                binding.assign(value)
                if allowed:
                    binding.annotate(allowed)

    def _note_fixture(self, node: Function, key: str) -> None:
        options = {
            keyword.arg: keyword.value
            for decorator in node.decorator_list
            if isinstance(decorator, ast.Call) and last_name(decorator) in self.fixture_marks
            for keyword in decorator.keywords
        }
        if "name" in options:
            self.notes[chains.RENAMED_FIXTURE + self.scope.prefix + text_of(options["name"])] = [key]
        is_autouse = "autouse" in options and getattr(options["autouse"], "value", True)
        if is_autouse or node.name.startswith("pytest_"):
            self.notes.setdefault(chains.AUTOUSE, []).append(key)


def _kind(node: Function, decorators: set[str], in_class: bool) -> str:
    if not in_class:
        return "function"
    if decorators & _ACCESSORS or any(name.lower().endswith("property") for name in decorators):
        return "property"
    if "classmethod" in decorators or node.name in _IMPLICIT_CLASS_METHODS:
        return "classmethod"
    return "staticmethod" if "staticmethod" in decorators else "method"


def _parametrized(node: Function) -> set[str]:
    """The parameters that `pytest.mark.parametrize` fills, which are therefore not fixtures."""
    names: set[str] = set()
    for decorator in node.decorator_list:
        is_direct = isinstance(decorator, ast.Call) and all(option.arg != "indirect" for option in decorator.keywords)
        if is_direct and isinstance(decorator, ast.Call) and last_name(decorator) == "parametrize" and decorator.args:
            for part in ast.walk(decorator.args[0]):
                names.update(text_of(part).replace(",", " ").split())
    return names
