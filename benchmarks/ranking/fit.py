"""Fits the ranker's weights, and scores them on projects that were left out of the fit."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from examples import Example, load_examples
from training import fit

from orchestrator.impact.targeting.ranking.model import WEIGHTS_FILE, WEIGHTS_VERSION, Model
from orchestrator.impact.targeting.ranking.scoring import MAX_CANDIDATES, top_keys

UNITS = 8
FOLDS = 6


def ranking(example: Example, model: Model) -> list[str]:
    return top_keys({path: model.score(values) for path, values in example.features.items()}, MAX_CANDIDATES)


def left_out(examples: Sequence[Example], signals: Sequence[str], units: int) -> list[list[str]]:
    """Each example's ranking by a model that saw nothing of its project. Each source is spread over the folds."""
    projects = dict.fromkeys(example.project for example in sorted(examples, key=lambda each: each.source))
    fold_of = {project: at % FOLDS for at, project in enumerate(projects)}
    models = {
        fold: fit([example for example in examples if fold_of[example.project] != fold], signals, units)
        for fold in set(fold_of.values())
    }
    return [ranking(example, models[fold_of[example.project]]) for example in examples]


def write(model: Model) -> None:
    """One line for each signal."""
    rows = ",\n".join(f'    "{signal}": {json.dumps(row)}' for signal, row in model.weights.items())
    head = f'  "version": {WEIGHTS_VERSION},\n  "biases": {list(model.biases)},\n  "outputs": {list(model.outputs)}'
    WEIGHTS_FILE.write_text(f'{{\n{head},\n  "weights": {{\n{rows}\n  }}\n}}\n', encoding="utf-8")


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
    model = fit(examples, signals, UNITS)
    if arguments.write:
        write(model)
    rankings = {
        "Plain BM25": [example.baseline for example in examples],
        "Linear, project left out": left_out(examples, signals, 0),
        "Project left out": left_out(examples, signals, UNITS),
        "Fitted on all": [ranking(example, model) for example in examples],
    }
    report(examples, rankings)


if __name__ == "__main__":
    main()
