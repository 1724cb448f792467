"""Walks what has members: classes, interfaces, object types, enums and namespaces."""

from tree_sitter import Node

from orchestrator.languages.typescript.language import CONSTRUCTOR
from orchestrator.languages.typescript.names.chains import UNKNOWN, Chain, module
from orchestrator.languages.typescript.names.declarations import DeclarationWalker
from orchestrator.languages.typescript.names.record import Record
from orchestrator.languages.typescript.names.scopes import Binding, Context, Scope, Space
from orchestrator.languages.typescript.names.symbols import bases_of
from orchestrator.languages.typescript.syntax import descendants, field, has_keyword, parts

_SPACES: dict[str, Space] = {
    "class_declaration": "both",
    "abstract_class_declaration": "both",
    "enum_declaration": "both",
    "interface_declaration": "type",
    "type_alias_declaration": "type",
}
_MEMBER_NAMES = ("property_identifier", "private_property_identifier")


class ClassWalker(DeclarationWalker):
    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.visits |= {
            **dict.fromkeys(_SPACES, self._declared),
            **dict.fromkeys(("internal_module", "module"), self._namespace),
            "class": self._class_value,
        }

    def _declared(self, node: Node, context: Context) -> None:
        name, body = field(node, "name"), field(node, "body", "value")
        if not name or not body:
            return
        if node.type == "type_alias_declaration" and body.type != "object_type":
            gives = self.record.chain(body, context)
            owner = self.record.declare(name, node, "variable", "type", context, gives)
            self.walk_parts(node, context.inside(owner).block(), name)
        else:
            self.holder(node, self.record.declare(name, node, "class", _SPACES[node.type], context), context)

    def _class_value(self, node: Node, context: Context) -> None:
        inner = context.block()
        if name := field(node, "name"):
            inner.scope.declare(self.syntax.of(name), "both", Binding())
        self.holder(node, None, inner)

    def holder(self, node: Node, qualified: str | None, context: Context) -> None:
        """`qualified` is None for a local class, whose members are no definitions."""
        inner, body, bases = context.inside(qualified).block(), field(node, "body", "value"), [*bases_of(node)]
        inner.scope.declare("this", "value", Binding(tuple(qualified.split(".")) if qualified else UNKNOWN))
        inner.scope.declare("super", "value", Binding(self.record.chain(bases[0], inner) if bases else UNKNOWN))
        first = len(self.record.tokens)
        self.walk_parts(node, inner, field(node, "name"), body)
        self.record.tokens[first:] = [
            token._replace(kind="inherit") if token.meaning in bases else token for token in self.record.tokens[first:]
        ]
        for member in parts(body):
            self._member(member, qualified, inner)

    def _member(self, node: Node, holder: str | None, context: Context) -> None:
        name = node if node.type in _MEMBER_NAMES else field(node, "name", "property")
        if holder and name and name.type in _MEMBER_NAMES:
            gives = self.record.chain(field(node, "type", "return_type", "value"), context)
            member = self.record.define(f"{holder}.{self.syntax.of(name)}", name, node, "attribute", context, gives)
            context = context.inside(member)
            if member == f"{holder}.{CONSTRUCTOR}":
                self._constructed_fields(node, holder, context)
        if node.type == "method_definition":
            self.function(node, context, is_member=True)
        else:
            self.walk(node, context)

    def _constructed_fields(self, constructor: Node, holder: str, context: Context) -> None:
        """`constructor(private size: number)` declares a field, and in JavaScript so does `this.size = 0`."""
        for parameter in parts(field(constructor, "parameters")):
            is_field = has_keyword(parameter, "accessibility_modifier") or has_keyword(parameter, "readonly")
            if is_field and (name := field(parameter, "pattern")):
                gives = self.record.chain(field(parameter, "type"), context)
                self.record.define(f"{holder}.{self.syntax.of(name)}", name, parameter, "attribute", context, gives)
        for statement in parts(field(constructor, "body")) if not self.syntax.is_typed else ():
            for assignment in parts(statement):
                left = field(assignment, "left") if assignment.type == "assignment_expression" else None
                if left and left.type == "member_expression" and left.children[0].type == "this":
                    qualified = f"{holder}.{self.syntax.of(left.children[-1])}"
                    if qualified not in self.record.entries:
                        self.record.define(qualified, left.children[-1], assignment, "attribute", context)

    def _namespace(self, node: Node, context: Context) -> None:
        name, body = field(node, "name"), field(node, "body")
        qualified = None
        if name and name.type == "identifier":
            qualified = self.record.declare(name, node, "class", "both", context)
        elif name and name.type == "nested_identifier":
            outermost = min(descendants(name), key=lambda part: part.end_byte)
            self.record.declare(outermost, node, "class", "both", context)
        elif name and self.syntax.name(name).startswith("."):
            self.record.load(self.syntax.name(name), "typing", name, context)
        if body:
            # What it declares is never an export of the file, so a nameless one needs no prefix.
            inner = Context(Scope(context.scope), qualified or context.owner, qualified and f"{qualified}.")
            if name and name.type == "string":
                self._augment(module(self.syntax.name(name)), body, inner)
            self.walk_parts(body, inner)

    def _augment(self, augmented: Chain, body: Node, context: Context) -> None:
        """In `declare module "./a"`, an interface or namespace merges with that module's of the same name."""
        for statement in parts(body):
            for node in (statement, *parts(statement)):
                name = field(node, "name") if node.type in ("interface_declaration", "internal_module") else None
                if name:
                    self.record.alias(name, (*augmented, self.syntax.of(name)), context)
