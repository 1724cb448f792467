"""Walks what has members: classes, interfaces, object types, enums and namespaces."""

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import TYPE, UNKNOWN, VALUE, Chain
from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.surfaces import ALIAS, Entry
from orchestrator.index.resolution.syntax import field, first_part, parts
from orchestrator.languages.typescript.constants import CONSTRUCTOR
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.functions import Functions
from orchestrator.languages.typescript.names.symbols import bases_of, is_field
from orchestrator.languages.typescript.names.types import Types
from orchestrator.languages.typescript.names.variables import CLASSES, NAMESPACES, TYPES, Variables, declared_names
from orchestrator.languages.typescript.names.walker import Body, ScriptWalker

INTERFACE = "interface"
"""The modifier of a type that `new` cannot make."""
_MEMBER_NAMES = ("property_identifier", "private_property_identifier")


class Classes:
    def __init__(self, walker: ScriptWalker, types: Types, variables: Variables, functions: Functions) -> None:
        self._walker, self._record, self._syntax = walker, walker.record, walker.syntax
        self._types, self._variables, self._functions = types, variables, functions
        walker.visits |= {
            **dict.fromkeys((*CLASSES, *TYPES), self._declared),
            **dict.fromkeys(NAMESPACES, self._namespace),
            "class": lambda node, context: self.holder(node, None, node, context),
            "object_type": lambda node, context: steps.inline(self._members(node, None, UNKNOWN, context)),
        }

    def holder(self, node: Node, defined: str | None, key: Node, context: Context) -> None:
        """`defined` is None for a local class, whose members are no definitions."""
        inner, name, body = context.inside(defined or context.owner), field(node, "name"), field(node, "body", "value")
        if name and node.type == "class":
            for lookup in (VALUE, TYPE):
                inner.scope.declare(self._syntax.of(name), UNKNOWN, lookup)
        variables = self._types.parameters(node, inner)
        for decorator in node.children_by_field_name("decorator"):
            self._walker.walk(decorator, inner)
        bases = tuple(self._base(base, inner) for base in bases_of(node))
        if defined:
            modifiers = (INTERFACE,) if node.type in TYPES else ()
            entry = Entry("class", bases=bases, variables=variables, modifiers=modifiers)
            self._record.add(defined, key, node, "class", entry, context)
        inherited = chains.outside(steps.INTERSECTION, *map(chains.brief, bases)) if bases else UNKNOWN
        inner.scope.declare("super", bases[0] if bases else UNKNOWN, VALUE)
        self._members(body, defined, chains.defined(defined) if defined else inherited, inner)

    def _declared(self, node: Node, context: Context) -> None:
        name, body = field(node, "name"), field(node, "body", "value")
        if not name or not body:
            return
        defined = self._walker.definition_name(name, context)
        if node.type != "type_alias_declaration" or body.type == "object_type":
            self.holder(node, defined, name, context)
            return
        inner = context.inside(defined or context.owner)
        variables = self._types.parameters(node, inner)
        entry = Entry("class", self._walker.walk(body, inner), variables=variables, modifiers=(ALIAS,))
        if defined:
            self._record.add(defined, name, node, "variable", entry, context)
        elif not variables:
            context.scope.declare(self._syntax.of(name), entry.gives, TYPE)

    def _base(self, node: Node, context: Context) -> Chain:
        written = node.next_named_sibling
        arguments = parts(written) if written and written.type == "type_arguments" else []
        # After `extends`, a class is named as a value is, so a parameter may hide it.
        local = context.scope.find(self._syntax.of(node), VALUE) if node.type == "identifier" else None
        base = local.chain if local and not local.is_definition else self._types.named(node, context, "inherit")
        return chains.applied(base, *(chains.brief(self._walker.walk(each, context)) for each in arguments))

    def _members(self, body: Node | None, holder: str | None, this: Chain, context: Context) -> dict[str, Chain]:
        """Gives the types of those that are no definitions."""
        types = {}
        if body and body.type == "class_body":
            context.scope.declare("this", this, VALUE)
        for node in parts(body):
            name = node if node.type in _MEMBER_NAMES else field(node, "name", "property")
            if not name or name.type not in _MEMBER_NAMES:
                self._member(node, this, context)
            elif not holder:
                self._record.note_key(name, this if self._syntax.of(name) != CONSTRUCTOR else UNKNOWN, context)
                types[self._syntax.of(name)] = self._member(node, this, context)
            else:
                self._define_member(node, name, holder, this, context)
        return types

    def _define_member(self, node: Node, name: Node, holder: str, this: Chain, context: Context) -> None:
        text = self._syntax.of(name)
        defined = f"{holder}.{text}"
        inner = context.inside(defined)
        gives = self._member(node, this, inner)
        self._record.add(defined, name, node, "attribute", Entry("attribute", gives), context)
        if node.parent and node.parent.type == "enum_body":
            context.scope.declare(text, chains.defined(defined, VALUE), VALUE, is_definition=True)
        if text == CONSTRUCTOR:
            self._constructed_fields(node, holder, steps.signature(gives)[1:], inner)

    def _member(self, node: Node, this: Chain, context: Context) -> Chain:
        if node.type == "method_definition":
            return self._functions.function(node, context, this)
        annotation, value = field(node, "type"), field(node, "value")
        if node.type in ("index_signature", "construct_signature") or not (annotation or value):
            return self._walker.walk(node, context)
        self._walker.walk_parts(node, context, annotation, value)
        declared = self._walker.walk(annotation, context)
        self._walker.expect(value, declared)
        given = self._walker.walk(value, context)
        return declared if annotation else given

    def _constructed_fields(self, constructor: Node, holder: str, types: tuple[Chain, ...], context: Context) -> None:
        """`constructor(private size: number)` declares a field, and in JavaScript so does `this.size = 0`."""
        for parameter, gives in zip(parts(field(constructor, "parameters")), types, strict=False):
            if is_field(parameter) and (name := field(parameter, "pattern")):
                defined = f"{holder}.{self._syntax.of(name)}"
                self._record.add(defined, name, parameter, "attribute", Entry("attribute", gives), context)
        if self._syntax.is_typed:
            return
        for statement in parts(field(constructor, "body")):
            assignment = first_part(statement) or statement
            left = field(assignment, "left") if assignment.type == "assignment_expression" else None
            if left and left.type == "member_expression" and left.children[0].type == "this":
                defined = f"{holder}.{self._syntax.of(left.children[-1])}"
                if defined not in self._record.entries:
                    self._record.add(defined, left.children[-1], assignment, "attribute", Entry("attribute"), context)

    def _namespace(self, node: Node, context: Context) -> None:
        walker, name, body = self._walker, field(node, "name"), field(node, "body")
        defined = None
        for outermost, _ in declared_names(node):
            if found := walker.definition_name(outermost, context):
                self._record.add(found, outermost, node, "class", Entry("class"), context)
                defined = found if outermost == name else None
        specifier = self._syntax.literal(name)
        if name and specifier and specifier.startswith("."):
            self._record.load_named(name, "typing", name, context)
        if not body:
            return
        inner = Context(Scope(context.scope), defined or context.owner, defined or "")
        if defined:
            walker.defining.add(inner.scope)
        self._variables.hoist(body, inner)
        if specifier:
            self._augment(chains.module(specifier), body, inner)
        outer, walker.body = walker.body, Body(body, inner, UNKNOWN)
        walker.walk_parts(body, inner)
        walker.body = outer

    def _augment(self, augmented: Chain, body: Node, context: Context) -> None:
        """In `declare module "./a"`, an interface or namespace merges with that module's of the same name."""
        for statement in parts(body):
            for name, _ in declared_names(statement):
                if name.parent and name.parent.type in ("interface_declaration", "internal_module"):
                    self._walker.alias(name, chains.extended(augmented, chains.ANY, self._syntax.of(name)), context)
