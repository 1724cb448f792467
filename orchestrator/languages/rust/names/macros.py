"""The code in macro calls, in macro definitions and in attributes."""

import re

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import EXPORTED, WILDCARD
from orchestrator.index.resolution.syntax import field, first_part, of_type, parts
from orchestrator.index.resolution.walker import Visit
from orchestrator.languages.rust.names.fragments import blanked, blanked_match, parsed
from orchestrator.languages.rust.names.macro_rules import member_arguments
from orchestrator.languages.rust.names.types import PATH_KEYWORDS, Types

_FORMATS = re.compile(r"e?print(ln)?|write(ln)?|format.*|(debug_)?assert.*|panic|todo|unimplemented|unreachable"
                      r"|trace|debug|info|warn|error|log|anyhow|bail|ensure")  # fmt: skip
_PLACEHOLDER = re.compile(rb"\{\{|\\u\{|\{[^{}]*\}")
_CAPTURED = re.compile(rb"(?<=\{)[A-Za-z_]\w*(?=\s*[:}])|[A-Za-z_]\w*(?=\$)")
_SERDE_PATH = re.compile(rb'\b(?:default|getter|skip_serializing_if|\w*with|from|try_from|into)\s*=\s*"([\w:]+)"')
_STRING = re.compile(rb'(?s)"(?:\\.|[^"\\])*"')
_ATTRIBUTE_VALUE = re.compile(rb"=\s*([A-Za-z_][\w:]*)")


class Macros:
    def __init__(self, types: Types) -> None:
        self.types = types
        self._bodies: dict[str, Node] = {}
        """Of this file's macros that have only one rule."""
        self._member_arguments: dict[str, dict[int, str]] = {}
        """Of each of this file's macros."""
        self.walker, self.record, self.text = types.walker, types.record, types.text
        self.walker.visits |= {"macro_invocation": self._expression, "attribute_item": self.attribute}

    def among_items(self, call: Node, context: Context, define: Visit) -> None:
        """What reads as items is taken to be defined by the call, though it may define others too."""
        name = self.types.path(field(call, "macro"), context, chains.METHOD, "call")[-1][1]
        self.record.alias(WILDCARD, chains.UNKNOWN, context, (EXPORTED,))
        tree = parts(call)[-1]
        if name == "bitflags":
            define(parsed(tree.start_byte + 1, tree.start_point[0], _flags_as_enums(tree)), context)
        else:
            self._tree(tree, context, define, name)

    def definition(self, node: Node, context: Context) -> None:
        name = self.text(field(node, "name") or node)
        self._member_arguments[name] = member_arguments(self.walker.syntax, node)
        bodies = [body for rule in parts(node) if (body := field(rule, "right"))]
        for body in bodies:
            self._tree(body, context)
        if len(bodies) == 1:
            self._bodies[name] = bodies[0]

    def expand(self, call: Node, context: Context, define: Visit) -> None:
        """For a call in an `impl`: what the macro writes are members. This replaces the first reading of its body."""
        name = self.text(field(call, "macro") or call)
        if body := self._bodies.pop(name, None):  # It may call itself.
            span = range(*body.byte_range)
            tokens = self.record.tokens
            tokens[:] = [it for it in tokens if it.start not in span or it.context.scope.find(chains.SELF)]
            self._tree(body, context, define)
            self._bodies[name] = body

    def attribute(self, node: Node, context: Context, fields: Chain | None = None) -> None:
        """`fields` is the holder of those that the message of an error type may name."""
        text = node.text or b""
        if fields and re.match(rb"#\[(error|display)\(", text):
            for start, name in _captured(node):
                self.record.use_in(node, start, "reference", chains.extended(fields, chains.FIELD, name), context)
        elif b"serde" in text or not re.match(rb"#\[(cfg|doc|path)", text):
            unquoted = _STRING.sub(blanked_match, text)
            for found in _SERDE_PATH.finditer(text) if b"serde" in text else _ATTRIBUTE_VALUE.finditer(unquoted):
                written_path(self.types, node, node.start_byte + found.start(1), found[1].decode(), context)

    def _expression(self, call: Node, context: Context) -> Chain:
        name = self.types.path(field(call, "macro"), context, chains.METHOD, "call")[-1][1]
        tree = parts(call)[-1]
        if name == "stringify":
            return chains.outside("str")
        if "quote" in name:  # Its code is compiled elsewhere.
            for token in of_type(tree, "identifier"):
                if not context.scope.find(self.text(token), chains.VALUE):
                    self.types.segment(chains.UNKNOWN, token, context, chains.ANY, "reference")
            return chains.UNKNOWN
        if name.endswith("matches") and self._as_match(tree, context):
            return chains.UNKNOWN
        if not (array := _reread(tree, b"[", b"];")):
            self._tree(tree, context)
            return chains.UNKNOWN
        if name == "vec":
            return chains.outside("Vec", chains.argument(self.walker.walk(array, context), 0))
        self._arguments(array, context, name)
        return chains.outside("String") if name == "format" else chains.UNKNOWN

    def _arguments(self, array: Node, context: Context, macro: str) -> None:
        named, formats = context.block(), _FORMATS.fullmatch(macro)
        holders = self._member_arguments.get(macro, {})
        for position, argument in enumerate(parts(array)):
            key = field(argument, "left") if argument.type == "assignment_expression" else None
            if key and key.type == "identifier":
                named.scope.declare(self.text(key), chains.UNKNOWN, chains.VALUE)
                self.walker.walk(field(argument, "right"), context)
            elif position in holders and argument.type == "identifier":
                self._member(holders[position], argument, context)
            elif formats or not argument.type.endswith("identifier"):
                self.walker.walk(argument, context)
            elif not context.scope.find(self.text(argument), chains.VALUE):
                self.types.path(argument, context, chains.ANY, "reference")
        for string in (each for each in parts(array) if each.type.endswith("string_literal")):
            for start, name in _captured(string):
                if (formats or name.isupper()) and not named.scope.find(name, chains.VALUE):
                    chain = chains.extended(chains.scope(context.holder), chains.VALUE, name)
                    self.record.use_in(string, start, "reference", chain, context)

    def _member(self, holder: str, name: Node, context: Context) -> None:
        chain = chains.extended(chains.scope(context.holder), chains.TYPE, holder) if holder else chains.UNKNOWN
        self.types.segment(chain, name, context, chains.ANY, "reference")

    def _as_match(self, tree: Node, context: Context) -> bool:
        """Reads `(value, pattern)` as `match value {pattern => ()}`."""
        comma = next((child for child in tree.children if child.type == ","), None)
        if not comma:
            return False
        text, at = tree.text or b"", comma.start_byte - tree.start_byte
        arms = text[1:at] + b"{" + text[at + 1 : -1].rstrip().removesuffix(b",")
        root = parsed(tree.start_byte + 1, tree.start_point[0], arms, b"match ", b"=>()}")
        if not root.has_error:
            self.walker.walk(root, context)
        return not root.has_error

    def _tree(self, tree: Node, context: Context, define: Visit | None = None, macro: str = "") -> None:
        if array := _reread(tree, b"[", b"];"):
            self._arguments(array, context, macro)
        elif block := _reread(tree, b"{", b"}"):
            (define or self.walker.walk)(block, context)
        else:
            self._tokens(tree, context, define)

    def _tokens(self, tree: Node, context: Context, define: Visit | None) -> None:
        """Only paths are resolved. Any other name may be anything that is called so."""
        tokens = [child for child in tree.children if not child.is_extra]
        kinds = ["", *(token.type for token in tokens), ""]
        holder = chains.UNKNOWN
        for previous, token, following in zip(kinds, tokens, kinds[2:], strict=False):
            is_name = token.type in ("identifier", *PATH_KEYWORDS) or self.text(token) == "$crate"
            lookup = {"::": chains.TYPE, "!": chains.METHOD}.get(following, chains.ANY)
            if token.type == "token_tree" and previous != "#":
                self._tree(token, context, define)
            elif token.type == "token_repetition" and previous != "#":
                self._tokens(token, context, define)
            elif is_name and previous == "::":
                holder = self.types.segment(holder, token, context, lookup, "reference")
            elif is_name and previous == ".":
                lookup = chains.METHOD if following in ("token_tree", "::") else chains.FIELD
                self.types.segment(chains.UNKNOWN, token, context, lookup, "reference")
            elif is_name and (lookup != chains.ANY or (self.text(token)[0].isupper() and following != ":")):
                holder = self.types.path(token, context, lookup, "reference")
            elif is_name and previous != "'" and not context.scope.find(self.text(token), chains.VALUE):
                self.types.segment(chains.UNKNOWN, token, context, chains.ANY, "reference")
            if not is_name and token.type != "::":
                holder = chains.UNKNOWN


