"""The knowledge graph, as named and batched operations.

Three things are stored for code. *Facts* are what an extractor read from one content, opaque here. A *unit* is one
file with its names resolved. A *snapshot* names one unit per path. All three are keyed by a hash of what they hold,
so they never change, any write may be repeated, and snapshots share whatever they have in common.

A node is named `path` for a file and `path::Class.method` for a definition, which need not exist. A name that starts
with `::` stands for whatever an unresolved reference may mean.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

SEPARATOR = "::"
GRACE_SECONDS = 3600
"""Nothing used this recently is pruned, because another process may be working with it."""
KEPT_SNAPSHOTS = 8
"""Per repository."""
KEPT_SECONDS = 30 * 24 * 3600


class Link(NamedTuple):
    """Lines of the file `path` that refer to one node in the same way. A store may split or join links' places."""

    path: str
    target: str
    kind: str
    """One of the index's kinds of import (the target is then a file) or of use."""
    certain: bool
    virtual: bool
    """An override of the target may run in its place."""
    places: str
    """One `place` after another. It is text because most places are stored and fetched without being looked at."""


make_link = partial(tuple.__new__, Link)
"""As `Link._make`, without a Python call for each."""


def place(owner: str, line: int) -> str:
    """`owner` is the definition that holds the line; empty at the top level."""
    return f"{owner}\t{line}\t"


def split_places(places: str) -> Iterator[tuple[str, int]]:
    fields = places.split("\t")
    return zip(fields[:-1:2], map(int, fields[1::2]), strict=True)


def first_line(places: str) -> int:
    return int(places.split("\t", 2)[1])


def count_places(places: str) -> int:
    return places.count("\t") // 2


def place_owners(places: str) -> list[str]:
    """Quicker than `split_places`, where the lines do not matter."""
    return places.split("\t")[:-1:2]


class Definition(NamedTuple):
    name: str
    kind: str
    line: int


class Unit(NamedTuple):
    key: str
    path: str
    module: str
    facts: Sequence[str]
    """The keys of the facts that it was made from, which are kept for as long as it is."""
    definitions: Sequence[Definition]
    links: Sequence[Link]
    reads: bytes
    """The index's note of what it looked up in other files."""


class Snapshot(NamedTuple):
    key: str
    repository: str
    units: Mapping[str, str]
    """Path -> key of its unit."""
    notes: bytes
    """Whatever else the index needs in order to derive the next snapshot."""


class DesignItem(NamedTuple):
    """An intent, a user story or a requirement. `repository`, `session_id` and `id` identify it."""

    repository: str
    session_id: str
    id: str
    kind: str
    """`intent`, `story` or `requirement`."""
    description: str
    parent: str | None = None
    """The id of a requirement's story."""
    acceptance_criteria: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """The paths that implement it, sorted."""


class Graph(Protocol):
    """Safe to share between threads. Every operation raises `GraphUnavailableError` when the store fails."""

    def put_facts(self, facts: Mapping[str, bytes]) -> None: ...

    def facts(self, keys: Collection[str]) -> dict[str, bytes]:
        """Those of `keys` that are stored."""

    def missing_facts(self, keys: Collection[str]) -> set[str]:
        """Those of `keys` that are not stored. The others count as used now."""

    def put_units(self, units: Sequence[Unit]) -> None:
        """Each is stored whole or not at all. One that is already there counts as used now."""

    def put_snapshot(self, snapshot: Snapshot) -> None:
        """All at once. Its units are already stored."""

    def snapshot(self, repository: str, key: str) -> Snapshot | None:
        """The one with this key, or else the repository's most recently used. It counts as used now."""

    def reads(self, snapshot: str) -> dict[str, bytes]:
        """Path -> `Unit.reads`."""

    def files_defining(self, snapshot: str, name: str) -> list[str]:
        """The sorted paths that have a definition whose last dotted part is `name`."""

    def names(self, snapshot: str) -> list[str]:
        """The distinct last dotted parts of all definitions' names, sorted."""

    def links_to(self, snapshot: str, targets: Collection[str]) -> list[Link]:
        """In no particular order."""

    def links_from(self, snapshot: str, paths: Collection[str], kinds: Collection[str]) -> list[Link]:
        """In no particular order."""

    def draw_map(self, name: str, snapshot: str) -> None:
        """Shows the snapshot as the repository `name` to people who browse the store. Volks never reads the map."""

    def prune(self, now: float) -> None:
        """Drops snapshots past the limits above, then the units and facts that no snapshot needs."""

    def last_uses(self) -> dict[str, float]:
        """When each repository's index was last used, in seconds since the epoch."""

    def drop_indexes(self, repositories: Collection[str], now: float) -> None:
        """Drops their snapshots that are idle, and what only those need. Their design and their map stay."""

    def put_design(self, items: Sequence[DesignItem]) -> None:
        """Adds or updates the items. Their `files` are added to those already linked."""

    def design(self, repository: str, session_id: str | None = None) -> list[DesignItem]:
        """Of one session or of all, ordered by session and id."""

    def close(self) -> None: ...
