"""The definitions, imports, exports and tokens that the walk over one file collects."""

from typing import NamedTuple

from tree_sitter import Node

from orchestrator.index.records import ImportKind, Symbol, SymbolKind, UseKind
from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.chains import Chain, SurfaceEntry
from orchestrator.languages.typescript.names.expressions import Expressions
from orchestrator.languages.typescript.names.scopes import Binding, Context, Space
from orchestrator.languages.typescript.names.symbols import bases_of, describe, function_of
from orchestrator.languages.typescript.syntax import Syntax, field, line_of


class Token(NamedTuple):
    """A name in the text. What it means is settled after the walk, since it may be declared further down."""

    node: Node
    kind: UseKind
    context: Context
    meaning: Node | Chain
    """The expression that it ends, or its chain if that is known already."""
    call: Node | None = None


class Record:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.expressions = Expressions(syntax)
        self.tokens: list[Token] = []
        self.symbols: list[Symbol] = []
        self.entries: dict[str, SurfaceEntry] = {}
        self.imports: list[tuple[str, ImportKind, str, int]] = []
        """Specifier, kind, owner and line."""
        self.patterns: list[tuple[str, str]] = []
        """Imports whose specifier is computed: a pattern such as `./pages/*.tsx`, and its place."""
        self.exports: dict[str, Token] = {}
        self.stars: list[Chain] = []
        self.is_commonjs = False

    def chain(self, node: Node | None, context: Context) -> Chain:
        return self.expressions.chain(node, context.scope)

    def load(self, specifier: str, kind: ImportKind, node: Node, context: Context) -> None:
        self.imports.append((specifier, kind, context.owner, line_of(node)))

    def alias(self, name: Node, chain: Chain, context: Context) -> None:
        """Binds a name to something of another module."""
        text = self.syntax.of(name)
        context.scope.declare(text, "both", Binding(chain, is_name=True))
        self.tokens.append(Token(name, "import", context, chain))
        if context.prefix == "":
            self.entries.setdefault(text, SurfaceEntry("import", chain))

    def declare(
        self, name: Node, node: Node, kind: SymbolKind, space: Space, context: Context, gives: Chain = chains.UNKNOWN
    ) -> str | None:
        """Binds a name, and returns its qualified form if it is a definition and not a local."""
        text = self.syntax.of(name)
        if context.prefix is None:
            context.scope.declare(text, space, Binding(gives))
            return None
        qualified = self.define(context.prefix + text, name, node, kind, context, gives)
        context.scope.declare(text, space, Binding(tuple(qualified.split(".")), is_name=True))
        if context.is_exported and not context.prefix:
            self.exports[text] = self.tokens[-1]
        return qualified

    def define(
        self, qualified: str, name: Node, node: Node, kind: SymbolKind, context: Context, gives: Chain = chains.UNKNOWN
    ) -> str:
        symbol = describe(self.syntax, node, qualified, line_of(name), kind)
        self.symbols.append(symbol)
        if symbol.kind != "class" and (function := function_of(node)):
            gives = self.chain(field(function, "return_type"), context)
        bases = tuple(self.chain(base, context) for base in bases_of(node))
        # Declarations of one name merge, as an interface and a constant do.
        earlier = self.entries.get(qualified, SurfaceEntry(symbol.kind))
        self.entries[qualified] = SurfaceEntry(
            symbol.kind if earlier.kind in ("class", "import") and symbol.kind != "class" else earlier.kind,
            earlier.gives if gives == chains.UNKNOWN else gives,
            earlier.bases + bases,
        )
        self.tokens.append(Token(name, "definition", context, tuple(qualified.split("."))))
        return qualified
