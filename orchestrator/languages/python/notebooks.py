"""A Jupyter notebook as one Python module, and back.

Each line of code stands on the line that it has in the notebook's JSON. Comments fill the lines between.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from orchestrator.errors import ChangeError
from orchestrator.text import with_lf

SUFFIX = ".ipynb"

_CELL, _FILLER, _MAGIC = "#<cell>", "#<json>", "pass#<magic>"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf"{_STRING}(?:\s*+:\s*+)?|[\[\]{{}}]")
_MAGIC_LINE = re.compile(r"([ \t]*)((?:[\w, ]+= *)?[%!]\w.*|\?\w.*|[\w.]+\?\??)")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")
_DEPTH_OF_CELL_KEYS = 3


class _Cell(NamedTuple):
    start: int
    end: int
    """Of its `source` in the JSON."""
    code: str


def code_of(notebook: str) -> str:
    """Empty for a file that is no Python notebook."""
    lines: list[str] = []
    for cell in _cells(notebook):
        lines += [_FILLER] * (notebook.count("\n", 0, cell.start) - len(lines))
        lines += [_CELL, *map(_masked, cell.code.split("\n"))]
    return "".join(f"{line}\n" for line in lines)


def with_code(notebook: str, code: str, path: str) -> str:
    """The notebook, after edits to what `code_of` gave. Only the cells that changed are written anew."""
    cells, parts = [*_cells(notebook)], code.split(f"{_CELL}\n")
    before_first, *edited = (part.replace(f"{_FILLER}\n", "").replace(_MAGIC, "") for part in parts)
    if len(edited) != len(cells):
        raise ChangeError(f"{path} cannot be edited safely: the change runs across its cells")
    edited[0] = before_first + edited[0]
    for cell, new in reversed([*zip(cells, edited, strict=True)]):
        if new.removesuffix("\n") != cell.code:
            written = _as_json(new.removesuffix("\n"), like=notebook[cell.start : cell.end])
            notebook = notebook[: cell.start] + written + notebook[cell.end :]
    return notebook


def _cells(notebook: str) -> Iterator[_Cell]:
    try:
        document = json.loads(notebook)
        language = document.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        cells = [cell for cell in document["cells"] if "source" in cell]
        sources = [("".join(cell["source"]), cell["cell_type"]) for cell in cells]
    except (ValueError, RecursionError, AttributeError, KeyError, TypeError):
        return
    spans = [*_source_spans(notebook)]
    if str(language).lower() != "python" or len(spans) != len(sources):
        return
    for (start, end), (code, kind) in zip(spans, sources, strict=True):
        if kind == "code" and (not code.startswith("%%") or code.startswith(_PYTHON_CELL_MAGICS)):
            yield _Cell(start, end, with_lf(code))


def _source_spans(notebook: str) -> Iterator[tuple[int, int]]:
    depth, is_in_cells = 0, False
    for token in _TOKEN.finditer(notebook):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        key = token[0].rstrip()[:-1].rstrip() if token[0].rstrip().endswith(":") else None
        if key and depth == 1:
            is_in_cells = key == '"cells"'
        elif key == '"source"' and depth == _DEPTH_OF_CELL_KEYS and is_in_cells:
            yield token.end(), json.JSONDecoder().raw_decode(notebook, token.end())[1]


def _masked(line: str) -> str:
    magic = _MAGIC_LINE.fullmatch(line)
    return f"{magic[1]}{_MAGIC}{magic[2]}" if magic else _MAGIC + line if line.startswith("%%") else line


def _as_json(code: str, like: str) -> str:
    def dumped(value: Any) -> str:
        return json.dumps(value, ensure_ascii=like.isascii() and "\\u" in like)

    if not like.startswith("["):
        return dumped(code)
    lines = re.findall(r"[^\n]*\n|[^\n]+", code)
    opening, closing = like[1 : len(like) - len(like[1:].lstrip())], like[len(like[:-1].rstrip()) : -1]
    separator = f",{opening}" if opening else ", "
    return f"[{opening}{separator.join(map(dumped, lines))}{closing}]"
