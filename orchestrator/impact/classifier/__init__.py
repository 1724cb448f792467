"""Sorts an intent into one of the five types, with a linear model fitted by benchmarks/classifier/fit.py."""

import functools
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from orchestrator.errors import VolksError
from orchestrator.impact.classifier.features import features
from orchestrator.impact.models import IntentType

__all__ = ["classify_type"]

WEIGHTS = Path(__file__).with_name("weights.json")
WEIGHTS_VERSION = 1

Weights = Mapping[str, Sequence[float]]
"""For each feature, one weight per IntentType, in the enum's order."""


def classify_type(text: str) -> tuple[IntentType, float]:
    """The likeliest type, and the chance that it is right. Text with no known word is a FEATURE, by a blind guess."""
    chances = probabilities(features(text), _weights())
    best = max(chances, key=lambda kind: (chances[kind], kind is IntentType.FEATURE))
    return best, round(chances[best], 3)


def probabilities(found: Mapping[str, float], weights: Weights) -> dict[IntentType, float]:
    rows = [[value * weight for weight in weights[name]] for name, value in found.items() if name in weights]
    scores = [sum(row[column] for row in rows) for column in range(len(IntentType))]
    odds = [math.exp(score - max(scores)) for score in scores]
    return {kind: odd / sum(odds) for kind, odd in zip(IntentType, odds, strict=True)}


@functools.cache
def _weights() -> Weights:
    document = json.loads(WEIGHTS.read_bytes())
    if document["version"] != WEIGHTS_VERSION:
        raise VolksError(f"{WEIGHTS} has version {document['version']}, and this Volks reads {WEIGHTS_VERSION}")
    weights: Weights = document["weights"]
    return weights
