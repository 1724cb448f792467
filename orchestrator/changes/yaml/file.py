"""A file as the YAML text in it, and all that must be put back around that text."""

import re
from dataclasses import dataclass, replace

from orchestrator.errors import ChangeError
from orchestrator.text import LINE_END, Decoded, decode

MAX_BYTES = 2_000_000
_PAGE_SUFFIXES = (".md", ".markdown", ".mkd", ".mkdn", ".mkdown", ".html", ".htm", ".adoc", ".textile")
_OPENING = re.compile(r"---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?$", re.MULTILINE)


def is_page(path: str) -> bool:
    return path.lower().endswith(_PAGE_SUFFIXES)


@dataclass(frozen=True)
class YamlFile:
    """`text` is a whole YAML file, or the front matter of a page with `head` before it and `tail` after it."""

    path: str
    saved: Decoded
    newline: str
    head: str
    text: str
    tail: str

    @classmethod
    def read(cls, path: str, data: bytes) -> "YamlFile":
        if len(data) > MAX_BYTES:
            raise ChangeError(f"{path} is larger than {MAX_BYTES:,} bytes")
        saved = decode(data)
        text = saved.text
        newline = max(("\n", "\r\n", "\r"), key=LINE_END.findall(text).count)
        if not is_page(path):
            return cls(path, saved, newline, "", text, "")
        if newline == "\r":
            raise ChangeError(f"{path} ends its lines with CR alone, so Jekyll finds no front matter in it")
        if not (opening := _OPENING.match(text)):
            return cls(path, saved, newline, f"---{newline}", "", f"---{newline}{text}")
        if not (closing := _CLOSING.search(text, opening.end())):
            raise ChangeError(f"{path}, line 1: the front matter has no closing ---")
        start, end = opening.end(), closing.start()
        return cls(path, saved, newline, text[:start], text[start:end], text[end:])

    @property
    def body(self) -> str:
        """What follows the front matter, with LF line ends."""
        return self.tail.partition("\n")[2].replace("\r\n", "\n")

    def with_body(self, body: str) -> "YamlFile":
        fence = self.tail.partition("\n")[0].rstrip("\r")
        return replace(self, tail=f"{fence}\n{body}".replace("\n", self.newline))

    def to_bytes(self) -> bytes:
        return self.saved.encode(self.head + self.text + self.tail, self.path)
