"""From plain words to the files and symbols that are likeliest to need the edit."""

from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.errors import Notice
from orchestrator.impact.locator.reranking import rerank
from orchestrator.impact.models import Candidate
from orchestrator.ports import Reranker
from orchestrator.search import BM25
from orchestrator.text import decode_text

__all__ = ["Located", "locate"]


class Located(NamedTuple):
    candidates: list[Candidate]
    warnings: list[Notice]


def locate(codebase: Any, intent: str, reranker: Reranker | None = None) -> Located:
    """Up to ten distinct files, likeliest first; none if nothing matches."""
    paths = [path for path in codebase.files if path.endswith(".py")]
    found = BM25({path: f"{path} {decode_text(Path(codebase.root, path).read_bytes())}" for path in paths}).search(
        intent
    )
    total = sum(score for _, score in found)
    candidates = [Candidate(path=path, score=score / total, reason="shares words") for path, score in found]
    if reranker and len(candidates) > 1:
        return Located(*rerank(intent, candidates, reranker))
    return Located(candidates, [])
