"""Bubblewrap: the machine's files read-only, the private folders empty, and namespaces of its own."""

import os
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from pathlib import Path

from orchestrator.execution.sandbox.access import Access

_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_SYSTEM = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
_MOST_LINKS = 40


class Mode(Enum):
    READABLE = auto()
    HIDDEN = auto()
    WRITABLE = auto()


class Bubblewrap:
    def prefix(self, access: Access, folder: Path, environment: Mapping[str, str]) -> list[str]:
        words = ["bwrap", *_ISOLATION, *(["--share-net"] if access.network else []), *_SYSTEM]
        modes = _modes(access)
        # A folder sorts before what is in it, so inner mounts go on top.
        for path in sorted(modes):
            words += _mount(path, modes[path], _mode_around(path, modes))
        named = [*access.readable, *access.writable, *filter(Path.is_dir, access.hidden)]
        for link in sorted({link for path in named for link in links_on_the_way(path)}):
            if _mode_around(link, modes) is Mode.HIDDEN:
                words += ["--symlink", os.fspath(link.readlink()), os.fspath(link)]
        return [*words, "--setenv", "TMPDIR", "/tmp", "--chdir", os.fspath(folder), "--"]


def links_on_the_way(path: Path) -> Iterator[Path]:
    """The symbolic links that opening `path` would follow, each by its real place."""
    for _ in range(_MOST_LINKS):
        link = next((part for part in [*reversed(path.parents), path] if os.path.islink(part)), None)  # noqa: PTH114
        if not link:
            return
        yield link
        path = Path(os.path.normpath(link.parent / link.readlink() / path.relative_to(link)))


def _modes(access: Access) -> dict[Path, Mode]:
    modes = {}
    kinds = {Mode.READABLE: access.readable, Mode.HIDDEN: access.hidden, Mode.WRITABLE: access.writable}
    for mode, paths in kinds.items():
        for path in filter(os.path.exists, paths):
            modes[path.resolve()] = mode
    # A user without a home of their own may have / for one.
    modes.pop(Path("/"), None)
    return modes


def _mode_around(path: Path, modes: Mapping[Path, Mode]) -> Mode:
    return next((modes[folder] for folder in path.parents if folder in modes), Mode.READABLE)


def _mount(path: Path, mode: Mode, around: Mode) -> list[str]:
    name = os.fspath(path)
    if mode is Mode.WRITABLE:
        return ["--bind", name, name]
    if mode is Mode.READABLE:
        return ["--ro-bind", name, name] if around is Mode.HIDDEN else []
    if path.is_dir():
        return ["--tmpfs", name]
    return [] if around is Mode.HIDDEN else ["--ro-bind", os.devnull, name]
