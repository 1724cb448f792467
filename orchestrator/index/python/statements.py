"""Walks a module's statements: its imports, assignments and flow of control."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from orchestrator.index.python import chains
from orchestrator.index.python.annotations import walk_annotation
from orchestrator.index.python.expressions import NOTHING, ExpressionWalker, text_of
from orchestrator.index.python.scopes import ANYTHING, Binding, Chain, Scope, extend, fixed
from orchestrator.index.python.symbols import Describer, last_name
from orchestrator.index.records import Symbol

_LISTS_OF_MODULES = frozenset({"pytest_plugins", "INSTALLED_APPS"})


class StatementWalker(ExpressionWalker):
    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self.describe = Describer(lines)
        self.symbols: list[tuple[Symbol, Binding]] = []
        self.timing = "eager"
        """The kind that an import has here."""
        self.returned: list[Chain] = []
        self.receiver: tuple[str, Scope] | None = None
        """The name of `self` here, and its class."""
        self._conditional = False
        self._typing_flags = {"TYPE_CHECKING", "MYPY"}
        self.handlers: dict[type, Callable[[Any], None]] = {
            ast.Expr: self._expression,
            ast.Assign: self._assign,
            ast.AnnAssign: self._annotated_assign,
            ast.AugAssign: self._augmented_assign,
            ast.Return: self._return,
            ast.Import: self._import,
            ast.ImportFrom: self._import_from,
            ast.If: self._if,
            ast.ExceptHandler: self._except,
            **dict.fromkeys((ast.For, ast.AsyncFor), self._for),
            **dict.fromkeys((ast.With, ast.AsyncWith), self._with),
            **dict.fromkeys((ast.Global, ast.Nonlocal), self._declare),
            **dict.fromkeys((ast.MatchAs, ast.MatchStar, ast.MatchMapping), self._capture),
        }

    def run(self, statements: Iterable[ast.AST]) -> None:
        for statement in statements:
            self.handlers.get(type(statement), self._other)(statement)

    def define(self, name: str, line: int) -> Binding:
        replaces = self.scope.kind == "module" and not self._conditional
        return self.scope.rebind(name, line) if replaces else self.scope.bind(name, line)

    def _branch(self, statements: Iterable[ast.AST], timing: str | None = None) -> None:
        outside = self._conditional, self.timing
        self._conditional, self.timing = True, timing or self.timing
        self.run(statements)
        self._conditional, self.timing = outside

    def _other(self, node: ast.AST) -> None:
        if type(node).__name__ == "TypeAlias":  # The class exists only from Python 3.12 on.
            self._assign(ast.copy_location(ast.Assign([vars(node)["name"]], vars(node)["value"]), node))
            return
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.walk(child)
            else:
                self._branch([child])

    def _expression(self, node: ast.Expr) -> None:
        value = node.value
        if type(value) is ast.Constant:
            return
        if self.scope.kind == "function" or type(value) is not ast.Call or type(value.func) is not ast.Attribute:
            self.walk(value)
            return
        if last_name(value.func.value) == "__all__" and value.func.attr in ("append", "extend"):
            for argument in value.args:
                self._export(argument)
        with self.inside(self.scope, self._owner_of(value.func)):
            self.walk(value)

    def _assign(self, node: ast.Assign) -> None:
        first = node.targets[0]
        if self.scope.kind == "function" and type(first) is ast.Name and len(node.targets) == 1:
            value, binding = self.walk(node.value), self.scope.bind(first.id, node.lineno)
            if binding.kind == "local" and not binding.imports:
                binding.assign(value)
            else:
                self._bind(first, value, node)
            return
        owner = self._owner_of(node.targets[0]) if len(node.targets) == 1 else self.owner
        outside, self.owner = self.owner, owner
        value = self._assigned(node.targets[0], node.value)
        for target in node.targets:
            self._bind(target, value, node)
        self.owner = outside

    def _annotated_assign(self, node: ast.AnnAssign) -> None:
        with self.inside(self.scope, self._owner_of(node.target)):
            allowed = walk_annotation(self, node.annotation)
            name = last_name(node.annotation)
            if node.value and name == "TypeAlias":
                value = self.either([extend(one, chains.TYPE_OF) for one in walk_annotation(self, node.value)])
            else:
                value = self._assigned(node.target, node.value) if node.value else NOTHING
            binding = self._bind(node.target, value, node)
            if binding and name not in ("TypeAlias", "Final", "ClassVar"):
                binding.annotate(allowed)

    def _augmented_assign(self, node: ast.AugAssign) -> None:
        with self.inside(self.scope, self._owner_of(node.target)):
            self.walk(node.target)
            self._assigned(node.target, node.value)
        if type(node.target) is ast.Name and self.scope.kind == "function":
            self.scope.bind(node.target.id, node.lineno)

    def _owner_of(self, target: ast.expr) -> str:
        """Outside functions, `X = ...`, `X[key] = ...` and `X.add(...)` belong to X."""
        if self.scope.kind == "function" or self.owner == chains.MAIN:
            return self.owner
        root = target
        while isinstance(root, ast.Attribute | ast.Subscript):
            root = root.value
        if not isinstance(root, ast.Name):
            return self.owner
        binding = self.scope.bindings.get(root.id)
        is_own = not binding.imports if binding else root is target
        return self.scope.prefix + root.id if is_own else self.owner

    def _assigned(self, target: ast.expr, value: ast.expr) -> Chain:
        name = target.id if type(target) is ast.Name and self.scope.kind == "module" else ""
        if name == "__all__":
            self._export(value)
        elif name in _LISTS_OF_MODULES:
            for element in filter(text_of, ast.walk(value)):
                if text_of(element).isidentifier():
                    self.refer(fixed(chains.MODULE + text_of(element)), "dynamic", element)
                if name == "pytest_plugins":
                    self.notes.setdefault(chains.PLUGINS, []).append(text_of(element))
        return self.walk(value)

    def _export(self, node: ast.expr) -> None:
        names = self.notes.setdefault(chains.ALL, [])
        if isinstance(node, ast.List | ast.Tuple | ast.BinOp):
            for part in [node.left, node.right] if isinstance(node, ast.BinOp) else node.elts:
                self._export(part)
        elif text_of(node).isidentifier():
            names.append(text_of(node))
            # Not looked up in the scope: the name may be a submodule, or come from a star import.
            self.references.append((fixed(text_of(node)), "export", "", node, None))
        else:
            names.append(chains.UNKNOWN)

    def _bind(self, target: ast.expr, value: Chain, statement: ast.stmt) -> Binding | None:
        if type(target) is ast.Name:
            binding = self.scope.bind(target.id, _last_line(statement))
            chain = fixed(binding.key)
        elif type(target) is ast.Attribute and self.receiver and _is_name(target.value, self.receiver[0]):
            holder = self.receiver[1]
            is_new = target.attr not in holder.bindings
            binding, chain = holder.bind(target.attr, _NEVER), self.walk(target)
            binding.kind = "attribute" if is_new else binding.kind
        elif isinstance(target, ast.Tuple | ast.List):
            for element in target.elts:
                self._bind(element.value if type(element) is ast.Starred else element, ANYTHING, statement)
            return None
        else:
            self.walk(target)
            return None
        return self._record(binding, chain, target, value, statement)

    def _record(
        self, binding: Binding, chain: Chain, target: ast.expr, value: Chain, statement: ast.stmt
    ) -> Binding | None:
        is_variable = binding.kind in ("variable", "attribute", "local")
        is_first = not (binding.values or binding.imports or binding.annotated)
        if is_variable:
            binding.assign(value)
        if type(target) is ast.Name:
            binding.line = min(binding.line, _last_line(statement))
            binding.kind = "variable" if binding.kind == "attribute" else binding.kind
            if binding.kind != "local" or binding.imports:
                self.refer(chain, "definition" if is_variable and is_first else "reference", target)
        if is_variable and is_first and binding.kind != "local":
            kind = "attribute" if "." in binding.key else "variable"
            self.symbols.append((self.describe.variable(target, statement, binding.key, kind), binding))
        return binding if is_variable else None

    def _return(self, node: ast.Return) -> None:
        if node.value:
            self.returned.append(self.walk(node.value))

    def _import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.refer(fixed(chains.MODULE + alias.name), self.timing, alias)
            bound = alias.name if alias.asname else alias.name.partition(".")[0]
            self._bind_import(alias.asname or bound, fixed(chains.MODULE + bound), node.lineno)

    def _import_from(self, node: ast.ImportFrom) -> None:
        module = fixed(chains.MODULE + "." * node.level + (node.module or ""))
        is_star = node.names[0].name == "*"
        self.refer(module, self.timing if is_star else "import", node)
        if is_star:
            self.scope.module.stars.append(module[1])
            return
        for alias in node.names:
            self.refer(extend(module, alias.name), self.timing, alias)
            self._bind_import(alias.asname or alias.name, extend(module, alias.name), node.lineno)
            if alias.name == "TYPE_CHECKING":
                self._typing_flags.add(alias.asname or alias.name)
            if alias.asname == alias.name:
                self.notes.setdefault(chains.REEXPORTS, []).append(alias.name)

    def _bind_import(self, name: str, source: Chain, line: int) -> None:
        known = self.scope.bindings.get(name)
        if not known or source not in known.imports:
            self.define(name, line).imports.append(source)

    def _if(self, node: ast.If) -> None:
        # A loop, because each `elif` nests one level deeper.
        timing = None
        while True:
            self.walk(node.test)
            negated = isinstance(node.test, ast.UnaryOp) and isinstance(node.test.op, ast.Not)
            for_typing = self._is_typing_flag(node.test.operand if negated else node.test)  # type: ignore[attr-defined]
            if self.scope.kind == "module" and _is_main_check(node.test):
                with self.inside(self.scope, chains.MAIN):
                    self._branch(node.body, "deferred")
            else:
                self._branch(node.body, "typing" if for_typing and not negated else timing)
            timing = "typing" if for_typing and negated else timing
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                self._branch(node.orelse, timing)
                return
            node = node.orelse[0]

    def _is_typing_flag(self, test: ast.expr) -> bool:
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
            return any(map(self._is_typing_flag, test.values))
        return last_name(test) in self._typing_flags or (isinstance(test, ast.Constant) and test.value is False)

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        self.store(node.target, extend(self.walk(node.iter), chains.ELEMENT))
        self._branch([*node.body, *node.orelse])

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            manager = self.walk(item.context_expr)
            if item.optional_vars:
                self.store(item.optional_vars, extend(manager, chains.ENTER))
        self._branch(node.body)

    def _except(self, node: ast.ExceptHandler) -> None:
        caught = self.walk(node.type) if node.type else ANYTHING
        if node.name:
            classes = extend(caught, chains.ELEMENT) if type(node.type) is ast.Tuple else caught
            self.scope.bind(node.name, node.lineno).assign(extend(classes, chains.TYPED))
        self._branch(node.body)

    def _declare(self, node: ast.Global | ast.Nonlocal) -> None:
        for name in node.names:
            outer = self.scope.enclosing("function") if type(node) is ast.Nonlocal else None
            while outer and name not in outer.bindings:
                outer = outer.enclosing("function")
            if type(node) is ast.Global or outer:
                self.scope.declared[name] = outer or self.scope.module
            self.refer((self.scope, name, "", node.lineno), "reference", node)

    def _capture(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self.scope.bind(name, node.lineno).assign(ANYTHING)
        self._other(node)


_NEVER = 2**31
"""As the line of a binding: an attribute that is set on `self` is not a name in the class's body."""


def _last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def _is_name(node: ast.expr, name: str) -> bool:
    return type(node) is ast.Name and node.id == name


def _is_main_check(test: ast.expr) -> bool:
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    return {last_name(side) or text_of(side) for side in (test.left, *test.comparators)} == {"__name__", "__main__"}
