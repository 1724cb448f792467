"""Which declaration a name means."""

from typing import Literal, NamedTuple

from orchestrator.languages.typescript.names.chains import UNKNOWN, Chain

Space = Literal["value", "type", "both"]
"""Values and types have separate names: a parameter `Cart` does not hide the type `Cart`."""


class Binding(NamedTuple):
    chain: Chain = UNKNOWN
    is_name: bool = False
    """It names what `chain` leads to, as an import does. Otherwise it is a local that only has the same members."""


class Scope:
    def __init__(self, parent: "Scope | None" = None, *, is_block: bool = False) -> None:
        self._parent = parent
        self._bindings: dict[tuple[str, Space], Binding] = {}
        self.function: Scope = parent.function if parent and is_block else self
        """Where a `var` goes."""

    def declare(self, name: str, space: Space, binding: Binding) -> None:
        for each in _spaces(space):
            self._bindings.setdefault((name, each), binding)

    def find(self, name: str, space: Space) -> Binding | None:
        scope: Scope | None = self
        while scope:
            for each in _spaces(space):
                if binding := scope._bindings.get((name, each)):
                    return binding
            scope = scope._parent
        return None


class Context(NamedTuple):
    """Where a node stands."""

    scope: Scope
    owner: str = ""
    """The definition that it belongs to."""
    prefix: str | None = None
    """What the names of definitions made here start with; None where declarations are only local."""
    is_exported: bool = False
    is_deferred: bool = False
    """It is in a function, and so does not run on import."""

    def block(self) -> "Context":
        return Context(Scope(self.scope, is_block=True), self.owner, is_deferred=self.is_deferred)

    def inside(self, owner: str | None) -> "Context":
        """For the parts of a definition, or with None of a local declaration."""
        return Context(self.scope, owner or self.owner, is_deferred=self.is_deferred)


def _spaces(space: Space) -> tuple[Space, ...]:
    return ("value", "type") if space == "both" else (space,)
