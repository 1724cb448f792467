"""Merges three versions of one file, however each was saved."""

from typing import NamedTuple

from orchestrator.changes.merging.definitions import defined_twice, merge_definitions
from orchestrator.changes.merging.grammar import Grammar
from orchestrator.changes.merging.insertions import joiner_for
from orchestrator.changes.merging.lines import count_markers, merge_lines
from orchestrator.changes.merging.sides import ConflictError, changed_side, one_changed
from orchestrator.errors import ChangeError
from orchestrator.index.languages import NAMES, part_of
from orchestrator.text import Decoded, decode

MAX_PARSED_BYTES = 2_000_000


class SavedText(NamedTuple):
    """A text in UTF-8 whose every line ends in LF, and how it was really saved."""

    text: bytes
    encoding: Decoded
    has_crlf: bool
    ends_in_newline: bool

    @classmethod
    def read(cls, content: bytes) -> "SavedText":
        decoded = decode(content)
        text = decoded.text.encode()
        if b"\0" in text:
            raise ConflictError("both changed a file that is not text")
        has_crlf = text.count(b"\r\n") == text.count(b"\n") > 0
        text = text.replace(b"\r\n", b"\n") if has_crlf else text
        ends_in_newline = text.endswith(b"\n") or not text
        return cls(text if ends_in_newline else text + b"\n", decoded._replace(text=""), has_crlf, ends_in_newline)

    def content(self) -> bytes:
        text = self.text if self.ends_in_newline else self.text.removesuffix(b"\n")
        text = text.replace(b"\n", b"\r\n") if self.has_crlf else text
        try:
            return self.encoding.encode(text.decode(), "it")
        except ChangeError as error:
            raise ConflictError(str(error)) from None


def merge_file(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Raises `ConflictError`. `base` is empty for a file that both sides added."""
    if one_changed(base, ours, theirs):
        return changed_side(base, ours, theirs)
    old, mine, other = SavedText.read(base), SavedText.read(ours), SavedText.read(theirs)
    return SavedText(
        _merge_text(path, old.text, mine.text, other.text),
        changed_side(old.encoding, mine.encoding, other.encoding),
        changed_side(old.has_crlf, mine.has_crlf, other.has_crlf),
        changed_side(old.ends_in_newline, mine.ends_in_newline, other.ends_in_newline),
    ).content()


def unresolved(path: str, resolved: bytes, sides: list[bytes]) -> str | None:
    """Why `resolved` does not settle a conflict between `sides`."""
    if count_markers(resolved) > max(map(count_markers, sides)):
        return "conflict markers are left"
    grammar = _grammar_for(path, resolved)
    if not grammar:
        return None
    doubled = defined_twice(resolved, grammar).difference(*(defined_twice(side, grammar) for side in sides))
    return f"{min(doubled)} is defined twice" if doubled else None


def _merge_text(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    if one_changed(base, ours, theirs):
        return changed_side(base, ours, theirs)
    grammar = _grammar_for(path, max(base, ours, theirs, key=len))
    if not grammar:
        # Two whole files are not two insertions into one.
        return merge_lines(base, ours, theirs, joiner_for(path) if base else None)
    try:
        return merge_definitions(base, ours, theirs, grammar)
    except RecursionError:
        return merge_lines(base, ours, theirs)


def _grammar_for(path: str, content: bytes) -> Grammar | None:
    if len(content) > MAX_PARSED_BYTES:
        return None
    grammars: list[Grammar] = [part_of(name, "merging") for name in NAMES]
    return next((grammar for grammar in grammars if path.lower().endswith(grammar.suffixes)), None)
