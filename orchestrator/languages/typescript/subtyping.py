"""Whether one type can stand where another is wanted, as far as their texts tell."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from orchestrator.impact.interfaces.compatibility import Lineage

_TOKEN = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"|'[^'\n]*'|=>|[\w$][\w$.]*|\S""", re.DOTALL)
_DEPTH = {**dict.fromkeys("<([{", 1), **dict.fromkeys(">)]}", -1)}
_COVARIANT = ("Promise", "Array", "ReadonlyArray", "Iterable", "AsyncIterable")
_MAX_NESTING = 20

Tokens = list[str]


class _Property(NamedTuple):
    is_optional: bool
    type: Tokens


def fits(
    given: str, given_lineage: Lineage, wanted: str, wanted_lineage: Lineage, *, given_is_old: bool = False
) -> bool:
    """True for the same type, a part of a union, a literal of a primitive, a subclass, and an object type
    whose properties fit. No property of the older type may be lost, since users read or write it.
    """
    return _Comparison(given_lineage, wanted_lineage, given_is_old).all_fit(_tokens(given), _tokens(wanted), depth=0)


class _Comparison(NamedTuple):
    given_lineage: Lineage
    wanted_lineage: Lineage
    given_is_old: bool

    def all_fit(self, given: Tokens, wanted: Tokens, depth: int) -> bool:
        options = [*_members(wanted)]
        return all(any(self.one_fits(member, option, depth) for option in options) for member in _members(given))

    def one_fits(self, given: Tokens, wanted: Tokens, depth: int) -> bool:
        if wanted in (["any"], ["unknown"]) or given in (["any"], ["never"]):
            return True
        if len(given) == len(wanted) == 1:
            kinds = (*self.given_lineage(given[0]), _primitive(given[0]), given[0])
            return _spelled(wanted, self.wanted_lineage)[0] in kinds
        if depth < _MAX_NESTING:
            if given[:2] == wanted[:2] and given[0] in _COVARIANT and given[-1] == wanted[-1] == ">":
                return self.all_fit(given[2:-1], wanted[2:-1], depth + 1)
            has, needs = _properties(given), _properties(wanted)
            if has is not None and needs is not None:
                is_none_lost = has.keys() <= needs.keys() if self.given_is_old else needs.keys() <= has.keys()
                return is_none_lost and all(self.supplies(has.get(name), it, depth) for name, it in needs.items())
        return _spelled(given, self.given_lineage) == _spelled(wanted, self.wanted_lineage)

    def supplies(self, given: _Property | None, wanted: _Property, depth: int) -> bool:
        if not given:
            return wanted.is_optional
        return (wanted.is_optional or not given.is_optional) and self.all_fit(given.type, wanted.type, depth + 1)


def _tokens(text: str) -> Tokens:
    """Without what a formatter may change, and without the names of a callback's parameters."""
    found = [token.replace("'", '"') for token in _TOKEN.findall(text) if not token.startswith(("//", "/*"))]
    tokens, brackets = [], []
    for token, following in zip(found, [*found[1:], ""], strict=False):
        if _DEPTH.get(token) == 1:
            brackets.append(token)
        elif token in _DEPTH and brackets:
            brackets.pop()
        is_label = brackets[-1:] == ["("] and following in (":", "?") and token.isidentifier()
        if token not in (",", ";"):
            tokens.append("_" if is_label else token)
    return tokens


def _members(tokens: Tokens) -> Iterator[Tokens]:
    """Those of a union. `T[]` is spelled `Array<T>`."""
    depth, start = 0, 0
    for index, token in enumerate([*tokens, "|"]):
        depth += _DEPTH.get(token, 0)
        if index == len(tokens) or (token == "|" and not depth):
            member, start = tokens[start:index], index + 1
            if member[-2:] == ["[", "]"] and len(member) == 3:
                yield ["Array", "<", member[0], ">"]
            elif member:
                yield member


def _properties(tokens: Tokens) -> dict[str, _Property] | None:
    """Those of `{ a: A; b?: B }`. None for any other type."""
    if (tokens[0], tokens[-1]) != ("{", "}"):
        return None
    inner, depth, starts = tokens[1:-1], 0, []
    for index, token in enumerate(inner):
        if not depth and token not in _DEPTH and token != "?":
            is_optional = inner[index + 1 : index + 3] == ["?", ":"]
            if is_optional or inner[index + 1 : index + 2] == [":"]:
                starts.append((index, is_optional))
        if (depth := depth + _DEPTH.get(token, 0)) < 0:
            return None
    bounds = [*(index for index, _ in starts), len(inner)]
    found = zip(starts, bounds[1:], strict=True)
    properties = {inner[at]: _Property(optional, inner[at + 2 + optional : end]) for (at, optional), end in found}
    return None if bounds[0] else properties


def _spelled(tokens: Tokens, lineage: Lineage) -> Tokens:
    """With each name as its definition has it now, so that a rename is no change."""
    return [next(iter(lineage(token))) if token[0].isalpha() or token[0] in "_$" else token for token in tokens]


def _primitive(literal: str) -> str:
    if literal in ("true", "false"):
        return "boolean"
    return "string" if literal[0] == '"' else "number" if literal[0].isdigit() else literal
