"""From a file's signals to its score: a weighted sum, plus one layer of tanh units. See benchmarks/ranking/fit.py."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import VolksError

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS_VERSION = 1


class Model(NamedTuple):
    weights: Mapping[str, Sequence[float]]
    """For each signal, its weight in the sum, and then its weight in each unit."""
    biases: Sequence[float]
    outputs: Sequence[float]
    """Each unit's weight in the score."""

    def score(self, values: Mapping[str, float]) -> float:
        direct, units = self._layer(values)
        return direct + _dot(self.outputs, units)

    def slopes(self, values: Mapping[str, float]) -> dict[str, float]:
        """How fast the score rises with each signal, at these values."""
        _, units = self._layer(values)
        gains = [1.0, *(output * (1 - unit**2) for output, unit in zip(self.outputs, units, strict=True))]
        return {signal: _dot(gains, self.weights[signal]) for signal in values}

    def _layer(self, values: Mapping[str, float]) -> tuple[float, list[float]]:
        inputs = list(values.values())
        columns = zip(*(self.weights[signal] for signal in values), strict=True)
        direct, *sums = (_dot(inputs, column) for column in columns)
        return direct, [math.tanh(total + bias) for total, bias in zip(sums, self.biases, strict=True)]


@cache
def load_model() -> Model:
    document = json.loads(WEIGHTS_FILE.read_bytes())
    if document["version"] != WEIGHTS_VERSION:
        raise VolksError(f"{WEIGHTS_FILE} has version {document['version']}, and this Volks reads {WEIGHTS_VERSION}")
    return Model(document["weights"], document["biases"], document["outputs"])


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    total: float = sum(map(mul, first, second))
    return total
