"""The links of one snapshot. They never change, so each is fetched from the graph only once."""

from collections.abc import Collection

from orchestrator.graph import Graph
from orchestrator.graph.interface import Link, place_owners
from orchestrator.index.language import location, node


class Links:
    def __init__(self, graph: Graph, snapshot: str) -> None:
        self._graph, self._snapshot = graph, snapshot
        self._by_target: dict[str, list[Link]] = {}
        self._overridden: dict[str, dict[str, list[str]]] = {}

    def to(self, targets: Collection[str]) -> list[Link]:
        if new := {target: list[Link]() for target in targets if target not in self._by_target}:
            for link in self._graph.links_to(self._snapshot, new):
                new[link.target].append(link)
            self._by_target |= new
        return [link for target in dict.fromkeys(targets) for link in self._by_target[target]]

    def dispatching_to(self, members: Collection[str]) -> list[tuple[str, Link]]:
        """Each member that overrides another, with each use of that other which may end up in it."""
        paths = {member: location(member).path for member in members}
        self._load_overrides(paths.values())
        overriding: dict[str, list[str]] = {}
        for member, path in paths.items():
            for target in self._overridden[path].get(member, ()):
                overriding.setdefault(target, []).append(member)
        return [(member, link) for link in self.to(overriding) if link.virtual for member in overriding[link.target]]

    def _load_overrides(self, paths: Collection[str]) -> None:
        if new := {path: dict[str, list[str]]() for path in paths if path not in self._overridden}:
            for link in self._graph.links_from(self._snapshot, new, ["override"]):
                for owner in place_owners(link.places):
                    new[link.path].setdefault(node(link.path, owner), []).append(link.target)
            self._overridden |= new
