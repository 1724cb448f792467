"""Carries out one operation by cutting into the text."""

import re
from collections.abc import Sequence
from typing import Any

from orchestrator.changes.yaml.operations import Append, Remove, YamlOperation
from orchestrator.changes.yaml.tree import Child, Node
from orchestrator.changes.yaml.writer import Writer

_REST_OF_LINE = re.compile(r"[^\r\n]*")
_LINE_END = re.compile(r"\r\n?|\n|")
_BLANK_LINE = re.compile(r"[ \t]*(?:\r\n?|\n)")
_BLANKS = re.compile(r"\s*")
_INDICATOR = re.compile(r"(?:-|[ \t]*:)(?:[ \t]+[&!]\S*)*")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]*")

Cut = tuple[int, int, str]
"""The text between two positions, and what replaces it."""


class Splicer:
    def __init__(self, text: str, newline: str) -> None:
        self._text = text
        self._newline = newline
        self._writer = Writer(text)

    def apply(self, root: Node, operation: YamlOperation, wanted: Any) -> str:
        """`wanted` is the whole document's value afterwards."""
        text = self._text
        for start, end, new in sorted(self._cuts(root, operation, wanted), key=lambda cut: cut[:2])[::-1]:
            text = text[:start] + new + text[end:]
        return text

    def _cuts(self, root: Node, operation: YamlOperation, wanted: Any) -> list[Cut]:
        """Walks the path for as long as it is written out: an alias or an empty value is replaced as a whole."""
        removing = isinstance(operation, Remove)
        node, entry, in_flow = root, None, False
        like: list[Child] = []
        for step in operation.path[:-1] if removing else operation.path:
            if not node.entries:
                break
            like = [other for peer in like for other in peer.node.entries if other.name == step] or node.entries
            if not (entry := node.find(step)):
                return self._insert(node, str(step), wanted[step], like)
            node, wanted, in_flow = entry.node, wanted[step], node.style == "flow"
        else:
            if isinstance(operation, Append) and node.entries:
                return self._insert(node, None, operation.value, node.entries)
            if removing and len(node.entries) > 1:
                removed = node.find(operation.path[-1])
                return [self._remove(node, removed)] if removed else []
        if entry is None:
            return [self._replace_root(root, wanted)]
        if in_flow:
            return [(node.start, node.end, self._writer.inline(wanted, [node], in_flow=True))]
        return self._replace(entry, wanted, [entry] if node.value and node.style != "*" else like)

    def _insert(self, parent: Node, name: str | None, value: Any, like: Sequence[Child]) -> list[Cut]:
        last = parent.entries[-1]
        column, end = self._writer.column(last.start), self._line_end(last.node.end)
        if parent.style == "flow":
            new = self._writer.flow_entry(name, value, like)
            if not self._starts_line(last.start) or parent.end <= end:
                return [(last.node.end, last.node.end, f", {new}")]
            if self._text[last.node.end : end].lstrip().startswith(","):
                return [(end, end, self._lines([f"{' ' * column}{new},"]))]
            return [(last.node.end, last.node.end, ","), (end, end, self._lines([" " * column + new]))]
        lines = self._writer.entry(name, value, column, like)
        if len(parent.entries) > 1 and self._blank_between(parent.entries[-2], last):
            lines.insert(0, "")
        end = self._end_of_inner_comments(end, column)
        return [(end, end, self._lines(lines))]

    def _remove(self, parent: Node, entry: Child) -> Cut:
        index = next(index for index, other in enumerate(parent.entries) if other is entry)
        start, end = self._writer.line_start(entry.start), self._next_line(entry.node.end)
        alone = self._starts_line(entry.start)
        if parent.style == "flow":
            is_last = entry is parent.entries[-1]
            if alone and end <= (parent.end - 1 if is_last else parent.entries[index + 1].start):
                return start, end, ""
            if is_last:
                return parent.entries[index - 1].node.end, entry.node.end, ""
            return entry.start, parent.entries[index + 1].start, ""
        if not alone:
            return entry.start, self._after(_BLANKS, end), ""
        if index and not self._text[(previous := self._line_end(parent.entries[index - 1].node.end)) : start].strip():
            # The gap above goes with the entry, unless it is all that would separate the two neighbours.
            if entry is parent.entries[-1] or _BLANK_LINE.match(self._text, end):
                return previous, self._line_end(entry.node.end), ""
            return start, end, ""
        return start, end if index else self._after(_BLANK_LINE, end), ""

    def _replace(self, entry: Child, value: Any, like: Sequence[Child]) -> list[Cut]:
        old, column = entry.node, self._writer.column(entry.start)
        inline, lines = self._writer.value(value, column, like, is_item=entry.key is None)
        indicator, end = self._after(_INDICATOR, entry.key.end if entry.key else entry.start), self._line_end(old.end)
        if old.style in ("|", ">"):
            below = self._line_end(old.start)
            if old.value and isinstance(value, str) and value.isprintable() and value == value.strip() != "":
                return [(self._after(_BLANKS, below), end, value)]
            return [(old.start, self._after(_BLOCK_HEADER, old.start), inline), (below, end, self._lines(lines))]
        if old.style == "block" and self._starts_line(first := old.entries[0].start):
            below = len(self._text[: self._writer.line_start(first)].rstrip("\r\n"))
            return [(indicator, indicator, inline and f" {inline}"), (below, end, self._lines(lines))]
        if inline and old.start < old.end:
            return [(old.start, old.end, inline)]
        return [(indicator, old.end, inline and f" {inline}"), (end, end, self._lines(lines))]

    def _replace_root(self, root: Node, value: Any) -> Cut:
        is_block = value and isinstance(value, dict | list)
        lines = self._writer.block(value, 0, []) if is_block else [self._writer.inline(value, [])]
        new = self._newline.join(lines) + (self._newline if root.start == root.end else "")
        return root.start, root.end, self._newline + new if self._writer.column(root.start) else new

    def _end_of_inner_comments(self, end: int, column: int) -> int:
        """Comments that are indented under the last entry belong to it, so a new entry goes after them."""
        inner_comment = re.compile(rf"(?:\r\n?|\n) {{{column + 1},}}#[^\r\n]*")
        while found := inner_comment.match(self._text, end):
            end = found.end()
        return end

    def _blank_between(self, first: Child, second: Child) -> bool:
        gap = self._text[self._next_line(first.node.end) : self._writer.line_start(second.start)]
        return isinstance(second.node.value, dict) and any(not line.strip() for line in gap.splitlines())

    def _lines(self, lines: list[str]) -> str:
        return "".join(self._newline + line for line in lines)

    def _starts_line(self, position: int) -> bool:
        return not self._text[self._writer.line_start(position) : position].strip()

    def _line_end(self, position: int) -> int:
        return self._after(_REST_OF_LINE, position)

    def _next_line(self, position: int) -> int:
        return self._after(_LINE_END, self._line_end(position))

    def _after(self, pattern: re.Pattern[str], position: int) -> int:
        found = pattern.match(self._text, position)
        return found.end() if found else position
