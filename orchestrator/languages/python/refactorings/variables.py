"""The variables of one file: which tokens are the same variable, by Python's rules of scope.

The index says what a name refers to across files. This tells what else must change with it, and what it would hide.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from orchestrator.languages.python.refactorings.syntax_tree import Definition, Function, Positioned, SyntaxTree

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_NAME_IN_ANNOTATION = re.compile(r"(?<![\w.])[^\W\d]\w*(?!\w)")


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: "Scope | None" = None
    bound: set[str] = field(default_factory=set)
    declared: dict[str, ast.Global | ast.Nonlocal] = field(default_factory=dict)

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    def outwards(self) -> Iterator["Scope"]:
        """Where a name is looked up from here. Classes further out are passed over."""
        scope: Scope | None = self
        while scope:
            if scope is self or not scope.is_class:
                yield scope
            scope = scope.parent

    def home_of(self, name: str) -> "Scope":
        """The module's scope also stands for built-in and unknown names."""
        *inner, module = self.outwards()
        for scope in inner:
            if isinstance(scope.declared.get(name), ast.Global):
                break
            if name in scope.bound and name not in scope.declared:
                return scope
        return module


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
        return self.home.parent is None


class Variables(ast.NodeVisitor):
    """Visits in the order of evaluation, because a class body sees its own names only once they are bound."""

    def __init__(self, file: SyntaxTree) -> None:
        self._file = file
        self.module = self._scope = Scope(file.tree)
        self.all: list[Occurrence] = []
        self.visit(file.tree)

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

    def generic_visit(self, node: ast.AST) -> None:
        if isinstance(node, Definition | ast.Lambda):
            self._definition(node)
        elif isinstance(node, _Comprehension):
            self._comprehension(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            self._assignment(node)
        else:
            super().generic_visit(node)
            if isinstance(node, Positioned):
                self._leaf(node)

    def _leaf(self, node: Positioned) -> None:
        match node:
            case ast.Name(id=name):
                self._add(name, self._file.span(node).start, node, binds=not isinstance(node.ctx, ast.Load))
            case ast.alias(asname=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                self._add(name, self._file.span(node).end - len(name), node)
            case ast.alias(name=name) if name != "*":
                self._add(name.partition(".")[0], self._file.span(node).start, node)
            case ast.MatchMapping(rest=str(name)):
                self._add(name, self._file.text.rindex(name, *self._file.span(node)), node)
            case ast.ExceptHandler(name=str(name), type=ast.expr() as caught):
                self._add(name, self._word(name, self._file.span(caught).end), node)
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                for name in names:
                    self._scope.declared[name] = node
                    self._add(name, self._word(name, self._file.span(node).start), node, binds=False)

    def _assignment(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> None:
        self._visit_all(node.value)
        if isinstance(node, ast.AnnAssign):
            self._annotation(node.annotation)
        inner = self._scope
        while isinstance(self._scope.node, _Comprehension) and self._scope.parent:
            self._scope = self._scope.parent
        self._visit_all(*(node.targets if isinstance(node, ast.Assign) else [node.target]))
        self._scope = inner

    def _definition(self, node: Definition | ast.Lambda) -> None:
        self._visit_all(*getattr(node, "decorator_list", []), *getattr(node, "type_params", []))
        if isinstance(node, ast.ClassDef):
            self._visit_all(*node.bases, *node.keywords)
        else:
            self._visit_all(*node.args.defaults, *node.args.kw_defaults)
        arguments = [] if isinstance(node, ast.ClassDef) else parameters_of(node)
        for annotation in [*(each.annotation for each in arguments), getattr(node, "returns", None)]:
            self._annotation(annotation)
        outer, self._scope = self._scope, Scope(node, self._scope)
        for argument in arguments:
            self._add(argument.arg, self._file.span(argument).start, argument)
        self._visit_all(*(node.body if isinstance(node.body, list) else [node.body]))
        self._scope = outer
        if not isinstance(node, ast.Lambda):
            self._add(node.name, self._word(node.name, self._file.span(node).start), node)

    def _comprehension(self, node: _Comprehension) -> None:
        first, *others = node.generators
        self.visit(first.iter)
        outer, self._scope = self._scope, Scope(node, self._scope)
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._visit_all(first.target, *first.ifs, *others, *results)
        self._scope = outer

    def _annotation(self, node: ast.expr | None) -> None:
        self._visit_all(node)
        for text in _quoted_types(node):
            start, end = self._file.span(text)
            for found in _NAME_IN_ANNOTATION.finditer(self._file.text, start, end):
                if self._file.text[found.start() - 1] not in "'\"" or found.start() == start + 1:
                    self._add(found[0], found.start(), text, binds=False)

    def _visit_all(self, *nodes: ast.AST | None) -> None:
        for node in filter(None, nodes):
            self.visit(node)

    def _add(self, name: str, offset: int, node: Positioned, *, binds: bool = True) -> None:
        scope = self._scope
        if binds:
            scope.bound.add(name)
        while scope.is_class and scope.parent and name not in scope.bound and name not in scope.declared:
            scope = next(outer for outer in scope.outwards() if not outer.is_class)
        self.all.append(Occurrence(name, offset, node, scope, binds))

    def _word(self, name: str, start: int) -> int:
        found = re.compile(rf"(?<!\w){name}(?!\w)").search(self._file.text, start)
        return found.start() if found else start


def parameters_of(node: Function | ast.Lambda) -> list[ast.arg]:
    given = node.args
    return [each for each in [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg] if each]


def _quoted_types(node: ast.AST | None) -> Iterator[ast.Constant]:
    match node:
        case ast.Constant(value=str()):
            yield node
        case ast.Subscript(value=generic, slice=ast.Tuple(elts=[first, *_])) if "Annotated" in ast.unparse(generic):
            yield from _quoted_types(first)
        case ast.Subscript(value=generic) if "Literal" not in ast.unparse(generic):
            yield from _quoted_types(node.slice)
        case ast.Tuple() | ast.List() | ast.BinOp():
            for child in ast.iter_child_nodes(node):
                yield from _quoted_types(child)
