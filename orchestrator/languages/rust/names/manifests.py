"""Cargo's packages, as their manifests describe them."""

import posixpath
import re
from typing import Any, NamedTuple

from orchestrator.index.language import Sources, folders_above
from orchestrator.index.resolution.paths import joined
from orchestrator.languages.rust.runners import MANIFEST, manifest_of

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


class Manifests:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        folders = [posixpath.dirname(path) for path in sources.files if posixpath.basename(path) == MANIFEST]
        self._manifests = {folder: manifest_of(sources.read, folder) for folder in folders}

    def packages(self) -> dict[str, Package]:
        """By folder."""
        return {folder: self._package(folder) for folder, manifest in self._manifests.items() if "package" in manifest}

    def _package(self, folder: str) -> Package:
        manifest, name, library = self._manifests[folder], self._library_name(folder), self._library(folder)
        platforms = [_table(manifest, "target", platform) for platform in _table(manifest, "target")]
        tables = [_table(section, kind) for section in (manifest, *platforms) for kind in _DEPENDENCIES]
        dependencies = dict(self._dependency(folder, key, _table(table, key)) for table in tables for key in table)
        if library in self._sources.files:
            dependencies[name] = library
        targets = [joined(folder, path) for path in _target_paths(self._sources, folder)]
        return Package(name, library, targets, dependencies, manifest["package"].get("edition", "2015") == "2015")

    def _dependency(self, folder: str, key: str, source: dict[str, Any]) -> tuple[str, str | None]:
        """The name that code uses for it, and its root."""
        above = (each for each in (folder, *folders_above(folder)) if "workspace" in self._manifests.get(each, {}))
        workspace = next(above, folder)
        if source.get("workspace"):
            folder, source = workspace, _table(self._manifests[workspace], "workspace", "dependencies", key)
        patch = _table(self._manifests[workspace], "patch", "crates-io", key)
        if patch and "path" not in source:
            folder, source = workspace, patch
        home = joined(folder, source["path"]) if isinstance(source.get("path"), str) else None
        if home is None or home not in self._manifests:
            return key.replace("-", "_"), None
        return key.replace("-", "_") if "package" in source else self._library_name(home), self._library(home)

    def _library(self, folder: str) -> str:
        return joined(folder, str(_table(self._manifests[folder], "lib").get("path", "src/lib.rs")))

    def _library_name(self, folder: str) -> str:
        manifest = self._manifests[folder]
        return str(_table(manifest, "lib").get("name") or _table(manifest, "package").get("name", "")).replace("-", "_")


def _target_paths(sources: Sources, folder: str) -> list[str]:
    """From the text, since `manifest_of` leaves out lists of tables such as `[[bin]]`."""
    manifest = sources.read(posixpath.join(folder, MANIFEST)).decode(errors="replace")
    return re.findall(r"""\b(?:path|build)\s*=\s*["']([^"'\n]+\.rs)["']""", manifest)


def _table(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        table = table[key] if isinstance(table.get(key), dict) else {}
    return table
