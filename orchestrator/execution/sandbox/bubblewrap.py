"""Bubblewrap: the machine's files read-only, the private folders empty, and namespaces of its own."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from orchestrator.execution.sandbox.access import Access, Mode

_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_SYSTEM = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
_MOST_LINKS = 40


class Bubblewrap:
    def prefix(self, access: Access, folder: Path, environment: Mapping[str, str]) -> list[str]:
        words = ["bwrap", *_ISOLATION, *(["--share-net"] if access.network else []), *_SYSTEM]
        # A folder sorts before what is in it, so inner mounts go on top.
        for path in sorted(access.modes):
            words += _mount(path, access.modes[path], access.mode_of(path.parent))
        named = [*access.readable, *access.writable, *filter(Path.is_dir, access.hidden)]
        for link in sorted({link for path in named for link in links_on_the_way(path)}):
            if access.mode_of(link.parent) is Mode.HIDDEN:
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


def _mount(path: Path, mode: Mode, around: Mode) -> list[str]:
    name = os.fspath(path)
    if mode is Mode.WRITABLE:
        return ["--bind", name, name]
    if mode is Mode.READABLE:
        return ["--ro-bind", name, name] if around is Mode.HIDDEN else []
    if path.is_dir():
        return ["--tmpfs", name]
    return [] if around is Mode.HIDDEN else ["--ro-bind", os.devnull, name]
