"""Which local declaration a name means."""

from typing import NamedTuple

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain


class Local(NamedTuple):
    chain: Chain
    is_definition: bool = False
    """It names what the chain leads to, as a local import does. Otherwise it only has the same members."""


class Scope:
    """Names are declared for one lookup: `chains.VALUE` or `chains.TYPE`, where a language keeps them apart."""

    def __init__(self, parent: "Scope | None" = None) -> None:
        self._parent = parent
        self._locals: dict[tuple[str, str], Local] = {}

    def declare(self, name: str, chain: Chain, lookup: str = chains.ANY, *, is_definition: bool = False) -> None:
        self._locals[name, lookup] = Local(chain, is_definition)

    def chain_of(self, name: str, lookup: str = chains.ANY) -> Chain:
        local = self.find(name, lookup)
        return local.chain if local else chains.UNKNOWN

    def has_own(self, name: str, lookup: str = chains.ANY) -> bool:
        return (name, lookup) in self._locals

    def find(self, name: str, lookup: str = chains.ANY) -> Local | None:
        scope: Scope | None = self
        while scope:
            if local := scope._locals.get((name, lookup)) or scope._locals.get((name, chains.ANY)):
                return local
            scope = scope._parent
        return None


class Context(NamedTuple):
    """Where a node stands."""

    scope: Scope
    owner: str = ""
    """The definition that it belongs to."""
    holder: str = ""
    """The type or inline module from which names that are not local are looked up."""

    def block(self) -> "Context":
        return Context(Scope(self.scope), self.owner, self.holder)

    def inside(self, owner: str) -> "Context":
        return Context(Scope(self.scope), owner, self.holder)
