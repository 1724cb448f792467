"""A file as the YAML text in it, and all that must be put back around that text."""

import codecs
import re
from dataclasses import dataclass, replace

from orchestrator.errors import ChangeError

MAX_BYTES = 2_000_000
_PAGE_SUFFIXES = (".md", ".markdown", ".mkd", ".mkdn", ".mkdown", ".html", ".htm", ".adoc", ".textile")
_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_OPENING = re.compile(r"---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?$", re.MULTILINE)


def is_page(path: str) -> bool:
    return path.lower().endswith(_PAGE_SUFFIXES)


@dataclass(frozen=True)
class YamlFile:
    """`text` is a whole YAML file, or the front matter of a page with `head` before it and `tail` after it."""

    path: str
    mark: bytes
    encoding: str
    newline: str
    head: str
    text: str
    tail: str

    @classmethod
    def read(cls, path: str, data: bytes) -> "YamlFile":
        if len(data) > MAX_BYTES:
            raise ChangeError(f"{path} is larger than {MAX_BYTES:,} bytes")
        mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
        try:
            text = data[len(mark) :].decode(encoding)
        except UnicodeDecodeError:
            encoding = "cp1252"
            text = data[len(mark) :].decode(encoding, "surrogateescape")
        newline = max(("\n", "\r\n", "\r"), key=re.findall(r"\r\n?|\n", text).count)
        if not is_page(path):
            return cls(path, mark, encoding, newline, "", text, "")
        if newline == "\r":
            raise ChangeError(f"{path} ends its lines with CR alone, so Jekyll finds no front matter in it")
        if not (opening := _OPENING.match(text)):
            return cls(path, mark, encoding, newline, f"---{newline}", "", f"---{newline}{text}")
        if not (closing := _CLOSING.search(text, opening.end())):
            raise ChangeError(f"{path}, line 1: the front matter has no closing ---")
        start, end = opening.end(), closing.start()
        return cls(path, mark, encoding, newline, text[:start], text[start:end], text[end:])

    @property
    def body(self) -> str:
        """What follows the front matter, with LF line ends."""
        return self.tail.partition("\n")[2].replace("\r\n", "\n")

    def with_body(self, body: str) -> "YamlFile":
        fence = self.tail.partition("\n")[0].rstrip("\r")
        return replace(self, tail=f"{fence}\n{body}".replace("\n", self.newline))

    def to_bytes(self) -> bytes:
        try:
            return self.mark + (self.head + self.text + self.tail).encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError:
            raise ChangeError(f"{self.path} is saved as {self.encoding}, which cannot hold the new text") from None
