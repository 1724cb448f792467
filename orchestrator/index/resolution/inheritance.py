"""Links between members that must keep the same name, because one overrides, implements or replaces another."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from orchestrator.graph.interface import Definition
from orchestrator.index.facts import C
from orchestrator.index.language import node
from orchestrator.index.resolution.linker import Linker
from orchestrator.index.resolution.referents import V

D = TypeVar("D")
"""A definition, as a language describes it."""


class Inheritance(ABC, Generic[D]):
    joined_members_call = False
    """Whether the member that a type gets by joining two bases also counts as calling the one that wins."""

    @abstractmethod
    def definitions(self, path: str, outline: Sequence[Definition]) -> Iterable[D]:
        """At least those of the file that may get a link."""

    @abstractmethod
    def location(self, definition: D) -> tuple[str, str]: ...

    @abstractmethod
    def overridden(self, member: D, holder: D | None = None) -> Sequence[D]:
        """`holder` is a type that inherits the member, or by default the member's own."""

    @abstractmethod
    def inherited(self, holder: D) -> Iterable[D]:
        """The members that a type inherits from one base, and that may override those of another."""

    def alternatives(self, definition: D) -> Sequence[D]:
        """The definitions that take its place elsewhere, such as in another build."""
        return ()

    def are_tied(self, member: D, other: D) -> bool:
        """Whether an inherited member is linked to the other one anyway."""
        return self.location(other) in map(self.location, self.overridden(member))

    def link(self, linker: Linker[C, V]) -> None:
        for definition in self.definitions(linker.path, linker.definitions):
            _, name = self.location(definition)
            for other in (*self.alternatives(definition), *self.overridden(definition)):
                linker.add_from(name, "override", node(*self.location(other)))
            for member in self.inherited(definition):
                self._link_joined(linker, definition, member)

    def _link_joined(self, linker: Linker[C, V], holder: D, member: D) -> None:
        """Members of two bases that do not know each other are tied by the one that the holder would have."""
        others = self.overridden(member, holder)
        if all(self.are_tied(member, other) for other in others):
            return
        (_, name), (path, key) = self.location(holder), self.location(member)
        owner = f"{name}.{key.rpartition('.')[2]}"
        for each in (member, *others):
            linker.add_from(owner, "override", node(*self.location(each)))
        if self.joined_members_call:
            linker.add_from(owner, "implicit", node(path, key))
