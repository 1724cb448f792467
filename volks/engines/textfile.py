"""A file's text, and the way back to bytes that keeps how it was saved."""

from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Self

from orchestrator.errors import ChangeError
from orchestrator.index.languages import conventions_of, is_source
from orchestrator.text import LINE_END, Decoded, decode, with_lf


@dataclass(frozen=True)
class TextFile:
    path: str
    saved: Decoded = Decoded("")

    @classmethod
    def decode(cls, path: str, data: bytes) -> Self:
        """Raises `ChangeError` for a binary file."""
        saved = conventions_of(path).decode(data) if is_source(path) else decode(data)
        if "\0" in saved.text or saved.encode(saved.text, path) != data:
            raise ChangeError(f"{path} is not a text file")
        return cls(path, saved)

    @property
    def text(self) -> str:
        """With LF for every line end."""
        return with_lf(self.saved.text)

    def encode(self, text: str) -> bytes:
        """Unchanged lines keep their ends, and new ones get the file's usual end. Raises `ChangeError`."""
        old_ends = LINE_END.findall(self.saved.text)
        usual = Counter(old_ends or ["\n"]).most_common(1)[0][0]
        *lines, last = text.split("\n")
        ends = [usual] * len(lines)
        if len(set(old_ends)) > 1:
            for old, new, size in SequenceMatcher(None, self.text.split("\n")[:-1], lines).get_matching_blocks():
                ends[new : new + size] = old_ends[old : old + size]
        ended = "".join(line + end for line, end in zip(lines, ends, strict=True))
        return self.saved.encode(ended + last, self.path)
