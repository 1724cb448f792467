"""Edges that no token spells out: overrides, hooks, and what a framework calls."""

from collections.abc import Iterator, Sequence

from orchestrator.graph.interface import Edge
from orchestrator.index.language import node
from orchestrator.index.python import chains
from orchestrator.index.python.evaluator import Evaluator
from orchestrator.index.python.modules import base_of
from orchestrator.index.records import Symbol

_NOT_OVERRIDDEN = frozenset({"__init__", "__new__", "__slots__", "__doc__"})
_CALLED_BY_RUNNERS = ("test", "setUp", "tearDown", "setup", "teardown", "asyncSetUp", "asyncTearDown")


def implicit_edges(evaluator: Evaluator, path: str, symbols: Sequence[Symbol], is_test: bool) -> Iterator[Edge]:
    for symbol in symbols:
        if symbol.parent:
            yield from _member_edges(evaluator, symbol, symbol.parent)
        elif symbol.decorators and path.endswith("conftest.py"):
            for hidden in evaluator.fixtures(path, symbol.name)[1:2]:
                yield from (_edge(symbol, "override", node(*named)) for named in hidden.named)
        if symbol.kind == "class" and len(symbol.bases) > 1:
            yield from _mixin_edges(evaluator, symbol)
    source = evaluator.modules.files.get(base_of(path), path)
    if path.endswith(".pyi") and source != path:
        yield from (_edge(symbol, "override", node(source, symbol.name)) for symbol in symbols)
    if is_test:
        yield from _autouse_edges(evaluator, path)


def _member_edges(evaluator: Evaluator, member: Symbol, holder: str) -> Iterator[Edge]:
    name, itself = member.short_name, node(member.path, member.name)
    is_special = name.startswith("__") and name.endswith("__")
    lineage = evaluator.lineage(member.path, holder)
    if name not in _NOT_OVERRIDDEN and (is_special or not name.startswith("__")):
        for overridden in evaluator.definers(lineage.classes[1:], name):
            yield _edge(member, "override", node(*overridden))
    is_hook = is_special or (name.startswith(_CALLED_BY_RUNNERS) and member.kind == "method")
    is_declared = member.kind == "class" or (member.kind == "attribute" and (member.value or "").endswith(")"))
    if is_hook or is_declared or member.name in (evaluator.memo.entry(member.path, chains.AUTOUSE) or ()):
        yield Edge(member.path, holder, member.line, "implicit", is_hook, itself)
    elif lineage.has_outside_base and not name.startswith("_"):
        yield Edge(member.path, holder, member.line, "implicit", False, itself)


def _mixin_edges(evaluator: Evaluator, holder: Symbol) -> Iterator[Edge]:
    """Two bases that do not know each other override one another's members in the class that joins them."""
    ancestors = evaluator.lineage(holder.path, holder.name).classes[1:]
    seen: set[str] = set()
    repeated: set[str] = set()
    for ancestor in ancestors:
        names = evaluator.member_names(ancestor)
        repeated |= seen.intersection(names)
        seen.update(names)
    for name in sorted(repeated - _NOT_OVERRIDDEN - set(evaluator.member_names((holder.path, holder.name)))):
        winner, *hidden = evaluator.definers(ancestors, name)
        known = evaluator.definers(evaluator.lineage(winner[0], winner[1].rpartition(".")[0]).classes, name)
        if not set(hidden) <= set(known):
            joined = holder._replace(name=f"{holder.name}.{name}")
            yield _edge(joined, "implicit", node(*winner))
            yield from (_edge(joined, "override", node(*member)) for member in (winner, *hidden))


def _autouse_edges(evaluator: Evaluator, path: str) -> Iterator[Edge]:
    for holder in evaluator.fixture_files(path):
        for key in evaluator.memo.entry(holder, chains.AUTOUSE) or ():
            yield Edge(path, "", 1, "implicit", True, node(holder, key))


def _edge(source: Symbol, kind: str, target: str) -> Edge:
    return Edge(source.path, source.name, source.line, kind, True, target)
