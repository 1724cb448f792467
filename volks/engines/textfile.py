"""A file's text, and the way back to bytes that keeps how it was saved."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Self

from orchestrator.errors import ChangeError
from orchestrator.index.python import syntax as python

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKED_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class TextFile:
    path: str
    saved: str = ""
    """The text with its own line ends."""
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def decode(cls, path: str, data: bytes) -> Self:
        """Raises `ChangeError` for a binary file."""
        marked = next((name for name in _MARKED_ENCODINGS if data.startswith(codecs.encode("\ufeff", name))), None)
        mark = "\ufeff".encode(marked) if marked else b""
        declared = python.decode(data)[1] if path.endswith((".py", ".pyi")) else "utf-8"
        for encoding in [marked] if marked else [declared, "cp1252", "latin-1"]:
            with suppress(UnicodeError):
                saved = data[len(mark) :].decode(encoding)
                if "\0" not in saved and mark + saved.encode(encoding) == data:
                    return cls(path, saved, encoding, mark)
        raise ChangeError(f"{path} is not a text file")

    @property
    def text(self) -> str:
        """With LF for every line end."""
        return _LINE_END.sub("\n", self.saved)

    def encode(self, text: str) -> bytes:
        """Unchanged lines keep their ends, and new ones get the file's usual end. Raises `ChangeError`."""
        old_ends = _LINE_END.findall(self.saved)
        usual = Counter(old_ends or ["\n"]).most_common(1)[0][0]
        *lines, last = text.split("\n")
        ends = [usual] * len(lines)
        if len(set(old_ends)) > 1:
            for old, new, size in SequenceMatcher(None, self.text.split("\n")[:-1], lines).get_matching_blocks():
                ends[new : new + size] = old_ends[old : old + size]
        try:
            return self.mark + "".join([*map(str.__add__, lines, ends), last]).encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise ChangeError(f"{self.path} is saved as {self.encoding}, which has no {character!r}") from None
