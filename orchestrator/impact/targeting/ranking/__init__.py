"""From plain words to the files and symbols that are likeliest to need the edit."""

from typing import NamedTuple

from orchestrator.errors import Notice
from orchestrator.impact.models import Candidate
from orchestrator.impact.targeting.ranking.reranking import rerank
from orchestrator.impact.targeting.ranking.scoring import rank
from orchestrator.impact.targeting.ranking.shortlist import collect_evidence
from orchestrator.index import Codebase
from orchestrator.ports import Reranker


class Located(NamedTuple):
    candidates: list[Candidate]
    warnings: list[Notice]


def locate(codebase: Codebase, intent: str, reranker: Reranker | None = None) -> Located:
    """Up to ten distinct files, likeliest first; none if nothing matches."""
    candidates = rank(collect_evidence(codebase, intent))
    if reranker and len(candidates) > 1:
        return Located(*rerank(intent, candidates, reranker))
    return Located(candidates, [])
