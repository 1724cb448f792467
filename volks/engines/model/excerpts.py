"""A file as a model is shown it: whole where it fits, else the parts that bear on the task."""

import re

from orchestrator.search import BM25
from volks.llm.provider import estimate_tokens

_CHUNK_LINES = 30


def code_block(text: str) -> str:
    """The fence is longer than any in the text, so that the text cannot end it."""
    marks = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return "\n".join([marks, text.removesuffix("\n"), marks])


def fenced(title: str, text: str) -> str:
    return f"{title}\n{code_block(text)}"


def line_range(path: str, text: str, first: int, last: int) -> str:
    lines = text.removesuffix("\n").split("\n")
    first, last = max(first, 1), min(last, len(lines))
    return fenced(f"{path}, lines {first}-{last} of {len(lines)}", "\n".join(lines[first - 1 : last]) + "\n")


def best_parts(path: str, text: str, query: str, tokens: int) -> str:
    """The top of the file, where its imports are, and the stretches that match the query best."""
    lines = text.split("\n")
    chunks = {str(at): "\n".join(lines[at : at + _CHUNK_LINES]) for at in range(0, len(lines), _CHUNK_LINES)}
    best = [key for key, _ in BM25(chunks).search(query, limit=len(chunks))]
    chosen = []
    for key in dict.fromkeys([*best[:1], "0", *best, *chunks]):
        cost = estimate_tokens(fenced(f"{path}, lines 00000-00000 of 00000", chunks[key]))
        if cost <= tokens:
            chosen.append(int(key))
            tokens -= cost
    spans: list[list[int]] = []
    for at in sorted(chosen):
        if spans and spans[-1][1] == at:
            spans[-1][1] += _CHUNK_LINES
        else:
            spans.append([at, at + _CHUNK_LINES])
    parts = [line_range(path, text, start + 1, end) for start, end in spans]
    return "\n\n".join(parts) or f"{path} is too long to show."
