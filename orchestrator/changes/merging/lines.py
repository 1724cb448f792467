"""Merges text line by line. Git goes first, and each of its conflicts is then looked at more closely."""

import re
import tempfile
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from orchestrator.changes.merging.sides import ConflictError, changed_side, one_changed
from orchestrator.git import git

Joiner = Callable[[list[bytes], list[bytes]], list[bytes] | None]
"""Makes one insertion of two that were made at the same place, or gives None."""

# Longer than the markers, and the underlined headings, that a file may hold.
_MARKER_SIZE = 213
_HUNK = re.compile(rb"(?ms)^<{%d} .*?\n(.*?)^\|{%d} .*?\n(.*?)^={%d}\r?\n(.*?)^>{%d} .*?\n" % ((_MARKER_SIZE,) * 4))
_MARKER = re.compile(rb"(?m)^(?:<{7}|>{7}) ")
# Comparing lines takes quadratic time at worst.
_MAX_HUNK_LINES = 2_000
_COUNTS_OF_CONFLICTS = range(128)


class LineEdit(NamedTuple):
    """Replaces the base's lines from `start` up to `end`."""

    start: int
    end: int
    lines: list[bytes]

    @property
    def is_insertion(self) -> bool:
        return self.start == self.end


def merge_lines(base: bytes, ours: bytes, theirs: bytes, join: Joiner | None = None) -> bytes:
    """Raises `ConflictError`. Without `join`, lines that were added next to the other side's edit are a conflict."""
    if one_changed(base, ours, theirs):
        return changed_side(base, ours, theirs)
    # A piece of a file may end in the middle of a line.
    merged = _git_merge(base + b"\n", ours + b"\n", theirs + b"\n", f"--marker-size={_MARKER_SIZE}")
    return _HUNK.sub(lambda hunk: _merge_hunk(hunk[2], hunk[1], hunk[3], join), merged)[:-1]


def with_markers(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """The file as `git merge` would leave it."""
    return _git_merge(base, ours, theirs)


def count_markers(content: bytes) -> int:
    return len(_MARKER.findall(content))


def _git_merge(base: bytes, ours: bytes, theirs: bytes, *options: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="volks-") as scratch:
        versions = {"target": ours, "base": base, "incoming": theirs}
        for name, content in versions.items():
            Path(scratch, name).write_bytes(content)
        return git(Path(scratch), "merge-file", "--stdout", "--diff3", *options, *versions, ok=_COUNTS_OF_CONFLICTS)


def _merge_hunk(base: bytes, ours: bytes, theirs: bytes, join: Joiner | None) -> bytes:
    lines = base.splitlines(keepends=True)
    edits = _edits(lines, ours)
    edits += [edit for edit in _edits(lines, theirs) if edit not in edits]
    accepted: list[LineEdit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        last = accepted[-1] if accepted else None
        if not last or last.end < edit.start:
            accepted.append(edit)
        elif last.end > edit.start:
            raise ConflictError("both changed the same lines")
        elif last.is_insertion and edit.is_insertion:
            accepted[-1] = last._replace(lines=_joined(last.lines, edit.lines, join))
        elif (last.is_insertion or edit.is_insertion) and not (join and last.lines and edit.lines):
            raise ConflictError("one added lines next to those that the other changed")
        else:
            accepted.append(edit)
    for edit in reversed(accepted):
        lines[edit.start : edit.end] = edit.lines
    return b"".join(lines)


def _edits(base: list[bytes], side: bytes) -> list[LineEdit]:
    lines = side.splitlines(keepends=True)
    if base and max(len(base), len(lines)) > _MAX_HUNK_LINES:
        raise ConflictError("both changed the same lines")
    opcodes = SequenceMatcher(None, base, lines, autojunk=False).get_opcodes()
    return [LineEdit(start, end, lines[first:last]) for kind, start, end, first, last in opcodes if kind != "equal"]


def _joined(ours: list[bytes], theirs: list[bytes], join: Joiner | None) -> list[bytes]:
    lines = join(ours, theirs) if join else None
    if lines is None:
        raise ConflictError("both added different lines at the same place")
    return lines
