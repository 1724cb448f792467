"""The examples and links in doc comments. A rename must change them, but they count as no uses."""

import re

from tree_sitter import Node

from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.syntax import field
from orchestrator.index.resolution.walker import Visit
from orchestrator.languages.rust.names.fragments import blanked, blanked_match, parsed
from orchestrator.languages.rust.names.macros import written_path
from orchestrator.languages.rust.names.types import Types

_MARKER = re.compile(rb"(?m)^[ \t]*(?://[/!]|/\*[*!]|\*(?= |\r?$))|\*/\Z")
_FENCED = re.compile(rb"(?ms)^[ \t]*(?P<fence>```+|~~~+)(?P<info>[^\n]*)\n(?P<code>.*?)(?:^[ \t]*(?P=fence)|\Z)")
_RUST = re.compile(rb"(?:[\s,]|rust|ignore[\w-]*|should_panic|no_run|compile_fail|edition\d+|E\d+|test_harness)*")
_HIDING = re.compile(rb"(?m)^[ \t]*#(?=\s)")
_LINK = re.compile(
    rb"(?:\[|\]\(|\]:[ \t]+)`?(?:\w+@)?(?P<path>[A-Za-z_]\w*(?:::\w+)*)(?:<[^<>\n]*>|\(\)|!)?`?(?=[\])#]|[ \t\r]*$)",
    re.MULTILINE,
)


class Documentation:
    def __init__(self, types: Types, items: Visit) -> None:
        self.types, self.record, self.items = types, types.record, items
        self.is_in_example = False
        self._examples = 0

    def read(self, comments: list[Node], context: Context) -> None:
        """Those of one item."""
        comments = [comment for comment in comments if field(comment, "doc")]
        if not comments or self.is_in_example:
            return
        first, record = comments[0], self.record
        kept = len(record.tokens), len(record.symbols), len(record.imports)
        text = b""
        for comment in comments:
            text += blanked(record.syntax.source[first.start_byte + len(text) : comment.start_byte])
            text += _MARKER.sub(blanked_match, comment.text or b"")
        self.read_examples(text, first.start_byte, first.start_point[0])
        for link in _LINK.finditer(_FENCED.sub(blanked_match, text) if b"[" in text else b""):
            written_path(self.types, first, first.start_byte + link.start("path"), link["path"].decode(), context)
        record.followers += record.tokens[kept[0] :]
        del record.tokens[kept[0] :], record.symbols[kept[1] :], record.imports[kept[2] :]

    def read_examples(self, markdown: bytes, start: int = 0, first_row: int = 0) -> None:
        for fenced in _FENCED.finditer(markdown):
            if _RUST.fullmatch(fenced["info"]):
                row = first_row + markdown.count(b"\n", 0, fenced.start("code"))
                self._example(parsed(start + fenced.start("code"), row, _HIDING.sub(blanked_match, fenced["code"])))

    def _example(self, root: Node) -> None:
        """It is a crate of its own, so it sees nothing of the file."""
        self._examples += 1
        name = f"<example {self._examples}>"
        self.is_in_example = True
        self.items(root, Context(Scope(), name, name))
        self.is_in_example = False
