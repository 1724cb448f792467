"""A field's name where it is no attribute: as a keyword of a generated constructor, and as a key of a TypedDict."""

import ast
from collections.abc import Collection, Iterator

from orchestrator.index import Location, Symbol
from orchestrator.languages.python.names.symbols import last_name, text_of
from orchestrator.languages.python.names.values import UNKNOWN, Value
from orchestrator.languages.python.refactorings.file import PythonFile
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens
from orchestrator.languages.python.refactorings.strings import words_in
from orchestrator.languages.python.refactorings.syntax_tree import Function

_COPYING_FUNCTIONS = frozenset({"replace", "evolve"})
_METHODS_TAKING_FIELDS = frozenset({"_replace", "__replace__", "model_construct", "construct", "update"})
_METHODS_TAKING_A_KEY = frozenset({"get", "pop", "setdefault"})
# What these are given, they have as attributes or keys.
_HOLDING_ANYTHING = ("Mock", "Namespace", "dict")


class Fields:
    """It reads the syntax trees of `tokens.evaluator`, whose nodes know their values."""

    def __init__(self, tokens: Tokens, members: Collection[Symbol]) -> None:
        self._tokens, self._evaluator, self._name = tokens, tokens.evaluator, tokens.name
        self._members = {Location(each.path, each.name) for each in members}
        self._is_key = any(self._is_typed_dict(each.path, each.parent or "") for each in members)
        self.keywords = 0
        """How many were renamed."""

    def rename(self, new: str) -> None:
        draft, doubtful = self._tokens.draft, []
        for path in self._tokens.code_files(r"""\b{0}\s*=|["']{0}["']"""):
            file = draft.file(path)
            for offset, is_meant in self._places(file):
                if is_meant:
                    file.replace_word(offset, self._name, new)
                elif is_meant is None and not file.is_edited(offset):
                    doubtful.append((path, file.line_of(offset)))
        draft.report_left(f"These may name the field {self._name}, and were left", doubtful)

    def _places(self, file: PythonFile) -> Iterator[tuple[int, bool | None]]:
        """Each with whether it means the field; None if that is unknown."""
        tree = self._evaluator.sources.module(file.path).tree
        parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        for node, parent in parents.items():
            if isinstance(node, ast.keyword) and node.arg == self._name and isinstance(parent, ast.Call):
                is_meant = self._takes_fields(file.path, parent)
                self.keywords += bool(is_meant)
                yield file.span(node).start, is_meant
            elif isinstance(node, ast.Constant) and text_of(node) == self._name:
                is_meant = self._is_field_key(file.path, node, parents)
                yield from ((offset, is_meant) for offset in words_in(file, node, self._name))

    def _takes_fields(self, path: str, call: ast.Call) -> bool | None:
        values, name = self._evaluator.value_of, last_name(call)
        callees = values(path, call.func)
        if name in _COPYING_FUNCTIONS and call.args and all(each.kind == "outside" for each in callees):
            return self._have_field(values(path, call.args[0]))
        if name in _METHODS_TAKING_FIELDS and isinstance(call.func, ast.Attribute) and UNKNOWN in callees:
            return self._have_field(values(path, call.func.value))
        if any(word in each.name for each in callees if each.kind == "outside" for word in _HOLDING_ANYTHING):
            return None if self._is_key or name != "dict" else False
        classes = [each for each in callees if each.kind == "class" and not self._takes_parameter(each)]
        if classes:
            return self._have_field(tuple(classes))
        return None if UNKNOWN in callees and not isinstance(call.func, ast.Attribute) else False

    def _takes_parameter(self, holder: Value) -> bool:
        """Whether its constructor is written out, and does more than pass keywords on."""
        constructors = self._evaluator.classes.member(holder, "__init__").named
        symbols = (self._evaluator.codebase.definition(path, name or "") for path, name in constructors)
        return any(
            any(each.name == self._name for each in symbol.parameters) or symbol.parameters[-1].kind != "var_keyword"
            for symbol in symbols
            if symbol and symbol.parameters
        )

    def _is_field_key(self, path: str, key: ast.Constant, parents: dict[ast.AST, ast.AST]) -> bool | None:
        values, user = self._evaluator.value_of, parents[key]
        outer = parents.get(user)
        if isinstance(user, ast.Dict) and isinstance(outer, ast.keyword) and outer.arg == "update":
            call = parents[outer]  # pydantic's `model_copy(update={...})`
            method = call.func if isinstance(call, ast.Call) else None
            return isinstance(method, ast.Attribute) and self._have_field(values(path, method.value))
        if not self._is_key:
            return False
        if isinstance(user, ast.Dict) and key in user.keys:
            return self._have_field(self._expected(path, user, parents))
        match lookup(user):
            case (mapping, looked_up) if looked_up is key:
                return self._have_field(values(path, mapping))
        return False

    def _expected(self, path: str, node: ast.AST, parents: dict[ast.AST, ast.AST]) -> tuple[Value, ...]:
        """The values that annotations allow where an expression stands."""
        evaluator, user = self._evaluator, parents[node]
        match user:
            case ast.AnnAssign(annotation=annotation):
                return evaluator.allowed_by(path, annotation)
            case ast.Return():
                while not isinstance(user, Function | ast.Module):
                    user = parents[user]
                returns = user.returns if isinstance(user, Function) else None
                return evaluator.allowed_by(path, returns) if returns else (UNKNOWN,)
            case ast.IfExp() | ast.BoolOp():
                return self._expected(path, user, parents)
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.Dict() | ast.DictComp():
                return tuple(each.element or UNKNOWN for each in self._expected(path, user, parents))
            case ast.Call(func=ast.Attribute(value=holder, attr="append")):
                return tuple(each.element or UNKNOWN for each in evaluator.value_of(path, holder))
            case ast.Call() | ast.keyword():
                call = user if isinstance(user, ast.Call) else parents[user]
                return evaluator.allowed_as_argument(path, call, node) if isinstance(call, ast.Call) else (UNKNOWN,)
            case ast.Compare(left=left, comparators=[right]):
                return evaluator.value_of(path, left if node is right else right)
        return (UNKNOWN,)

    def _have_field(self, values: tuple[Value, ...]) -> bool | None:
        objects = [each for each in values if each.kind in ("instance", "class")]
        found = {place for each in objects for place in self._evaluator.classes.member(each, self._name).named}
        if found & self._members:
            return True if found <= self._members else None
        return False if objects or (values and UNKNOWN not in values and not self._is_key) else None

    def _is_typed_dict(self, path: str, name: str) -> bool:
        classes = self._evaluator.classes.lineage(path, name).classes
        return any(base.name.endswith("TypedDict") for each in classes for base in self._evaluator.classes.bases(*each))


def lookup(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """The mapping and the key, if the node looks one up."""
    match node:
        case ast.Subscript(mapping, key) | ast.Compare(key, [ast.In() | ast.NotIn()], [mapping]):
            return mapping, key
        case ast.Call(ast.Attribute(mapping, called), [key, *_]) if called in _METHODS_TAKING_A_KEY:
            return mapping, key
    return None
