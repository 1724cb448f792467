"""Labelled intents, turned into the ranker's features. The README beside this file has the format."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.impact.file_kinds import wanted_files
from orchestrator.impact.targeting.ranking.scoring import MAX_CANDIDATES, signal_values, top_keys
from orchestrator.impact.targeting.ranking.shortlist import collect_evidence
from orchestrator.index import Codebase
from orchestrator.search import tokenize
from orchestrator.search.keywords import open_keywords


class Example(NamedTuple):
    source: str
    project: str
    answer: list[str]
    features: dict[str, dict[str, float]]
    """By shortlisted path, then by signal."""
    baseline: list[str]
    """What plain BM25 finds."""


def load_examples(source: Path, trees: Path, cache: Path) -> Iterator[Example]:
    """Features are kept in `cache`, one file for each tree. Empty it after changing a signal or the rows."""
    by_tree = defaultdict(list)
    for row in map(json.loads, source.read_text(encoding="utf-8").splitlines()):
        by_tree[f"{row['package']}-{row['version']}"].append(row)
    cache.mkdir(parents=True, exist_ok=True)
    for tree, rows in sorted(by_tree.items()):
        kept = cache / f"{source.stem}-{tree}.json"
        if not kept.exists():
            codebase = Codebase.open(trees / tree)
            kept.write_text(json.dumps([_example(codebase, source.stem, row) for row in rows]))
        yield from map(Example._make, json.loads(kept.read_text()))


def _example(codebase: Codebase, source: str, row: dict[str, Any]) -> Example:
    features = {path: signal_values(evidence) for path, evidence in collect_evidence(codebase, row["intent"]).items()}
    return Example(source, row["package"], row["files"], features, _plain_bm25(codebase, row["intent"]))


def _plain_bm25(codebase: Codebase, intent: str) -> list[str]:
    """The whole text against whole files, with tests and documents left out."""
    with open_keywords(codebase) as index:
        code = index.within(wanted_files(codebase.files, title=""))
        return top_keys(code.score_files(dict.fromkeys(tokenize(intent), 1.0)), MAX_CANDIDATES)
