"""The calls that name a module: `require`, `import`, and the mocks of Jest and Vitest."""

from tree_sitter import Node

from orchestrator.index.records import ImportKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, first_part, parts
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.walker import ScriptWalker
from orchestrator.languages.typescript.syntax import STRINGS, unwrapped

_LOADERS = frozenset(
    {"import", "require", "jest.requireActual", "jest.requireMock", "vi.importActual", "vi.importMock"}
)
_MOCKS = frozenset({"jest.mock", "jest.doMock", "jest.unstable_mockModule", "vi.mock", "vi.doMock"})
_OTHERS = frozenset(
    {"require.resolve", "import.meta.resolve", "vi.unmock", "vi.doUnmock"}
    | {"jest.unmock", "jest.dontMock", "jest.setMock", "jest.createMockFromModule"}
)
_PATTERN_LOADERS = frozenset({"import", "require", "import.meta.glob"})
_ALL = _LOADERS | _MOCKS | _OTHERS | _PATTERN_LOADERS


class Loading:
    def __init__(self, walker: ScriptWalker) -> None:
        self._walker, self._record, self._syntax = walker, walker.record, walker.syntax

    def call(self, callee: str, node: Node, arguments: list[Node], context: Context) -> Chain | None:
        """Notes what the call names. Returns the module if the call gives it."""
        if callee not in _ALL or not arguments:
            return None
        first = arguments[0]
        if self._syntax.literal(first) and callee != "import.meta.glob":
            module = self._record.load_named(first, self._kind(callee, node), node, context)
        else:
            module = self.imported(first, context) or chains.UNKNOWN
            if callee in _PATTERN_LOADERS:
                for pattern in parts(first) if first.type == "array" else [first]:
                    self._pattern(pattern, node, context)
        if callee in _MOCKS and steps.is_module(module):
            self._walker.expect(arguments[-1], chains.outside(chains.FUNCTION, module))
        return module if callee in _LOADERS and self._syntax.literal(first) else None

    def imported(self, node: Node | None, context: Context) -> Chain | None:
        """The module or export that an expression stands for, without walking it."""
        if not (node := unwrapped(node)):
            return None
        if node.type == "call_expression" and self._syntax.brief(field(node, "function")) in _LOADERS:
            name = self._syntax.literal(first_part(field(node, "arguments")))
            return chains.module(name) if name else None
        if node.type == "identifier" and (local := context.scope.find(self._syntax.of(node), chains.VALUE)):
            return local.chain if steps.is_import(local.chain) else None
        if (text := self._syntax.brief(node)) in ("exports", "module.exports"):
            return None if context.scope.find(text.partition(".")[0], chains.VALUE) else steps.OWN_MODULE
        holder = self.imported(field(node, "object"), context) if node.type == "member_expression" else None
        if holder and steps.is_module(holder):
            return chains.extended(holder, chains.VALUE, self._syntax.of(node.children[-1]))
        return None

    def _kind(self, callee: str, call: Node) -> ImportKind:
        if callee == "require":
            return "eager" if self._walker.body.context.scope in self._walker.defining else "deferred"
        outer = call.parent
        while outer and outer.type == "member_expression":
            outer = outer.parent
        return "typing" if outer and "type" in outer.type.split("_") else "dynamic"

    def _pattern(self, node: Node, call: Node, context: Context) -> None:
        """What a computed specifier may be, where it is known to start in a folder nearby."""
        ending = ""
        while node.type == "binary_expression" and len(sides := parts(node)) == 2:
            node, ending = sides[0], (self._syntax.literal(sides[1]) or "*") + ending
        pieces = parts(node) if node.type in STRINGS else [node]
        start = "".join(self._syntax.of(it) if it.type == "string_fragment" else "*" for it in pieces)
        if start.startswith(("./", "../")):
            self._record.load(((steps.PATTERN, start + ending, ()),), "dynamic", call, context)
            folder = start.partition("*")[0].rpartition("/")[0]
            self._record.pattern_folders.append((pieces[0].start_byte, f"{folder}/"))
