"""Links and mentions, from what the chains of a file refer to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, cast

from orchestrator.graph.interface import Definition, Link
from orchestrator.index.facts import C, References, Stored
from orchestrator.index.language import Resolver, Sources, node
from orchestrator.index.memo import Memo
from orchestrator.index.records import IMPORT_KINDS, USE_KINDS, LinkKind, Location, Mention
from orchestrator.index.resolution.inheritance import D, Inheritance
from orchestrator.index.resolution.linker import Linker
from orchestrator.index.resolution.mentions import MentionSearch
from orchestrator.index.resolution.referents import Referent, V


class ChainResolver(Resolver, ABC, Generic[C, V, D]):
    files_are_modules = False
    """Whether a name can stand for a whole file. Then a file uses another only by way of imports."""

    def __init__(self, sources: Sources, memo: Memo, inheritance: Inheritance[D]) -> None:
        self.sources, self._memo, self._inheritance = sources, memo, inheritance

    @abstractmethod
    def referents(self, path: str) -> Callable[[C], Referent[V]]:
        """Follows the chains of one file."""

    @abstractmethod
    def link_import(self, linker: Linker[C, V], chain: C, kind: LinkKind, places: str) -> None: ...

    @abstractmethod
    def search(self, search: MentionSearch[V]) -> None:
        """Reads the file again, and adds its tokens that match."""

    @abstractmethod
    def readings(self, dotted: str, within: str | None) -> Iterable[Referent[V]]:
        """What a dotted name may refer to, the likeliest first."""

    def implied(self, callee: Referent[V]) -> Sequence[Location]:
        """The methods that a call runs without naming them, such as a constructor."""
        return ()

    def link_implicit(self, linker: Linker[C, V], references: References[C]) -> None:
        """What a framework or a test runner calls, although no token names it. `references` are of that kind."""

    def link(
        self, path: str, references: References[Stored], definitions: Sequence[Definition]
    ) -> tuple[list[Link], set[int]]:
        self._memo.take_reads()
        linker, implicit = Linker(path, definitions, self.referents(path)), []
        for chain, kind, places in cast(References[C], references):  # The same pack has stored them.
            if kind in USE_KINDS:
                self.link_use(linker, chain, linker.referent(chain), kind, places)
            elif kind in IMPORT_KINDS:
                self.link_import(linker, chain, kind, places)
            else:
                implicit.append((chain, kind, places))
        self._inheritance.link(linker)
        self.link_implicit(linker, implicit)
        return linker.links(), self._memo.take_reads()

    def link_use(self, linker: Linker[C, V], chain: C, referent: Referent[V], kind: LinkKind, places: str) -> None:
        linker.add_use(referent, kind, places)
        if kind == "call":
            for method in self.implied(referent):
                linker.add(node(*method), kind, places, certain=referent.certain)

    def mentions(self, path: str, target: Location) -> list[Mention]:
        search = MentionSearch(path, target, self.implied)
        self.search(search)
        return search.found

    def resolve(self, dotted: str, within: str | None) -> Location | None:
        for referent in self.readings(dotted, within):
            if referent.values and referent.named and (referent.named[0].symbol or self.files_are_modules):
                return referent.named[0]
        return None
