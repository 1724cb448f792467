"""Files that git stores, read without a checkout."""

import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from orchestrator.git import Objects
from orchestrator.index.files import ListedFile
from orchestrator.index.scan import DIGEST_LENGTH, MAX_FILE_BYTES, content_digest, last_scan, read_file

_SHA1_LENGTH = 40


class GitFiles:
    """An object costs far more to open than a file, so `work_tree` serves wherever it has the very same content."""

    def __init__(self, objects: Objects, work_tree: Path | None) -> None:
        self._objects, self._work_tree = objects, work_tree
        self._sizes: dict[str, int] = {}
        """By digest."""

    def files(self, entries: Mapping[str, tuple[str, str]]) -> dict[str, ListedFile]:
        """`entries` gives each path's mode and object id."""
        self._find_sizes(object_id for _, object_id in entries.values())
        return {path: self._file(path, mode, object_id) for path, (mode, object_id) in entries.items()}

    def _find_sizes(self, object_ids: Iterable[str]) -> None:
        if self._work_tree and not self._sizes:
            self._sizes = {file.digest: file.size for file in last_scan(self._work_tree).files.values()}
        unknown = [object_id for object_id in object_ids if object_id[:DIGEST_LENGTH] not in self._sizes]
        if len(unknown) < len(self._sizes):  # Then they are what was changed, and will be compared.
            self._objects.expect(unknown)
        for object_id, size in zip(unknown, self._objects.sizes(unknown), strict=True):
            self._sizes[object_id[:DIGEST_LENGTH]] = size

    def _file(self, path: str, mode: str, object_id: str) -> ListedFile:
        digest = object_id[:DIGEST_LENGTH]
        size = self._sizes[digest]
        if len(object_id) != _SHA1_LENGTH and size <= MAX_FILE_BYTES:
            digest = content_digest(self._objects.read(object_id))
        read = partial(self._read, path, object_id, digest, size)
        return ListedFile(digest, size, read, mode == "100755", mode == "120000")

    def _read(self, path: str, object_id: str, digest: str, size: int) -> bytes:
        if self._work_tree:
            with suppress(OSError):
                status = os.lstat(f"{self._work_tree}{os.sep}{path}")
                if stat.S_ISREG(status.st_mode) and status.st_size == size:
                    content = read_file(self._work_tree, path)
                    if content_digest(content) == digest:
                        return content
        return self._objects.read(object_id)
