"""The exact tokens that refer to a definition or a module."""

import ast
import re
from collections.abc import Iterator
from typing import cast

from orchestrator.index.language import any_global, any_member, own_member
from orchestrator.index.records import (
    IMPORT_KINDS,
    Call,
    Location,
    Mention,
    UseKind,
    certainty_of,
    visible_owner,
)
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.configuration import dotted_names
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.extractor import ParsedModule
from orchestrator.languages.python.names.linker import Linker
from orchestrator.languages.python.names.symbols import text_of
from orchestrator.languages.python.names.values import Meaning
from orchestrator.languages.python.positions import Position, Positions
from orchestrator.languages.python.suffixes import has_code
from orchestrator.languages.python.syntax import Positioned, source_text, split_lines
from orchestrator.text import decode_text


class MentionFinder:
    def __init__(self, evaluator: Evaluator, path: str, target: Location) -> None:
        self._linker = Linker(evaluator, path)
        self._path = path
        self._target = target
        holder, _, name = (target.symbol or "").rpartition(".")
        self._loose = {any_member(name), own_member(name)} if holder else {any_global(name)}
        self._positions = Positions([])
        self._awaited: set[ast.expr] = set()

    def find(self, data: bytes) -> Iterator[Mention]:
        if not has_code(self._path):
            self._positions = Positions(split_lines(decode_text(data)))
            for name, line, column in dotted_names(data):
                yield from self._in_dotted(chains.DOTTED + name, "string", "", (line, column), line)
            return
        parsed = ParsedModule(source_text(self._path, data))
        self._positions, self._awaited = Positions(parsed.lines), parsed.walker.awaited
        parsed.walker.references += parsed.walker.definitions
        for chain, (_, kind, owner, _, node, call) in parsed.references():
            if chain[0] == chains.DOTTED or (chain[0] == chains.MODULE and " " not in chain and _spells_module(node)):
                use = "string" if isinstance(node, ast.Constant) else "import"
                line, column = self._positions.start(node)
                column += text_of(node).find("=") + 1  # An entry point's own name comes first.
                yield from self._in_dotted(chain, use, owner, (line, column), node.end_lineno or line)
            elif kind not in ("registers", "implicit"):
                yield from self._in_reference(chain, "import" if kind in IMPORT_KINDS else kind, owner, node, call)

    def _in_dotted(self, chain: str, kind: str, owner: str, start: Position, last_line: int) -> Iterator[Mention]:
        names = re.findall(r"\w+", chain)
        if chain[0] == chains.DOTTED:
            meanings = self._linker.dotted(chain)
        else:
            meanings = [self._linker.meaning(chain[: found.end()]) for found in re.finditer(r"\w+", chain)]
        if not any(self._certainty(meaning) is not None for meaning in meanings):
            return
        for name, meaning in zip(names, meanings, strict=True):
            if not (position := self._positions.locate(name, start, last_line)):
                return
            if (certain := self._certainty(meaning)) is not None:
                yield self._mention(name, position, kind, owner, meaning, certain)
            start = position[0], position[1] + len(name)

    def _in_reference(
        self, chain: str, kind: str, owner: str, node: Positioned, call: ast.Call | None
    ) -> Iterator[Mention]:
        meaning = self._linker.meaning(chain)
        constructs = bool(call) and self._target in self._linker.implied_methods(meaning)
        certain = meaning.certain if constructs else self._certainty(meaning)
        if certain is None:
            return
        if kind == "definition":
            if chain != self._target.symbol or self._path != self._target.path:
                return
            certain = True
        start = self._positions.start(node)
        for name in _names(node, chain):
            if position := self._positions.locate(name, start, node.end_lineno or node.lineno):
                shape = self._shape(call, meaning) if call else None
                yield self._mention(name, position, kind, owner, meaning, certain)._replace(call=shape)
                start = position[0], position[1] + len(name)

    def _certainty(self, meaning: Meaning) -> bool | None:
        """None if it does not mean the target."""
        if self._target in meaning.named or self._target in meaning.through:
            return meaning.certain
        return None if self._loose.isdisjoint(meaning.loose) else False

    def _mention(self, name: str, at: Position, kind: str, owner: str, meaning: Meaning, certain: bool) -> Mention:
        certainty = certainty_of(certain)
        return Mention(self._path, *at, name, cast(UseKind, kind), certainty, visible_owner(owner), meaning.through)

    def _shape(self, call: ast.Call, callee: Meaning) -> Call:
        functions = [value for value in callee.values if value.kind == "function"]
        bound = functions[0].own if functions else "." in (self._target.symbol or "")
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
