"""Ranks texts by their words and, with a model, by their meaning too."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from orchestrator.search.bm25 import BM25
from orchestrator.search.vector.cache import embeddings
from orchestrator.search.vector.model import SemanticSearchError, SentenceModel

MIN_SIMILARITY = 0.25
"""The cosine below which two texts count as unrelated."""


class Ranker:
    """Uses keywords alone until `load_model` succeeds. If the model fails and `fallback` is set, `message` says why."""

    def __init__(self, *, fallback: bool = True) -> None:
        self._fallback = fallback
        self._model: SentenceModel | None = None
        self.message: str | None = None

    @property
    def source(self) -> Literal["ruvector", "keyword"]:
        return "ruvector" if self._model else "keyword"

    def load_model(self, folder: Path | None = None, on_download: Callable[[str], None] | None = None) -> None:
        """See `SentenceModel.load`."""
        try:
            self._model = SentenceModel.load(folder, on_download)
        except SemanticSearchError as error:
            self._give_up(error)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """For each text, from 0 (unrelated) to below 1. Either kind of match is enough, and both add up."""
        keyword = dict(BM25(dict(enumerate(texts))).search(query, len(texts)))
        similarity: dict[int, float] = {}
        if self._model and texts:
            try:
                similarity = _similarities(self._model, query, texts)
            except Exception as error:  # These libraries' errors share no other base.
                self._give_up(SemanticSearchError(f"semantic search failed: {' '.join(str(error).split())}"))
        return [1 - (1 - similarity.get(index, 0)) / (1 + keyword.get(index, 0)) for index in range(len(texts))]

    def _give_up(self, error: SemanticSearchError) -> None:
        if not self._fallback:
            raise error
        self._model, self.message = None, f"Keyword search answered, because {error}"


def _similarities(model: SentenceModel, query: str, texts: Sequence[str]) -> dict[int, float]:
    import numpy
    from ruvector import Collection

    vectors = numpy.array([numpy.frombuffer(vector, numpy.float32) for vector in embeddings(model, texts)])
    index = Collection.from_vectors(vectors, backend="rabitq")
    hits = index.search(numpy.frombuffer(model.embed(query), numpy.float32), len(texts))
    # The score is a squared distance, which between unit vectors is 2 - 2 cos.
    return {hit.id: cosine for hit in hits if (cosine := 1 - hit.score / 2) >= MIN_SIMILARITY}
