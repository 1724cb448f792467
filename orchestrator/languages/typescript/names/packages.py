"""The repository's own packages, and where their names lead. Installed packages are never looked at."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from orchestrator.index.language import Sources, folders_above
from orchestrator.index.resolution.paths import joined
from orchestrator.languages.typescript.manifests import best_match, read_json, strings, table

_ENTRY_FIELDS = ("source", "types", "typings", "main", "module")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies")
_FIELDS = ("name", "exports", "imports", "workspaces", *_ENTRY_FIELDS, *_DEPENDENCY_FIELDS)
_LOCAL_PROTOCOLS = ("file:", "link:", "portal:")
_MAX_NESTING = 10


class Packages:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        paths = [path for path in sources.files if f"/{path}".endswith("/package.json") and "node_modules/" not in path]
        contents = {posixpath.dirname(path): read_json(sources, path) for path in paths}
        self.manifests = {folder: {key: it[key] for key in _FIELDS if key in it} for folder, it in contents.items()}
        self.members = {folder: self._members(folder) for folder in self.manifests}
        """For each package, the folders of those that its workspace or its `file:` dependencies name."""

    def places(self, importer: str, specifier: str) -> list[str]:
        """Where a package's name, or a `#name`, may lead, in order."""
        above = [folder for folder in folders_above(importer) if folder in self.manifests]
        if not above:
            return []
        if specifier.startswith("#"):
            targets = _mapped(table(self.manifests[above[0]].get("imports")), specifier)
            return [joined(above[0], target) for target in targets]
        words = specifier.split("/")
        name = "/".join(words[: 2 if specifier.startswith("@") else 1])
        folders = [self.members[folder][name] for folder in above if name in self.members[folder]]
        if (own := self.manifests[above[0]]).get("name") == name and "exports" in own:
            folders.insert(0, above[0])
        return self._inside(folders[0], f".{specifier.removeprefix(name)}") if folders else []

    def entries(self, folder: str) -> list[str]:
        manifest = self.manifests.get(folder, {})
        return [joined(folder, entry) for key in _ENTRY_FIELDS for entry in strings(manifest.get(key))]

    def _inside(self, folder: str, subpath: str) -> list[str]:
        exports = self.manifests[folder].get("exports")
        if exports is None:
            return [joined(folder, subpath), joined(f"{folder}/src".lstrip("/"), subpath)]
        has_subpaths = any(key.startswith(".") for key in table(exports))
        return [joined(folder, target) for target in _mapped(exports if has_subpaths else {".": exports}, subpath)]

    def _members(self, root: str) -> dict[str, str]:
        manifest = self.manifests[root]
        workspaces = manifest.get("workspaces")
        patterns = strings(table(workspaces).get("packages", workspaces)) + self._pnpm_patterns(root)
        wanted = [joined(root, pattern) for pattern in patterns if not pattern.startswith("!")]
        unwanted = [joined(root, pattern[1:]) for pattern in patterns if pattern.startswith("!")]
        folders = [it for it in self.manifests if matches(it, wanted) and not matches(it, unwanted)] if wanted else []
        members = {name: folder for folder in folders for name in strings(self.manifests[folder].get("name"))}
        for key in _DEPENDENCY_FIELDS:
            for name, version in table(manifest.get(key)).items():
                is_local = str(version).startswith(_LOCAL_PROTOCOLS)
                if is_local and (folder := joined(root, version.partition(":")[2])) in self.manifests:
                    members[name] = folder
        return members

    def _pnpm_patterns(self, root: str) -> list[str]:
        if (path := joined(root, "pnpm-workspace.yaml")) in self._sources.files:
            import yaml

            with suppress(yaml.YAMLError, RecursionError, ValueError):
                return strings(table(yaml.safe_load(self._sources.read(path))).get("packages"))
        return []


def matches(folder: str, patterns: list[str]) -> bool:
    """Only `**` spans folders."""
    return any(
        ("**" in pattern or pattern.count("/") == folder.count("/"))
        and (fnmatchcase(folder, pattern) or fnmatchcase(f"{folder}/", pattern))
        for pattern in patterns
    )


def _mapped(mapping: dict[str, object], name: str) -> list[str]:
    match = best_match(mapping, name)
    return [target.replace("*", match[1]) for target in _targets(mapping[match[0]])] if match else []


def _targets(value: object, depth: int = 0) -> Iterator[str]:
    """Those of every condition: projects point at their sources under conditions that they make up."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list) and depth < _MAX_NESTING:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _targets(inner, depth + 1)
