"""Collects the links of one file."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Generic

from orchestrator.graph.interface import SEPARATOR, Definition, Link, make_link, place
from orchestrator.index.facts import C
from orchestrator.index.records import LinkKind
from orchestrator.index.resolution.referents import Referent, V


class Linker(Generic[C, V]):
    def __init__(self, path: str, definitions: Sequence[Definition], referent: Callable[[C], Referent[V]]) -> None:
        self.path, self.definitions, self.referent = path, definitions, referent
        self.lines = {name: line for name, _, line in definitions}
        self.files = {path}
        """Those that it depends on so far."""
        self._places: dict[tuple[str, str, LinkKind, bool, bool], list[str]] = defaultdict(list)

    def add(self, target: str, kind: LinkKind, places: str, *, certain: bool = True) -> None:
        self._places[self.path, target, kind, certain, False].append(places)

    def add_file(self, target: str, kind: LinkKind, places: str, *, certain: bool = True) -> None:
        if target != self.path:
            self.files.add(target)
            self.add(target, kind, places, certain=certain)

    def add_use(self, referent: Referent[V], kind: LinkKind, places: str) -> None:
        for path, symbol in referent.named:
            if symbol:
                target = f"{path}{SEPARATOR}{symbol}"
                self._places[self.path, target, kind, referent.certain, referent.virtual].append(places)
        for target in referent.loose:
            self._places[self.path, target, kind, False, True].append(places)

    def add_from(self, owner: str, kind: LinkKind, target: str, *, certain: bool = True) -> None:
        """For a link that no token spells out. It stands at the line of its owner, or else of the owner's class."""
        line = self.lines.get(owner) or self.lines.get(owner.rpartition(".")[0], 1)
        places, new = self._places[self.path, target, kind, certain, False], place(owner, line)
        if new not in places[-1:]:  # Overloads come one after another.
            places.append(new)

    def links(self) -> list[Link]:
        """One for each target and way of referring to it."""
        return [make_link((*key, "".join(places))) for key, places in self._places.items()]
