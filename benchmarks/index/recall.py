"""Measures the choice of tests against a traced run (see trace_calls.py), on a seeded sample of functions.

python benchmarks/index/recall.py PROJECT calls.json
"""

import argparse
import json
import os
import random
import statistics
import tempfile
from pathlib import Path

from orchestrator.impact.models import Target
from orchestrator.impact.tests import choose_tests
from orchestrator.index import Codebase


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("calls", type=Path)
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    calls = {tuple(name.split("::")): set(tests) for name, tests in json.loads(options.calls.read_text()).items()}
    suite = set().union(*calls.values())
    with tempfile.TemporaryDirectory() as home:
        os.environ["VOLKS_HOME"] = home
        codebase = Codebase.open(options.root)
        functions = [name for name in calls if "tests/" not in name[0] and codebase.definition(*name)]
        rows = []
        for path, symbol in random.Random(options.seed).sample(functions, min(options.sample, len(functions))):
            truth = calls[path, symbol]
            tests = choose_tests(codebase, [Target(path=path, symbol=symbol)])
            chosen = [test.path for test in tests if test.path in suite]
            first = bool(chosen) and chosen[0] in truth
            rows.append((len(truth & {*chosen}) / len(truth), first, len(chosen) / len(suite), len(truth) / len(suite)))
    labels = ("recall", "first is right", "of the suite chosen", "of the suite runs the function")
    print(f"{len(rows)} functions, {len(suite)} test files")
    for label, column in zip(labels, zip(*rows, strict=True), strict=True):
        print(f"{statistics.mean(column):6.1%} {label}")


if __name__ == "__main__":
    main()
