"""Writes new values in the style of their neighbours."""

import json
import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from orchestrator.changes.yaml.tree import WORDS, Child, Node

# Whatever starts with a digit or a sign is quoted: YAML 1.1 reads 1:30, 0x1F and 1,000 as numbers.
_PLAIN = re.compile(r"(?:[^\W\d_]|/)(?:[^:#]|:(?=\S)|(?<=\S)#)*+(?<! )")
_FLOW_INDICATORS = frozenset(",[]{}:?")
_STEP = 2


class Writer:
    """`like` holds existing values or entries in the same role, the nearest last. Columns count from 0."""

    def __init__(self, text: str) -> None:
        self._text = text

    def line_start(self, position: int) -> int:
        newline = self._text.rfind("\n", 0, position)
        return max(newline, self._text.rfind("\r", newline + 1, position)) + 1

    def column(self, position: int) -> int:
        return position - self.line_start(position)

    def entry(self, name: str | None, value: Any, column: int, like: Sequence[Child]) -> list[str]:
        """The lines of a key and its value, or of a list item if `name` is None."""
        inline, lines = self.value(value, column, like, is_item=name is None)
        lead = " " * column + ("-" if name is None else f"{scalar(name)}:")
        on_next_line = like and like[-1].start < self.line_start(like[-1].node.start)
        if name is None and lines and not inline and not on_next_line:
            return [lead + lines[0][len(lead) :], *lines[1:]]
        return [f"{lead} {inline}" if inline else lead, *lines]

    def value(self, value: Any, column: int, like: Sequence[Child], *, is_item: bool) -> tuple[str, list[str]]:
        """What goes after the key or dash at `column`, and the lines that go under it."""
        models = [entry for entry in like if type(entry.node.value) is type(value) and entry.node.style != "*"]
        models = [entry for entry in models if entry.node.value]
        nodes = [entry.node for entry in models]
        if not isinstance(value, dict | list) or not value or (nodes and nodes[-1].style == "flow"):
            return self.inline(value, nodes), []
        indent = _STEP
        if models and (models[-1].key is None) == is_item:
            indent = self.column(nodes[-1].entries[0].start) - self.column(models[-1].start)
        return "", self.block(value, column + max(indent, _STEP if is_item else 0), nodes)

    def block(self, value: Any, column: int, like: Sequence[Node]) -> list[str]:
        pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
        return [line for name, item in pairs for line in self.entry(name, item, column, _named(like, name))]

    def inline(self, value: Any, like: Sequence[Node], *, in_flow: bool = False) -> str:
        if not isinstance(value, dict | list):
            return scalar(value, _usual_quote(like), in_flow=in_flow)
        pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
        inside = ", ".join(self.flow_entry(name, item, _named(like, name)) for name, item in pairs)
        if inside and like and self._text[like[-1].start : like[-1].start + 2] in ("[ ", "{ "):
            inside = f" {inside} "
        return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"

    def flow_entry(self, name: str | None, value: Any, like: Sequence[Child]) -> str:
        text = self.inline(value, [entry.node for entry in like], in_flow=True)
        if name is None:
            return text
        return f"{scalar(name, _usual_quote([entry.key for entry in like if entry.key]), in_flow=True)}: {text}"


def scalar(value: object, quote: str = "", *, in_flow: bool = False) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, str):
        return json.dumps(value)
    if value.isprintable():
        if quote == "'":
            return "'{}'".format(value.replace("'", "''"))
        plain = _PLAIN.fullmatch(value) and value.lower() not in {*WORDS, "y", "n"}
        if plain and not quote and not (in_flow and _FLOW_INDICATORS & set(value)):
            return value
    return '"{}"'.format("".join(map(_escaped, value)))


def _escaped(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    return character if character.isprintable() else ascii(character)[1:-1]


def _named(collections: Sequence[Node], name: str | None) -> list[Child]:
    return [entry for node in collections for entry in node.entries if entry.name == name]


def _usual_quote(like: Sequence[Node]) -> str:
    styles = [node.style for node in reversed(like) if isinstance(node.value, str) and node.style in ("", "'", '"')]
    return max(dict.fromkeys(styles), key=styles.count, default="")
