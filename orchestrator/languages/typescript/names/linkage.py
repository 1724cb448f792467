"""Walks what joins a file to others: the imports and exports of ES modules and of CommonJS."""

from tree_sitter import Node

from orchestrator.index.records import ImportKind
from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.chains import OWN_MODULE, WHOLE, Chain
from orchestrator.languages.typescript.names.classes import ClassWalker
from orchestrator.languages.typescript.names.expressions import MEMBERS, NAMES, unwrapped
from orchestrator.languages.typescript.names.record import Record, Token
from orchestrator.languages.typescript.names.scopes import Context
from orchestrator.languages.typescript.syntax import field, first_part, has_keyword, parts


class FileWalker(ClassWalker):
    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.visits |= {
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
        for part in parts(clause) if clause != source else ():
            if part.type == "identifier":
                is_whole = clause is not None and clause.type == "import_require_clause"
                self.record.alias(part, module if is_whole else (*module, "default"), context)
            elif part.type == "namespace_import" and (name := first_part(part)):
                self.record.alias(name, module, context)
            elif part.type == "named_imports":
                for name, alias in _specifiers(part):
                    chain = (*module, self.syntax.name(name))
                    self.record.alias(alias, chain, context)
                    if alias != name:
                        self.record.tokens.append(Token(name, "import", context, chain))

    def _import_alias(self, node: Node, context: Context) -> None:
        name, *_, value = parts(node)
        owner = self.record.declare(name, node, "variable", "both", context, self.record.chain(value, context))
        self.walk(value, context.inside(owner))

    def _load(self, statement: Node, source: Node, context: Context) -> Chain:
        kind: ImportKind = "typing" if self._is_for_types(statement) else "eager"
        self.record.load(self.syntax.name(source), kind, statement, context)
        return chains.module(self.syntax.name(source))

    def _is_for_types(self, statement: Node) -> bool:
        if has_keyword(statement, "type") or self.syntax.of(statement).startswith("export type"):
            return True
        clause = first_part(statement)
        lists = parts(clause) if clause and clause.type == "import_clause" else [clause]
        names = parts(lists[0]) if len(lists) == 1 else []
        return bool(names) and all(has_keyword(name, "type") for name in names)

    def _export(self, node: Node, context: Context) -> None:
        declaration, source = field(node, "declaration"), field(node, "source")
        is_default = has_keyword(node, "default")
        if declaration:
            self.walk_parts(node, context._replace(is_exported=not is_default))
            if is_default and context.prefix == "" and (name := field(declaration, "name")):
                self.record.exports["default"] = Token(name, "export", context, (self.syntax.of(name),))
        elif context.prefix != "":
            self.walk_parts(node, context)
        elif is_default and (value := field(node, "value")):
            self.walk_parts(node, context, value)
            self._offer("default", node.children[0], node, value, context)
        elif has_keyword(node, "=") and (value := first_part(node)):
            self._offer_whole(node, value, context)
        elif source or has_keyword(node, "export_clause"):
            self._export_list(node, self._load(node, source, context) if source else None, context)

    def _export_list(self, node: Node, module: Chain | None, context: Context) -> None:
        clause = first_part(node)
        if clause and clause.type == "export_clause":
            for name, alias in _specifiers(clause):
                token = Token(name, "export", context, (*module, self.syntax.name(name)) if module else name)
                self.record.tokens.append(token)
                self._name_export(alias, token)
        elif module and clause and clause.type == "namespace_export":
            self.record.exports[self.syntax.name(clause.children[-1])] = Token(clause, "export", context, module)
        elif module:
            self.record.stars.append(module)

    def _name_export(self, name: Node, token: Token) -> None:
        text = self.syntax.name(name)
        self.record.exports[text] = token
        if name != token.node:
            self.record.tokens.append(Token(name, "export", token.context, (*OWN_MODULE, text)))

    def _assignment(self, node: Node, context: Context) -> None:
        left, right = field(node, "left"), field(node, "right")
        chain = self.record.chain(left, context) if left and left.type == "member_expression" else ()
        if left and right and chain == OWN_MODULE:
            self._offer_whole(node, right, context)
        elif left and right and chain[:-1] == OWN_MODULE:
            self.record.is_commonjs = True
            self._offer(chain[-1], left.children[-1], node, right, context)
        else:
            self.walk_parts(node, context)

    def _offer_whole(self, node: Node, value: Node, context: Context) -> None:
        self.record.is_commonjs = True
        members = unwrapped(value)
        if not members or members.type != "object":
            self._offer(WHOLE, node.children[0], node, value, context)
            return
        for member in parts(members):
            key = field(member, "key", "name") or member
            if member.type == "spread_element":
                self.record.stars.append(self.record.chain(first_part(member), context))
            if member.type == "spread_element" or key.type == "computed_property_name":
                self.walk(member, context)
            else:
                self._offer(self.syntax.name(key), key, member, field(member, "value") or member, context)

    def _offer(self, name: str, key: Node, node: Node, value: Node, context: Context) -> None:
        """Exports an expression: it passes on something that has a name, or else is a definition of its own."""
        record, inner = self.record, unwrapped(value) or value
        if inner.type in NAMES | MEMBERS or record.expressions.loaded(inner):
            token = Token(inner, "export", context, inner)
            if name in (WHOLE, "default"):
                record.exports[name] = token
            else:
                self._name_export(key, token)
            if inner == value:
                self.use(value, context, "export" if inner == key else None)
            else:
                self.walk(value, context)
            return
        qualified = "default" if name == WHOLE else name
        if not qualified.replace("$", "_").isidentifier():
            self.walk(value, context)
            return
        if inner.type == "class":
            self.holder(inner, record.define(qualified, key, inner, "class", context), context)
        else:
            described = inner if inner.type != "method_definition" and field(inner, "body") else node
            record.define(qualified, key, described, "variable", context, record.chain(inner, context))
            self.walk(value, context.inside(qualified))
        record.exports[name] = Token(key, "export", context, (qualified,))


def _specifiers(clause: Node) -> list[tuple[Node, Node]]:
    """Each name of `{ a, b as c }` with its alias, which may be itself."""
    return [(name, field(each, "alias") or name) for each in parts(clause) if (name := field(each, "name"))]
