"""Looks members up in classes, in Python's order."""

from itertools import islice
from typing import NamedTuple

from orchestrator.index.language import any_member, own_member
from orchestrator.index.memo import Memo
from orchestrator.index.resolution.referents import Referent, union
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.namespaces import Chains, Namespaces
from orchestrator.languages.python.names.surfaces import Key, Kind, Surfaces
from orchestrator.languages.python.names.values import (
    UNKNOWN,
    UNKNOWN_REFERENT,
    Value,
    is_standard,
    unknown_member,
    unresolved,
)

PLAIN_BASES = frozenset({"object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict"})


class Lineage(NamedTuple):
    classes: dict[Key, frozenset[str]]
    """The class and each ancestor in the repository, in order, with the names of its own members."""
    has_outside_base: bool = False
    """Code that cannot be seen may supply members, or call them."""
    is_protocol: bool = False
    joins_bases: bool = False
    computed_prefixes: tuple[str, ...] = ()


_NO_LINEAGE = Lineage({})


class Classes:
    def __init__(self, memo: Memo, namespaces: Namespaces, evaluator: Chains) -> None:
        self._memo, self._namespaces, self._evaluator = memo, namespaces, evaluator
        self._surfaces = Surfaces(memo)

    def lineage(self, path: str, key: str) -> Lineage:
        return self._memo.recall(self._lineage, path, key, _NO_LINEAGE)

    def definers(self, lineage: Lineage, name: str, *, inherited: bool = False) -> list[Key]:
        """The members called `name`, the one that wins first. If `inherited`, without the class's own."""
        self._memo.note_name(name)
        classes, found = lineage.classes.items(), []
        for (path, key), names in islice(classes, 1, None) if inherited else classes:
            if name in names:
                found.append((path, f"{key}.{name}"))
        if len(found) > 1 and self._surfaces.kind(*found[0]) == "attribute":
            # `self.size = 1` in a subclass goes through a property of the base.
            kinds = [self._surfaces.kind(*member) for member in found]
            found.insert(0, found.pop(kinds.index("property") if "property" in kinds else 0))
        return found

    def member(self, receiver: Value, name: str) -> Referent[Value]:
        lineage = self.lineage(receiver.path, receiver.name)
        found = self.definers(lineage, name, inherited=receiver.kind == "super")
        if not found:
            return self._missing(receiver, name, lineage)
        path, key = found[0]
        values, named, through, _, certain, _ = self._namespaces.lookup(path, key)
        bound: tuple[Value, ...] = ()
        for value in values:
            bound += self._bind(value, receiver, self._surfaces.kind(path, key))
        loose = (any_member(name),) if lineage.is_protocol and not receiver.own else ()
        return Referent(bound, named, through, loose, certain, not receiver.exact)

    def results(self, function: Value) -> tuple[Value, ...]:
        return self._memo.recall(self._results, function.path, function.name, ())

    def bases(self, path: str, key: str) -> tuple[Value, ...]:
        kind, bases, _ = self._surfaces.entry(path, key) or (None, [], None)
        return self._evaluator.values_of(path, bases) if kind == "class" else ()

    def _results(self, path: str, key: str) -> tuple[Value, ...]:
        _, results, _ = self._surfaces.entry(path, key) or (None, [], None)
        values = self._evaluator.values_of(path, results)
        return tuple(value._replace(own=False) if value.kind == "instance" else value for value in values) or (UNKNOWN,)

    def _missing(self, receiver: Value, name: str, lineage: Lineage) -> Referent[Value]:
        if name == "__class__":
            return Referent((receiver._replace(kind="class"),))
        if receiver.own or receiver.kind == "super":
            return unresolved(own_member(name))
        if not self.definers(lineage, "__getattr__"):
            return UNKNOWN_REFERENT if lineage.has_outside_base else unknown_member(name)
        hooks = self.member(receiver, "__getattr__").values if receiver.kind == "instance" else ()
        served = union([self.results(hook) for hook in hooks if hook.kind == "function"])
        return Referent(served or (UNKNOWN,), loose=(any_member(name),))

    def _bind(self, value: Value, receiver: Value, member: Kind | None) -> tuple[Value, ...]:
        """What the member's value becomes when it is read from the receiver."""
        on_instance = receiver.kind != "class"
        kind = self._surfaces.kind(value.path, value.name) if value.kind == "function" else None
        if kind == "property":
            return self.results(value) if on_instance else (Value("foreign", name="builtins.property"),)
        if member == "attribute":
            return (value,)
        if kind:
            is_bound = kind == "classmethod" or (on_instance and kind != "staticmethod")
            return (Value("function", value.path, value.name, own=is_bound),)
        # A descriptor, such as a model's field, gives something other than itself.
        if value.kind == "instance" and value.exact:
            lineage = self.lineage(value.path, value.name)
            return (UNKNOWN if lineage.has_outside_base or self.definers(lineage, "__get__") else value,)
        return (UNKNOWN if value.kind == "foreign" and not is_standard(value) else value,)

    def _lineage(self, path: str, key: str) -> Lineage:
        bases = self.bases(path, key)
        inside = [self.lineage(base.path, base.name) for base in bases if base.kind == "class"]
        outside = {base.name.rpartition(".")[2] for base in bases if base.kind != "class"}
        classes = {(path, key): self._surfaces.member_names(path, key)}
        prefixes = tuple(self._surfaces.note(path, chains.COMPUTED + key))
        has_outside_base = not outside <= PLAIN_BASES
        for lineage in inside:
            classes |= lineage.classes
            prefixes += lineage.computed_prefixes
            has_outside_base |= lineage.has_outside_base
        if len(inside) > 1:
            orders = [[*lineage.classes] for lineage in inside if lineage.classes]
            order = _linearize([*orders, [order[0] for order in orders]])
            classes = {each: classes[each] for each in ((path, key), *order)}
        return Lineage(classes, has_outside_base, "Protocol" in outside, len(inside) > 1, (*dict.fromkeys(prefixes),))


def _linearize(orders: list[list[Key]]) -> list[Key]:
    """The C3 merge. Where Python would refuse the hierarchy, the first base wins."""
    merged = []
    while orders := [order for order in orders if order]:
        heads = (order[0] for order in orders if not any(order[0] in other[1:] for other in orders))
        merged.append(head := next(heads, orders[0][0]))
        orders = [[entry for entry in order if entry != head] for order in orders]
    return merged
