"""Links that no token spells out: what a framework or a test runner calls."""

import re
from collections.abc import Iterator

from orchestrator.graph.interface import place, split_places
from orchestrator.index.facts import References
from orchestrator.index.language import every_member, node
from orchestrator.index.resolution.linker import Linker
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.values import Value

_COLLECTED = re.compile(r"^test|^(?:setUp|tearDown)Module$|^(?:setup|teardown)_module$|^Test|(?:Tests?|Case|Suite)$")


class ImplicitLinker:
    def __init__(self, evaluator: Evaluator, linker: Linker[str, Value]) -> None:
        self._evaluator, self._linker, self._path = evaluator, linker, linker.path

    def link(self, references: References[str]) -> None:
        evaluator, linker, path = self._evaluator, self._linker, self._path
        for name, kind, _ in linker.definitions:
            if kind == "class":
                self._link_class(name)
        for chain, kind, places in references:
            if chain.endswith(chains.REGISTER):
                self._link_registered(chain.partition(" ")[0], places)
            else:
                linker.add_use(linker.referent(chain), kind, places)
        for key in evaluator.surfaces.note(path, chains.AUTOUSE):
            if "." in key:
                linker.add_from(key.rpartition(".")[0], "implicit", node(path, key))
        if evaluator.sources.files[path].is_test:
            for target in (*self._automatic_fixtures(), *self._borrowed_tests()):
                linker.add_from("", "implicit", target)

    def _link_registered(self, chain: str, places: str) -> None:
        """`@app.route` keeps the function for later, so whoever uses `app`, or imports the file, may run it."""
        registry = self._linker.referent(chain)
        if any(value.kind not in ("module", "outside") for value in registry.values):
            holder = next((symbol or "" for path, symbol in registry.named if path == self._path), "")
            for owner, line in split_places(places):
                self._linker.add(node(self._path, owner), "implicit", place(holder, line), certain=False)

    def _automatic_fixtures(self) -> Iterator[str]:
        fixtures, path = self._evaluator.fixtures, self._path
        for holder in fixtures.serving_files(path):
            yield from fixtures.automatic(holder)
        for project, name in self._evaluator.modules.manifests.fixtures:
            if path.startswith(f"{project}/".lstrip("/")):
                yield from (node(*named) for fixture in fixtures.visible(path, name)[:1] for named in fixture.named)

    def _borrowed_tests(self) -> Iterator[str]:
        """A runner also collects the tests, and calls the hooks, that a test file only imports."""
        evaluator, path = self._evaluator, self._path
        names = [*evaluator.surfaces.note(path, chains.NAMES), *evaluator.namespaces.star_names(path)]
        for name in filter(_COLLECTED.search, [name for name in names if name not in self._linker.lines]):
            for value in evaluator.namespaces.lookup(path, name).values:
                members = (
                    evaluator.surfaces.note(value.path, chains.NAMES + value.name) if value.kind == "class" else ()
                )
                if value.kind == "function" or any(member.startswith("test_") for member in members):
                    yield node(value.path, value.name)

    def _link_class(self, key: str) -> None:
        lineage, path = self._evaluator.classes.lineage(self._path, key), self._path
        members = lineage.classes[path, key]
        if members and (lineage.has_outside_base or "" in lineage.computed_prefixes):
            self._linker.add_from(key, "implicit", every_member(path, key), certain=False)
        prefixes = tuple(filter(None, lineage.computed_prefixes))
        for name in sorted(members) if prefixes else ():
            if name.startswith(prefixes):
                self._linker.add_from(key, "implicit", node(path, f"{key}.{name}"), certain=False)
