"""The exact tokens that refer to a definition or a module."""

import ast
import re
from typing import cast

from orchestrator.index.records import IMPORT_KINDS, Call, Location, UseKind, visible_owner
from orchestrator.index.resolution.mentions import MentionSearch
from orchestrator.index.resolution.referents import Referent
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.configuration import dotted_names
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.extractor import ParsedModule
from orchestrator.languages.python.names.symbols import text_of
from orchestrator.languages.python.names.values import Value
from orchestrator.languages.python.positions import Position, Positions
from orchestrator.languages.python.suffixes import has_code
from orchestrator.languages.python.syntax import Positioned, source_text, split_lines
from orchestrator.text import decode_text


class MentionFinder:
    def __init__(self, evaluator: Evaluator, search: MentionSearch[Value]) -> None:
        self._evaluator, self._search, self._path = evaluator, search, search.path
        self._referent = evaluator.referents(search.path)
        self._positions = Positions([])
        self._awaited: set[ast.expr] = set()

    def find(self) -> None:
        data = self._evaluator.sources.read(self._path)
        if not has_code(self._path):
            self._positions = Positions(split_lines(decode_text(data)))
            for name, line, column in dotted_names(data):
                self._in_dotted(chains.DOTTED + name, "string", "", (line, column), line)
            return
        parsed = ParsedModule(source_text(self._path, data))
        self._positions, self._awaited = Positions(parsed.lines), parsed.walker.awaited
        for chain, (_, kind, owner, _, node, call) in parsed.references():
            if chain[0] == chains.DOTTED or (chain[0] == chains.MODULE and " " not in chain and _spells_module(node)):
                use: UseKind = "string" if isinstance(node, ast.Constant) else "import"
                line, column = self._positions.start(node)
                column += text_of(node).find("=") + 1  # An entry point's own name comes first.
                self._in_dotted(chain, use, owner, (line, column), node.end_lineno or line)
            elif kind != "implicit":
                self._in_reference(chain, "import" if kind in IMPORT_KINDS else cast(UseKind, kind), owner, node, call)
        for key, definition in parsed.walker.definitions:
            self._in_reference(key, "definition", key, definition, None)

    def _in_dotted(self, chain: str, kind: UseKind, owner: str, start: Position, last_line: int) -> None:
        if chain[0] == chains.DOTTED:
            referents = self._evaluator.dotted(self._path, chain[1:])
        else:
            referents = [self._referent(chain[: found.end()]) for found in re.finditer(r"\w+", chain)]
        if not any(self._search.matches(referent, kind) for referent in referents):
            return
        for name, referent in zip(re.findall(r"\w+", chain), referents, strict=True):
            if not (position := self._positions.locate(name, start, last_line)):
                return
            if self._search.matches(referent, kind):
                self._search.add(referent, kind, name, position, visible_owner(owner))
            start = position[0], position[1] + len(name)

    def _in_reference(self, chain: str, kind: UseKind, owner: str, node: Positioned, call: ast.Call | None) -> None:
        referent = (
            Referent[Value]((), (Location(self._path, chain),)) if kind == "definition" else self._referent(chain)
        )
        if not self._search.matches(referent, kind):
            return
        start = self._positions.start(node)
        for name in _names(node, chain):
            if position := self._positions.locate(name, start, node.end_lineno or node.lineno):
                shape = self._shape(call, referent) if call else None
                self._search.add(referent, kind, name, position, visible_owner(owner), shape)
                start = position[0], position[1] + len(name)

    def _shape(self, call: ast.Call, callee: Referent[Value]) -> Call:
        functions = [value for value in callee.values if value.kind == "function"]
        bound = functions[0].own if functions else "." in (self._search.target.symbol or "")
        return self._positions.shape(call, bound=bound, awaited=call in self._awaited)


def _spells_module(node: ast.AST) -> bool:
    return isinstance(node, ast.alias | ast.ImportFrom | ast.Constant)


def _names(node: ast.AST, chain: str) -> list[str]:
    if isinstance(node, ast.alias):
        return [node.name] * (2 if node.asname == node.name else 1)
    if isinstance(node, ast.Global | ast.Nonlocal):
        return [chain.rpartition(".")[2]]
    names = (getattr(node, field, None) for field in ("id", "attr", "name", "arg", "value"))
    return [name for name in names if isinstance(name, str)]
