"""A model's second opinion on the order of the candidates."""

from orchestrator.errors import Notice, VolksError
from orchestrator.impact.models import Candidate
from orchestrator.ports import Reranker


def rerank(intent: str, candidates: list[Candidate], reranker: Reranker) -> tuple[list[Candidate], list[Notice]]:
    """The same candidates in the model's order. Paths that it invents are ignored, and those that it omits go last."""
    descriptions = {c.path: f"{c.symbol}: {c.reason}" if c.symbol else c.reason for c in candidates}
    by_path = {candidate.path: candidate for candidate in candidates}
    try:
        chosen = [path for path in reranker.rerank(intent, descriptions) if isinstance(path, str) and path in by_path]
        if not chosen:
            raise VolksError("its answer names none of them")
    except VolksError as error:
        return candidates, [Notice(code="RERANK", message=f"The model did not rerank the candidates: {error}")]
    reordered = [by_path[path] for path in dict.fromkeys([*chosen, *by_path])]
    return [_moved(candidate, place, candidates) for place, candidate in enumerate(reordered)], []


def _moved(candidate: Candidate, place: int, before: list[Candidate]) -> Candidate:
    """Scores stay with the places, so that they still fall down the list."""
    raised = before.index(candidate) > place
    reason = f"{candidate.reason}; moved up by the model" if raised else candidate.reason
    return candidate.model_copy(update={"score": before[place].score, "reason": reason})
