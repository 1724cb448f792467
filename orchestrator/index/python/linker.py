"""Turns one file's references into edges."""

from collections.abc import Iterator, Mapping, Sequence

from orchestrator.graph.interface import Edge
from orchestrator.index.language import node
from orchestrator.index.python import chains
from orchestrator.index.python.evaluator import Evaluator
from orchestrator.index.python.modules import base_of, is_package_file
from orchestrator.index.python.values import Meaning
from orchestrator.index.records import IMPORT_KINDS, Location

_PACKAGING_FILES = ("pyproject.toml", "setup.cfg")


class Linker:
    def __init__(self, evaluator: Evaluator, path: str) -> None:
        self._evaluator = evaluator
        self._path = path
        self._meanings: dict[str, Meaning] = {}

    def edges(self, references: Mapping[str, Sequence[tuple[str, str, int]]]) -> Iterator[Edge]:
        path = self._path
        for chain, places in references.items():
            if chain[0] == chains.DOTTED:
                yield from self._string_edges(chain, places)
                continue
            meaning = self.meaning(chain)
            targets = [node(*named) for named in meaning.named if named.symbol]
            for kind, owner, line in places:
                if kind in IMPORT_KINDS:
                    yield from self._import_edges(chain, meaning, kind, owner, line)
                elif kind == "call":
                    for constructor in self.constructors(meaning):
                        yield Edge(path, owner, line, kind, meaning.certain, node(*constructor))
                elif kind == "registers" and any(value.kind not in ("module", "outside") for value in meaning.values):
                    # `@app.route` keeps the function for later, so whoever imports the file may run it.
                    yield Edge(path, "", line, "implicit", False, node(path, owner))
                use = "import" if kind in IMPORT_KINDS else kind
                for target in targets:
                    yield Edge(path, owner, line, use, meaning.certain, target, meaning.virtual)
                for target in meaning.loose:
                    yield Edge(path, owner, line, use, False, target, True)

    def meaning(self, chain: str) -> Meaning:
        """Chains of one file share their beginnings."""
        if (meaning := self._meanings.get(chain)) is None:
            before, _, step = chain.rpartition(" ")
            if before:
                known = self._meanings.get(before) or self._evaluator.follow(self._path, before)
                meaning = self._evaluator.step(known, step)
            else:
                meaning = self._root(chain)
            self._meanings[chain] = meaning
        return meaning

    def constructors(self, callee: Meaning) -> list[Location]:
        return [
            named
            for value in callee.values
            if value.kind == "class"
            for named in self._evaluator.member(value, "__init__").named
        ]

    def dotted(self, chain: str) -> list[Meaning]:
        """A string in a settings file is only evidence; in code and in packaging files it is meant as a name."""
        meanings = self._evaluator.dotted(self._path, chain[1:])
        is_meant = self._path.endswith((".py", ".pyi", ".pyw", *_PACKAGING_FILES)) or ":" in chain
        return meanings if is_meant else [meaning._replace(certain=False) for meaning in meanings]

    def _root(self, root: str) -> Meaning:
        meaning = self._evaluator.root(self._path, root)
        if meaning.named or not is_package_file(self._path) or not root.isidentifier():
            return meaning
        # In a package, `__all__` may list submodules, and importing one binds its name.
        submodule = self._evaluator.module(self._path, f".{root}")
        return submodule if submodule.named and not meaning.through else meaning

    def _import_edges(self, chain: str, meaning: Meaning, kind: str, owner: str, line: int) -> Iterator[Edge]:
        """`from a import b` imports the file a/b.py if that is what b is, and otherwise a."""
        module, _, name = chain.partition(" ")
        source = self.meaning(module)
        submodules = {f"{value.path}/{name}".lstrip("/") for value in source.values}
        is_submodule = any(not named.symbol and base_of(named.path) in submodules for named in meaning.named)
        imported = meaning if is_submodule or not source.named or name == chains.SUBMODULES else source
        for named in imported.named:
            if not named.symbol and named.path != self._path:
                yield Edge(self._path, owner, line, kind, imported.certain, named.path)
        if imported is source and name:
            # A module that another one re-exports under some name.
            for named in meaning.named:
                if not named.symbol:
                    yield Edge(self._path, owner, line, "reference", meaning.certain, named.path)

    def _string_edges(self, chain: str, places: Sequence[tuple[str, str, int]]) -> Iterator[Edge]:
        meanings = self.dotted(chain)
        modules = [meaning for meaning in meanings if meaning.named and not meaning.named[0].symbol]
        for _, owner, line in places:
            for meaning in modules[-1:]:
                for named in meaning.named:
                    if named.path != self._path:
                        yield Edge(self._path, owner, line, "dynamic", meaning.certain, named.path)
            for meaning in meanings:
                for named in meaning.named:
                    if named.symbol:
                        yield Edge(self._path, owner, line, "string", meaning.certain, node(*named))
