"""Walks import statements."""

import ast

from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import Chain, extend, fixed
from orchestrator.languages.python.names.walk.walker import StatementHandlers, Walker


def _import(walker: Walker, node: ast.Import) -> None:
    for alias in node.names:
        walker.refer(fixed(chains.MODULE + alias.name), walker.timing, alias)
        bound = alias.name if alias.asname else alias.name.partition(".")[0]
        _bind_import(walker, alias.asname or bound, alias, fixed(chains.MODULE + bound), node.lineno)


def _import_from(walker: Walker, node: ast.ImportFrom) -> None:
    module = fixed(chains.MODULE + "." * node.level + (node.module or ""))
    is_star = node.names[0].name == "*"
    walker.refer(module, walker.timing if is_star else "import", node)
    if is_star:
        walker.scope.module.stars.append(module[1])
        return
    for alias in node.names:
        walker.refer(extend(module, alias.name), walker.timing, alias)
        _bind_import(walker, alias.asname or alias.name, alias, extend(module, alias.name), node.lineno)
        if alias.name == "TYPE_CHECKING":
            walker.typing_flags.add(alias.asname or alias.name)
        if alias.asname and alias.name == "import_module":
            walker.known_calls = {**walker.known_calls, alias.asname: walker.known_calls[alias.name]}
        if alias.asname and alias.name == "fixture":
            walker.fixture_marks.add(alias.asname)
        if alias.asname == alias.name:
            walker.notes.setdefault(chains.REEXPORTS, []).append(alias.name)


def _bind_import(walker: Walker, name: str, alias: ast.alias, source: Chain, line: int) -> None:
    known = walker.scope.bindings.get(name)
    if known and source in known.imports:
        walker.bind(name, alias, line)
    else:
        walker.define(name, alias, line).imports.append(source)


IMPORTS: StatementHandlers = {ast.Import: _import, ast.ImportFrom: _import_from}
