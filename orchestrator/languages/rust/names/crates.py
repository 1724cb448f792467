"""The tree of modules of each crate."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from orchestrator.index.language import Sources, folders_above
from orchestrator.index.records import Location
from orchestrator.index.resolution.paths import joined
from orchestrator.index.resolution.surfaces import Entry
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.manifests import Manifests, Package

_ROOT = re.compile(r"(?:src/)?(?:lib|main)\.rs|build\.rs|(?:src/bin|tests|examples|benches)/[^/]+(?:\.rs|/main\.rs)")


class Crates:
    """All of this is part of the resolver's layout, so none of it is noted in the memo."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._paths = {path: None for path, file in sources.files.items() if file.language == "rust"}
        self.packages = Manifests(sources).packages()
        self.files: dict[Location, list[str]] = defaultdict(list)
        """Those of each `mod name;`. There are several where `cfg` chooses."""
        self.parents: dict[str, list[Location]] = defaultdict(list)
        """The `mod name;` that load a file. Several test crates may share one."""
        self.roots: dict[str, list[str]] = defaultdict(list)
        sources.prefetch(self._paths, ["surface"])
        roots = [*filter(self._is_root, self._paths)]
        # A file beside the root of a test crate is a module of it, if that says so.
        modules = {child for root in roots for _, child, _ in self._modules(root, posixpath.dirname(root))}
        for root in roots:
            if root not in modules or posixpath.basename(root) in ("lib.rs", "main.rs"):
                self._load(root, root, posixpath.dirname(root))
        for path in sorted(self._paths, key=lambda path: (path.count("/") - path.endswith("/mod.rs"), path)):
            if path not in self.roots:
                self._load(path, self._likely_root(path), _children_folder(path))

    def package_of(self, path: str) -> Package:
        folder = next((folder for folder in folders_above(path) if folder in self.packages), None)
        return Package("", "", [], {}, False) if folder is None else self.packages[folder]

    def _is_root(self, path: str) -> bool:
        package = self.package_of(path)
        folder = next((folder for folder in folders_above(path) if folder in self.packages), posixpath.dirname(path))
        return path in (package.library, *package.targets) or bool(_ROOT.fullmatch(path.removeprefix(f"{folder}/")))

    def _likely_root(self, path: str) -> str:
        """For a file that no `mod` is seen to load, as when a macro does."""
        nearby = (posixpath.join(folder, name) for folder in folders_above(path) for name in ("lib.rs", "main.rs"))
        return next((root for root in nearby if root in self._paths), path)

    def _load(self, path: str, root: str, folder: str) -> None:
        """`folder` holds the files of its modules."""
        if root in self.roots[path]:
            return
        self.roots[path].append(root)
        for declaration, child, its_folder in self._modules(path, folder):
            if child not in self.files[declaration]:
                self.files[declaration].append(child)
                self.parents[child].append(declaration)
            self._load(child, root, its_folder)

    def _modules(self, path: str, folder: str) -> Iterator[tuple[Location, str, str]]:
        """Each `mod name;` with its file, and the folder of that file's own modules."""
        for entry in map(Entry._make, self._sources.surface(path).get(f".{steps.MODULE_FILES}", ())):
            for written, its_folder in self._candidates(path, folder, entry):
                if (child := self._sources.aliases.get(written, written)) in self._paths:
                    yield Location(path, entry.holder), child, its_folder

    def _candidates(self, path: str, folder: str, entry: Entry) -> Iterator[tuple[str, str]]:
        *inline, name = (part.removeprefix("r#") for part in entry.holder.split("."))
        for written in entry.modifiers:
            if written:
                child = joined(posixpath.join(folder, *inline) if inline else posixpath.dirname(path), written)
                yield child, posixpath.dirname(child)
            else:
                stem = posixpath.join(folder, *inline, name)
                yield from ((f"{stem}.rs", stem), (f"{stem}/mod.rs", stem))


def _children_folder(path: str) -> str:
    return path.removesuffix(".rs").removesuffix("/mod")
