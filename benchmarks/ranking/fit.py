"""Fits the ranker's weights, and scores them on each project with that project left out."""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from examples import Example, load_examples
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from orchestrator.impact.targeting.ranking.scoring import MAX_CANDIDATES, WEIGHTS_FILE, top_keys

RIDGE = 2.0
# Any other signal is given to the user as a reason, so it must never count against a file.
MAY_BE_NEGATIVE = {"called_by_example", "imports", "length", "outsider", "package_file", "passages"}
NOT_LISTED = -1e9

Weights = dict[str, float]
Floats = NDArray[np.float64]


def fit(examples: Sequence[Example], signals: Sequence[str]) -> Weights:
    """Maximises the softmax probability of the right files within each shortlist."""
    features, padding, targets = _arrays(examples, signals)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        log_chances = log_softmax(features @ weights + padding, axis=1)
        errors = np.exp(log_chances) * targets.sum(axis=1, keepdims=True) - targets
        loss = RIDGE * weights @ weights / 2 - (targets * log_chances).sum()
        return loss, RIDGE * weights + np.tensordot(errors, features)

    bounds = [(None if signal in MAY_BE_NEGATIVE else 0, None) for signal in signals]
    found = minimize(loss_and_gradient, np.zeros(len(signals)), jac=True, bounds=bounds, method="L-BFGS-B")
    return {signal: round(float(weight), 3) for signal, weight in zip(signals, found.x, strict=True)}


def _arrays(examples: Sequence[Example], signals: Sequence[str]) -> tuple[Floats, Floats, Floats]:
    shape = (len(examples), max(len(example.features) for example in examples))
    features, padding, targets = np.zeros((*shape, len(signals))), np.full(shape, NOT_LISTED), np.zeros(shape)
    sizes = Counter(example.project for example in examples)
    for row, example in enumerate(examples):
        for column, (path, values) in enumerate(example.features.items()):
            features[row, column] = [values.get(signal, 0) for signal in signals]
            padding[row, column] = 0
            # The square root keeps the largest project from deciding alone.
            targets[row, column] = (path in example.answer) / len(example.answer) / sizes[example.project] ** 0.5
    return features, padding, targets * len(examples) / targets.sum()


def ranking(example: Example, weights: Weights) -> list[str]:
    sums = {path: sum(weights[s] * value for s, value in values.items()) for path, values in example.features.items()}
    return top_keys(sums, MAX_CANDIDATES)


def report(examples: Sequence[Example], rankings: dict[str, list[list[str]]]) -> None:
    """Prints a Markdown table. An example is right at k only if all its files are among the first k."""
    groups: dict[str, list[int]] = {}
    for row, example in enumerate(examples):
        single = [f"{example.source}, one file changed"] if len(example.answer) == 1 else []
        for name in (example.source, *single, f"{example.source}: {example.project}"):
            groups.setdefault(name, []).append(row)
    print("| Top 1 / top 5, % | Rows |", " | ".join(rankings), "|")
    print("|---" * (2 + len(rankings)) + "|")
    for name, rows in sorted(groups.items()):
        cells = [
            " / ".join(
                f"{100 * np.mean([set(examples[r].answer) <= set(found[r][:k]) for r in rows]):.1f}" for k in (1, 5)
            )
            for found in rankings.values()
        ]
        print(f"| {name} | {len(rows)} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, nargs="+", help="JSON lines with package, version, intent and files")
    parser.add_argument("--trees", type=Path, required=True, help="holds a folder PACKAGE-VERSION for each release")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the extracted features")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()

    examples = [each for rows in arguments.rows for each in load_examples(rows, arguments.trees, arguments.cache)]
    signals = sorted({signal for example in examples for values in example.features.values() for signal in values})
    without = {
        project: fit([example for example in examples if example.project != project], signals)
        for project in {example.project for example in examples}
    }
    weights = fit(examples, signals)
    rankings = {
        "Plain BM25": [example.baseline for example in examples],
        "Project left out": [ranking(example, without[example.project]) for example in examples],
        "Fitted on all": [ranking(example, weights) for example in examples],
    }
    report(examples, rankings)
    if arguments.write:
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
