"""When two insertions at one place are both kept, in a file whose syntax is not known."""

import re
from itertools import takewhile
from pathlib import PurePosixPath

from orchestrator.changes.merging.lines import Joiner

_PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc")
_PROSE_NAMES = ("change", "news", "history", "authors", "contributors", "readme", "todo")
_SETTINGS_SUFFIXES = (".toml", ".yaml", ".yml", ".ini", ".cfg")
# What a line names: a key, a requirement, or a declaration up to its parameters.
_SUBJECT = re.compile(rb"""[\s"'-]*([\w.*/\[][^=:(<>~!{"'\n]*)""")


def joiner_for(path: str) -> Joiner:
    name = PurePosixPath(path.lower())
    if name.suffix in _PROSE_SUFFIXES or (name.suffix in ("", ".txt") and name.stem.startswith(_PROSE_NAMES)):
        return _join_prose
    return _join_settings if name.suffix in _SETTINGS_SUFFIXES else _join_declarations


def _join_prose(ours: list[bytes], theirs: list[bytes]) -> list[bytes]:
    """A heading that both added above their entries is kept once."""
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
    if not b"".join(ours[:shared]).strip() or any(line.startswith(b"```") for line in ours[:shared]):
        return ours + theirs
    ends_alike = ours[-1:] == theirs[-1:] == [b"\n"] and shared < min(len(ours), len(theirs))
    return (ours[:-1] if ends_alike else ours) + theirs[shared:]


def _join_settings(ours: list[bytes], theirs: list[bytes]) -> list[bytes] | None:
    """Keys of one level. A new section must not take in the keys that the other side added."""
    opens_section = any(line.startswith(b"[") for line in ours)
    if opens_section and not b"".join(theirs).lstrip().startswith(b"["):
        return None
    if _indentation(ours) != _indentation(theirs) or _depth(ours) < _indentation(ours):
        return None
    return None if _subjects(ours) & _subjects(theirs) else ours + theirs


def _join_declarations(ours: list[bytes], theirs: list[bytes]) -> list[bytes] | None:
    """Indented lines may be statements, whose order matters."""
    if _indentation(ours) or _indentation(theirs) or _subjects(ours) & _subjects(theirs):
        return None
    return ours + theirs


def _indentations(lines: list[bytes]) -> list[int]:
    return [len(line) - len(line.lstrip()) for line in lines if line.strip()] or [0]


def _indentation(lines: list[bytes]) -> int:
    return _indentations(lines)[0]


def _depth(lines: list[bytes]) -> int:
    return min(_indentations(lines))


def _subjects(lines: list[bytes]) -> set[bytes]:
    depth = _depth(lines)
    outermost = [line for line in lines if not line[depth : depth + 1].isspace()]
    return {found[1].strip().lower() for found in map(_SUBJECT.match, outermost) if found}
