"""Collects the tokens of one file that refer to one target."""

from collections.abc import Callable, Sequence
from typing import Generic

from orchestrator.index.language import any_global, any_member, own_member
from orchestrator.index.records import Call, Location, Mention, UseKind, certainty_of
from orchestrator.index.resolution.referents import Referent, V


class MentionSearch(Generic[V]):
    def __init__(self, path: str, target: Location, implied: Callable[[Referent[V]], Sequence[Location]]) -> None:
        self.path, self.target, self._implied = path, target, implied
        holder, _, name = (target.symbol or "").rpartition(".")
        self._loose = {any_member(name), own_member(name)} if holder else {any_global(name)}
        self.found: list[Mention] = []

    def matches(self, referent: Referent[V], kind: str) -> bool:
        """Whether it is, or may be, the target."""
        return self._leads_there(referent, kind) or not self._loose.isdisjoint(referent.loose)

    def add(
        self,
        referent: Referent[V],
        kind: UseKind,
        text: str,
        position: tuple[int, int],
        owner: str | None,
        call: Call | None = None,
    ) -> None:
        certainty = certainty_of(referent.certain and self._leads_there(referent, kind))
        self.found.append(Mention(self.path, *position, text, kind, certainty, owner, referent.through, call))

    def _leads_there(self, referent: Referent[V], kind: str) -> bool:
        is_named = self.target in referent.named or self.target in referent.through
        return is_named or (kind == "call" and self.target in self._implied(referent))
