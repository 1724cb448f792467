"""A YAML document as values that know their place in the text. Scalars are read as Jekyll reads them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, cast

import yaml

from orchestrator.changes.yaml.file import YamlFile
from orchestrator.errors import ChangeError

MAX_DEPTH = 50
MAX_VALUES = 500_000
"""Counted with aliases expanded."""

WORDS = {"": None, "~": None, "null": None, "yes": True, "true": True, "on": True}
WORDS |= {"no": False, "false": False, "off": False}
_TYPED = (
    (re.compile(r"[-+]?(?:0|[1-9][0-9]{0,30})"), int),
    (re.compile(r"[-+]?[0-9]{1,30}\.[0-9]{1,30}"), float),
    (re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"), date.fromisoformat),
)
_BLANKS_COMMENTS_AND_PROPERTIES = re.compile(r"(?:\s+|#[^\r\n]*|[&!][^\s,\]}]*)*+")
# libyaml is also the parser behind Jekyll, so both accept the same files.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class Node:
    start: int
    """Where its content begins, after any anchor or tag."""
    end: int
    value: Any
    style: str = ""
    """A quote, `|`, `>`, `*` (an alias), `flow` or `block` (collections), or nothing (a plain scalar)."""
    entries: list["Child"] = field(default_factory=list)
    size: int = 1

    def find(self, step: str | int) -> "Child | None":
        """The entry written here for a key or index. Of a repeated key, the last counts."""
        if isinstance(step, int):
            return self.entries[step] if step < len(self.entries) else None
        return next((entry for entry in reversed(self.entries) if entry.name == step), None)


@dataclass
class Child:
    """A key with its value, or a list item. It starts at the key or the dash."""

    start: int
    node: Node
    key: Node | None = None
    name: str | None = None


def parse(source: YamlFile) -> Node:
    """The first document. Sexagesimal numbers, times and other rare scalars stay text; so do all keys."""
    line_offset = 1 + source.head.count("\n")
    try:
        return _TreeBuilder(source).document()
    except yaml.MarkedYAMLError as error:
        problem = str(error.problem)
        if error.context_mark:
            problem += f" {error.context} from line {error.context_mark.line + line_offset}"
        line = (error.problem_mark.line if error.problem_mark else 0) + line_offset
    except (yaml.YAMLError, UnicodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(source.text)
        line = source.text.count("\n", 0, found.start() if found else 0) + line_offset
        problem = "it holds a character that YAML does not allow"
    raise ChangeError(f"{source.path}, line {line}: not valid YAML: {problem}")


def _typed(text: str) -> object:
    for pattern, convert in _TYPED:
        if pattern.fullmatch(text):
            with suppress(ValueError):
                return convert(text)
    return WORDS.get(text.lower(), text)


class _TreeBuilder:
    def __init__(self, source: YamlFile) -> None:
        self._text = source.text
        self._events: Iterator[Any] = yaml.parse(source.text, _LOADER)
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        first = next((event for event in self._events if isinstance(event, yaml.NodeEvent)), None)
        if first is None:
            return Node(len(self._text), len(self._text), None)
        root = self._node(first, 0)
        # Stray text after the top value is only noticed on the way to the next document.
        next(self._events)
        next(self._events)
        return root

    def _node(self, event: Any, depth: int) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _problem(f"*{event.anchor} refers to no anchor", event)
            original = self._anchors[event.anchor]
            return Node(start, end, original.value, "*", size=original.size)
        if isinstance(event, yaml.ScalarEvent):
            start = min(self._skip(start), end)
            end = start + len(self._text[start:end].rstrip(" \t\r\n"))
            is_text = event.style or event.tag == "tag:yaml.org,2002:str"
            node = Node(start, end, event.value if is_text else _typed(event.value), event.style or "")
        elif depth >= MAX_DEPTH:
            raise _problem(f"it is nested more than {MAX_DEPTH} deep", event)
        else:
            node = self._collection(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, opening: Any, depth: int) -> Node:
        start = self._skip(opening.start_mark.index)
        node = Node(start, start, None, "flow" if opening.flow_style else "block")
        is_list = isinstance(opening, yaml.SequenceStartEvent)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            child = self._node(event, depth)
            if is_list:
                entry = Child(event.start_mark.index if opening.flow_style else self._skip(node.end), child)
            else:
                name = event.value if isinstance(event, yaml.ScalarEvent) else self._text[child.start : child.end]
                entry = Child(event.start_mark.index, self._node(next(self._events), depth), child, name)
            node.entries.append(entry)
            node.end, node.size = entry.node.end, node.size + entry.node.size
            if node.size > MAX_VALUES:
                raise _problem(f"it holds more than {MAX_VALUES:,} values", event)
        if opening.flow_style:
            node.end = cast(yaml.Mark, event.end_mark).index
        node.value = [entry.node.value for entry in node.entries] if is_list else _mapping(node.entries)
        return node

    def _skip(self, position: int) -> int:
        found = _BLANKS_COMMENTS_AND_PROPERTIES.match(self._text, position)
        return found.end() if found else position


def _mapping(entries: list[Child]) -> dict[str, Any]:
    """In Jekyll a `<<` overrides the keys written before it, unlike in the YAML standard."""
    mapping: dict[str, Any] = {}
    for entry in entries:
        value = entry.node.value
        merged = value if isinstance(value, list) else [value]
        if entry.name == "<<" and all(isinstance(part, dict) for part in merged):
            for part in reversed(merged):
                mapping |= part
        else:
            mapping[str(entry.name)] = value
    return mapping


def _problem(problem: str, event: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
