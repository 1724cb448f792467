"""Walks what joins a file to others: the imports and exports of ES modules and of CommonJS."""

from tree_sitter import Node

from orchestrator.index.records import ImportKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import ANY, Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import WILDCARD, Entry, qualified
from orchestrator.index.resolution.syntax import field, first_part, has_keyword, parts
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.classes import Classes
from orchestrator.languages.typescript.names.expressions import MEMBERS, NAMES, Expressions
from orchestrator.languages.typescript.names.loading import Loading
from orchestrator.languages.typescript.names.variables import Variables, declared_names
from orchestrator.languages.typescript.names.walker import ScriptWalker
from orchestrator.languages.typescript.syntax import unwrapped


class Linkage:
    def __init__(
        self, walker: ScriptWalker, expressions: Expressions, loading: Loading, variables: Variables, classes: Classes
    ) -> None:
        self._walker, self._record, self._syntax = walker, walker.record, walker.syntax
        self._expressions, self._loading, self._variables, self._classes = expressions, loading, variables, classes
        walker.visits |= {
            "import_statement": self._import,
            "import_alias": self._import_alias,
            "export_statement": self._export,
            "assignment_expression": self._assignment,
        }

    def _import(self, node: Node, context: Context) -> None:
        clause = first_part(node)
        source = field(node, "source") or (field(clause, "source") if clause else None)
        if not source:
            return
        module = self._load(node, source, context)
        for part in parts(clause):
            if part.type == "identifier":
                is_whole = clause is not None and clause.type == "import_require_clause"
                self._walker.alias(part, module if is_whole else chains.extended(module, ANY, "default"), context)
            elif part.type == "namespace_import" and (name := first_part(part)):
                self._walker.alias(name, module, context)
            elif part.type == "named_imports":
                for name, alias in _specifiers(part):
                    chain = chains.extended(module, ANY, self._syntax.name(name))
                    self._walker.alias(alias, chain, context)
                    if alias != name:
                        self._record.note(name, "import", chain, context)

    def _import_alias(self, node: Node, context: Context) -> None:
        name, *_, value = parts(node)
        defined = self._walker.definition_name(name, context)
        chain = self._expressions.use(value, context.inside(defined or context.owner), lookup=chains.TYPE)
        if defined:
            self._record.add(defined, name, node, "variable", Entry("variable", chain), context)

    def _load(self, statement: Node, source: Node, context: Context) -> Chain:
        kind: ImportKind = "typing" if self._is_for_types(statement) else "eager"
        return self._record.load_named(source, kind, statement, context)

    def _is_for_types(self, statement: Node) -> bool:
        if has_keyword(statement, "type") or self._syntax.of(statement).startswith("export type"):
            return True
        clause = first_part(statement)
        lists = parts(clause) if clause and clause.type == "import_clause" else [clause]
        names = parts(lists[0]) if len(lists) == 1 else []
        return bool(names) and all(has_keyword(name, "type") for name in names)

    def _export(self, node: Node, context: Context) -> None:
        declaration, source = field(node, "declaration"), field(node, "source")
        is_top, is_default = context.scope in self._walker.defining and not context.holder, has_keyword(node, "default")
        if declaration:
            self._walker.walk_parts(node, context, declaration)
            if declaration.type in ("lexical_declaration", "variable_declaration"):
                self._variables.declaration(declaration, context, is_exported=True)
            else:
                self._walker.walk(declaration, context)
            if is_top:
                for name, _ in declared_names(declaration):
                    text = self._syntax.of(name)
                    self._record.export("default" if is_default else text, _top_level(text), name)
        elif source or has_keyword(node, "export_clause"):
            self._export_list(node, self._load(node, source, context) if source else None, context, is_top)
        elif is_top and is_default and (value := field(node, "value")):
            self._walker.walk_parts(node, context, value)
            self._offer("default", node.children[0], node, value, context)
        elif is_top and has_keyword(node, "=") and (value := first_part(node)):
            self._offer_whole(node, value, context)
        elif not has_keyword(node, "namespace"):
            self._walker.walk_parts(node, context)

    def _export_list(self, node: Node, module: Chain | None, context: Context, is_top: bool) -> None:
        clause = first_part(node)
        if clause and clause.type == "export_clause":
            for name, alias in _specifiers(clause):
                if module:
                    chain = chains.extended(module, ANY, self._syntax.name(name))
                    self._record.note(name, "export", chain, context)
                else:
                    chain = self._expressions.use(name, context, "export", ANY)
                if is_top:
                    self._name_export(alias, name, chain, context)
        elif is_top and module and clause and clause.type == "namespace_export":
            self._record.export(self._syntax.name(clause.children[-1]), module, clause)
        elif is_top and module:
            self._pass_on(module)

    def _name_export(self, name: Node, value: Node, chain: Chain, context: Context) -> None:
        text = self._syntax.name(name)
        self._record.export(text, chain, name)
        if name != value:
            self._record.note(name, "export", chains.extended(steps.OWN_MODULE, ANY, text), context)

    def _pass_on(self, module: Chain) -> None:
        self._record.entries[qualified(steps.EXPORTS, WILDCARD)].append(Entry("import", module))

    def _assignment(self, node: Node, context: Context) -> Chain:
        left, right = field(node, "left"), field(node, "right")
        if not left or not right:
            return chains.UNKNOWN
        chain = self._loading.imported(left, context) if left.type == "member_expression" else None
        if chain == steps.OWN_MODULE:
            self._offer_whole(node, right, context)
        elif chain and chain[:-1] == steps.OWN_MODULE:
            self._record.entries[steps.COMMONJS] = [Entry("import")]
            self._offer(chain[-1][1], left.children[-1], node, right, context)
        elif left.type == "object_pattern":
            self._walker.expect(left, self._walker.walk(right, context))
            self._walker.walk(left, context)
        else:
            self._walker.expect(right, self._expressions.use(left, context))
            return self._walker.walk(right, context)
        return chains.UNKNOWN

    def _offer_whole(self, node: Node, value: Node, context: Context) -> None:
        self._record.entries[steps.COMMONJS] = [Entry("import")]
        members = unwrapped(value)
        if not members or members.type != "object":
            self._offer(steps.WHOLE, node.children[0], node, value, context)
            return
        for member in parts(members):
            key = field(member, "key", "name") or member
            if member.type == "spread_element":
                self._pass_on(self._walker.inner(member, context))
            elif key.type == "computed_property_name":
                self._walker.walk(member, context)
            else:
                self._offer(self._syntax.name(key), key, member, field(member, "value") or member, context)

    def _offer(self, name: str, key: Node, node: Node, value: Node, context: Context) -> None:
        """Exports an expression: it passes on something that has a name, or else is a definition of its own."""
        walker, inner = self._walker, unwrapped(value) or value
        defined = "default" if name == steps.WHOLE else name
        is_named = inner.type in NAMES or (inner.type in MEMBERS and inner.type != "subscript_expression")
        if is_named or self._loading.imported(inner, context):
            if inner == key:
                chain = self._expressions.use(inner, context, "export", ANY)
            else:
                chain = walker.walk(value, context)
                chain = steps.widened(chain if inner == value else self._expressions.use(inner, context))
            if defined == "default":
                self._record.export(name, chain, inner)
            else:
                self._name_export(key, inner, chain, context)
        elif not defined.replace("$", "_").isidentifier():
            walker.walk(value, context)
        else:
            if inner.type == "class":
                self._classes.holder(inner, defined, key, context)
            else:
                described = inner if inner.type != "method_definition" and field(inner, "body") else node
                entry = Entry("variable", walker.walk(value, context.inside(defined)))
                self._record.add(defined, key, described, "variable", entry, context)
            self._record.export(name, _top_level(defined), key)


def _top_level(name: str) -> Chain:
    return chains.extended(chains.scope(), ANY, name)


def _specifiers(clause: Node) -> list[tuple[Node, Node]]:
    """Each name of `{ a, b as c }` with its alias, which may be itself."""
    return [(name, field(each, "alias") or name) for each in parts(clause) if (name := field(each, "name"))]
