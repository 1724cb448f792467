"""Turns one file's references into links."""

from collections.abc import Iterator, Mapping

from orchestrator.graph.interface import Link, place, split_places
from orchestrator.index.language import node
from orchestrator.index.python import chains
from orchestrator.index.python.evaluator import Evaluator
from orchestrator.index.python.language import is_python
from orchestrator.index.python.modules import base_of, is_package_file
from orchestrator.index.python.values import Meaning
from orchestrator.index.records import IMPORT_KINDS, Location

_PACKAGING_FILES = ("pyproject.toml", "setup.cfg")


class Linker:
    def __init__(self, evaluator: Evaluator, path: str) -> None:
        self._evaluator = evaluator
        self._path = path
        self._meanings: dict[str, Meaning] = {}

    def links(self, references: Mapping[tuple[str, str], str]) -> list[Link]:
        """`references` maps a chain and a kind to its places."""
        path = self._path
        links: list[Link] = []
        for (chain, kind), places in references.items():
            if chain[0] == chains.DOTTED:
                links += self._string_links(chain, places)
                continue
            meaning = self.meaning(chain)
            if kind == "call":
                for constructor in self.constructors(meaning):
                    links.append(Link(path, node(*constructor), kind, meaning.certain, False, places))
            elif kind in IMPORT_KINDS:
                links += self._import_links(chain, meaning, kind, places)
                kind = "import"
            elif kind == "registers":
                links += self._registered(meaning, places)
            for named in meaning.named:
                if named.symbol:
                    links.append(Link(path, node(*named), kind, meaning.certain, meaning.virtual, places))
            for target in meaning.loose:
                links.append(Link(path, target, kind, False, True, places))
        return links

    def meaning(self, chain: str) -> Meaning:
        """Chains of one file share their beginnings."""
        meanings = self._meanings
        start, steps = chain, []
        while (meaning := meanings.get(start)) is None:
            before, _, step = start.rpartition(" ")
            if before:
                start = before
                steps.append(step)
            else:
                meanings[start] = self._root(start)
        for step in reversed(steps):
            start = f"{start} {step}"
            meaning = meanings[start] = self._evaluator.step(meaning, step)
        return meaning

    def constructors(self, callee: Meaning) -> tuple[Location, ...]:
        found: tuple[Location, ...] = ()
        for value in callee.values:
            if value.kind == "class":
                found += self._evaluator.member(value, "__init__").named
        return found

    def dotted(self, chain: str) -> list[Meaning]:
        """A string in a settings file is only evidence; in code and in packaging files it is meant as a name."""
        meanings = self._evaluator.dotted(self._path, chain[1:])
        is_meant = is_python(self._path) or self._path.endswith(_PACKAGING_FILES) or ":" in chain
        return meanings if is_meant else [meaning._replace(certain=False) for meaning in meanings]

    def _root(self, root: str) -> Meaning:
        meaning = self._evaluator.root(self._path, root)
        if meaning.named or meaning.through or not root.isidentifier() or not is_package_file(self._path):
            return meaning
        # In a package, `__all__` may list submodules, and importing one binds its name.
        submodule = self._evaluator.module(self._path, f".{root}")
        return submodule if submodule.named else meaning

    def _import_links(self, chain: str, meaning: Meaning, kind: str, places: str) -> Iterator[Link]:
        """`from a import b` imports the file a/b.py if that is what b is, and otherwise a."""
        module, _, name = chain.partition(" ")
        source = self.meaning(module)
        modules = [named.path for named in meaning.named if not named.symbol]
        is_submodule = name == chains.SUBMODULES or any(
            base_of(path) == f"{package.path}/{name}".lstrip("/") for path in modules for package in source.values
        )
        if name and source.named and not is_submodule:
            yield from self._to_files([named.path for named in source.named], kind, source.certain, places)
            kind = "reference"
        yield from self._to_files(modules, kind, meaning.certain, places)

    def _string_links(self, chain: str, places: str) -> Iterator[Link]:
        meanings = self.dotted(chain)
        for module in [meaning for meaning in meanings if meaning.named and not meaning.named[0].symbol][-1:]:
            yield from self._to_files([named.path for named in module.named], "dynamic", module.certain, places)
        for meaning in meanings:
            for named in meaning.named:
                if named.symbol:
                    yield Link(self._path, node(*named), "string", meaning.certain, False, places)

    def _registered(self, registry: Meaning, places: str) -> Iterator[Link]:
        """`@app.route` keeps the function for later, so whoever imports the file may run it."""
        if any(value.kind not in ("module", "outside") for value in registry.values):
            for owner, line in split_places(places):
                yield Link(self._path, node(self._path, owner), "implicit", False, False, place("", line))

    def _to_files(self, paths: list[str], kind: str, certain: bool, places: str) -> list[Link]:
        return [Link(self._path, path, kind, certain, False, places) for path in paths if path != self._path]
