"""Fits the intent classifier, and reports its accuracy and calibration on projects left out of the fit.

usage: python benchmarks/classifier/fit.py COMMITS.jsonl ISSUES.jsonl [--write]

A line of COMMITS has `intent`, `type` and `source` (its project). A line of ISSUES has `id`, `intent` and `package`;
its type comes from issue-labels.json.
"""

import argparse
import json
import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from orchestrator.impact.classifier import WEIGHTS, WEIGHTS_VERSION, probabilities
from orchestrator.impact.classifier.features import features
from orchestrator.impact.models import IntentType

HERE = Path(__file__).parent
REGULARISATION = 0.4
SHARE = {"commits": 1.0, "issues": 0.4, "intents": 3.0}
"""How much a row of each kind counts. Written intents are the closest to what users type, and there are few."""
SMALLEST_WEIGHT = 0.02
INTENT_FOLDS = 5
SURE = 0.85
PREFIX = {"BUGFIX": "fix", "FEATURE": "feat", "REFACTOR": "refactor", "NEW_SPEC": "spec", "NEW_REQUIREMENT": "req"}


@dataclass(frozen=True)
class Row:
    text: str
    type: str
    kind: str
    group: str


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def read_commits(path):
    return [Row(row["intent"], row["type"], "commits", row["source"].split("/")[-1]) for row in read_lines(path)]


def read_issues(path):
    labels = json.loads((HERE / "issue-labels.json").read_text())
    types = {issue: kind for kind in ("FEATURE", "REFACTOR") for issue in labels[kind]}
    return [Row(row["intent"], types.get(row["id"], "BUGFIX"), "issues", row["package"]) for row in read_lines(path)]


def read_intents():
    rows, kind = [], ""
    for line in (HERE / "intents.txt").read_text("utf-8").splitlines()[1:]:
        if line.strip("[]") in PREFIX:
            kind = line.strip("[]")
        elif line:
            rows.append(Row(line.replace("|", "\n"), kind, "intents", f"fold {len(rows) % INTENT_FOLDS}"))
    return rows


def importance(rows):
    """Among commits, each type counts the same, and a project that supplies most of a type is held back."""
    sizes = Counter((row.group, row.type) for row in rows if row.kind == "commits")
    totals = Counter()
    for (_, kind), size in sizes.items():
        totals[kind] += math.sqrt(size)
    per_type = sizes.total() / len(totals)
    return [
        SHARE[row.kind]
        * (per_type / totals[row.type] / math.sqrt(sizes[row.group, row.type]) if row.kind == "commits" else 1)
        for row in rows
    ]


def fit(rows):
    """There is no intercept, so a text with no known word gets even odds."""
    # The commits lost their prefixes to become labels. Some get them back, to teach what a prefix is worth.
    prefixed = [replace(row, text=f"{PREFIX[row.type]}: {row.text}") for row in rows[::10]]
    found = [features(row.text) for row in rows + prefixed]
    seen = Counter(name for row in found[: len(rows)] for name in row)
    found = [{name: value for name, value in row.items() if seen[name] > 1 or "prefix:" in name} for row in found]
    vectorizer = DictVectorizer()
    model = LogisticRegression(C=REGULARISATION, fit_intercept=False, max_iter=500)
    shares = importance(rows)
    model.fit(vectorizer.fit_transform(found), [row.type for row in rows + prefixed], shares + shares[::10])
    columns = model.coef_[[list(model.classes_).index(kind) for kind in IntentType]].T
    return {
        name: column
        for name, column in zip(vectorizer.feature_names_, columns.tolist(), strict=True)
        if max(map(abs, column)) >= SMALLEST_WEIGHT
    }


def left_out(rows):
    """Each row with its probabilities under a model that saw nothing of its project (or fold)."""
    for group in sorted({row.group for row in rows}):
        weights = fit([row for row in rows if row.group != group])
        yield from ((row, probabilities(features(row.text), weights)) for row in rows if row.group == group)


def report(name, answers):
    marks = [(max(chances.values()), max(chances, key=chances.get) == row.type) for row, chances in answers]
    sure = [right for confidence, right in marks if confidence >= SURE]
    gap = Counter()
    for confidence, right in marks:
        gap[int(confidence * 10)] += confidence - right
    print(
        f"{name:28} n={len(marks):<5} right {mean(right for _, right in marks):.1%}"
        f"  mean confidence {mean(confidence for confidence, _ in marks):.1%}"
        f"  calibration error {sum(map(abs, gap.values())) / len(marks):.1%}"
        f"  sure of {len(sure) / len(marks):.0%}, and then right {mean(sure or [0]):.1%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commits", type=Path)
    parser.add_argument("issues", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the weights that Volks ships")
    arguments = parser.parse_args()
    rows = read_commits(arguments.commits) + read_issues(arguments.issues) + read_intents()

    answers = list(left_out(rows))
    for kind in SHARE:
        report(f"all {kind}", [answer for answer in answers if answer[0].kind == kind])
    for project in sorted({row.group for row in rows if row.kind == "commits"}):
        report(project, [answer for answer in answers if answer[0].group == project])
    if arguments.write:
        lines = (f"{json.dumps(name)}:{[round(w, 2) for w in column]}" for name, column in fit(rows).items())
        body = ",\n".join(lines).replace(", ", ",")
        WEIGHTS.write_text(f'{{"version":{WEIGHTS_VERSION},"weights":{{\n{body}\n}}}}\n')


if __name__ == "__main__":
    main()
