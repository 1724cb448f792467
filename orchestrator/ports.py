"""What the orchestrator may ask of a model. Each call blocks, and raises `VolksError` when the model fails."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Reranker(Protocol):
    def rerank(self, intent: str, candidates: Mapping[str, str]) -> Sequence[str]:
        """Orders the paths in `candidates` (path -> description), likeliest first. The answer is not trusted."""


class Extractor(Protocol):
    def extract(self, text: str, fields: Mapping[str, str]) -> Mapping[str, object]:
        """Finds values for `fields` (name -> meaning) in `text`. The answer is not trusted."""


class Correlator(Protocol):
    name: str

    def correlate(self, packet_json: str) -> str:
        """Proposes an analysis of an evidence packet, as text. The answer is not trusted."""