def written_path(types: Types, node: Node, start: int, path: str, context: Context, last: str = chains.ANY) -> None:
    """A path inside a string or a comment, at the byte `start`."""
    chain, names = chains.scope(context.holder), path.split("::")
    for position, name in enumerate(names, 1):
        chain = chains.extended(chain, last if position == len(names) else chains.TYPE, name)
        if position == 1 and (local := context.scope.find(name, chains.TYPE)):
            chain = local.chain
        elif name and name not in PATH_KEYWORDS:
            types.record.use_in(node, start, "string", chain, context)
        start += len(name.encode()) + len("::")


def _captured(string: Node) -> list[tuple[int, str]]:
    """The names in a format string, each with its place."""
    text = string.text or b""
    names = (name for each in _PLACEHOLDER.finditer(text) for name in _CAPTURED.finditer(text, *each.span()))
    return [(string.start_byte + name.start(), name[0].decode()) for name in names]


def _reread(tree: Node, opening: bytes, closing: bytes) -> Node | None:
    """A token tree between other brackets, with what it repeats written once. None if that is no valid code."""
    text = bytearray(tree.text or b"")
    repetitions = of_type(tree, "token_repetition") if b"$" in text else []
    for node in repetitions:
        start, end = node.start_byte - tree.start_byte, node.end_byte - tree.start_byte
        first, last = text.index(b"(", start) + 1, text.rindex(b")", start, end)
        text[start:first], text[last:end] = blanked(bytes(text[start:first])), blanked(bytes(text[last:end]))
    root = parsed(tree.start_byte + 1, tree.start_point[0], bytes(text[1:-1]), opening, closing)
    code = first_part(first_part(root))
    if not root.has_error or not code:
        return code
    # Many macros take items with a few words of their own in them, which the parser can skip.
    is_whole = code.type == "block" and code.end_byte == tree.end_byte and not code.children[-1].is_missing
    return code if is_whole and all(part.type.endswith("_item") for part in parts(code)) else None


def _flags_as_enums(tree: Node) -> bytes:
    """`struct Mode: u8 { const READ = 1; }` has the members of `enum Mode { READ = 1, }`."""
    text = (tree.text or b"")[1:-1]
    text = re.sub(rb"\bstruct(\s+\w+)([^{]*)", lambda found: b"enum  " + found[1] + blanked(found[2]), text)
    return re.sub(rb"\bconst\b", b"     ", text).replace(b";", b",")
