"""Cargo's packages, and the tree of modules of each of their crates."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from orchestrator.index.language import Sources, folders_above
from orchestrator.index.records import Location
from orchestrator.index.resolution.surfaces import Entry
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.runners import MANIFEST, manifest_of

_ROOT = re.compile(r"(?:src/)?(?:lib|main)\.rs|build\.rs|(?:src/bin|tests|examples|benches)/[^/]+(?:\.rs|/main\.rs)")
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")


class Package(NamedTuple):
    name: str
    library: str
    """The path of its library's root, whether or not there is one."""
    targets: list[str]
    """The other roots that its manifest names."""
    dependencies: dict[str, str | None]
    """By the name that code uses, the root of each; None if it is outside the repository."""
    is_2015: bool


class Crates:
    """All of this is part of the resolver's layout, so none of it is noted in the memo."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._paths = {path: None for path, file in sources.files.items() if file.language == "rust"}
        folders = [posixpath.dirname(path) for path in sources.files if posixpath.basename(path) == MANIFEST]
        self._manifests = {folder: manifest_of(sources.read, folder) for folder in folders}
        self.packages = {folder: self._package(folder) for folder in folders if "package" in self._manifests[folder]}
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
                child = _joined(posixpath.join(folder, *inline) if inline else posixpath.dirname(path), written)
                yield child, posixpath.dirname(child)
            else:
                stem = posixpath.join(folder, *inline, name)
                yield from ((f"{stem}.rs", stem), (f"{stem}/mod.rs", stem))

    def _package(self, folder: str) -> Package:
        manifest, name = self._manifests[folder], self._library_name(folder)
        above = (each for each in (folder, *folders_above(folder)) if "workspace" in self._manifests.get(each, {}))
        workspace = next(above, folder)
        shared = _table(self._manifests[workspace], "workspace", "dependencies")
        patched = _table(self._manifests[workspace], "patch", "crates-io")
        dependencies: dict[str, str | None] = {}
        platforms = [_table(manifest, "target", platform) for platform in _table(manifest, "target")]
        for table in (_table(section, kind) for section in (manifest, *platforms) for kind in _DEPENDENCIES):
            for key in table:
                start, source = (workspace, shared) if _table(table, key).get("workspace") else (folder, table)
                if "path" not in _table(source, key) and key in patched:
                    start, source = workspace, patched
                written = _table(source, key).get("path")
                home = _joined(start, written) if isinstance(written, str) else None
                if home is None or home not in self._manifests:
                    dependencies[key.replace("-", "_")] = None
                else:
                    is_renamed = "package" in _table(source, key)
                    dependencies[key.replace("-", "_") if is_renamed else self._library_name(home)] = self._library(
                        home
                    )
        if self._library(folder) in self._paths:
            dependencies[name] = self._library(folder)
        targets = [_joined(folder, path) for path in _target_paths(self._sources, folder)]
        is_2015 = manifest["package"].get("edition", "2015") == "2015"
        return Package(name, self._library(folder), targets, dependencies, is_2015)

    def _library(self, folder: str) -> str:
        return _joined(folder, str(_table(self._manifests[folder], "lib").get("path", "src/lib.rs")))

    def _library_name(self, folder: str) -> str:
        manifest = self._manifests[folder]
        return str(_table(manifest, "lib").get("name") or _table(manifest, "package").get("name", "")).replace("-", "_")


def _target_paths(sources: Sources, folder: str) -> list[str]:
    """From the text, since `manifest_of` leaves out lists of tables such as `[[bin]]`."""
    manifest = sources.read(posixpath.join(folder, MANIFEST)).decode(errors="replace")
    return re.findall(r"""\b(?:path|build)\s*=\s*["']([^"'\n]+\.rs)["']""", manifest)


def _children_folder(path: str) -> str:
    return path.removesuffix(".rs").removesuffix("/mod")


def _table(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        table = table[key] if isinstance(table.get(key), dict) else {}
    return table


def _joined(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined
