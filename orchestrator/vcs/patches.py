"""Joins and narrows git's patches, so that they are quicker to apply."""

import os
import re
from collections.abc import Iterable, Iterator

_FILE_START = re.compile(rb"\n(?=diff --git )")
_FILE_HEADER = re.compile(rb"\ndiff --git .*")
_PLAIN_EDIT = re.compile(rb"diff --git a/(.*) b/\1\nindex \w+\.\.\w+ 100\d+\n")


def joined(patches: Iterable[bytes]) -> Iterator[bytes]:
    """As few as can be. Git misapplies some pairs of changes to one file, so those stay apart."""
    group: list[bytes] = []
    files: set[bytes] = set()
    for patch in patches:
        own = set(_FILE_HEADER.findall(b"\n" + patch))
        if files & own:
            yield b"".join(group)
            group, files = [], set()
        group.append(patch)
        files |= own
    yield b"".join(group)


def narrowed(patches: Iterable[bytes], paths: Iterable[str]) -> list[bytes]:
    """For whoever reads only `paths`. Other files keep their content, unless one is made, deleted or given a mode."""
    files = [[part + b"\n" for part in _FILE_START.split(patch.removesuffix(b"\n"))] for patch in patches if patch]
    wanted = set(map(os.fsencode, paths))
    needed = {_header(part) for parts in files for part in parts if not _is_edit_beside(part, wanted)}
    return [b"".join(part for part in parts if _header(part) in needed) for parts in files]


def _header(part: bytes) -> bytes:
    return part[: part.index(b"\n")]


def _is_edit_beside(part: bytes, wanted: set[bytes]) -> bool:
    edit = _PLAIN_EDIT.match(part)
    return edit is not None and edit[1] not in wanted
