"""Follows uses backwards, with no limit of hops, from some definitions to the tests that may run them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from typing import Literal, NamedTuple

from orchestrator.graph.interface import SEPARATOR, Link, count_places, first_line
from orchestrator.index.codebase import Codebase
from orchestrator.index.language import any_global, any_member, every_member, node, own_member
from orchestrator.index.languages import conventions_of, reader_of
from orchestrator.index.records import IMPORT_KINDS, Symbol, visible_owner
from orchestrator.index.single_tests import heirs_running, is_in_inline_test, single_test

Rule = Literal["resolved", "by_name", "by_class"]
"""What to do at a member, which code may call without the index seeing which one is meant.

Nothing; or go on to every call of that name; or go on to every use of its class. A test that runs the member passes
both of the last two: it calls the name, and the object has to come from somewhere.
"""

_GUESS = 3
"""The length of a step that is not resolved; a resolved one counts as 1."""
_NODES_PER_QUERY = 200
_NOT_RUN = frozenset({"override", "import", "annotation"})


class Hit(NamedTuple):
    """The nearest line of a test file."""

    distance: int
    line: int
    target: str
    """The node that the line refers to."""


class Reach:
    def __init__(
        self, codebase: Codebase, starts: Collection[str], rule: Rule, budget: int, until: Set[str] | None = None
    ) -> None:
        """Gives up after about `budget` links, and is then not `complete`. Stops once it has hit all of `until`."""
        self.hits: dict[str, Hit] = {}
        self.weights: dict[str, float] = defaultdict(float)
        """Per test file, how many lines lead to the starts; a line counts half for each step."""
        self.next_step: dict[str, str | None] = dict.fromkeys(starts)
        """For each node reached, the one that leads on towards the starts."""
        self.unused: set[str] = set()
        """The nodes reached that nothing is seen to run."""
        self._codebase = codebase
        self._rule = rule
        self._budget = budget
        self._asked: set[str] = set()
        self._distances = dict.fromkeys(starts, 0)
        self._waiting: dict[int, set[str]] = defaultdict(set, {0: set(starts)})
        self._is_leaf: dict[str, bool] = {}
        while self._waiting and self._budget > 0 and (until is None or not until <= self.hits.keys()):
            distance = min(self._waiting)
            nodes = sorted(name for name in self._waiting.pop(distance) if self._distances[name] == distance)
            for start in range(0, len(nodes), _NODES_PER_QUERY):
                if self._budget > 0:
                    self._expand(nodes[start : start + _NODES_PER_QUERY], distance)
        self.complete = self._budget > 0

    def _expand(self, nodes: list[str], distance: int) -> None:
        steps = sorted(self._steps(nodes, distance))
        self._budget -= len(steps)
        self._find_leaves({link.path for _, _, link in steps})
        for length, reached, link in steps:
            path, total = link.path, distance + length
            if path in self._is_leaf or is_in_inline_test(self._codebase, link):
                self.weights[path] += count_places(link.places) / 2**total
                if path not in self.hits or total < self.hits[path].distance:
                    self.hits[path] = Hit(total, first_line(link.places), reached)
                if self._is_leaf.get(path):
                    continue
            if link.kind not in ("import", "override"):
                for owner in self._codebase.links.owners(link):
                    self._add(owner, total, reached)
        used = {reached for _, reached, link in steps if link.kind not in _NOT_RUN}
        self.unused.update(name for name in nodes if name not in used)
        for name in nodes:
            if test := single_test(self._codebase, name):
                for heir in heirs_running(self._codebase, test):
                    self._add_heir(heir, distance, name)
            else:
                self._add_holder(name, distance, name in used)

    def _add_heir(self, heir: Symbol, distance: int, test: str) -> None:
        self.hits.setdefault(heir.path, Hit(distance + 1, heir.line, test))
        self.weights[heir.path] += 1 / 2**distance
        self._add(node(heir.path, heir.name), distance + 1, test)

    def _steps(self, nodes: list[str], distance: int) -> Iterator[tuple[int, str, Link]]:
        """The length of each step, the node that it leaves, and its link."""
        codebase, guesses = self._codebase, self._rule != "resolved"
        meant = {name: name for name in nodes}
        if self._rule == "by_name":
            meant |= {
                unresolved: name
                for name in nodes
                for unresolved in _unresolved_nodes(name)
                if unresolved not in self._asked
            }
            self._asked.update(meant)
        for link in codebase.links.to(meant):
            # Further on, importing a name or annotating with it runs nothing.
            is_named_only = link.kind in _NOT_RUN
            is_resolved = link.certain and link.kind not in IMPORT_KINDS
            if (is_resolved or guesses) and link.kind != "export" and not (is_named_only and distance):
                yield 1 if is_resolved and not is_named_only else _GUESS, meant[link.target], link
        if guesses:
            # A definition at the top level that overrides another is a fixture.
            wanted = {name for name in nodes if (self._rule == "by_name" or not _is_member(name)) and SEPARATOR in name}
            yield from ((2, member, link) for member, link in codebase.links.dispatching_to(wanted))

    def _add_holder(self, name: str, distance: int, is_used: bool) -> None:
        if not _is_member(name):
            return
        path, _, symbol = name.partition(SEPARATOR)
        holder, _, member = symbol.rpartition(".")
        language = reader_of(path)
        if "<" in holder:
            self._add(node(path, visible_owner(symbol)), distance + 1, name)
        if not language:
            return
        is_called_unseen = not is_used or (language.is_duck_typed(member) and self._may_serve_a_library(path, holder))
        if language.is_hook(member):
            self._add(node(path, holder), distance + 1, name)
        elif self._rule == "by_class" or (self._rule == "by_name" and is_called_unseen):
            self._add(node(path, holder), distance + _GUESS, name)

    def _may_serve_a_library(self, path: str, holder: str) -> bool:
        codebase, conventions = self._codebase, conventions_of(path)
        symbol = codebase.definition(path, holder) if conventions.declares_interfaces else None
        if not symbol:
            return True
        lineage = [symbol, *codebase.ancestors(path, holder)]
        bases = {base.partition("<")[0].rpartition(".")[2] for each in lineage for base in each.bases}
        return not bases <= {*conventions.marker_interfaces, *(each.short_name for each in lineage)}

    def _add(self, name: str, distance: int, next_step: str) -> None:
        if distance < self._distances.get(name, distance + 1):
            self._distances[name], self.next_step[name] = distance, next_step
            self._waiting[distance].add(name)

    def _find_leaves(self, paths: set[str]) -> None:
        """Nothing inside a test file needs following unless another file imports it, or single tests are wanted."""
        codebase = self._codebase
        tests = [path for path in paths if path not in self._is_leaf and codebase.files[path].is_test]
        imported = {link.target for link in codebase.links.to(tests)}
        for path in tests:
            self._is_leaf[path] = path not in imported and not conventions_of(path).chooses_single_tests


def _is_member(name: str) -> bool:
    return "." in name.partition(SEPARATOR)[2]


def _unresolved_nodes(name: str) -> tuple[str, ...]:
    path, _, symbol = name.partition(SEPARATOR)
    holder, _, short = symbol.rpartition(".")
    if not holder:
        return (any_global(short),) if short else ()
    conventions = conventions_of(path)
    if conventions.private_by_underscore and short.startswith("__"):
        return ()
    is_private = conventions.is_private_name(short)
    return any_member(short), own_member(short), *([] if is_private else [every_member(path, holder)])
