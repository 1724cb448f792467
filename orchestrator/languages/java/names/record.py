"""A record with the names that stand in Javadoc and in strings."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.record import FileRecord, Token
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import Syntax, line_of
from orchestrator.languages.java.names import steps

_WORD = rb"[\w$\x80-\xff]+"
_REFERENCE = rb"(?P<type>[\w$.\x80-\xff]*)(?:#(?P<member>%b)(?:\((?P<parameters>[^)]*)\))?)?" % _WORD
_TAG = re.compile(rb"@(?:link|linkplain|value|see|throws|exception)[\s*/]+" + _REFERENCE)
_PARAMETER_TYPE = re.compile(rb"(?:^|,)[\s*]*([\w$.\x80-\xff]+)")


class JavaRecord(FileRecord):
    def __init__(self, syntax: Syntax) -> None:
        super().__init__(syntax)
        self.comments: list[tuple[Node, Context]] = []
        self.imports_lombok = False

    def follow(self, name: Node, chain: Chain, context: Context) -> None:
        self.followers.append(Token(self.syntax.of(name), name.start_byte, line_of(name), "reference", chain, context))

    def use_factory(self, string: Node, context: Context) -> None:
        """The text of JUnit's `@MethodSource`: a method's name, perhaps after a class and `#`."""
        text, start = self.syntax.source[string.start_byte : string.end_byte], string.start_byte
        if found := re.fullmatch(rb"(?:([\w$.]+)#)?(%b)(?:\(.*\))?" % _WORD, text):
            holders = self._type_tokens(string, (found[1] or b"").replace(b"$", b"."), start, context)
            chain = steps.method(holders[-1].chain if holders else chains.scope(context.holder), found[2].decode())
            self.tokens += [*holders, self.token_in(string, start + found.start(2), "string", chain, context)]

    def spelled(self, name: str) -> list[Token]:
        tokens = [*super().spelled(name), *self._javadoc_tokens()]
        # A constructor is used by a token that names something else.
        return [token for token in tokens if token.chain[-1][1] == name]

    def _javadoc_tokens(self) -> Iterator[Token]:
        for comment, context in self.comments:
            for tag in _TAG.finditer(self.syntax.source, comment.start_byte, comment.end_byte):
                holders = self._type_tokens(comment, tag["type"], tag.start("type"), context)
                yield from holders
                parameters = [
                    self._type_tokens(comment, found[1], tag.start("parameters") + found.start(1), context)
                    for found in _PARAMETER_TYPE.finditer(tag["parameters"] or b"")
                ]
                yield from (token for tokens in parameters for token in tokens)
                if tag["member"]:
                    holder = holders[-1].chain if holders else chains.scope(context.holder)
                    chain = _member(holder, tag["member"].decode(), None if tag["parameters"] is None else parameters)
                    yield self.token_in(comment, tag.start("member"), "string", chain, context)

    def _type_tokens(self, node: Node, dotted: bytes, start: int, context: Context) -> list[Token]:
        chain, tokens = chains.scope(context.holder), []
        for word in re.finditer(_WORD, dotted):
            chain = chains.extended(chain, chains.TYPE, word[0].decode())
            tokens.append(self.token_in(node, start + word.start(), "string", chain, context))
        return tokens


def _member(holder: Chain, name: str, parameters: list[list[Token]] | None) -> Chain:
    if name == holder[-1][1].rpartition(".")[2]:  # A constructor.
        return holder if len(holder) > 1 else chains.extended(holder, chains.TYPE, name)
    if parameters is None:
        return chains.extended(holder, chains.ANY, name)
    return steps.method(holder, name, (chains.UNKNOWN,) * len(parameters))
