"""Search by meaning, where the extra `search` is installed. Importing this package loads none of its libraries."""

from orchestrator.search.vector.model import SemanticSearchError, SentenceModel
from orchestrator.search.vector.ranking import Ranker

__all__ = ["Ranker", "SemanticSearchError", "SentenceModel"]
