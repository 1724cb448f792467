"""Associated types: what a value dereferences to, yields in a loop, or gives for an index."""

from collections.abc import Iterator

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, one_of, outside
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.library import kind_of

_MAX_DEREFERENCES = 6


class AssociatedTypes:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def receivers(self, value: Meaning) -> Iterator[Meaning]:
        for _ in range(_MAX_DEREFERENCES):
            yield value
            if kind_of(value) == "Box":
                value = value.argument(0)
            elif target := self._binding(value, "Target"):
                value = target
            else:
                return

    def _binding(self, owner: Meaning, name: str) -> Meaning | None:
        """What the type's `impl`s or bounds say that an associated type is."""
        arguments = (argument for ancestor in self.evaluator.lineage(owner) for argument in ancestor.arguments)
        found = [each.argument(0) for each in arguments if each.name == steps.BINDING + name]
        if len({each.identity for each in found if each.state != "variable"}) > 1:
            return UNKNOWN
        return max(found, key=detail, default=None)

    def type(self, owner: Meaning, name: str) -> Meaning:
        return self.evaluator.memo.recall(self._associated_type, owner, name, UNKNOWN)

    def _associated_type(self, owner: Meaning, name: str) -> Meaning:
        bound = self._binding(owner, name)
        if not bound and name == "Item" and kind_of(owner):
            return self.element(owner)
        own_name = f"{owner.name}{steps.PROJECTION}{name}"
        if owner.state != "variable" or (bound and bound.name != own_name):
            return bound or UNKNOWN
        declared = [
            member._replace(bindings=(*trait.type_arguments.items(), (chains.SELF, owner)))
            for trait in self.evaluator.lineage(owner)
            for member in self.evaluator.own_members(trait, (chains.TYPE, name, ()))
            if steps.IN_IMPL not in member.entry.modifiers
        ]
        bounds = [self.evaluator.written_in(member, base) for member in declared for base in member.entry.bases]
        if not declared and not bound and name == "Target":
            return UNKNOWN
        return Meaning("variable", name=own_name, arguments=(*bounds, *(bound.arguments if bound else ())))

    def element(self, collection: Meaning) -> Meaning:
        for each in self.receivers(collection):
            kind = kind_of(each)
            if item := self._binding(each, "Item"):
                return item
            if kind == "Peekable":
                return self.element(each.argument(0))
            if kind == "HashMap" or (kind == "Iterator" and len(each.arguments) == 2):
                return outside(steps.TUPLE, *each.arguments[:2])
            if kind in ("Vec", "Option", "Result", "Iterator"):
                return each.argument(0)
        return UNKNOWN

    def indexed(self, collection: Meaning, index: Meaning) -> Meaning:
        for each in self.receivers(collection):
            if kind_of(each) in ("Vec", "str") and index.name.startswith("Range"):
                return each
            if kind_of(each) in ("Vec", "HashMap"):
                return each.argument(0 if kind_of(each) == "Vec" else 1)
            traits = [
                it for it in self.evaluator.lineage(each) if it.name == "Index" and not differ(it.argument(0), index)
            ]
            if traits:
                return one_of(trait.argument(-1).argument(0) for trait in traits)
        return UNKNOWN


def differ(one: Meaning, other: Meaning) -> bool:
    """Whether the two surely are not the same type. Of two types of libraries, too little is known."""
    if not {one.state, other.state} <= {"definition", "outside"} or "definition" not in (one.state, other.state):
        return False
    return one.identity != other.identity or any(map(differ, one.arguments, other.arguments))


def detail(meaning: Meaning) -> int:
    """How much is known of a type. `Some(item)` tells more than `None`."""
    own = {"unknown": 0, "outside": 1}.get(meaning.state, 2)
    return own + sum(map(detail, meaning.arguments))
