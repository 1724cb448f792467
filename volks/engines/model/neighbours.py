"""What the graph knows about the code around a task's files."""

from collections.abc import Collection, Iterator, Sequence

from orchestrator.index import Codebase, Parameter, Symbol
from volks.engines.model.excerpts import fenced

_MAX_DEFINITIONS = 40
_MAX_USES = 5
_STARS = {"var_positional": "*", "var_keyword": "**"}


def contracts(
    codebase: Codebase, owned: Sequence[str], others: Collection[str], words: Collection[str]
) -> Iterator[str]:
    """For each of `others` that the task's files import, the definitions that they name; if none, its public ones."""
    indexed = [path for path in owned if path in codebase.files]
    for path in dict.fromkeys(found.target for found in codebase.imports(*indexed) if found.target in others):
        symbols = codebase.definitions(path)
        used = [s for s in symbols if s.name.partition(".")[0] in words and (s.public or s.short_name in words)]
        if shown := used or [symbol for symbol in symbols if symbol.public]:
            yield fenced(path, "\n".join(map(_signature, shown[:_MAX_DEFINITIONS])))


def callers(codebase: Codebase, owned: Sequence[str], others: Collection[str], words: Collection[str]) -> Iterator[str]:
    """Lines of `others` that use the task's definitions, those named among `words` first."""
    symbols = [symbol for path in owned if path in codebase.files for symbol in codebase.definitions(path)]
    for symbol in sorted(symbols, key=lambda symbol: symbol.short_name not in words)[:_MAX_DEFINITIONS]:
        uses = [
            use
            for use in codebase.uses(symbol.path, symbol.name)
            if use.path in others and use.certainty == "certain" and use.kind not in ("import", "export")
        ]
        lines = [f"{use.path}:{use.line}: {_source(codebase, use.path, use.line)}" for use in uses[:_MAX_USES]]
        if lines:
            yield fenced(f"{symbol.name} of {symbol.path} (uses: {len(uses)})", "\n".join(lines))


def _source(codebase: Codebase, path: str, line: int) -> str:
    return "".join(codebase.read_text(path).split("\n")[line - 1 : line]).strip()[:200]


def _signature(symbol: Symbol) -> str:
    text = f"{'async ' if symbol.is_async else ''}{symbol.kind} {symbol.name}"
    if symbol.kind in ("function", "method"):
        text += f"({', '.join(_parameters(symbol.parameters))})"
    elif symbol.bases:
        text += f"({', '.join(symbol.bases)})"
    if symbol.returns:
        text += f" -> {symbol.returns}"
    return f"{text}  # {symbol.summary}" if symbol.summary else text


def _parameters(parameters: Sequence[Parameter]) -> Iterator[str]:
    starred = False
    for parameter in parameters:
        if parameter.kind == "keyword_only" and not starred:
            yield "*"
        starred = starred or parameter.kind in ("keyword_only", "var_positional")
        annotation = f": {parameter.annotation}" if parameter.annotation else ""
        default = f" = {parameter.default}" if parameter.default else ""
        yield f"{_STARS.get(parameter.kind, '')}{parameter.name}{annotation}{default}"
