"""A folder that is asked about again and again, and is scanned only after the kernel has reported a change.

Linux queues the report before the change's system call returns, so no answer is stale. Other systems report late, and
a network file system misses other machines' changes: there, every question scans.
"""

import ctypes
import os
import struct
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from orchestrator.errors import VolksError
from orchestrator.git import git, git_text
from orchestrator.index.files import Folder
from orchestrator.index.language import folders_above
from orchestrator.index.scan import Scan

_MIN_FILES = 500
"""Fewer are scanned in a few milliseconds."""
_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "bcachefs", "tmpfs", "overlay"})

# From <sys/inotify.h>: a file is modified, has its attributes changed, is closed after writing, is moved out or in, or
# is created or deleted; or the folder itself is deleted or moved.
_CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
_OF_A_FOLDER = 0x40000000
_EVENT = struct.Struct("iIII")


class WatchedFolder(Folder):
    def __init__(self, root: Path | str) -> None:
        super().__init__(root)
        self._lock = threading.Lock()
        self._latest: Scan | None = None
        self._watch: _Watch | None = None
        self._can_watch = sys.platform == "linux"

    def scan(self, previous: Scan | None = None) -> Scan:
        with self._lock:
            has_changed = not self._watch or self._watch.has_changed()
            if self._latest and not has_changed:
                return self._latest
            latest, self._latest = self._latest or previous, None
            if self._can_watch and latest and len(latest.files) >= _MIN_FILES:
                self._keep_watching()  # Before the scan, so that nothing can fall between the two.
            self._latest = super().scan(latest)
            return self._latest

    def _keep_watching(self) -> None:
        if self._watch and self._watch.is_complete:
            return
        self._watch = None
        try:
            self._watch = _Watch(self.root)
        except (FileNotFoundError, NotADirectoryError):
            pass  # A folder went away meanwhile. The next scan tries again.
        except (OSError, VolksError):  # No git repository, no local disk, or more folders than the kernel allows.
            self._can_watch = False


class _Watch:
    """On each folder that git does not ignore, and on the files that tell git what to ignore."""

    def __init__(self, root: Path) -> None:
        self.is_complete = True
        """False once there may be a folder that it does not cover."""
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._events = _checked(self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))
        weakref.finalize(self, os.close, self._events)
        self._root = root
        self._rules = [root, *_rule_files(root)]
        self._stamps = [*map(_stamp, self._rules)]
        self._device = root.stat().st_dev if _is_on_a_local_disk(root) else None
        self._add_folders()

    def has_changed(self) -> bool:
        """Since the last call."""
        has_events = False
        for mask, name in self._read():
            has_events = True
            # An event with no name is about a watched folder itself, or says that events were lost.
            if mask & _OF_A_FOLDER or name in (b"", b".gitignore", b".git"):
                self.is_complete = False
        stamps = [*map(_stamp, self._rules)]
        if stamps != self._stamps:
            self.is_complete = False
        return has_events or not self.is_complete

    def _add_folders(self) -> None:
        """Level by level, each before it is listed."""
        tracked = os.fsdecode(git(self._root, "ls-files", "-z")).split("\0")[:-1]
        if not tracked:  # As in a folder that an enclosing repository ignores.
            raise VolksError(f"git tracks no file of {self._root}")
        with_tracked = {folder for path in tracked for folder in folders_above(path)}
        level = ["."]
        while level:
            inner = [name for folder in level for name in self._add_folder(folder)]
            ignored = _ignored(self._root, [name for name in inner if name not in with_tracked])
            level = [name for name in inner if name not in ignored]

    def _add_folder(self, folder: str) -> list[str]:
        """Returns the folders inside it."""
        path = f"{self._root}/{folder}"
        self._add(path)
        if os.lstat(path).st_dev != self._device:
            raise VolksError(f"{path} is not on a local disk")
        with os.scandir(path) as listing:
            entries = [entry for entry in listing if entry.name != ".git"]
        inner = []
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                inner.append(f"{folder}/{entry.name}".removeprefix("./"))
            elif entry.is_file(follow_symlinks=False) and entry.stat().st_nlink > 1:
                self._add(entry.path)  # A change through its other name is not reported to this folder.
        return inner

    def _add(self, path: str) -> None:
        _checked(self._libc.inotify_add_watch(self._events, os.fsencode(path), _CHANGES))

    def _read(self) -> Iterator[tuple[int, bytes]]:
        with suppress(BlockingIOError):
            while data := os.read(self._events, 2**16):
                end = 0
                while end < len(data):
                    _, mask, _, length = _EVENT.unpack_from(data, end)
                    start = end + _EVENT.size
                    end = start + length
                    yield mask, data[start:end].rstrip(b"\0")


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _ignored(root: Path, folders: Iterable[str]) -> set[str]:
    names = b"".join(os.fsencode(f"./{folder}\0") for folder in folders)
    found = git(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=names, ok=(0, 1)) if names else b""
    return {name.removeprefix("./") for name in os.fsdecode(found).split("\0")}


def _rule_files(root: Path) -> list[Path]:
    """Those outside the watched folders that decide which files git lists. Some do not exist."""
    own = [git_text(root, "rev-parse", "--git-path", name) for name in ("index", "info/exclude", "config")]
    personal = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    configured = os.fsdecode(git(root, "config", "--type=path", "core.excludesFile", ok=(0, 1))).splitlines()
    around = [folder / ".gitignore" for folder in root.parents]
    personal_files = [personal / "ignore", personal / "config", Path.home() / ".gitconfig"]
    return [*(root / name for name in own + configured), *around, *personal_files]


def _stamp(path: Path) -> tuple[int, ...] | None:
    """A folder's tells only whether it is still the same folder."""
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_ino,) if path.is_dir() else (status.st_ino, status.st_size, status.st_ctime_ns)


def _is_on_a_local_disk(root: Path) -> bool:
    around = [each for each in psutil.disk_partitions(all=True) if root.is_relative_to(each.mountpoint)]
    innermost = max(reversed(around), key=lambda each: len(each.mountpoint), default=None)
    return innermost is not None and innermost.fstype in _LOCAL_FILE_SYSTEMS
