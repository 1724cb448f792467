"""One tree of a workspace, as action plans and governance see it."""

from collections.abc import Iterable, Mapping

from orchestrator.changes.actions import File
from orchestrator.changes.governance import Terrain
from orchestrator.changes.workspace import EXECUTABLE, FILE, SUBMODULE, SYMLINK, Workspace
from orchestrator.errors import ChangeError

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Tree:
    def __init__(self, workspace: Workspace, tree_id: str) -> None:
        self.id = tree_id
        self.entries = workspace.entries(tree_id)
        self._workspace = workspace

    def read(self, path: str) -> File | None:
        entry = self.entries.get(path)
        return File(self._workspace.content(entry), entry.mode == EXECUTABLE) if entry else None

    def paths_of_mode(self, mode: str) -> frozenset[str]:
        return frozenset(path for path, entry in self.entries.items() if entry.mode == mode)

    def terrain(self, paths: Iterable[str], read_only: Iterable[str]) -> Terrain:
        """Only `paths` are looked at for LFS pointers."""
        pointers = [path for path in paths if (file := self.read(path)) and file.content.startswith(_LFS_POINTER)]
        return Terrain(
            symlinks=self.paths_of_mode(SYMLINK),
            submodules=self.paths_of_mode(SUBMODULE),
            lfs_files=frozenset(pointers),
            read_only=frozenset(read_only),
        )

    def with_files(self, files: Mapping[str, File | None]) -> str:
        """The id of this tree with the files written and deleted. Raises `ChangeError` unless just those change."""
        entries = {
            path: file and self._workspace.store(file.content, EXECUTABLE if file.executable else FILE)
            for path, file in files.items()
        }
        result = self._workspace.replace(self.id, entries)
        # Git silently drops what is in the way of a new path, and skips a path that it does not like.
        if unmeant := set(self._workspace.changed(self.id, result)) ^ set(files):
            raise ChangeError(f"Cannot write the change: {min(unmeant)} clashes with another file or folder")
        return result
