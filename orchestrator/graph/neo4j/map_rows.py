"""What the map shows of one file, as rows for the statements in code_map.py."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from orchestrator.graph.interface import SEPARATOR, Link, split_places
from orchestrator.graph.neo4j.schema import as_key

_IMPORT_KINDS = ("eager", "deferred", "typing", "dynamic")
_ROUTINE_KINDS = ("function", "method", "property")
LINK_KINDS = (*_IMPORT_KINDS, "call", "inherit")

Row = dict[str, Any]


class FileRows:
    """Variables, and definitions local to a function, are left out. What they call is credited to their parent."""

    def __init__(
        self, unit: str, path: str, module: str, definitions: Iterable[tuple[str, str, int]], links: Sequence[Link]
    ) -> None:
        self._unit, self._path, self._module = unit, path, module
        self._shown = {
            name: (kind, line)
            for name, kind, line in definitions
            if kind in ("class", *_ROUTINE_KINDS) and "<" not in name
        }
        self._imports = [link for link in links if link.kind in _IMPORT_KINDS]
        self._uses = [
            (owner, line, link)
            for link in links
            if link.kind not in _IMPORT_KINDS and link.target.rpartition(SEPARATOR)[0] and "<" not in link.target
            for owner, line in split_places(link.places)
            if link.kind == "call" or owner in self._shown
        ]

    def file(self) -> Row:
        lines: dict[tuple[str, str], set[int]] = defaultdict(set)
        for link in self._imports:
            lines[link.target, link.kind].update(line for _, line in split_places(link.places))
        imports = [{"target": target, "kind": kind, "lines": sorted(found)} for (target, kind), found in lines.items()]
        return {"path": self._path, "unit": self._unit, "module": self._module, "imports": imports}

    def definitions(self) -> Iterator[Row]:
        methods = defaultdict(list)
        for name, (kind, _) in self._shown.items():
            if kind in _ROUTINE_KINDS:
                parent, _, short = name.rpartition(".")
                methods[parent].append(short)
        for name, (kind, line) in self._shown.items():
            yield _node(self._path, name) | {"line": line, "methods": methods[name] if kind == "class" else None}

    def targets(self) -> Iterator[Row]:
        """The definitions that its relationships point to."""
        for target in {link.target for _, _, link in self._uses}:
            path, _, name = target.rpartition(SEPARATOR)
            yield _node(path, name)

    def relationships(self) -> Iterator[Row]:
        """`source` and `target` are ids of definitions. An empty `source` is the file."""
        for name in self._shown:
            source, target = self._parent_id(name.rpartition(".")[0]), _node(self._path, name)["id"]
            yield {"path": self._path, "source": source, "kind": "define", "target": target}
        lines = defaultdict(set)
        for owner, line, link in self._uses:
            lines[self._parent_id(owner), link.kind, as_key(link.target)].add(line)
        for (source, kind, target), found in lines.items():
            yield {"path": self._path, "source": source, "kind": kind, "target": target, "lines": sorted(found)}

    def _parent_id(self, name: str) -> str:
        name = name.partition("<")[0].rstrip(".")
        while name and name not in self._shown:
            name = name.rpartition(".")[0]
        return name and as_key(f"{self._path}{SEPARATOR}{name}")


def _node(path: str, name: str) -> Row:
    return {"id": as_key(f"{path}{SEPARATOR}{name}"), "name": name, "path": path}
