"""From plain words to the files and symbols that are likeliest to need the edit. See docs/locating.md."""

from typing import NamedTuple

from orchestrator.errors import Notice
from orchestrator.impact.locator.evidence import gather
from orchestrator.impact.locator.ranking import rank
from orchestrator.impact.locator.reranking import rerank
from orchestrator.impact.models import Candidate
from orchestrator.index import Codebase
from orchestrator.ports import Reranker

__all__ = ["Located", "locate"]


class Located(NamedTuple):
    candidates: list[Candidate]
    warnings: list[Notice]


def locate(codebase: Codebase, intent: str, reranker: Reranker | None = None) -> Located:
    """Up to ten distinct files, likeliest first; none if nothing matches."""
    candidates = rank(gather(codebase, intent))
    if reranker and len(candidates) > 1:
        return Located(*rerank(intent, candidates, reranker))
    return Located(candidates, [])
