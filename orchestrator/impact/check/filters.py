"""Files that git converts on their way to the working tree, and that so differ from the commit without an edit.

A filter is a program, and a check runs none. So the working tree's file stands in for the commit's wherever git's
index shows that it was not edited.
"""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import Notice
from orchestrator.git import git
from orchestrator.impact.wording import listed
from orchestrator.index.files import Folder, ListedFile, ListedFiles
from orchestrator.index.scan import MAX_FILE_BYTES

_CONVERTED = ":(exclude,attr:!filter !ident !working-tree-encoding)"
_ENTRY = re.compile(rb"100\d+ \w+ 0\t([^\0]*)\0.*?mtime: (\d+):(\d+).*?size: (\d+)[^\n]*\n", re.DOTALL)


class Converted(NamedTuple):
    unedited: frozenset[str] = frozenset()
    touched: frozenset[str] = frozenset()
    """Of the same size as when git last looked, but saved since."""
    edited: frozenset[str] = frozenset()

    @classmethod
    def find(cls, root: Path, commit: str) -> "Converted":
        # From a subfolder, git misses the attributes that a pathspec asks for.
        top, _, folder = git(root, "rev-parse", "--show-cdup", "--show-prefix").removesuffix(b"\n").partition(b"\n")
        listing = git(root / os.fsdecode(top), "ls-files", "--stage", "--debug", "-z", "--", _CONVERTED)
        entries = [entry for entry in _ENTRY.findall(listing) if entry[0].startswith(folder)]
        if not entries:
            return cls()
        staged = git(root, "diff-index", "--cached", "--name-only", "-z", commit, "--").split(b"\0")
        unedited, touched, edited = set(), set(), set()
        for name, seconds, nanoseconds, size in entries:
            path = os.fsdecode(name.removeprefix(folder))
            with suppress(OSError):
                status = (root / path).lstat()
                saved = divmod(status.st_mtime_ns, 10**9)
                if name in staged or status.st_size % 2**32 != int(size):
                    edited.add(path)
                elif saved[0] == int(seconds) and int(nanoseconds) in (0, saved[1]):
                    unedited.add(path)
                else:
                    touched.add(path)
        return cls(frozenset(unedited), frozenset(touched), frozenset(edited))

    def stand_in(self, committed: ListedFiles) -> tuple[ListedFiles, list[Notice]]:
        """The commit's files with the working tree's put in, and what stays uncertain."""
        folder = Folder(committed.root)
        unknown = [path for path in sorted(self.touched) if _differs(folder, path, committed)]
        entries = committed.entries
        plain = [path for path in [*self.unedited, *unknown] if path in entries and not entries[path].is_link]
        files = committed.changed({path: _as_saved(folder, path) for path in plain}) if plain else committed
        messages = []
        if unknown:
            messages.append(f"Not compared, as git filters it and it was saved since: {listed(unknown)}. Try --staged")
        if self.edited:
            names = listed(sorted(self.edited))
            messages.append(f"Git filters {names}, so a difference may be the filter's. --staged is exact")
        return files, [Notice(code="FILTERED", message=message) for message in messages]


def _differs(folder: Folder, path: str, committed: ListedFiles) -> bool:
    try:
        size = (folder.root / path).stat().st_size
        return size != committed.entries[path].size or folder.read(path) != committed.read(path)
    except (OSError, KeyError):
        return False


def _as_saved(folder: Folder, path: str) -> ListedFile:
    size = (folder.root / path).stat().st_size
    if size > MAX_FILE_BYTES:  # As with Git LFS. The index does not read a file of this size.
        return ListedFile("", size, partial(folder.read, path))
    return ListedFile.in_memory(folder.read(path))
