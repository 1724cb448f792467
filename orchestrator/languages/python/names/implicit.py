"""Links that no token spells out: overrides, and what a framework calls."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.graph.interface import Definition, Link, place
from orchestrator.index.language import every_member, node
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.modules import base_of

_NOT_OVERRIDDEN = frozenset({"__init__", "__new__", "__slots__", "__doc__"})
_COLLECTED = re.compile(r"^test|^(?:setUp|tearDown)Module$|^(?:setup|teardown)_module$|^Test|(?:Tests?|Case|Suite)$")


class ImplicitLinker:
    def __init__(self, evaluator: Evaluator, path: str, definitions: Sequence[Definition]) -> None:
        self._evaluator = evaluator
        self._path = path
        self._definitions = definitions
        self._lines = {name: line for name, _, line in definitions}

    def links(self, is_test: bool) -> Iterator[Link]:
        evaluator, path = self._evaluator, self._path
        for name, kind, _ in self._definitions:
            if kind == "class":
                yield from self._class_links(name)
            elif kind == "function" and path.endswith("conftest.py"):
                for hidden in evaluator.fixtures.visible(path, name)[1:2]:
                    yield from (self._link(name, "override", node(*named)) for named in hidden.named)
        if path.endswith(".pyi") and (source := evaluator.modules.files.get(base_of(path), path)) != path:
            yield from (self._link(name, "override", node(source, name)) for name in self._lines)
        for key in evaluator.surfaces.note(path, chains.AUTOUSE):
            if "." in key:
                yield self._link(key.rpartition(".")[0], "implicit", node(path, key))
        for holder in evaluator.fixtures.serving_files(path) if is_test else []:
            yield from (self._link("", "implicit", target) for target in evaluator.fixtures.automatic(holder))
        yield from self._borrowed_tests() if is_test else ()
        for project, name in evaluator.modules.manifests.fixtures if is_test else []:
            for fixture in (
                evaluator.fixtures.visible(path, name)[:1] if path.startswith(f"{project}/".lstrip("/")) else []
            ):
                yield from (self._link("", "implicit", node(*named)) for named in fixture.named)

    def _borrowed_tests(self) -> Iterator[Link]:
        """A runner also collects the tests, and calls the hooks, that a test file only imports."""
        evaluator, path = self._evaluator, self._path
        names = [*evaluator.surfaces.note(path, chains.NAMES), *evaluator.namespaces.star_names(path)]
        for name in filter(_COLLECTED.search, [name for name in names if name not in self._lines]):
            for value in evaluator.namespaces.lookup(path, name).values:
                members = evaluator.classes.member_names((value.path, value.name)) if value.kind == "class" else ()
                if value.kind == "function" or any(member.startswith("test_") for member in members):
                    yield self._link("", "implicit", node(value.path, value.name))

    def _class_links(self, key: str) -> Iterator[Link]:
        evaluator, path = self._evaluator, self._path
        lineage = evaluator.classes.lineage(path, key)
        members, ancestors = evaluator.classes.member_names((path, key)), lineage.classes[1:]
        prefixes = tuple(filter(None, lineage.computed_prefixes))
        if members and (lineage.has_outside_base or "" in lineage.computed_prefixes):
            yield self._link(key, "implicit", every_member(path, key))._replace(certain=False)
        for name in members:
            if evaluator.classes.is_inherited(lineage, name) and _can_override(name):
                for overridden in evaluator.classes.definers(ancestors, name):
                    yield self._link(f"{key}.{name}", "override", node(*overridden))
            if name.startswith(prefixes):
                yield self._link(key, "implicit", node(path, f"{key}.{name}"))._replace(certain=False)
        if lineage.joins_bases:
            yield from self._mixin_links(key, ancestors, members)

    def _mixin_links(self, key: str, ancestors: tuple[tuple[str, str], ...], own: list[str]) -> Iterator[Link]:
        """Two bases that do not know each other override one another's members in the class that joins them."""
        evaluator = self._evaluator
        seen: set[str] = set()
        repeated: set[str] = set()
        for ancestor in ancestors:
            names = evaluator.classes.member_names(ancestor)
            repeated |= seen.intersection(names)
            seen.update(names)
        for name in filter(_can_override, sorted(repeated.difference(own))):
            winner, *hidden = evaluator.classes.definers(ancestors, name)
            winner_path, winner_key = winner
            known = evaluator.classes.lineage(winner_path, winner_key.rpartition(".")[0]).classes
            if any((path, member.rpartition(".")[0]) not in known for path, member in hidden):
                yield self._link(f"{key}.{name}", "implicit", node(*winner))
                yield from (self._link(f"{key}.{name}", "override", node(*member)) for member in (winner, *hidden))

    def _link(self, owner: str, kind: str, target: str) -> Link:
        line = self._lines.get(owner) or self._lines.get(owner.rpartition(".")[0], 1)
        return Link(self._path, target, kind, True, False, place(owner, line))


def _can_override(name: str) -> bool:
    """A name like `__secret` is mangled, and so belongs to its class alone."""
    return not name.startswith("__") or (name.endswith("__") and name not in _NOT_OVERRIDDEN)
