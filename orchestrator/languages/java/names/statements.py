"""Reads the statements and patterns that declare local variables."""

import re

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import UNKNOWN, Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, fields, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.java.names import steps
from orchestrator.languages.java.names.expressions import Expressions
from orchestrator.languages.java.names.types import Types

_BLOCKS = ("block", "constructor_body", "for_statement", "catch_clause", "switch_rule")
_NEGATED_PATTERN = re.compile(r"!\s*\(.*\binstanceof\b", re.DOTALL)


class Statements:
    def __init__(self, walker: Walker, types: Types, expressions: Expressions) -> None:
        self.walker, self.types, self.expressions, self.text = walker, types, expressions, walker.syntax.of
        walker.visits |= dict.fromkeys(_BLOCKS, walker.block)
        walker.visits |= dict.fromkeys(("break_statement", "continue_statement"), lambda *_: None)
        walker.visits |= dict.fromkeys(("type_pattern", "record_pattern", "record_pattern_component"), self._pattern)
        walker.visits |= {
            "labeled_statement": lambda node, context: walker.walk_parts(node, context, node.children[0]),
            "local_variable_declaration": self._variables,
            "resource": self._variables,
            "try_with_resources_statement": self._try,
            "enhanced_for_statement": self._for_each,
            "catch_formal_parameter": self._caught,
            "if_statement": self._if,
            "switch_expression": self._switch,
            "switch_label": self._label,
            "instanceof_expression": self._instanceof,
        }

    def _declare(self, name: Node | None, chain: Chain, context: Context) -> None:
        if name:
            context.scope.declare(self.text(name), chain, chains.FIELD)

    def _written_type(self, written: Node | None, context: Context) -> Chain | None:
        """None for `var`."""
        return None if written and self.text(written) == "var" else self.types.type(written, context)

    def _variables(self, node: Node, context: Context) -> None:
        if not field(node, "type"):
            self.walker.walk_parts(node, context)
            return
        self.types.without_annotations(node, context)
        written = self._written_type(field(node, "type"), context)
        for declarator in fields(node, "declarator") or [node]:
            declared = self.types.with_dimensions(written or UNKNOWN, declarator, context)
            self._declare(field(declarator, "name"), declared, context)
            value = self.expressions.value(field(declarator, "value"), context, declared)
            self._declare(field(declarator, "name"), declared if written else value, context)

    def _try(self, node: Node, context: Context) -> None:
        """Its resources are not in scope in `catch` and `finally`."""
        inner, guarded = context.block(), (field(node, "resources"), field(node, "body"))
        for part in guarded:
            self.walker.walk(part, inner)
        self.walker.walk_parts(node, context, *guarded)

    def _for_each(self, node: Node, context: Context) -> None:
        self.types.without_annotations(node, context)
        element = chains.extended(self.walker.walk(field(node, "value"), context), steps.ELEMENT)
        chain, context = self._written_type(field(node, "type"), context) or element, context.block()
        self._declare(field(node, "name"), self.types.with_dimensions(chain, node, context), context)
        self.walker.walk(field(node, "body"), context)

    def _caught(self, node: Node, context: Context) -> None:
        written = [each for part in self.types.without_annotations(node, context)[:1] for each in parts(part)]
        types = [self.types.type(each, context) for each in written]
        self._declare(field(node, "name"), types[0] if len(types) == 1 else UNKNOWN, context)

    def _if(self, node: Node, context: Context) -> None:
        """The variable of a pattern is in scope where it has matched, so after a negated one in what follows."""
        branch: Node | None = node
        while branch and branch.type == node.type:
            condition = field(branch, "condition")
            inner = context if condition and _NEGATED_PATTERN.search(self.text(condition)) else context.block()
            self.walker.walk(condition, inner)
            self.walker.walk(field(branch, "consequence"), inner)
            branch = field(branch, "alternative")
        self.walker.walk(branch, context)

    def _switch(self, node: Node, context: Context) -> None:
        selector, context = self.walker.walk(field(node, "condition"), context), context.block()
        cases = chains.extended(selector, steps.CASES, "", (chains.scope(context.holder),))
        context.scope.declare("case", cases, chains.FIELD)
        self.walker.walk(field(node, "body"), context)

    def _label(self, node: Node, context: Context) -> None:
        cases = context.scope.find("case", chains.FIELD)
        for part in parts(node):
            if cases and part.type == "identifier" and not context.scope.find(self.text(part), chains.FIELD):
                self.walker.member(cases.chain, part, context, chains.FIELD, "reference")
            else:
                self.walker.walk(part, context)

    def _instanceof(self, node: Node, context: Context) -> Chain:
        name, written = field(node, "name"), field(node, "right")
        self.walker.walk_parts(node, context, name, written)
        self._declare(name, self.types.type(written, context), context)
        return chains.outside("boolean")

    def _pattern(self, node: Node, context: Context) -> None:
        inner = self.types.without_annotations(node, context)
        if inner:
            chain = self._written_type(inner[0], context) or UNKNOWN
            if node.type == "record_pattern":
                self.walker.walk(inner[-1], context)
            else:
                self._declare(inner[-1], chain, context)
