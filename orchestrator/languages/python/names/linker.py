"""Turns one file's references into links."""

from collections import defaultdict
from collections.abc import Iterator

from orchestrator.graph.interface import Link, place, split_places
from orchestrator.index.language import any_member, node
from orchestrator.index.records import IMPORT_KINDS, Location
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.modules import base_of, is_package_file
from orchestrator.languages.python.names.surfaces import References
from orchestrator.languages.python.names.values import Meaning
from orchestrator.languages.python.suffixes import has_code

_PACKAGING_FILES = ("pyproject.toml", "setup.cfg")


class Linker:
    def __init__(self, evaluator: Evaluator, path: str) -> None:
        self._evaluator = evaluator
        self._path = path
        self._meanings: dict[str, Meaning] = {}

    def links(self, references: References) -> list[Link]:
        links: list[Link] = []
        merged: dict[tuple[str, str, bool, bool], list[str]] = defaultdict(list)
        for (chain, kind), places in references.items():
            if chain[0] == chains.DOTTED:
                links += self._string_links(chain, places)
                continue
            if chain[0] == chains.UNKNOWN and chain[2:].isidentifier():  # A quarter of all chains.
                merged[any_member(chain[2:]), kind, False, True].append(places)
                continue
            meaning = self._meanings.get(chain) or self.meaning(chain)
            values, named, _, loose, certain, virtual = meaning
            if kind == "call" and values and (values[0].kind in ("class", "instance") or len(values) > 1):
                for method in self.implied_methods(meaning):
                    merged[node(*method), kind, certain, False].append(places)
            elif kind in IMPORT_KINDS:
                for path, how, is_sure in self._imported(chain, meaning, kind):
                    merged[path, how, is_sure, False].append(places)
                kind = "string" if kind == "dynamic" else "import"
            elif kind == "registers":
                links += self._registered(self.meaning(chain.partition(" ")[0]), places)
            for path, symbol in named:
                if symbol:
                    merged[node(path, symbol), kind, certain, virtual].append(places)
            for target in loose:
                merged[target, kind, False, True].append(places)
        return links + [
            Link(self._path, *key, "".join(places)) for key, places in merged.items() if key[0] != self._path
        ]

    def meaning(self, chain: str) -> Meaning:
        """Chains of one file share their beginnings."""
        meanings = self._meanings
        start, steps = chain, []
        while (meaning := meanings.get(start)) is None:
            before, _, step = start.rpartition(" ")
            if before:
                steps.append((start, step))
                start = before
            else:
                meanings[start] = self._root(start)
        for longer, step in reversed(steps):
            meaning = meanings[longer] = self._evaluator.step(meaning, step)
        return meaning

    def implied_methods(self, callee: Meaning) -> tuple[Location, ...]:
        """The methods that a call runs without naming them."""
        found: tuple[Location, ...] = ()
        for value in callee.values:
            if value.kind in ("class", "instance"):
                found += self._evaluator.classes.member(
                    value, "__init__" if value.kind == "class" else "__call__"
                ).named
        return found

    def dotted(self, chain: str) -> list[Meaning]:
        """A string in a settings file is only evidence; in code and in packaging files it is meant as a name."""
        meanings = self._evaluator.dotted(self._path, chain[1:])
        is_meant = has_code(self._path) or self._path.endswith(_PACKAGING_FILES) or ":" in chain
        return meanings if is_meant else [meaning._replace(certain=False) for meaning in meanings]

    def _root(self, root: str) -> Meaning:
        meaning = self._evaluator.root(self._path, root)
        if meaning.named or meaning.through or not root.isidentifier() or not is_package_file(self._path):
            return meaning
        # In a package, `__all__` may list submodules, and importing one binds its name.
        submodule = self._evaluator.namespaces.module(self._path, f".{root}")
        return submodule if submodule.named else meaning

    def _imported(self, chain: str, meaning: Meaning, kind: str) -> list[tuple[str, str, bool]]:
        """`from a import b` imports the file a/b.py if that is what b is, and otherwise a."""
        module, _, name = chain.partition(" ")
        source = self.meaning(module)
        modules = [named.path for named in meaning.named if not named.symbol]
        is_submodule = name in (chains.SUBMODULES, chains.AS_SCRIPT) or any(
            base_of(path) == f"{package.path}/{name}".lstrip("/") for path in modules for package in source.values
        )
        if not name or not source.named or is_submodule:
            return [(path, kind, meaning.certain) for path in modules]
        passed_on = [(path, "reference", meaning.certain) for path in modules]
        return [(named.path, kind, source.certain) for named in source.named] + passed_on

    def _string_links(self, chain: str, places: str) -> Iterator[Link]:
        meanings = self.dotted(chain)
        for module in [meaning for meaning in meanings if meaning.named and not meaning.named[0].symbol][-1:]:
            for named in module.named:
                if named.path != self._path:
                    yield Link(self._path, named.path, "dynamic", module.certain, False, places)
        for meaning in meanings:
            for named in meaning.named:
                if named.symbol:
                    yield Link(self._path, node(*named), "string", meaning.certain, False, places)

    def _registered(self, registry: Meaning, places: str) -> Iterator[Link]:
        """`@app.route` keeps the function for later, so whoever uses `app`, or imports the file, may run it."""
        if any(value.kind not in ("module", "outside") for value in registry.values):
            holder = next((symbol or "" for path, symbol in registry.named if path == self._path), "")
            for owner, line in split_places(places):
                yield Link(self._path, node(self._path, owner), "implicit", False, False, place(holder, line))
