"""Which file an import means."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from orchestrator.index.language import Sources, folders_above, lookup_key
from orchestrator.index.memo import Memo
from orchestrator.index.resolution.paths import joined
from orchestrator.languages.typescript.constants import ENDINGS, SUFFIXES
from orchestrator.languages.typescript.names.packages import Packages, matches
from orchestrator.languages.typescript.names.projects import Projects

if TYPE_CHECKING:
    from orchestrator.languages.typescript.names.tools import Tools

MOCKS = "__mocks__"

# An import names the file that the compiler will write.
_WRITTEN_FROM = {
    ".js": ENDINGS,
    ".jsx": (".tsx", ".ts", ".d.ts", ".jsx", ".js"),
    ".mjs": (".mts", ".d.mts", ".mjs"),
    ".cjs": (".cts", ".d.cts", ".cjs"),
}
_ASSETS = (".json", ".css", ".scss", ".less", ".svg", ".vue", ".svelte", ".graphql", *SUFFIXES)
_BUILT = re.compile(r"(?:dist|build|lib|out)/(?:(?:esm?|cjs|types|dts|src)/)?")
_CHOICE = re.compile(r"\{[^{}]*\}")
_DECLARATION = re.compile(r"\.d\.([cm]?)ts$")


def module_name(path: str) -> str:
    """`src/cart` for src/cart.ts and for src/cart/index.ts."""
    return posixpath.splitext(path)[0].removesuffix(".d").removesuffix("/index")


class Modules:
    def __init__(self, sources: Sources, memo: Memo) -> None:
        self._sources, self._memo = sources, memo

    def layout(self) -> str:
        """The index does not notice by itself when a file comes or goes that no language reads."""
        assets = [path for path, file in self._sources.files.items() if not file.language and path.endswith(_ASSETS)]
        settings = (self._projects.by_folder, self._tools.by_folder)
        return repr((self._packages.manifests, self._packages.members, settings, assets, self._has_mocks))

    def find(self, importer: str, specifier: str) -> str | None:
        """The file, if it is in the repository."""
        return self._memo.recall(self._find, specifier, posixpath.dirname(importer), None)

    def setup_files(self, test: str) -> list[str]:
        """Those that the runner loads before the test."""
        return [found for place in self._tools.setup_files(test) if (found := self._first(self._at(place)))]

    def manual_mock(self, importer: str, specifier: str) -> str | None:
        """What stands in `__mocks__` for a module: beside it, or for a package at the top of the project."""
        if not self._has_mocks:
            return None
        if module := self.find(importer, specifier):
            folder, name = posixpath.split(module)
            return self._first(_files(joined(folder, f"{MOCKS}/{posixpath.splitext(name)[0]}")))
        places = (joined(folder, f"{MOCKS}/{specifier}") for folder in folders_above(importer))
        return self._first(file for place in places for file in self._at(place))

    @cached_property
    def _packages(self) -> Packages:
        return Packages(self._sources)

    @cached_property
    def _projects(self) -> Projects:
        return Projects(self._sources, self._packages)

    @cached_property
    def _tools(self) -> "Tools":
        from orchestrator.languages.typescript.names.tools import Tools  # It loads the grammars.

        return Tools(self._sources)

    @cached_property
    def _has_mocks(self) -> bool:
        return any(f"{MOCKS}/" in path for path in self._sources.files)

    def _find(self, specifier: str, folder: str) -> str | None:
        """All files of a folder get the same answer."""
        return self._first(self._candidates(joined(folder, "index"), specifier.partition("?")[0]))

    def _first(self, candidates: Iterable[str]) -> str | None:
        for candidate in candidates:
            path = self._sources.aliases.get(candidate, candidate)
            self._memo.reads.add(lookup_key(posixpath.dirname(path), "/"))
            if (file := self._sources.files.get(path)) and (file.language or path.endswith(_ASSETS)):
                return path
        return None

    def matching(self, importer: str, pattern: str) -> list[str]:
        """The source files that a computed specifier may mean."""
        place = joined(posixpath.dirname(importer), _CHOICE.sub("*", pattern)).replace("**/", "**")
        # Brackets are part of many a page's name.
        patterns = [each.replace("[", "[[]") for each in _files(place)]
        start = posixpath.dirname(place.partition("*")[0])
        inside = [path for path, file in self._sources.files.items() if file.language and path.startswith(start)]
        self._memo.reads.add(lookup_key(start, "**"))
        return [path for path in inside if matches(path, patterns)]

    def _candidates(self, importer: str, specifier: str) -> Iterator[str]:
        projects = self._projects.of(importer)
        if specifier.partition("/")[0] in (".", ".."):
            place = joined(posixpath.dirname(importer), specifier)
            is_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            for each in (place, *(other for project in projects for other in project.merged_with(place))):
                yield from self._in_folder(each) if is_folder else self._at(each)
            return
        for place in (place for project in projects for place in project.aliased(specifier)):
            yield from self._at(place)
        for place in self._tools.aliased(importer, specifier):
            yield from self._at(place)
        for place in self._packages.places(importer, specifier):
            for each in (*self._built_from(place), place):
                yield from self._at(each)

    def _at(self, place: str) -> Iterator[str]:
        yield from _files(place)
        yield from self._in_folder(place)

    def _in_folder(self, folder: str) -> Iterator[str]:
        for entry in self._packages.entries(folder):
            for each in (*self._built_from(entry), entry):
                yield from _files(each)
                yield from _files(joined(each, "index"))
        yield from _files(joined(folder, "index"))

    def _built_from(self, place: str) -> Iterator[str]:
        """A package's entry points are usually build output, which git does not hold. Its sources are meant."""
        if place in self._sources.files:
            return
        place = _DECLARATION.sub(r".\1js", place)
        stem = place.removesuffix(".mjs").removesuffix(".cjs")
        for each in dict.fromkeys((place, stem)):
            for project in self._projects.of(place):
                for output in project.places("outDir"):
                    if each.startswith(f"{output}/"):
                        roots = project.places("rootDir") or [joined(project.folder, "src"), project.folder]
                        yield from (joined(root, each[len(output) + 1 :]) for root in roots)
            package = next((folder for folder in folders_above(place) if folder in self._packages.manifests), "")
            if built := _BUILT.match(inside := each[len(package) :].lstrip("/")):
                yield joined(package, f"src/{inside[built.end() :]}")


def _files(place: str) -> list[str]:
    stem, suffix = posixpath.splitext(place)
    named = [stem + ending for ending in _WRITTEN_FROM.get(suffix, (suffix,) if suffix else ())]
    return named + [place + ending for ending in (*ENDINGS, ".json")]
