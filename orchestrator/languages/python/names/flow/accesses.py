"""Every token of one name that reads or writes a member of something, and what that something may be."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from orchestrator.index.records import Call, Location, visible_owner
from orchestrator.languages.python.names.flow.evaluator import FlowEvaluator
from orchestrator.languages.python.names.flow.walker import EMPTY, FlowModule
from orchestrator.languages.python.names.symbols import last_name
from orchestrator.languages.python.names.values import NONE, UNKNOWN, Value, is_standard

_DECORATING = Call(1, (), unpacks_positional=False, unpacks_keywords=False, bound=True, awaited=False)
# These have whatever member they are asked for.
_MIMICS = ("Mock", "mock", "patch", "Namespace", "Proxy")
_PLAIN_TYPES = (str, bytes, int, float, list, tuple, set, dict)


@dataclass(eq=False)
class Access:
    """`something.name`, or `getattr(something, "name")`."""

    path: str
    line: int
    column: int
    owner: str | None
    call: Call | None
    receiver: str
    """The last name before the dot."""
    reached: set[Location] = field(default_factory=set)
    """The definitions that values were seen to lead to."""
    lacking: set[str] = field(default_factory=set)
    """The classes of the repository whose objects were seen to arrive here, and that define no such member."""
    is_assigned: bool = False
    libraries: set[str] = field(default_factory=set)
    """The modules from outside the repository whose objects were seen to arrive here."""
    imported: frozenset[str] = frozenset()
    """The dotted names of what arrives, if all of it is imported from outside the repository."""
    is_standard: bool = False
    """All that arrives are objects of the standard library, other than built-in ones."""
    is_open: bool = False
    """Values may arrive that were not seen."""
    is_observed: bool = False
    """Some of `reached` are known from a trace of the tests."""
    also_used: frozenset[str] = frozenset()
    """The other members that the same definition takes from the same variable."""


def accesses_in(evaluator: FlowEvaluator, path: str, name: str) -> Iterator[Access]:
    module = evaluator.sources.module(path)
    members_used = _members_by_variable(module)
    for chain, (_, kind, owner, _, node, call) in module.references:
        receiver, _, last = chain.rpartition(" ")
        if last != name or not receiver or not (isinstance(node, ast.Attribute) or kind == "string"):
            continue
        if position := module.positions.locate(name, module.positions.start(node), node.end_lineno or node.lineno):
            shape = module.positions.shape(call) if call else _DECORATING if node in module.decorators else None
            before = last_name(node.value) if isinstance(node, ast.Attribute) else ""
            access = Access(path, *position, visible_owner(owner), shape, before)
            access.also_used = frozenset(members_used.get(_variable(owner, node), set()) - {name})
            values = evaluator.follow(path, receiver).values or (UNKNOWN,)
            if all(value.kind == "outside" for value in values):
                access.imported = frozenset(value.name for value in values if value != NONE)
            access.is_standard = all(map(_is_standard_object, values))
            for value in values:
                _arrive(evaluator, access, value, name)
            access.is_assigned = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            access.is_open |= not (access.reached or access.libraries)
            yield access


def _members_by_variable(module: FlowModule) -> dict[tuple[str, str] | None, set[str]]:
    used: dict[tuple[str, str] | None, set[str]] = defaultdict(set)
    for _, (_, _, owner, _, node, _) in module.references:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and (variable := _variable(owner, node)):
            used[variable].add(node.attr)
    return used


def _variable(owner: str, node: ast.AST) -> tuple[str, str] | None:
    return (owner, node.value.id) if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) else None


def _arrive(evaluator: FlowEvaluator, access: Access, value: Value, name: str) -> None:
    if value.kind in ("instance", "class", "super"):
        _arrive_object(evaluator, access, value, name)
    elif value.kind == "module":
        access.reached.update(evaluator.namespaces.module_attribute(value, name).named)
    elif _is_built_in(value):
        if any(hasattr(each, name) for each in _PLAIN_TYPES):  # Or else it never really gets here.
            access.libraries.add("builtins")
    elif value.kind not in ("outside", "foreign") or _may_be_anything(value):
        access.is_open = True
    elif value != NONE:
        access.libraries.add(value.name.partition(".")[0])


def _may_be_anything(outside: Value) -> bool:
    """A mock, or a name that nothing binds, as in a doctest whose runner supplies it."""
    module, _, rest = outside.name.partition(".")
    is_unbound = module == "builtins" and not hasattr(builtins, rest.partition(".")[0])
    return is_unbound or any(word in outside.name for word in _MIMICS)


def _is_standard_object(value: Value) -> bool:
    is_made_there = value.kind == "foreign" and is_standard(value) and not value.name.startswith("builtins.")
    return is_made_there and not _may_be_anything(value)


def _is_built_in(value: Value) -> bool:
    return value.kind in ("collection", "mapping", "pair") or value.name in ("builtins.str", f"builtins.{EMPTY}")


def _arrive_object(evaluator: FlowEvaluator, access: Access, value: Value, name: str) -> None:
    lineage = evaluator.classes.lineage(value.path, value.name)
    if found := evaluator.classes.definers(lineage, name, inherited=value.kind == "super"):
        access.reached.add(Location(*found[0]))
        return
    heirs = evaluator.codebase.subclasses(value.path, value.name) if not value.exact or value.kind == "super" else []
    supplied = [evaluator.classes.definers(evaluator.classes.lineage(heir.path, heir.name), name)[:1] for heir in heirs]
    if any(supplied):
        access.reached.update(Location(*member) for members in supplied for member in members)
        return
    access.lacking.add(value.name)
    if evaluator.classes.definers(lineage, "__getattr__") or not (value.exact or lineage.has_outside_base):
        access.is_open = True
    elif lineage.has_outside_base:
        bases = [base for each in lineage.classes for base in evaluator.classes.bases(*each) if base.kind != "class"]
        for base in bases:
            _arrive(evaluator, access, base if base.kind in ("outside", "foreign") else UNKNOWN, name)
