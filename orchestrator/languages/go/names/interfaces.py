"""Which interfaces a type implements. Go never says so: it is enough to have the methods."""

from posixpath import dirname

from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.overrides import Overrides
from orchestrator.languages.go.names import steps
from orchestrator.languages.go.names.evaluator import GoEvaluator
from orchestrator.languages.go.standard import FOUND_AT_RUN_TIME


class Interfaces(Overrides):
    evaluator: GoEvaluator

    def supertypes(self, holder: Meaning, member: Meaning) -> list[Meaning]:
        name = steps.requirement(member.short_name).rpartition(".")[2]
        interfaces = [
            self.evaluator.meaning(path, chains.defined(entry.holder))
            for path, symbol in (self.evaluator.surfaces.defining(name) if member.entry.kind == "method" else ())
            for entry in self.evaluator.surfaces.entries(path, symbol or "")
        ]
        return [each for each in interfaces if any(self._implements(it, each) for it in holder.candidates)]

    def matches(self, member: Meaning, other: Meaning) -> bool:
        is_visible = member.short_name[:1].isupper() or dirname(member.location.path) == dirname(other.location.path)
        if not is_visible or not super().matches(member, other):
            return False
        ours, theirs = (
            [self.evaluator.type_at(each.location.path, chain) for chain in (each.entry.gives, *each.entry.parameters)]
            for each in (member, other)
        )
        return all(map(_may_be_same, ours, theirs))

    def joins_types(self, holder: Meaning) -> bool:
        return bool(holder.entry.bases) and "type" not in holder.entry.modifiers

    def alternatives(self, definition: Meaning) -> list[Meaning]:
        evaluator, (path, name) = self.evaluator, definition.location
        if definition.entry.kind in ("method", "attribute"):
            holder = self.holder_of(definition.location)
            twins = [*holder.candidates, *(it for each in holder.candidates for it in self.alternatives(each))]
            step = (chains.ANY, definition.short_name, ())
            found = [member for twin in twins for member in evaluator.own_members(twin, step)]
        elif name and name not in ("init", "main", "_"):
            found = evaluator.in_package(dirname(path), evaluator.package_name(path), name, sees_tests=True)
        else:
            found = []
        return [each for each in found if each.location != Location(path, name) and not each.through]

    def implements_outside(self, member: Meaning) -> bool:
        return member.entry.kind == "method" and member.short_name in FOUND_AT_RUN_TIME

    def _implements(self, holder: Meaning, interface: Meaning) -> bool:
        evaluator = self.evaluator
        for ancestor in evaluator.lineage(interface):
            for name in evaluator.member_names(ancestor):
                step = (chains.ANY, name, ())
                offered = evaluator.member(holder.location.path, holder, step).candidates[0]
                required = evaluator.own_members(ancestor, step)
                if offered.state != "outside" and not all(self.matches(offered, each) for each in required):
                    return False
        return True


def _may_be_same(one: Meaning, other: Meaning) -> bool:
    if any(it.state not in ("definition", "outside") or it.short_name.startswith("<") for it in (one, other)):
        return True
    return one.identity == other.identity and all(map(_may_be_same, one.arguments, other.arguments))
