"""Reads and edits YAML files. A path with the suffix of a page (`.md`, `.html`, ...) means its front matter."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from orchestrator.changes.yaml.file import YamlFile
from orchestrator.changes.yaml.operations import Steps, YamlOperation, dotted, outcome, same, smallest_steps
from orchestrator.changes.yaml.splicer import Splicer
from orchestrator.changes.yaml.tree import Node, parse
from orchestrator.changes.yaml.writer import Writer
from orchestrator.errors import ChangeError
from orchestrator.text import Decoded


def read_yaml(path: str, data: bytes | None) -> Any:
    """Plain data, or None for a missing or empty file. A broken one raises `ChangeError` with its line number."""
    return parse(YamlFile.read(path, data or b"")).value


def edit_yaml(path: str, data: bytes | None, operations: Iterable[YamlOperation]) -> bytes:
    """The file after the operations, in order. `data` is None for a missing file.

    Each step is read back. If another value would change too, say through an anchor, `ChangeError` is raised.
    """
    source = YamlFile.read(path, data or b"")
    root = parse(source)
    for operation in operations:
        for step in smallest_steps(_value_at(root.value, operation.path), operation):
            source, root = _apply(source, root, step)
    return source.to_bytes()


def front_matter(fields: dict[str, Any], like: YamlFile) -> YamlFile:
    """The start of a new page, with the quotes, list style and line ends of the page `like`."""
    lines = Writer(like.text).block(fields, 0, [parse(like)])
    fence = f"---{like.newline}"
    return YamlFile(like.path, Decoded(""), like.newline, fence, "".join(line + like.newline for line in lines), fence)


def _apply(source: YamlFile, root: Node, operation: YamlOperation) -> tuple[YamlFile, Node]:
    try:
        wanted = outcome(root.value, operation)
    except ChangeError as error:
        raise ChangeError(f"{source.path}: {error}") from None
    if same(root.value, wanted):
        return source, root
    edited = replace(source, text=Splicer(source.text, source.newline).apply(root, operation, wanted))
    with suppress(ChangeError):
        if same((reread := parse(edited)).value, wanted):
            return edited, reread
    raise ChangeError(
        f"{source.path}: cannot {operation.op} {dotted(operation.path)} without changing other values; "
        "is it shared through an anchor?"
    )


def _value_at(data: Any, path: Steps) -> Any:
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data
