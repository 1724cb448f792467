"""Walks a module's statements: its imports and its flow of control."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.assignments import AssignmentWalker
from orchestrator.languages.python.names.narrowing import assigned_in, narrowed_by
from orchestrator.languages.python.names.scopes import ANYTHING, Binding, Chain, extend, fixed
from orchestrator.languages.python.names.symbols import last_name
from orchestrator.languages.python.names.walker import text_of

_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


class StatementWalker(AssignmentWalker):
    def __init__(self, lines: list[str]) -> None:
        super().__init__(lines)
        self.timing = "eager"
        """The kind that an import has here."""
        self.returned: list[Chain] = []
        self.fixture_marks = {"fixture"}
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
            ast.While: self._while,
            ast.Assert: self._assert,
            ast.MatchClass: self._match_class,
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

    def _branch(
        self, statements: Iterable[ast.AST], timing: str | None = None, narrowed: dict[str, Chain] | None = None
    ) -> None:
        outside = self._conditional, self.timing
        self._conditional, self.timing = True, timing or self.timing
        before = self.scope.narrow(narrowed) if narrowed else self.scope.narrowed
        self.run(statements)
        if self.scope.narrowed is not before:
            self.scope.widen(before, narrowed or {})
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
            if alias.asname and alias.name == "import_module":
                self.known_calls = {**self.known_calls, alias.asname: self.known_calls[alias.name]}
            if alias.asname and alias.name == "fixture":
                self.fixture_marks.add(alias.asname)
            if alias.asname == alias.name:
                self.notes.setdefault(chains.REEXPORTS, []).append(alias.name)

    def _bind_import(self, name: str, source: Chain, line: int) -> None:
        known = self.scope.bindings.get(name)
        if not known or source not in known.imports:
            self.define(name, line).imports.append(source)

    def _if(self, node: ast.If) -> None:
        # A loop, because each `elif` nests one level deeper.
        timing = None
        first = node
        while True:
            self.walk(node.test)
            negated = isinstance(node.test, ast.UnaryOp) and isinstance(node.test.op, ast.Not)
            for_typing = self._is_typing_flag(node.test.operand if negated else node.test)  # type: ignore[attr-defined]
            if self.scope.kind == "module" and _is_main_check(node.test):
                with self.inside(self.scope, chains.MAIN):
                    self._branch(node.body, "deferred")
            else:
                body_timing = "typing" if for_typing and not negated else timing
                self._branch(node.body, body_timing, narrowed_by(self, node.test))
            timing = "typing" if for_typing and negated else timing
            if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
                otherwise = narrowed_by(self, node.test, holds=False)
                if node.orelse:
                    self._branch(node.orelse, timing, otherwise)
                elif node is first and isinstance(node.body[-1], _EXITS):
                    self.scope.narrow(otherwise)
                return
            node = node.orelse[0]

    def _is_typing_flag(self, test: ast.expr) -> bool:
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
            return any(map(self._is_typing_flag, test.values))
        return last_name(test) in self._typing_flags or (isinstance(test, ast.Constant) and test.value is False)

    def _assert(self, node: ast.Assert) -> None:
        self.walk_all((node.test, node.msg) if node.msg else (node.test,))
        self.scope.narrow(narrowed_by(self, node.test))

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        self.store(node.target, extend(self.walk(node.iter), chains.ELEMENT))
        self._enter_loop(node)
        self._branch([*node.body, *node.orelse])

    def _while(self, node: ast.While) -> None:
        self._enter_loop(node)
        self.walk(node.test)
        self._branch(node.body, narrowed=narrowed_by(self, node.test))
        self._branch(node.orelse)

    def _enter_loop(self, loop: ast.stmt) -> None:
        """From the second round on, a variable has what the end of the body gave it."""
        if self.scope.narrowed:
            self.scope.forget(assigned_in([loop]))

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

    def _match_class(self, node: ast.MatchClass) -> None:
        """`case Point(x=0)` reads the attribute."""
        instance = extend(self.walk(node.cls), chains.TYPED)
        self._branch([*node.patterns, *node.kwd_patterns])
        before: list[ast.expr | ast.pattern] = [node.patterns[-1] if node.patterns else node.cls, *node.kwd_patterns]
        for name, previous, pattern in zip(node.kwd_attrs, before, node.kwd_patterns, strict=False):
            # The name has no node of its own. It stands between two that do.
            start = {"lineno": previous.end_lineno or 0, "col_offset": previous.end_col_offset or 0}
            self.refer(
                extend(instance, name), "reference", ast.keyword(name, node.cls, end_lineno=pattern.lineno, **start)
            )

    def _capture(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self.scope.bind(name, node.lineno).assign(ANYTHING)
        self._other(node)


def _is_main_check(test: ast.expr) -> bool:
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    return {last_name(side) or text_of(side) for side in (test.left, *test.comparators)} == {"__name__", "__main__"}
