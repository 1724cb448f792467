"""The members of the repository's classes that have one name, in groups that must keep the same name."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index import Call, Location, Symbol
from orchestrator.index.language import node
from orchestrator.languages.python.names.flow.accesses import Access
from orchestrator.languages.python.names.flow.evaluator import FlowEvaluator
from orchestrator.languages.python.suffixes import is_python

Family = frozenset[Symbol]
"""A member, with what it overrides and what overrides it."""


class Owners:
    def __init__(self, evaluator: FlowEvaluator, name: str) -> None:
        self._evaluator, self._codebase = evaluator, evaluator.codebase
        self._surface = Surface(self._codebase)
        self._by_place: dict[Location, Family] = {}
        for member in self._codebase.members_named(name):
            if is_python(member.path) and Location(member.path, member.name) not in self._by_place:
                family = frozenset([member, *self._codebase.overrides(member.path, member.name)])
                self._by_place |= {Location(each.path, each.name): family for each in family}
        self.families = sorted(set(self._by_place.values()), key=first_of)
        edges = self._codebase.edges_to([node(*place) for place in self._by_place])
        self.resolved_lines = {(edge.path, edge.line) for edge in edges if edge.certain and edge.kind != "override"}
        self._member_names = cache(self._names_in_classes)

    def of(self, places: Iterable[Location]) -> set[Family]:
        return {self._by_place[place] for place in places if place in self._by_place}

    def given_from_outside(self, accesses: Iterable[Access]) -> list[Access]:
        """Where an object is assigned the member although its class lacks it. In a test, that only makes a stand-in."""
        adding = (each for each in accesses if each.is_assigned and each.lacking)
        return [each for each in adding if not self._codebase.files[each.path].is_test]

    def fitting(self, access: Access) -> set[Family]:
        """Those that could stand there, going by the arguments, by what else the object does, and by its name."""
        possible = {family for family in self.families if self.takes(family, access.call)}
        alike = {family for family in possible if is_data(family) == (access.call is None)} or possible
        equipped = {family for family in alike if self.offers(family, access.also_used)} or alike
        return {family for family in equipped if _is_named_for(access.receiver, family)} or equipped

    def takes(self, family: Family, call: Call | None) -> bool:
        signatures = [self._surface.signature(member) for member in family]
        return not call or any(each is None or each.accepts(call, call.positional) for each in signatures)

    def offers(self, family: Family, names: Iterable[str]) -> bool:
        return self._member_names(family).issuperset(names)

    def implementing(self, family: Family) -> Iterator[tuple[Family, Symbol]]:
        """The families that a Protocol ties to this one, each with the Protocol's member."""
        for other in self.families:
            for declared, offered in ((family, other), (other, family)) if other != family else ():
                for member in filter(self._is_in_protocol, declared):
                    if any(self._implements(each, member) for each in offered):
                        yield other, member

    def forwards_to(self, family: Family, attribute: str) -> bool:
        """Whether its class passes the names that it lacks on to the object in that attribute."""
        hooks = (self._codebase.members(each.path, each.parent or "").get("__getattr__") for each in family)
        texts = (self._surface.source(hook.path).text_of(hook) for hook in hooks if hook)
        return any(re.search(rf"getattr\(self\b[^,]*\b{attribute}\b", text) for text in texts if attribute)

    def _is_in_protocol(self, member: Symbol) -> bool:
        return self._evaluator.classes.lineage(member.path, member.parent or "").is_protocol

    def _implements(self, member: Symbol, declared: Symbol) -> bool:
        wanted = self._codebase.members(declared.path, declared.parent or "")
        if not self._member_names(frozenset([member])).issuperset(name for name in wanted if name != "__slots__"):
            return False
        promised, given = self._surface.signature(declared), self._surface.signature(member)
        if not (promised and given):
            return promised == given
        return given.accepts(Call(0, (), False, False, True, False), len(promised.positional)) or (
            given.named.keys() == promised.named.keys()
        )

    def _names_in_classes(self, family: Family) -> frozenset[str]:
        """All that an object with this member may have: by its class, its ancestors or its subclasses."""
        names: set[str] = set()
        for member in family:
            holder = (member.path, member.parent or "")
            for path, name in [holder, *((each.path, each.name) for each in self._codebase.subclasses(*holder))]:
                names.update(self._codebase.members(path, name))
        return frozenset(names)


def _is_named_for(variable: str, family: Family) -> bool:
    """As `runner` is for a `CliRunner`."""
    ending = variable.title().replace("_", "")
    return len(ending) > 2 and any((member.parent or "").endswith(ending) for member in family)


def is_data(family: Family) -> bool:
    return all(member.kind in ("attribute", "property") for member in family)


def first_of(family: Family) -> tuple[str, int, str]:
    return min((member.path, member.line, member.name) for member in family)
