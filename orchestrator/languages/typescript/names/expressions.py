"""Walks expressions, and notes each name that they use."""

from tree_sitter import Node

from orchestrator.index.records import Call, UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import TYPE, UNKNOWN, VALUE, Chain
from orchestrator.index.resolution.record import KEY_ONLY, VALUE_ONLY
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, first_part, has_keyword, operands, parts
from orchestrator.languages.typescript.constants import CONSTRUCTOR
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.loading import Loading
from orchestrator.languages.typescript.names.walker import SHORTHANDS, TYPED_BY_PLACE, ScriptWalker

NAMES = frozenset({"identifier", "type_identifier", *SHORTHANDS})
MEMBERS = frozenset({"member_expression", "nested_identifier", "nested_type_identifier", "subscript_expression"})
KEYS = frozenset({"property_identifier", "private_property_identifier", "string", *SHORTHANDS})
_CALLS = ("call_expression", "new_expression")
_JSX_TAGS = ("jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element")
_SPIES = frozenset({"jest.spyOn", "vi.spyOn"})


class Expressions:
    def __init__(self, walker: ScriptWalker, loading: Loading) -> None:
        self._walker, self._record, self._syntax = walker, walker.record, walker.syntax
        self._loading = loading
        walker.visits |= {
            **dict.fromkeys(("identifier", *SHORTHANDS, "member_expression", "subscript_expression"), self._handed_on),
            **dict.fromkeys(("this", "super"), self._receiver),
            **dict.fromkeys(("parenthesized_expression", "non_null_expression"), walker.inner),
            **dict.fromkeys(("as_expression", "satisfies_expression"), self._assertion),
            **dict.fromkeys(_CALLS, self._call),
            **dict.fromkeys(_JSX_TAGS, self._tag),
            **dict.fromkeys(("ternary_expression", "binary_expression"), self._choice),
            "await_expression": self._await,
            "object": self._object,
            "array": self._array,
        }

    def use(
        self,
        node: Node | None,
        context: Context,
        kind: UseKind = "reference",
        lookup: str = VALUE,
        call: Call | None = None,
    ) -> Chain:
        """Walks an expression or a type, and gives the kind to the name that it ends with."""
        if node and node.type in NAMES:
            return self._name(node, context, kind, lookup, call)
        if node and node.type in MEMBERS:
            return self._member(node, context, kind, lookup, call)
        return self._walker.walk(node, context)

    def _name(self, node: Node, context: Context, kind: UseKind, lookup: str, call: Call | None) -> Chain:
        text = self._syntax.of(node)
        if local := context.scope.find(text, lookup):
            if not local.is_definition:
                return local.chain
            chain = local.chain
        elif text == "exports":
            return steps.OWN_MODULE
        elif text.startswith("import("):
            return self._record.load_named(node, "typing", node, context)
        else:
            chain = chains.extended(chains.scope(), lookup, text)
        is_half = node.type in SHORTHANDS and kind != "export"
        return self._record.note(node, kind, chain, context, call, VALUE_ONLY if is_half else "{new}")

    def _member(self, node: Node, context: Context, kind: UseKind, lookup: str, call: Call | None) -> Chain:
        start, name = field(node, "object", "module"), field(node, "property", "name", "index")
        if not name or (node.type == "subscript_expression" and not self._syntax.literal(name)):
            self._walker.walk(name, context)
            return steps.taken(self._walker.walk(start, context), steps.INDEX)
        text = self._syntax.name(name)
        if text == "exports" and self._loading.imported(node, context) == steps.OWN_MODULE:
            return steps.OWN_MODULE
        holder = self.use(start, context, lookup=VALUE if node.type.endswith("expression") else TYPE)
        return steps.value_of(self._record.note(name, kind, chains.extended(holder, lookup, text), context, call))

    def _handed_on(self, node: Node, context: Context) -> Chain:
        """A value that is used whole, and not just to take a member that the text names."""
        chain = self.use(node, context)
        if steps.is_import(chain):
            name = field(node, "property", "index") or node
            self._record.note(name, "reference", chains.extended(chain, steps.EVERY_EXPORT), context)
        return chain

    def _receiver(self, node: Node, context: Context) -> Chain:
        local = context.scope.find(node.type, VALUE)
        return local.chain if local else UNKNOWN

    def _assertion(self, node: Node, context: Context) -> Chain:
        value, *written = parts(node)
        asserted = self._walker.walk(written[0], context) if written else UNKNOWN
        self._walker.expect(value, asserted)
        own = self._walker.walk(value, context)
        says_more = node.type == "as_expression" and not steps.is_unknown(asserted)
        return asserted if says_more and not self._loading.imported(value, context) else own

    def _choice(self, node: Node, context: Context) -> Chain:
        """`a ? b : c`, `a ?? b` and `a || b` give one of their sides. Without recursion, since they come in rows."""
        options, waiting = [], [node]
        while waiting:
            part = waiting.pop()
            if part.type == "ternary_expression":
                self._walker.walk(field(part, "condition"), context)
                waiting += filter(None, (field(part, "alternative"), field(part, "consequence")))
            elif part.type in ("null", "undefined"):
                continue
            elif part.type != "binary_expression":
                options.append(self._walker.walk(part, context))
            elif has_keyword(part, "??") or has_keyword(part, "||"):
                waiting += reversed(parts(part))
            else:
                for operand in operands(part):
                    self._walker.walk(operand, context)
                options.append(UNKNOWN)
        return steps.union(options)

    def _await(self, node: Node, context: Context) -> Chain:
        value = first_part(node)
        is_call = value is not None and value.type in _CALLS
        chain = self._call(value, context, awaited=True) if value and is_call else self._walker.walk(value, context)
        return chain if steps.is_module(chain) else steps.taken(chain, steps.AWAIT)

    def _call(self, node: Node, context: Context, *, awaited: bool = False) -> Chain:
        callee, listed = field(node, "function", "constructor"), field(node, "arguments")
        arguments, name = parts(listed), self._syntax.brief(callee)
        spread = [argument.type for argument in arguments].count("spread_element")
        call = Call(len(arguments) - spread, (), bool(spread), unpacks_keywords=False, bound=True, awaited=awaited)
        function = self.use(callee, context, "call", call=call)
        if callee and name == "super":
            self._record.note(callee, "call", chains.extended(function, VALUE, CONSTRUCTOR), context, call)
        if written := field(node, "type_arguments"):
            types = [chains.brief(self._walker.walk(part, context)) for part in parts(written)]
            function = chains.applied(function, *types) if node.type == "new_expression" else function
        if name in _SPIES and len(arguments) > 1 and (member := self._syntax.literal(arguments[1])):
            spied = chains.extended(self.use(arguments[0], context), VALUE, member)
            self._record.note(arguments[1], "string", spied, context)
            arguments = arguments[2:]
        module = self._loading.call(name, node, arguments, context)
        self._arguments(function, arguments, context)
        return module or steps.taken(function, steps.NEW if node.type == "new_expression" else chains.CALL)

    def _arguments(self, function: Chain, arguments: list[Node], context: Context) -> None:
        if function[-1][1] == "then" and steps.is_module(function[:-1]):
            callback = chains.outside(chains.FUNCTION, UNKNOWN, function[:-1])
            function = chains.outside(chains.FUNCTION, UNKNOWN, callback)
        for position, argument in enumerate(arguments):
            if argument.type == "spread_element":
                function = UNKNOWN
            elif argument.type in TYPED_BY_PLACE:
                self._walker.expect(argument, steps.parameter(function, position))
            self._walker.walk(argument, context)

    def _tag(self, node: Node, context: Context) -> None:
        name, properties = field(node, "name"), UNKNOWN
        # A tag in lower case is an element of HTML, whatever the file declares.
        is_component = name is not None and (name.type in MEMBERS or not self._syntax.of(name)[:1].islower())
        if is_component:
            component = self.use(name, context, "reference" if node.type == "jsx_closing_element" else "call")
            properties = steps.parameter(component, 0)
        for key, *values in (parts(part) for part in parts(node) if is_component and part.type == "jsx_attribute"):
            self._walker.expect(next(iter(values), None), self._record.note_key(key, properties, context))
        self._walker.walk_parts(node, context, name)

    def _object(self, node: Node, context: Context) -> None:
        expected = self._walker.expected(node)
        for member in node.named_children:
            key = field(member, "key", "name") or member
            if key.type in KEYS:
                spelling = KEY_ONLY if key == member else "{new}"
                if steps.is_module(expected):
                    # A mock's factory, whose keys are exports whether or not the module has them.
                    chain = chains.extended(expected, VALUE, self._syntax.name(key))
                    self._record.note(key, "string", chain, context, None, spelling)
                else:
                    chain = self._record.note_key(key, expected, context, spelling)
                self._walker.expect(field(member, "value") or member, chain)
            self._walker.walk(member, context)

    def _array(self, node: Node, context: Context) -> Chain:
        element = steps.taken(self._walker.expected(node), steps.ELEMENT)
        for part in node.named_children:
            self._walker.expect(part, element)
        types = steps.union([self._walker.walk(part, context) for part in parts(node)])
        return UNKNOWN if steps.is_unknown(types) else chains.outside(steps.ARRAY, types)
