"""Joins, narrows and reads git's patches, so that they are quicker to apply."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_FILE_START = re.compile(rb"\n(?=diff --git )")
_FILE_HEADER = re.compile(rb"\ndiff --git .*")
_PLAIN_EDIT = re.compile(rb"diff --git a/(.*) b/\1\nindex (\w+)\.\.(\w+) (100\d+)\n")
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? .*\n((?:[-+ \\].*\n)*)", re.MULTILINE)
# A backslash starts git's remark that the line before it has no line end.
_NEW_LINE = re.compile(rb"^[+ ](.*)\n(\\)?", re.MULTILINE)


class TextEdit(NamedTuple):
    """A change to the lines of a file that keeps its path and its mode."""

    path: str
    mode: str
    old_id: str
    new_id: str
    hunks: bytes

    def applied_to(self, old: bytes) -> bytes:
        """`old` is the content `old_id`, so no hunk has to be searched for."""
        old_lines, new_lines, done = io.BytesIO(old).readlines(), [], 0
        for first, count, body in _HUNK.findall(self.hunks):
            start = int(first) if count == b"0" else int(first) - 1
            new_lines += old_lines[done:start]
            new_lines += [text if is_unended else text + b"\n" for text, is_unended in _NEW_LINE.findall(body)]
            done = start + int(count or 1)
        return b"".join(new_lines + old_lines[done:])


def text_edits(patch: bytes) -> list[TextEdit]:
    """Empty if the patch does anything else."""
    edits = []
    for part in _parts(patch):
        header = _PLAIN_EDIT.match(part)
        if not header or not part.startswith(b"--- ", header.end()):
            return []
        path, old_id, new_id, mode = map(os.fsdecode, header.groups())
        edits.append(TextEdit(path, mode, old_id, new_id, part[header.end() :]))
    return edits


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
    files = [_parts(patch) for patch in patches if patch]
    wanted = set(map(os.fsencode, paths))
    needed = {_header(part) for parts in files for part in parts if not _is_edit_beside(part, wanted)}
    return [b"".join(part for part in parts if _header(part) in needed) for parts in files]


def _parts(patch: bytes) -> list[bytes]:
    """One for each file."""
    return [part + b"\n" for part in _FILE_START.split(patch.removesuffix(b"\n"))]


def _header(part: bytes) -> bytes:
    return part[: part.index(b"\n")]


def _is_edit_beside(part: bytes, wanted: set[bytes]) -> bool:
    edit = _PLAIN_EDIT.match(part)
    return edit is not None and edit[1] not in wanted
