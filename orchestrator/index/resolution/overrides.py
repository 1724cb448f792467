"""Which members implement or override others, in a language that declares its types."""

from collections.abc import Iterator, Sequence

from orchestrator.graph.interface import Definition
from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.inheritance import Inheritance
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, one_of
from orchestrator.index.resolution.surfaces import EXTENSIONS, qualified

_NEVER_OVERRIDDEN = frozenset({"private", "static", "constructor"})


class Overrides(Inheritance[Meaning]):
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

    def implements_outside(self, member: Meaning) -> bool:
        """Whether a library dictates its name."""
        return False

    def definitions(self, path: str, outline: Sequence[Definition]) -> Iterator[Meaning]:
        for name in dict.fromkeys(definition.name for definition in outline):
            yield from self.evaluator.definitions(Location(path, name))

    def location(self, definition: Meaning) -> tuple[str, str]:
        return definition.location.path, definition.location.symbol or ""

    def overridden(self, member: Meaning, holder: Meaning | None = None) -> list[Meaning]:
        if "." not in (member.location.symbol or "") and not holder:
            return []
        supertypes = self.supertypes(holder or self.holder_of(member.location), member)
        step = (chains.ANY, member.short_name, ())
        others = [other for supertype in supertypes for other in self.evaluator.own_members(supertype, step)]
        return [other for other in others if other.location != member.location and self.matches(member, other)]

    def inherited(self, holder: Meaning) -> Iterator[Meaning]:
        if holder.entry.kind == "class" and self.joins_types(holder):
            for ancestor in self.evaluator.lineage(holder)[1:]:
                yield from self.evaluator.members(ancestor, chains.ANY)

    def are_tied(self, member: Meaning, other: Meaning) -> bool:
        return super().are_tied(member, other) or super().are_tied(other, member)

    def holder_of(self, member: Location) -> Meaning:
        """The type that a member belongs to, which an extension's file need not define."""
        evaluator, name = self.evaluator, (member.symbol or "").rpartition(".")[0]
        if not name:
            return UNKNOWN
        if (own := evaluator.meaning(member.path, chains.defined(name))).state == "definition":
            return own
        extensions = evaluator.surfaces.entries(member.path, qualified(EXTENSIONS, name.rpartition(".")[2]))
        return one_of(evaluator.type_at(member.path, each.gives) for each in extensions if each.holder == name)
