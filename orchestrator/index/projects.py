"""Finds the projects of a repository by their manifests, such as `go.mod`."""

import os
import posixpath
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from orchestrator.index.conventions import Suite
from orchestrator.index.language import folders_above
from orchestrator.index.languages import all_toolchains
from orchestrator.text import decode_text

Read = Callable[[str], bytes]
"""Gives a file's content by its path from the repository's root, and nothing for a file that does not exist."""

Project = TypeVar("Project")

_MAX_DEPTH = 3
_PARTS_OF_A_PROJECT = ("src", "test", "tests")


def reader_in(root: Path) -> Read:
    return lambda path: (root / path).read_bytes() if (root / path).is_file() else b""


def manifest_text(read: Read, folder: str, name: str) -> str:
    return decode_text(read(posixpath.join(folder, name)))


def projects_above(read: Read, path: str, *manifests: str) -> list[str]:
    """The folders around `path` that hold one of the manifests, innermost first."""
    return [folder for folder in folders_above(path) if any(read(posixpath.join(folder, it)) for it in manifests)]


def nearest_project(read: Read, path: str, manifest: str) -> str | None:
    return next((folder for folder in folders_above(path) if read(posixpath.join(folder, manifest))), None)


def manifests_in(root: Path, names: Collection[str]) -> list[str]:
    """Those near the top, outermost first. Those of dependencies and of test data are left out."""
    toolchains = all_toolchains()
    skipped = {*_PARTS_OF_A_PROJECT, *toolchains.package_folders, *toolchains.other_folders}
    found = []
    for folder, subfolders, files in os.walk(root):
        place = Path(folder).relative_to(root)
        found += [(place / name).as_posix() for name in names if name in files]
        searched = (name for name in subfolders if name not in skipped and not name.startswith((".", "_")))
        subfolders[:] = sorted(searched) if len(place.parts) < _MAX_DEPTH else []
    return found


def by_project(
    read: Read, paths: Iterable[str], project_of: Callable[[Read, str], Project | None]
) -> dict[Project, list[str]]:
    """Without the files that belong to none."""
    groups: dict[Project, list[str]] = {}
    for path in paths:
        project = project_of(read, path)
        if project is not None:
            groups.setdefault(project, []).append(path)
    return groups


def suites_of(
    root: Path, test_files: Sequence[str], manifests: Collection[str], suite_of: Callable[[Read, str], Suite | None]
) -> list[Suite]:
    """Those that run the files. Without any file, those of all the projects that have one of the manifests."""
    read = reader_in(root)
    if not test_files:
        return list(by_project(read, manifests_in(root, manifests), suite_of))
    return [suite._replace(files=files) for suite, files in by_project(read, test_files, suite_of).items()]
