"""Signals from places that the intent points at: paths, stack frames, and text quoted from the source."""

from collections.abc import Iterator

from orchestrator.impact.targeting.ranking.intent import Frame
from orchestrator.impact.targeting.ranking.scoring import Evidence
from orchestrator.impact.targeting.ranking.search import Search, files_at

_MAX_FILES_PER_QUOTE = 6
_MAX_FILES_READ = 40
_RAREST_TERMS = 4
_DISTINCTIVE_MESSAGE_LENGTH = 40
_QUOTE_SHOWN = 60


def written_paths(search: Search) -> Iterator[Evidence]:
    for written, paths in search.named_files.items():
        signal = "path" if "/" in written or written in search.intent.title else "bare_file_name"
        yield from (Evidence(signal, path, 1 / len(paths), "the intent names this file") for path in paths)


def stack_frames(search: Search) -> Iterator[Evidence]:
    """The nearer a file's frame is to the error, the more it counts."""
    innermost: dict[str, Frame] = {}
    for frame in search.intent.frames:
        if len(paths := files_at(search.index, frame.path)) == 1:
            innermost.setdefault(paths[0], frame)
    for depth, (path, frame) in enumerate(innermost.items()):
        reason = "is in the traceback" if depth else "has the innermost frame of the traceback"
        yield Evidence("frame", path, (1 + 1 / (1 + depth)) / 2, reason, _function_at(search, path, frame))


def quotations(search: Search) -> Iterator[Evidence]:
    """Error messages and dotted names that a file holds word for word. The index says which files to read."""
    intent, texts = search.intent, dict[str, str]()
    quotes = [("message", message, min(1, len(message) / _DISTINCTIVE_MESSAGE_LENGTH)) for message in intent.messages]
    quotes += [("dotted_name_used", name, 1) for name in intent.dotted_names]
    for signal, quote, value in quotes:
        likely = _may_hold(search, quote)
        for path in likely:
            if path not in texts and len(texts) < _MAX_FILES_READ:
                texts[path] = search.codebase.read_text(path)
        holders = {path: at for path in likely if (at := texts.get(path, "").find(quote)) >= 0}
        for path, at in holders.items():
            line = texts[path].count("\n", 0, at) + 1
            symbol = [passage for passage in search.index.outline(path) if passage.line <= line][-1].symbol
            reason = f'line {line} has "{quote[:_QUOTE_SHOWN]}"'
            yield Evidence(signal, path, value / len(holders), reason, symbol if signal == "message" else None)


def _function_at(search: Search, path: str, frame: Frame) -> str | None:
    """The name decides before the line does, since the traceback may come from another version."""
    outline = search.index.outline(path)
    named = [passage for passage in outline if (passage.symbol or "").rpartition(".")[2] == frame.function]
    before = [passage for passage in named or outline if passage.line <= (frame.line or 0)]
    return next((passage.symbol for passage in before[-1:] or named), None)


def _may_hold(search: Search, quote: str) -> list[str]:
    """The wanted files with a passage that has the quote's rarest terms; none if there are many."""
    index = search.index
    terms = sorted(set(search.terms(quote)), key=lambda term: (len(index.counts(term)), term))
    paths = search.wanted.intersection(*map(index.counts, terms)) if len(terms) > 1 else set()
    if len(paths) > _MAX_FILES_READ:
        return []
    rarest = terms[:_RAREST_TERMS]
    together = [path for path in paths if set.intersection(*(set(index.passages_with(path, t)) for t in rarest))]
    return sorted(together) if len(together) <= _MAX_FILES_PER_QUOTE else []
