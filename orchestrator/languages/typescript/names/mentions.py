"""The exact tokens of one file that refer to a definition."""

from collections.abc import Iterator

from orchestrator.index.records import Call, Location, Mention, certainty_of
from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.evaluator import Evaluator
from orchestrator.languages.typescript.names.extractor import ParsedScript, escapes
from orchestrator.languages.typescript.names.record import Token
from orchestrator.languages.typescript.syntax import field, line_of, parts


def find_mentions(evaluator: Evaluator, path: str, data: bytes, target: Location) -> Iterator[Mention]:
    """A module is mentioned by the statements that import it."""
    parsed = ParsedScript(path, data)
    if not target.symbol:
        for specifier, _, owner, line in parsed.record.imports:
            if evaluator.file(path, specifier) == target.path:
                yield Mention(path, line, 0, specifier, "import", "certain", owner or None)
        return
    holder, _, name = target.symbol.rpartition(".")
    for token, chain in parsed.tokens():
        meaning = evaluator.meaning(path, chain)
        is_constructed = token.call is not None and evaluator.constructor(meaning.location) == target
        is_certain = meaning.location == target or target in meaning.through or is_constructed
        if holder:
            is_possible = meaning.state == "unknown" and chain[-1] == name
        else:
            is_whole = meaning.is_module and escapes(token)
            is_possible = is_whole and evaluator.meaning(meaning.location.path, (*chains.OWN_MODULE, name))[1] == target
        if is_certain or is_possible:
            yield Mention(
                path=path,
                line=line_of(token.node),
                column=parsed.syntax.column(token.node),
                text=parsed.syntax.name(token.node),
                kind=token.kind,
                certainty=certainty_of(is_certain),
                owner=token.context.owner or None,
                through=meaning.through,
                call=_call(token),
            )


def _call(token: Token) -> Call | None:
    if not token.call:
        return None
    spread = [argument.type == "spread_element" for argument in parts(field(token.call, "arguments"))]
    is_awaited = token.call.parent is not None and token.call.parent.type == "await_expression"
    return Call(spread.count(False), (), any(spread), unpacks_keywords=False, bound=True, awaited=is_awaited)
