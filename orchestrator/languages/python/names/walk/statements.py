"""Walks the flow of control: branches, loops, handlers and patterns."""

import ast
from collections.abc import Iterable

from orchestrator.index.records import ImportKind
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import ANYTHING, Chain, extend
from orchestrator.languages.python.names.symbols import last_name, text_of
from orchestrator.languages.python.names.walk.narrowing import assigned_in, narrowed_by
from orchestrator.languages.python.names.walk.walker import StatementHandlers, Walker

_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def _other(walker: Walker, node: ast.AST) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            walker.walk(child)
        else:
            _branch(walker, [child])


def _nothing(walker: Walker, node: ast.stmt) -> None:
    """For a statement without parts."""


def _try(walker: Walker, node: ast.Try | ast.TryStar) -> None:
    for part in (*node.body, *node.handlers, *node.orelse, *node.finalbody):
        _branch(walker, [part])


def _raise(walker: Walker, node: ast.Raise) -> None:
    for part in filter(None, (node.exc, node.cause)):
        walker.walk(part)


def _return(walker: Walker, node: ast.Return) -> None:
    if node.value:
        walker.returned.append(walker.walk(node.value))


def _if(walker: Walker, node: ast.If) -> None:
    # A loop, because each `elif` nests one level deeper.
    timing: ImportKind | None = None
    first = node
    while True:
        test = node.test
        walker.walk(test)
        flag = test.operand if type(test) is ast.UnaryOp and type(test.op) is ast.Not else test
        negated, for_typing = flag is not test, is_typing_flag(walker, flag)
        if walker.scope.kind == "module" and _is_main_check(test):
            with walker.inside(walker.scope, chains.MAIN):
                _branch(walker, node.body, "deferred")
        else:
            _branch(walker, node.body, "typing" if for_typing and not negated else timing, narrowed_by(walker, test))
        timing = "typing" if for_typing and negated else timing
        if len(node.orelse) != 1 or not isinstance(node.orelse[0], ast.If):
            if node.orelse:
                _branch(walker, node.orelse, timing, narrowed_by(walker, test, holds=False))
            elif node is first and type(node.body[-1]) in _EXITS:
                walker.scope.narrow(narrowed_by(walker, test, holds=False))
            return
        node = node.orelse[0]


def is_typing_flag(walker: Walker, test: ast.expr) -> bool:
    if type(test) is ast.BoolOp and type(test.op) is ast.And:
        return any(is_typing_flag(walker, part) for part in test.values)
    return last_name(test) in walker.typing_flags or (type(test) is ast.Constant and test.value is False)


def _assert(walker: Walker, node: ast.Assert) -> None:
    walker.walk_all((node.test, node.msg) if node.msg else (node.test,))
    walker.scope.narrow(narrowed_by(walker, node.test))


def _for(walker: Walker, node: ast.For | ast.AsyncFor) -> None:
    walker.store(node.target, extend(walker.walk(node.iter), chains.ELEMENT))
    _enter_loop(walker, node)
    _branch(walker, [*node.body, *node.orelse])


def _while(walker: Walker, node: ast.While) -> None:
    _enter_loop(walker, node)
    walker.walk(node.test)
    _branch(walker, node.body, narrowed=narrowed_by(walker, node.test))
    _branch(walker, node.orelse)


def _enter_loop(walker: Walker, loop: ast.stmt) -> None:
    """From the second round on, a variable has what the end of the body gave it."""
    if walker.scope.narrowed:
        walker.scope.forget(assigned_in([loop]))


def _with(walker: Walker, node: ast.With | ast.AsyncWith) -> None:
    for item in node.items:
        manager = walker.walk(item.context_expr)
        if item.optional_vars:
            walker.store(item.optional_vars, extend(manager, chains.ENTER))
    _branch(walker, node.body)


def _except(walker: Walker, node: ast.ExceptHandler) -> None:
    caught = walker.walk(node.type) if node.type else ANYTHING
    if node.name:
        classes = extend(caught, chains.ELEMENT) if type(node.type) is ast.Tuple else caught
        walker.bind(node.name, node, node.lineno).assign(extend(classes, chains.TYPED))
    _branch(walker, node.body)


def _declare(walker: Walker, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        walker.declare(name, node)
        walker.refer((walker.scope, name, "", node.lineno), "reference", node)


def _match_class(walker: Walker, node: ast.MatchClass) -> None:
    """`case Point(x=0)` reads the attribute."""
    instance = extend(walker.walk(node.cls), chains.TYPED)
    _branch(walker, [*node.patterns, *node.kwd_patterns])
    before: list[ast.expr | ast.pattern] = [node.patterns[-1] if node.patterns else node.cls, *node.kwd_patterns]
    for name, previous, pattern in zip(node.kwd_attrs, before, node.kwd_patterns, strict=False):
        # The name has no node of its own. It stands between two that do.
        start = {"lineno": previous.end_lineno or 0, "col_offset": previous.end_col_offset or 0}
        walker.refer(
            extend(instance, name), "reference", ast.keyword(name, node.cls, end_lineno=pattern.lineno, **start)
        )


def _capture(walker: Walker, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
    if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
        walker.bind(name, node, node.lineno).assign(ANYTHING)
    _other(walker, node)


def _branch(
    walker: Walker,
    statements: Iterable[ast.AST],
    timing: ImportKind | None = None,
    narrowed: dict[str, Chain] | None = None,
) -> None:
    outside = walker.is_conditional, walker.timing
    walker.is_conditional, walker.timing = True, timing or walker.timing
    before = walker.scope.narrow(narrowed) if narrowed else walker.scope.narrowed
    walker.run(statements)
    if walker.scope.narrowed is not before:
        walker.scope.widen(before, narrowed or {})
    walker.is_conditional, walker.timing = outside


def _is_main_check(test: ast.expr) -> bool:
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    return {last_name(side) or text_of(side) for side in (test.left, *test.comparators)} == {"__name__", "__main__"}


STATEMENTS: StatementHandlers = {
    **dict.fromkeys((*ast.stmt.__subclasses__(), *ast.pattern.__subclasses__(), ast.match_case), _other),
    **dict.fromkeys((ast.Pass, ast.Break, ast.Continue), _nothing),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    ast.Raise: _raise,
    ast.Return: _return,
    ast.If: _if,
    ast.While: _while,
    ast.Assert: _assert,
    ast.MatchClass: _match_class,
    ast.ExceptHandler: _except,
    **dict.fromkeys((ast.For, ast.AsyncFor), _for),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _declare),
    **dict.fromkeys((ast.MatchAs, ast.MatchStar, ast.MatchMapping), _capture),
}
