"""Signals from places that the intent points at: paths, stack frames, and text quoted from the source."""

from collections.abc import Iterator

from orchestrator.impact.locator.clues import Frame
from orchestrator.impact.locator.findings import Finding
from orchestrator.impact.locator.inquiry import Inquiry
from orchestrator.impact.locator.paths import files_at

_MAX_FILES_PER_QUOTE = 6
_MAX_FILES_READ = 40
_RAREST_TERMS = 4
_TELLING_MESSAGE_LENGTH = 40
_QUOTE_SHOWN = 60


def written_paths(inquiry: Inquiry) -> Iterator[Finding]:
    for written, paths in inquiry.named_files.items():
        signal = "path" if "/" in written or written in inquiry.clues.title else "bare_file_name"
        yield from (Finding(signal, path, 1 / len(paths), "the intent names this file") for path in paths)


def stack_frames(inquiry: Inquiry) -> Iterator[Finding]:
    """The nearer a file's frame is to the error, the more it counts."""
    innermost: dict[str, Frame] = {}
    for frame in inquiry.clues.frames:
        if len(paths := files_at(inquiry.index, frame.path)) == 1:
            innermost.setdefault(paths[0], frame)
    for depth, (path, frame) in enumerate(innermost.items()):
        reason = "is in the traceback" if depth else "has the innermost frame of the traceback"
        yield Finding("frame", path, (1 + 1 / (1 + depth)) / 2, reason, _function_at(inquiry, path, frame))


def quotations(inquiry: Inquiry) -> Iterator[Finding]:
    """Error messages and dotted names that a file holds word for word. The index says which files to read."""
    clues, texts = inquiry.clues, dict[str, str]()
    quotes = [("message", message, min(1, len(message) / _TELLING_MESSAGE_LENGTH)) for message in clues.messages]
    quotes += [("dotted_name_used", name, 1) for name in clues.dotted_names]
    for signal, quote, value in quotes:
        suspects = _may_hold(inquiry, quote)
        for path in suspects:
            if path not in texts and len(texts) < _MAX_FILES_READ:
                texts[path] = inquiry.codebase.read_text(path)
        holders = {path: at for path in suspects if (at := texts.get(path, "").find(quote)) >= 0}
        for path, at in holders.items():
            line = texts[path].count("\n", 0, at) + 1
            symbol = [passage for passage in inquiry.index.outline(path) if passage.line <= line][-1].symbol
            reason = f'line {line} has "{quote[:_QUOTE_SHOWN]}"'
            yield Finding(signal, path, value / len(holders), reason, symbol if signal == "message" else None)


def _function_at(inquiry: Inquiry, path: str, frame: Frame) -> str | None:
    """The name decides before the line does, since the traceback may come from another version."""
    outline = inquiry.index.outline(path)
    named = [passage for passage in outline if (passage.symbol or "").rpartition(".")[2] == frame.function]
    before = [passage for passage in named or outline if passage.line <= (frame.line or 0)]
    return next((passage.symbol for passage in before[-1:] or named), None)


def _may_hold(inquiry: Inquiry, quote: str) -> list[str]:
    """The wanted files with a passage that has the quote's rarest terms; none if there are many."""
    index = inquiry.index
    terms = sorted(set(inquiry.terms(quote)), key=lambda term: (len(index.counts(term)), term))
    paths = inquiry.wanted.intersection(*map(index.counts, terms)) if len(terms) > 1 else set()
    if len(paths) > _MAX_FILES_READ:
        return []
    rarest = terms[:_RAREST_TERMS]
    together = [path for path in paths if set.intersection(*(set(index.passages_with(path, t)) for t in rarest))]
    return sorted(together) if len(together) <= _MAX_FILES_PER_QUOTE else []
