"""Which folder an import path means, by the repository's `go.mod` files."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property

from orchestrator.index.language import Sources, folders_above
from orchestrator.index.resolution.paths import joined
from orchestrator.languages.go.runners import MANIFEST, MODULE_PATH
from orchestrator.text import decode_text

_REPLACED = re.compile(r'(?m)^\s*(?:replace\s+)?"?([^\s"]+)"?(?:[ \t]+v\S+)?[ \t]*=>[ \t]*"?(\.[^\s"]*)')


class Packages:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @cached_property
    def modules(self) -> dict[str, str]:
        """Folder -> module path."""
        declared = {folder: MODULE_PATH.search(text) for folder, text in self._manifests.items()}
        return {folder: found[1] for folder, found in declared.items() if found}

    @cached_property
    def roots(self) -> dict[str, list[str]]:
        """Module path -> its folders. All of the repository's modules see each other, as in a workspace."""
        roots: dict[str, list[str]] = defaultdict(list)
        for folder, name in self.modules.items():
            roots[name].append(folder)
        for folder, text in self._manifests.items():
            for name, replacement in _REPLACED.findall(text):
                roots[name].append(joined(folder, replacement))
        return dict(roots)

    @cached_property
    def files(self) -> dict[str, list[str]]:
        """By folder."""
        files: dict[str, list[str]] = defaultdict(list)
        for path, file in self._sources.files.items():
            if file.language == "go":
                files[posixpath.dirname(path)].append(path)
        return dict(files)

    def folder(self, importer: str, name: str) -> str | None:
        """None for a package of another project. Of several modules with one path, the importer's own wins."""
        for prefix in (name, *folders_above(name)):
            if roots := self.roots.get(prefix):
                root = next((folder for folder in folders_above(importer) if folder in roots), roots[0])
                return joined(root, name[len(prefix) + 1 :])
        return None

    def import_path(self, path: str) -> str:
        """That of a file's package. Outside any module, its folder."""
        folder = posixpath.dirname(path)
        root = next((above for above in folders_above(path) if above in self.modules), None)
        return folder if root is None else joined(self.modules[root], folder[len(root) :].lstrip("/"))

    def unnamed(self) -> list[str]:
        """The `go.mod` files without a module path. One with no Go below it only keeps its folder out of a module."""
        with_code = {above for paths in self.files.values() for above in folders_above(paths[0])}
        return [posixpath.join(it, MANIFEST) for it in self._manifests if it in with_code and it not in self.modules]

    @cached_property
    def _manifests(self) -> dict[str, str]:
        paths = [path for path in self._sources.files if posixpath.basename(path) == MANIFEST]
        return {posixpath.dirname(path): decode_text(self._sources.read(path)) for path in paths}
