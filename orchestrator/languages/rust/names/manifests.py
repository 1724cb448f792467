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
                home = joined(start, written) if isinstance(written, str) else None
                if home is None or home not in self._manifests:
                    dependencies[key.replace("-", "_")] = None
                else:
                    known_as = key.replace("-", "_") if "package" in _table(source, key) else self._library_name(home)
                    dependencies[known_as] = self._library(home)
        if self._library(folder) in self._sources.files:
            dependencies[name] = self._library(folder)
        targets = [joined(folder, path) for path in _target_paths(self._sources, folder)]
        is_2015 = manifest["package"].get("edition", "2015") == "2015"
        return Package(name, self._library(folder), targets, dependencies, is_2015)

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
