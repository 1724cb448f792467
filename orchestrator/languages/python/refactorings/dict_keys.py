"""A member's name as a key of its object's `__dict__`."""

import ast
import re
from collections.abc import Collection, Iterator

from orchestrator.index import Location, Symbol
from orchestrator.languages.python.names.symbols import text_of
from orchestrator.languages.python.names.values import UNKNOWN, Value
from orchestrator.languages.python.refactorings.fields import lookup
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens
from orchestrator.languages.python.refactorings.strings import words_in

_NAMESPACE = re.compile(r"\b(?:__dict__|vars)\b")
_Key = ast.expr | ast.keyword


class DictKeys:
    """It reads the syntax trees of `tokens.evaluator`, whose nodes know their values."""

    def __init__(self, tokens: Tokens, members: Collection[Symbol]) -> None:
        self._tokens, self._evaluator, self._name = tokens, tokens.evaluator, tokens.name
        self._members = {Location(each.path, each.name) for each in members}
        self._properties = {Location(each.path, each.name) for each in members if "property" in each.decorators}

    def rename(self, new: str) -> None:
        draft, doubtful = self._tokens.draft, []
        for file in map(draft.file, self._tokens.code_files(r"""["']{0}["']|\b{0}\s*=""")):
            for key, is_meant in self._keys(file.path) if _NAMESPACE.search(file.text) else ():
                is_keyword = isinstance(key, ast.keyword)
                for offset in [file.span(key).start] if is_keyword else words_in(file, key, self._name):
                    if is_meant:
                        file.replace_word(offset, self._name, new)
                    elif is_meant is None and not file.is_edited(offset):
                        doubtful.append((file.path, file.line_of(offset)))
        draft.report_left(f"These may look for {self._name} in a __dict__, and were left", doubtful)

    def _keys(self, path: str) -> Iterator[tuple[_Key, bool | None]]:
        """Each with whether it means the member; None if that is unknown."""
        tree = self._evaluator.sources.module(path).tree
        for mapping, key in (each for node in ast.walk(tree) for each in _keys_in(node)):
            if (key.arg if isinstance(key, ast.keyword) else text_of(key)) != self._name:
                continue
            if holder := _holder_of(mapping):
                yield key, self._is_held(path, holder)
            # Other code may read a copy by the old key, as `__setstate__` reads what `__getstate__` has made.
            elif any(self._is_held(path, each) is not False for each in _holders_behind(mapping, tree)):
                yield key, None

    def _is_held(self, path: str, holder: ast.expr) -> bool | None:
        values = self._evaluator.value_of(path, holder)
        objects = [each for each in values if each.kind in ("instance", "class")]
        found = {place for each in objects for place in self._stored_in(each)}
        if found & self._members:
            return True if found <= self._members else None
        return False if objects or (values and UNKNOWN not in values) else None

    def _stored_in(self, holder: Value) -> set[Location]:
        """The members of that name whose value it may store."""
        classes = self._evaluator.classes
        found = set(classes.member(holder, self._name).named)
        if not found and not holder.exact:
            for heir in self._evaluator.codebase.subclasses(holder.path, holder.name):
                found.update(classes.member(holder._replace(path=heir.path, name=heir.name), self._name).named)
        # Python stores nothing for a property. Such a key is data, which may come from anywhere.
        return found - self._properties if holder.kind == "instance" else found


def _keys_in(node: ast.AST) -> Iterator[tuple[ast.expr, _Key]]:
    """Each key that the node looks up or sets, after its mapping."""
    match node:
        case ast.Call(ast.Attribute(mapping, "update"), arguments, keywords):
            written = (key for each in arguments if isinstance(each, ast.Dict) for key in each.keys if key)
            yield from ((mapping, key) for key in written)
            yield from ((mapping, keyword) for keyword in keywords)
        case _ if found := lookup(node):
            yield found


def _holder_of(node: ast.AST) -> ast.expr | None:
    """The object, if the node is its `__dict__`."""
    match node:
        case ast.Attribute(holder, "__dict__") | ast.Call(ast.Name("vars"), [holder]):
            return holder
    return None


def _holders_behind(mapping: ast.expr, tree: ast.AST) -> Iterator[ast.expr]:
    """The objects whose `__dict__` the mapping may be made from, there or where the file assigns that name."""
    origins = [mapping]
    for node in ast.walk(tree) if isinstance(mapping, ast.Name) else ():
        match node:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if ast.unparse(target) == ast.unparse(mapping):
                    origins.append(value)
    return filter(None, (_holder_of(node) for origin in origins for node in ast.walk(origin)))
