"""The links of one snapshot. They never change, so each is fetched from the graph only once."""

from collections.abc import Collection

from orchestrator.graph import Graph
from orchestrator.graph.interface import SEPARATOR, Link, place_owners
from orchestrator.index.language import node


class Links:
    def __init__(self, graph: Graph, snapshot: str) -> None:
        self._graph, self._snapshot = graph, snapshot
        self._by_target: dict[str, list[Link]] = {}
        self._by_path: dict[frozenset[str], dict[str, list[Link]]] = {}
        self._owners: dict[Link, list[str]] = {}
        self._overridden: dict[str, dict[str, list[str]]] = {}

    def to(self, targets: Collection[str]) -> list[Link]:
        if new := {target: list[Link]() for target in targets if target not in self._by_target}:
            for link in self._graph.links_to(self._snapshot, new):
                new[link.target].append(link)
            self._by_target |= new
        return [link for target in dict.fromkeys(targets) for link in self._by_target[target]]

    def out_of(self, paths: Collection[str], kinds: Collection[str]) -> list[Link]:
        by_path = self._by_path.setdefault(frozenset(kinds), {})
        if new := {path: list[Link]() for path in paths if path not in by_path}:
            for link in self._graph.links_from(self._snapshot, new, kinds):
                new[link.path].append(link)
            by_path |= new
        return [link for path in dict.fromkeys(paths) for link in by_path[path]]

    def owners(self, link: Link) -> list[str]:
        """The nodes that hold its lines, each once."""
        if (owners := self._owners.get(link)) is None:
            owners = self._owners[link] = [node(link.path, owner) for owner in dict.fromkeys(place_owners(link.places))]
        return owners

    def dispatching_to(self, members: Collection[str]) -> list[tuple[str, Link]]:
        """Each member that overrides another, with each use of that other which may end up in it."""
        paths = {member: member.rpartition(SEPARATOR)[0] or member for member in members}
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
