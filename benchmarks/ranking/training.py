"""Fits the ranker's model: it maximises the softmax probability of the right files within each shortlist."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from examples import Example
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from orchestrator.impact.targeting.ranking.model import Model

DIRECT_RIDGE = 10.0
UNIT_RIDGE = 6.0
STEPS = 90
# By the name of the rows' file. These two are small, and would be outweighed by the histories.
SOURCE_WEIGHTS = {"issues": 3.0, "commits": 3.0}
# Any other signal may be given to the user as a reason, so it must never count against a file.
MAY_BE_NEGATIVE = {
    *("called_by_example", "imports", "intent_length", "length", "length_of_named"),
    *("longest_passage", "outsider", "package_file", "passages"),
}
NOT_LISTED = -1e4

Floats = NDArray[np.float32]
Parameters = NDArray[np.float64]


def fit(examples: Sequence[Example], signals: Sequence[str], units: int) -> Model:
    """With no units the model is linear."""
    features, padding, targets = _arrays(examples, signals)
    # Standardised features converge in far fewer steps. The ridge is on the weights of the raw ones.
    mean, spread = features.mean(axis=0), features.std(axis=0)[:, None] + np.float32(0.1)
    features = (features - mean) / spread.T
    ridge = np.array([DIRECT_RIDGE] + [UNIT_RIDGE] * units) / spread**2
    size = ridge.size

    def unpack(parameters: Parameters) -> tuple[Floats, Floats, Floats]:
        weights, biases, outputs = np.split(parameters.astype(np.float32), [size, size + units])
        return weights.reshape(ridge.shape), biases, outputs

    def loss_and_gradient(parameters: Parameters) -> tuple[float, Parameters]:
        weights, biases, outputs = unpack(parameters)
        sums = features @ weights
        hidden = np.tanh(sums[:, 1:] + biases)
        log_chances = log_softmax((sums[:, 0] + hidden @ outputs).reshape(targets.shape) + padding, axis=1)
        errors = (np.exp(log_chances) * targets.sum(axis=1, keepdims=True) - targets).ravel()
        hidden_errors = (1 - hidden**2) * errors[:, None] * outputs
        penalty = ((ridge * weights**2).sum() + UNIT_RIDGE * outputs @ outputs) / 2
        gradient = [
            (features.T @ np.column_stack([errors, hidden_errors]) + ridge * weights).ravel(),
            hidden_errors.sum(axis=0),
            errors @ hidden + UNIT_RIDGE * outputs,
        ]
        return float(penalty - (targets * log_chances).sum(dtype=np.float64)), np.concatenate(gradient)

    lowest = [None if signal in MAY_BE_NEGATIVE else 0 for signal in signals for _ in range(1 + units)]
    bounds = [(low, None) for low in lowest + [None] * units + [0] * units]
    start = _start(len(signals), units)
    found = minimize(loss_and_gradient, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"maxiter": STEPS})
    weights, biases, outputs = unpack(found.x)
    weights = weights / spread
    by_signal = {signal: _rounded(row) for signal, row in zip(signals, weights, strict=True)}
    return Model(by_signal, _rounded(biases - mean @ weights[:, 1:]), _rounded(outputs))


def _start(signals: int, units: int) -> Parameters:
    into_units = np.abs(np.random.default_rng(0).normal(0, 0.05, (signals, units)))
    weights = np.column_stack([np.zeros(signals), into_units])
    return np.concatenate([weights.ravel(), np.linspace(-1.5, 1, units), np.full(units, 0.3)])


def _arrays(examples: Sequence[Example], signals: Sequence[str]) -> tuple[Floats, Floats, Floats]:
    """The features have a row for each place on each shortlist. One with no right file teaches nothing."""
    sizes = Counter(example.project for example in examples)
    # The square root keeps the largest project from deciding alone.
    scale = len(examples) / sum(size**0.5 for size in sizes.values())
    useful = [example for example in examples if example.features.keys() & example.answer]
    shape = (len(useful), max(len(example.features) for example in useful))
    features, targets = np.zeros((*shape, len(signals)), np.float32), np.zeros(shape, np.float32)
    padding = np.full(shape, NOT_LISTED, np.float32)
    for row, example in enumerate(useful):
        weight = SOURCE_WEIGHTS.get(example.source, 1) * scale / sizes[example.project] ** 0.5
        for column, (path, values) in enumerate(example.features.items()):
            features[row, column] = [values.get(signal, 0) for signal in signals]
            padding[row, column] = 0
            targets[row, column] = weight * (path in example.answer) / len(example.answer)
    return features.reshape(-1, len(signals)), padding, targets


def _rounded(numbers: Floats) -> list[float]:
    return [round(float(number), 3) for number in numbers]
