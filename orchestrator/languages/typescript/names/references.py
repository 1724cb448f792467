"""Walks expressions and types, and notes each name that they use."""

from collections import deque
from collections.abc import Callable

from tree_sitter import Node

from orchestrator.graph.interface import place
from orchestrator.index.records import ImportKind, UseKind
from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.expressions import MEMBERS, NAMES, unwrapped
from orchestrator.languages.typescript.names.record import Record, Token
from orchestrator.languages.typescript.names.scopes import Context
from orchestrator.languages.typescript.syntax import field, first_part, line_of, parts

Visit = Callable[[Node, Context], None]

_MOCKS = frozenset({"jest.mock", "jest.doMock", "jest.unstable_mockModule", "vi.mock", "vi.doMock"})
SPIES = frozenset({"jest.spyOn", "vi.spyOn"})
_PATTERN_LOADERS = frozenset({"import", "require", "import.meta.glob"})
_JSX_TAGS = ("jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element")


class ReferenceWalker:
    """Subclasses add to `visits` the nodes that declare, import or export."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.syntax = record.syntax
        self.visits: dict[str, Visit] = {
            **dict.fromkeys(NAMES | MEMBERS | {"subscript_expression"}, self.use),
            **dict.fromkeys(_JSX_TAGS, self._tag),
            "call_expression": self._call,
            "new_expression": self._call,
        }
        self.bodies: deque[tuple[Node, Context]] = deque()
        """Function bodies wait until all that surrounds them is declared."""

    def walk_file(self, context: Context) -> None:
        self.walk(self.syntax.root, context)
        while self.bodies:
            self.walk(*self.bodies.popleft())

    def walk(self, node: Node | None, context: Context) -> None:
        waiting = [node] if node else []
        while waiting:
            node = waiting.pop()
            if visit := self.visits.get(node.type):
                visit(node, context)
            elif node.named_child_count:
                waiting += reversed(node.named_children)

    def walk_parts(self, node: Node, context: Context, *but: Node | None) -> None:
        for child in node.named_children:
            if child not in but:
                self.walk(child, context)

    def use(self, node: Node, context: Context, kind: UseKind | None = None, call: Node | None = None) -> None:
        kind = kind or ("annotation" if node.type.endswith("type_identifier") else "reference")
        if node.type == "identifier" and (specifier := self.record.expressions.loaded(node)):
            self.record.load(specifier, "typing", node, context)
        elif node.type in NAMES or node.type == "super":
            self.record.tokens.append(Token(node, kind, context, node, call))
        elif node.type in MEMBERS or node.type == "subscript_expression":
            name = field(node, "property", "name", "index")
            if name and (node.type in MEMBERS or self.syntax.literal(name)):
                self.record.tokens.append(Token(name, kind, context, node, call))
            else:
                self.walk(name, context)
            self.walk(field(node, "object", "module"), context)
        else:
            self.walk(node, context)

    def _tag(self, node: Node, context: Context) -> None:
        name = field(node, "name")
        # A tag in lower case is an element of HTML, whatever the file declares.
        if name and (name.type in MEMBERS or not self.syntax.of(name)[:1].islower()):
            self.use(name, context, "reference" if node.type == "jsx_closing_element" else "call")
        self.walk_parts(node, context, name)

    def _call(self, node: Node, context: Context) -> None:
        callee, arguments = field(node, "function", "constructor"), parts(field(node, "arguments"))
        if specifier := self.record.expressions.loaded(node):
            self.record.load(specifier, self._load_kind(node, context), node, context)
        elif callee and arguments and (patterns := self._patterns(callee, arguments[0])):
            self.record.patterns += [(pattern, place(context.owner, line_of(node))) for pattern in patterns]
        elif callee and callee.type == "member_expression" and arguments:
            self._member_call(callee, arguments, context)
        if callee:
            self.use(callee, context, "call", node)
        self.walk_parts(node, context, callee)

    def _patterns(self, callee: Node, argument: Node) -> list[str]:
        """What a computed specifier may be, where it is known to start in a folder nearby."""
        if callee.end_byte - callee.start_byte > 20 or self.syntax.of(callee) not in _PATTERN_LOADERS:
            return []
        patterns = map(self._pattern, parts(argument) if argument.type == "array" else [argument])
        return [pattern for pattern in patterns if pattern.startswith(("./", "../"))]

    def _pattern(self, node: Node) -> str:
        ending = ""
        while node.type == "binary_expression" and len(sides := parts(node)) == 2:
            node, ending = sides[0], (self.syntax.literal(sides[1]) or "*") + ending
        pieces = parts(node) if node.type in ("string", "template_string") else [node]
        return "".join(self.syntax.of(it) if it.type == "string_fragment" else "*" for it in pieces) + ending

    def _load_kind(self, call: Node, context: Context) -> ImportKind:
        if self.syntax.of(call).startswith("require"):
            return "deferred" if context.is_deferred else "eager"
        outer = call.parent
        while outer and outer.type == "member_expression":
            outer = outer.parent
        return "typing" if outer and "type" in outer.type.split("_") else "dynamic"

    def _member_call(self, callee: Node, arguments: list[Node], context: Context) -> None:
        """Jest and Vitest name modules and their exports in strings and keys."""
        name = self.syntax.of(callee) if callee.end_byte - callee.start_byte < 30 else ""
        if name in SPIES and len(arguments) > 1 and (member := self.syntax.literal(arguments[1])):
            chain = chains.extended(self.record.chain(arguments[0], context), member)
            self.record.tokens.append(Token(arguments[1], "string", context, chain))
        elif name in _MOCKS or name == "require.resolve":
            specifier = self.syntax.literal(arguments[0]) or self.record.expressions.loaded(arguments[0])
            if specifier:
                self.record.load(specifier, "dynamic", callee, context)
                for key in _keys_returned(arguments[-1]):
                    chain = (*chains.module(specifier), self.syntax.name(key))
                    self.record.tokens.append(Token(key, "string", context, chain))


def _keys_returned(factory: Node) -> list[Node]:
    result = unwrapped(field(factory, "body"))
    if result and result.type == "statement_block":
        result = unwrapped(first_part(next((each for each in parts(result) if each.type == "return_statement"), None)))
    members = parts(result) if result and result.type == "object" else []
    return [field(member, "key", "name") or member for member in members if member.type != "spread_element"]
