"""Which members must keep the same name, because one implements or overrides another."""

from collections.abc import Iterator

from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, one_of
from orchestrator.index.resolution.surfaces import EXTENSIONS, qualified

_NEVER_OVERRIDDEN = frozenset({"private", "static", "constructor"})


class Overrides:
    """The defaults suit a language whose types name what they extend and implement."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def supertypes(self, holder: Meaning, member: Meaning) -> list[Meaning]:
        """The types whose member of the same name it may override."""
        return self.evaluator.lineage(holder)[1:]

    def matches(self, member: Meaning, other: Meaning) -> bool:
        """Whether a member overrides one of the same name in a supertype."""
        one, two = member.entry, other.entry
        is_alike = one.kind == two.kind == "method" and len(one.parameters) == len(two.parameters)
        return is_alike and _NEVER_OVERRIDDEN.isdisjoint(two.modifiers)

    def joins_types(self, holder: Meaning) -> bool:
        """Whether a member that it inherits from one type may implement a member of another."""
        return len(holder.entry.bases) > 1

    def alternatives(self, definition: Meaning) -> list[Meaning]:
        """The definitions that take its place in other builds."""
        return []

    def implements_outside(self, member: Meaning) -> bool:
        """Whether a library dictates its name."""
        return False

    def overridden(self, member: Meaning, holder: Meaning | None = None) -> list[Meaning]:
        """`holder` is a type that inherits the member, or by default the member's own."""
        supertypes = self.supertypes(holder or self.holder_of(member.location), member)
        step = (chains.ANY, member.short_name, ())
        others = [other for supertype in supertypes for other in self.evaluator.own_members(supertype, step)]
        return [other for other in others if other.location != member.location and self.matches(member, other)]

    def inherited(self, holder: Meaning) -> Iterator[tuple[Meaning, Meaning]]:
        """Each inherited member, with one that it implements only because this type joins the two."""
        for ancestor in self.evaluator.lineage(holder)[1:] if self.joins_types(holder) else ():
            for member in self.evaluator.members(ancestor, chains.ANY):
                for other in self.overridden(member, holder):
                    if not self._is_override(member, other) and not self._is_override(other, member):
                        yield member, other

    def holder_of(self, member: Location) -> Meaning:
        """The type that a member belongs to, which an extension's file need not define."""
        evaluator, name = self.evaluator, (member.symbol or "").rpartition(".")[0]
        if not name:
            return UNKNOWN
        if (own := evaluator.meaning(member.path, chains.defined(name))).state == "definition":
            return own
        extensions = evaluator.surfaces.entries(member.path, qualified(EXTENSIONS, name.rpartition(".")[2]))
        return one_of(evaluator.type_at(member.path, each.gives) for each in extensions if each.holder == name)

    def _is_override(self, member: Meaning, other: Meaning) -> bool:
        return any(each.location == other.location for each in self.overridden(member))
