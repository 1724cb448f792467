"""One tree of a workspace, read and written as files."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from orchestrator.errors import ChangeError
from orchestrator.vcs.workspace import EXECUTABLE, FILE, Workspace

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class File(NamedTuple):
    content: bytes
    executable: bool = False


class Tree:
    def __init__(self, workspace: Workspace, tree_id: str) -> None:
        self.id = tree_id
        self.entries = workspace.entries(tree_id)
        self.workspace = workspace

    def read(self, path: str) -> File | None:
        entry = self.entries.get(path)
        return File(self.workspace.content(entry), entry.mode == EXECUTABLE) if entry else None

    def paths_of_mode(self, mode: str) -> frozenset[str]:
        return frozenset(path for path, entry in self.entries.items() if entry.mode == mode)

    def lfs_pointers(self, paths: Iterable[str]) -> frozenset[str]:
        return frozenset(path for path in paths if (self.read(path) or File(b"")).content.startswith(_LFS_POINTER))

    def with_files(self, files: Mapping[str, File | None]) -> str:
        """The id of this tree with the files written and deleted. Raises `ChangeError` unless just those change."""
        self.workspace.store_all(file.content for file in files.values() if file)
        entries = {
            path: file and self.workspace.store(file.content, EXECUTABLE if file.executable else FILE)
            for path, file in files.items()
        }
        result = self.workspace.replace(self.id, entries)
        # Git silently drops what is in the way of a new path, and skips a path that it does not like.
        if unmeant := set(self.workspace.changed(self.id, result)) ^ set(files):
            raise ChangeError(f"Cannot write the change: {min(unmeant)} clashes with another file or folder")
        return result
