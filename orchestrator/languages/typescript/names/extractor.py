"""One TypeScript or JavaScript file's content as facts."""

from collections import defaultdict
from collections.abc import Iterator

from orchestrator.graph.interface import place
from orchestrator.index.facts import Facts
from orchestrator.index.records import Symbol
from orchestrator.languages.typescript.language import CONSTRUCTOR
from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.chains import Chain
from orchestrator.languages.typescript.names.expressions import MEMBERS, NAMES, space_of
from orchestrator.languages.typescript.names.linkage import FileWalker
from orchestrator.languages.typescript.names.record import Record, Token
from orchestrator.languages.typescript.names.references import SPIES
from orchestrator.languages.typescript.names.scopes import Context, Scope
from orchestrator.languages.typescript.syntax import Syntax, field, line_of


class ParsedScript:
    def __init__(self, path: str, data: bytes) -> None:
        self.syntax = Syntax(path, data)
        self.record = Record(self.syntax)
        FileWalker(self.record).walk_file(Context(Scope(), prefix=""))

    def facts(self) -> Facts:
        record = self.record
        exports = {name: self._chain(token) or chains.UNKNOWN for name, token in record.exports.items()}
        surface: dict[str, object] = {name: tuple(entry) for name, entry in record.entries.items()}
        surface |= {chains.export_key(name): chain for name, chain in exports.items()}
        surface |= {chains.EXPORTS: [*exports], chains.STARS: record.stars, chains.COMMONJS: record.is_commonjs}
        uses: dict[tuple[Chain, str], list[str]] = defaultdict(list)
        for token, chain in self.tokens():
            if token.kind != "definition":
                kind = chains.ESCAPE if escapes(token) else token.kind
                uses[chain, kind].append(place(token.context.owner, line_of(token.node)))
        references = (record.imports, record.patterns, {key: "".join(dict.fromkeys(it)) for key, it in uses.items()})
        return Facts(self._symbols(exports), surface, references, self.syntax.problem)

    def tokens(self) -> Iterator[tuple[Token, Chain]]:
        """Those that are no local names."""
        for token in self.record.tokens:
            if chain := self._chain(token):
                yield token, chain

    def _chain(self, token: Token) -> Chain | None:
        meaning, scope = token.meaning, token.context.scope
        if isinstance(meaning, tuple):
            return meaning
        if meaning.type == "super":
            return chains.extended(self.record.chain(meaning, token.context), CONSTRUCTOR)
        if meaning.type in NAMES and (binding := scope.find(self.syntax.of(meaning), space_of(meaning))):
            return binding.chain if binding.is_name else None
        return self.record.chain(meaning, token.context)

    def _symbols(self, exports: dict[str, Chain]) -> list[Symbol]:
        settable = {symbol.name for symbol in self.record.symbols if "set" in symbol.decorators}
        symbols = []
        for symbol in self.record.symbols:
            top = symbol.name.partition(".")[0]
            is_hidden = "private" in symbol.decorators or (symbol.parent and symbol.short_name.startswith("_"))
            kind = "attribute" if symbol.name in settable else symbol.kind
            symbols.append(symbol._replace(kind=kind, public=exports.get(top) == (top,) and not is_hidden))
        return symbols


def escapes(token: Token) -> bool:
    """Whether the value is used whole, and not just to take a member that the text names."""
    user = None if isinstance(token.meaning, tuple) or token.kind != "reference" else token.meaning.parent
    if not user or user.type in MEMBERS or user.type in ("variable_declarator", "type_query"):
        return False
    if user.type == "arguments" and user.parent and (callee := field(user.parent, "function")):
        return not (callee.end_byte - callee.start_byte < 30 and (callee.text or b"").decode(errors="replace") in SPIES)
    index = field(user, "index") if user.type == "subscript_expression" else None
    return not (index and index.type == "string")
