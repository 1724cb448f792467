"""Finds the projects of a repository by their manifests, such as `go.mod`."""

import os
import posixpath
from collections.abc import Callable, Collection
from pathlib import Path

from orchestrator.index.language import folders_above
from orchestrator.text import decode_text

Read = Callable[[str], bytes]
"""Gives a file's content by its path from the repository's root, and nothing for a file that does not exist."""

_MAX_DEPTH = 3
_NOT_PROJECTS = frozenset({"node_modules", "vendor", "target", "build", "testdata", "tests", "test", "src"})


def reader_in(root: Path) -> Read:
    return lambda path: (root / path).read_bytes() if (root / path).is_file() else b""


def manifest_text(read: Read, folder: str, name: str) -> str:
    return decode_text(read(posixpath.join(folder, name)))


def projects_above(read: Read, path: str, *manifests: str) -> list[str]:
    """The folders around `path` that hold one of the manifests, innermost first."""
    return [folder for folder in folders_above(path) if any(read(posixpath.join(folder, it)) for it in manifests)]


def manifests_in(root: Path, names: Collection[str]) -> list[str]:
    """Those near the top, outermost first. Those of dependencies and of test data are left out."""
    found = []
    for folder, subfolders, files in os.walk(root):
        place = Path(folder).relative_to(root)
        found += [(place / name).as_posix() for name in names if name in files]
        searched = (name for name in subfolders if name not in _NOT_PROJECTS and not name.startswith((".", "_")))
        subfolders[:] = sorted(searched) if len(place.parts) < _MAX_DEPTH else []
    return found
