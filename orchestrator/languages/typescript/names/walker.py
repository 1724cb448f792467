"""What the parts that read one file share: its record, its scopes, and the types that its literals must have."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from orchestrator.index.records import Call, ImportKind, SymbolKind, UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import UNKNOWN, Chain
from orchestrator.index.resolution.record import VALUE_ONLY, FileRecord, Token
from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.surfaces import Entry, qualified
from orchestrator.index.resolution.syntax import field, line_of, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.symbols import describe, function_of, type_parameters
from orchestrator.languages.typescript.syntax import STRINGS, Syntax

SHORTHANDS = ("shorthand_property_identifier", "shorthand_property_identifier_pattern")

_LITERALS = frozenset(
    {"object", "array", "arrow_function", "function_expression", "method_definition", "object_pattern"}
)
_CHOICES = frozenset({"parenthesized_expression", "ternary_expression", "binary_expression", "jsx_expression"})
TYPED_BY_PLACE = _LITERALS | _CHOICES


class ScriptRecord(FileRecord):
    syntax: Syntax

    def __init__(self, syntax: Syntax) -> None:
        super().__init__(syntax)
        self.specifiers: list[tuple[int, str]] = []
        """Each module's name as written, with its first byte."""
        self.pattern_folders: list[tuple[int, str]] = []
        """Likewise, the folder that each computed one starts with."""
        self.export_names: dict[str, int] = {}
        """The first byte of the token that gives each export its name."""

    def note(
        self,
        node: Node,
        kind: UseKind,
        chain: Chain,
        context: Context,
        call: Call | None = None,
        spelling: str = "{new}",
    ) -> Chain:
        """Like `use`, also for a name in quotes."""
        start = node.start_byte + (node.type in STRINGS)
        meant = (*UNKNOWN, chain[-1]) if chain[0][0] == steps.INLINE else chain
        self.tokens.append(Token(self.syntax.name(node), start, line_of(node), kind, meant, context, call, spelling))
        return chain

    def note_key(self, key: Node, holder: Chain, context: Context, spelling: str = "{new}") -> Chain:
        """A key of a literal or of a local type, which supplies a member of `holder` or else is one of its own."""
        chain = chains.extended(holder, steps.KEY, self.syntax.name(key))
        return self.note(key, "definition" if steps.is_unknown(holder) else "reference", chain, context, None, spelling)

    def load_named(self, specifier: Node, kind: ImportKind, at: Node, context: Context) -> Chain:
        start, name = self.syntax.specifier(specifier)
        self.specifiers.append((start, name))
        self.load(chains.module(name), kind, at, context)
        return chains.module(name)

    def export(self, name: str, chain: Chain, named_by: Node) -> None:
        self.entries[qualified(steps.EXPORTS, name)] = [Entry("import", chain)]
        self.export_names[name] = named_by.start_byte + (named_by.type in STRINGS)

    def add(self, name: str, key: Node, node: Node, kind: SymbolKind, entry: Entry, context: Context) -> None:
        """A definition. The declarations of one name merge into at most one type and one value."""
        symbol = describe(self.syntax, node, name, line_of(key), kind)
        if entry.kind != "class" and (signature := steps.signature(entry.gives)):
            if symbol.kind == "property":
                entry = entry._replace(gives=signature[-1])
            else:
                variables = tuple(type_parameters(self.syntax, function_of(node) or node))
                entry = Entry("function", signature[0], parameters=signature[1:], variables=variables)
        entries = self.entries[name]
        for earlier in [each for each in entries if (each.kind == "class") == (entry.kind == "class")]:
            entries.remove(earlier)
            entry = entry._replace(
                gives=earlier.gives if entry.gives == UNKNOWN else entry.gives,
                bases=earlier.bases + entry.bases,
                variables=entry.variables or earlier.variables,
                modifiers=tuple(each for each in entry.modifiers if each in earlier.modifiers),
            )
        entries.append(entry)
        self.symbols.append(symbol)
        chain = chains.defined(name, chains.lookup_for(entry.kind))
        self.note(key, "definition", chain, context, None, VALUE_ONLY if key.type in SHORTHANDS else "{new}")


class Body(NamedTuple):
    node: Node
    context: Context
    returns: Chain


class ScriptWalker(Walker):
    syntax: Syntax
    record: ScriptRecord

    def __init__(self, syntax: Syntax) -> None:
        super().__init__(syntax)
        self.record = ScriptRecord(syntax)
        self.body = Body(syntax.root, Context(Scope()), UNKNOWN)
        """The file, namespace or function that is being walked, to which a `var` belongs."""
        self.waiting: deque[Body] = deque()
        """Function bodies wait until all that surrounds them is declared."""
        self.defining = {self.body.context.scope}
        """The scopes whose declarations are definitions and not locals."""
        self._expected: dict[int, Chain] = {}

    def definition_name(self, name: Node | None, context: Context) -> str | None:
        """None for a local."""
        return qualified(context.holder, self.syntax.of(name)) if name and context.scope in self.defining else None

    def alias(self, name: Node, chain: Chain, context: Context) -> None:
        """Binds a name to something of another module."""
        text = self.syntax.of(name)
        for lookup in (chains.ANY, chains.VALUE, chains.TYPE):
            context.scope.declare(text, chains.narrowed(chain, lookup), lookup, is_definition=True)
        self.record.note(name, "import", chain, context)
        if context.scope in self.defining and not context.holder:
            self.record.entries.setdefault(text, [Entry("import", chain)])

    def expect(self, node: Node | None, chain: Chain) -> None:
        """Says, before an expression is walked, which type its place asks for."""
        waiting = [node] if node and node.type in TYPED_BY_PLACE and not steps.is_unknown(chain) else []
        while waiting:
            node = waiting.pop()
            if node.type in _LITERALS:
                self._expected.setdefault(node.id, chain)
            elif node.type in _CHOICES:
                waiting += parts(node)

    def expected(self, literal: Node) -> Chain:
        return self._expected.pop(literal.id, UNKNOWN)


def bound_names(pattern: Node | None) -> Iterator[Node]:
    if pattern and pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield pattern
    elif pattern:
        inner = field(pattern, "left") or field(pattern, "value")
        for part in [inner] if inner else parts(pattern):
            yield from bound_names(part)
