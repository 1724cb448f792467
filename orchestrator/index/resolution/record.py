"""The definitions, imports and tokens of one file, and the facts that they make."""

from collections import Counter, defaultdict
from typing import NamedTuple

from tree_sitter import Node

from orchestrator.graph.interface import place
from orchestrator.index.facts import Facts
from orchestrator.index.records import Call, ImportKind, Symbol, UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import EXTENSIONS, Entry, qualified, to_surface
from orchestrator.index.resolution.syntax import Syntax, line_of

KEY_ONLY, VALUE_ONLY = "{new}: {old}", "{old}: {new}"
"""How a shorthand is written out when one half of it is renamed."""

_MAX_TYPE_TOKENS = 30


class Token(NamedTuple):
    """A name in the text that is not a local's."""

    text: str
    start: int
    """In bytes of `Syntax.source`."""
    line: int
    kind: UseKind
    chain: Chain
    context: Context
    call: Call | None = None
    spelling: str = "{new}"
    """What a rename writes in its place."""


class FileRecord:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.symbols: list[Symbol] = []
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        self.tokens: list[Token] = []
        self.followers: list[Token] = []
        """Names that are no use of a definition, but must be spelled like it."""
        self.imports: list[tuple[Chain, ImportKind, str]] = []
        """The modules that it loads, each with its place."""
        self._unnamed: Counter[str] = Counter()

    def use(self, name: Node, kind: UseKind, chain: Chain, context: Context, call: Call | None = None) -> Chain:
        self.tokens.append(Token(self.syntax.of(name), name.start_byte, line_of(name), kind, chain, context, call))
        return chain

    def use_in(self, node: Node, start: int, kind: UseKind, chain: Chain, context: Context) -> None:
        """A name inside a string or a comment, spelled as the chain ends."""
        self.tokens.append(self.token_in(node, start, kind, chain, context))

    def token_in(self, node: Node, start: int, kind: UseKind, chain: Chain, context: Context) -> Token:
        line = line_of(node) + self.syntax.source.count(b"\n", node.start_byte, start)
        return Token(chain[-1][1], start, line, kind, chain, context)

    def spelled(self, name: str) -> list[Token]:
        """All that a rename of that name must look at."""
        return [token for token in self.tokens + self.followers if token.text == name]

    def mark(self, chain: Chain, kind: UseKind) -> None:
        """Gives another kind to the token of a type that was just walked, such as `Base` of `Base<T>`."""
        named = chain[:-1] if chain[-1][0] == chains.APPLY else chain
        for position in range(len(self.tokens) - 1, max(len(self.tokens) - _MAX_TYPE_TOKENS, 0) - 1, -1):
            if self.tokens[position].chain == named:
                self.tokens[position] = self.tokens[position]._replace(kind=kind)
                return

    def define(self, name: Node, symbol: Symbol, entry: Entry, context: Context) -> Chain:
        self.symbols.append(symbol)
        self.entries[symbol.name].append(entry)
        chain = chains.defined(symbol.name, chains.lookup_for(entry.kind))
        return self.use(name, "definition", chain, context)

    def alias(self, name: str, chain: Chain, context: Context, modifiers: tuple[str, ...] = ()) -> None:
        """An import's name, or `WILDCARD`."""
        self.entries[qualified(context.holder, name)].append(Entry("import", chain, modifiers=modifiers))

    def extend(self, holder: str, extended: Chain, bases: tuple[Chain, ...] = ()) -> None:
        """The members that this file defines in `holder`, which ends with the type's name, belong to that type."""
        entry = Entry("extension", extended, bases, holder=holder)
        entries = self.entries[qualified(EXTENSIONS, holder.rpartition(".")[2])]
        if entry not in entries:
            entries.append(entry)

    def load(self, module: Chain, kind: ImportKind, node: Node, context: Context) -> None:
        self.imports.append((module, kind, place(context.owner, line_of(node))))

    def unnamed(self, context: Context) -> str:
        """A qualified name for something local or anonymous. It holds no line, so that most edits leave it alone."""
        self._unnamed[context.owner] += 1
        return qualified(context.owner, f"<{self._unnamed[context.owner]}>")

    def symbol(self, name: str, entry: Entry, at: Node, whole: Node) -> Symbol:
        """What every language knows of a definition, given the nodes of its name and of all of it."""
        assert entry.kind not in ("import", "extension")
        return Symbol(
            path="",
            name=name,
            kind=entry.kind,
            line=line_of(at),
            start_line=line_of(whole),
            end_line=whole.end_point[0] + 1,
            decorators=entry.modifiers,
            summary=self.syntax.summary(whole),
        )

    def facts(self) -> Facts:
        uses: dict[tuple[Chain, UseKind], dict[str, None]] = defaultdict(dict)
        for token in self.tokens:
            if token.kind != "definition":
                uses[token.chain, token.kind][place(token.context.owner, token.line)] = None
        references = [*dict.fromkeys(self.imports), *((*use, "".join(places)) for use, places in uses.items())]
        return Facts(self.symbols, to_surface(self.entries), references, self.syntax.problem)
