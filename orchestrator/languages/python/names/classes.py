"""Looks members up in classes, in Python's order."""

from functools import lru_cache
from typing import NamedTuple, cast

from orchestrator.index.language import any_member, own_member
from orchestrator.index.memo import Memo
from orchestrator.index.records import Location
from orchestrator.index.resolution.referents import Referent, union
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.namespaces import Chains, Namespaces
from orchestrator.languages.python.names.surfaces import Note, Surfaces
from orchestrator.languages.python.names.values import NO_REFERENT, UNKNOWN, Value, is_standard

_PLAIN_BASES = frozenset({"object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict"})


class Lineage(NamedTuple):
    classes: tuple[tuple[str, str], ...]
    """The path and key of the class and of each ancestor in the repository."""
    has_outside_base: bool = False
    """Code that cannot be seen may supply members, or call them."""
    is_protocol: bool = False
    joins_bases: bool = False
    computed_prefixes: tuple[str, ...] = ()
    own_names: frozenset[str] = frozenset()
    inherited_names: frozenset[str] = frozenset()
    """Whoever relies on one of these names being there, or not, notes that name as read."""


_NO_LINEAGE = Lineage(())


class Classes:
    def __init__(self, memo: Memo, namespaces: Namespaces, evaluator: Chains) -> None:
        self._memo, self._namespaces, self._evaluator = memo, namespaces, evaluator
        self._surfaces = Surfaces(memo)

    def lineage(self, path: str, key: str) -> Lineage:
        return self._memo.recall(self._lineage, path, key, _NO_LINEAGE)

    def definers(self, classes: tuple[tuple[str, str], ...], name: str) -> list[tuple[str, str]]:
        """The paths and keys of the members called `name` in these classes, the one that wins first."""
        self._memo.note_name(name)
        found, kinds = [], []
        for path, key in classes:
            if entry := self._surfaces.peek(path, member := f"{key}.{name}"):
                kind, _, _ = entry
                found.append((path, member))
                kinds.append(kind)
        if "property" in kinds and kinds[0] == "attribute":
            # `self.size = 1` in a subclass goes through a property of the base.
            found.insert(0, found.pop(kinds.index("property")))
        return found

    def is_inherited(self, lineage: Lineage, name: str) -> bool:
        return len(lineage.classes) > 1 and self._has(lineage, name) and name in lineage.inherited_names

    def member(self, receiver: Value, name: str) -> Referent[Value]:
        lineage = self.lineage(receiver.path, receiver.name)
        if self._has(lineage, name):
            return self._memo.recall(self._member, receiver, name, NO_REFERENT)
        return self._missing(receiver, name, lineage)

    def _member(self, receiver: Value, name: str) -> Referent[Value]:
        lineage = self.lineage(receiver.path, receiver.name)
        found = self.definers(lineage.classes[1:] if receiver.kind == "super" else lineage.classes, name)
        if not found:
            return self._missing(receiver, name, lineage)
        referent = self._namespaces.lookup(*found[0])
        values = [bound for value in referent.values for bound in self._bind(value, receiver, found[0])]
        loose = (any_member(name),) if lineage.is_protocol and not receiver.own else ()
        return Referent((*values,), referent.named, referent.through, loose, referent.certain, not receiver.exact)

    def results(self, function: Value) -> tuple[Value, ...]:
        return self._memo.recall(self._results, function.path, function.name, ())

    def _results(self, path: str, key: str) -> tuple[Value, ...]:
        values = self._evaluator.values_of(path, self._surfaces.values(path, key))
        return tuple(value._replace(own=False) if value.kind == "instance" else value for value in values) or (UNKNOWN,)

    def _has(self, lineage: Lineage, name: str) -> bool:
        self._memo.note_name(name)
        return name in lineage.own_names or name in lineage.inherited_names

    def _missing(self, receiver: Value, name: str, lineage: Lineage) -> Referent[Value]:
        if name == "__class__":
            return Referent((receiver._replace(kind="class"),))
        if receiver.own or receiver.kind == "super":
            return Referent((UNKNOWN,), loose=(own_member(name),))
        is_open = not lineage.has_outside_base or self._has(lineage, "__getattr__")
        served = self._served(receiver, lineage) if receiver.kind == "instance" else ()
        return Referent(served or (UNKNOWN,), loose=(any_member(name),) if is_open else ())

    def _served(self, instance: Value, lineage: Lineage) -> tuple[Value, ...]:
        """What the class's `__getattr__` returns."""
        hooks = self.member(instance, "__getattr__").values if self._has(lineage, "__getattr__") else ()
        return union([self.results(hook) for hook in hooks if hook.kind == "function"])

    def _bind(self, value: Value, receiver: Value, member: tuple[str, str]) -> tuple[Value, ...]:
        """What the member's value becomes when it is read from the receiver."""
        on_instance = receiver.kind != "class"
        kind = self._namespaces.kind_of(value)
        if kind == "property":
            return self.results(value) if on_instance else (Value("foreign", name="builtins.property"),)
        if self._surfaces.kind(*member) == "attribute":
            return (value,)
        if kind:
            return (value._replace(own=kind == "classmethod" or (on_instance and kind != "staticmethod")),)
        # A descriptor, such as a model's field, gives something other than itself.
        if value.kind == "instance" and value.exact:
            lineage = self.lineage(value.path, value.name)
            return (UNKNOWN if lineage.has_outside_base or self._has(lineage, "__get__") else value,)
        return (UNKNOWN if value.kind == "foreign" and not is_standard(value) else value,)

    def bases(self, path: str, key: str) -> tuple[Value, ...]:
        kind, bases, _ = self._surfaces.entry(path, key) or (None, [], None)
        return self._evaluator.values_of(path, bases) if kind == "class" else ()

    def _lineage(self, path: str, key: str) -> Lineage:
        bases = self.bases(path, key)
        inside = [self.lineage(base.path, base.name) for base in bases if base.kind == "class"]
        outside = {base.name.rpartition(".")[2] for base in bases if base.kind != "class"}
        direct = [lineage.classes[0] for lineage in inside if lineage.classes]
        orders = [*([*lineage.classes] for lineage in inside), direct]
        return Lineage(
            ((path, key), *(orders[0] if len(inside) < 2 else _linearize(orders))),
            bool(outside - _PLAIN_BASES) or any(lineage.has_outside_base for lineage in inside),
            "Protocol" in outside,
            len(inside) > 1,
            union([self._surfaces.note(path, chains.COMPUTED + key), *(base.computed_prefixes for base in inside)]),
            frozenset(cast(Note, self._memo.surface(path).get(chains.NAMES + key, ()))),
            _all_of(*[names for base in inside for names in (base.own_names, base.inherited_names)]),
        )

    def member_names(self, holder: tuple[str, str]) -> list[str]:
        path, key = holder
        return self._surfaces.note(path, chains.NAMES + key)

    def ancestors(self, of: Location) -> list[Location]:
        return [Location(*ancestor) for ancestor in self.lineage(of.path, of.symbol or "").classes[1:]]


@lru_cache(maxsize=256)
def _all_of(*names: frozenset[str]) -> frozenset[str]:
    """Remembered, because hundreds of classes may have the same base."""
    return frozenset[str]().union(*names)


def _linearize(orders: list[list[tuple[str, str]]]) -> list[tuple[str, str]]:
    """The C3 merge. Where Python would refuse the hierarchy, the first base wins."""
    merged = []
    while orders := [order for order in orders if order]:
        heads = (order[0] for order in orders if not any(order[0] in other[1:] for other in orders))
        merged.append(head := next(heads, orders[0][0]))
        orders = [[entry for entry in order if entry != head] for order in orders]
    return merged
