"""Analyses Django on an empty SQLite and an empty Neo4j, compares the reports, and shows what each store costs.

usage: eval "$(.ci/neo4j-server)"; python -m benchmarks.graph_stores DJANGO_TREE

Exits with 1 if any report differs. Times are CPU seconds of Volks, its parsing processes and the server.
"""

import os
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil

from orchestrator.graph import open_graph
from orchestrator.graph.neo4j import Neo4jGraph
from orchestrator.impact import ImpactAnalyzer
from orchestrator.index import Codebase
from tests.support.neo4j import Neo4jServer

INTENTS = (
    "Rename slugify in django/utils/text.py to make_slug",
    "Rename QuerySet.select_related to join_related",
    "Remove django/utils/timesince.py",
    "Move get_random_string to django/utils/text.py",
    "Fix Paginator.validate_number accepting floats",
    "Admin changelist search is slow with many search terms",
    "Rename slugifyy to slug",
)


def measure(tree, graph, server=None):
    """Prints what each stage costs, and returns the reports."""

    def clock():
        return sum(os.times()[:4]), sum(server.cpu_times()[:2]) if server else 0

    analyzer, reports = ImpactAnalyzer(tree, graph), []
    edited = tree / "django/utils/text.py"
    original = edited.read_bytes()

    def edit_and_analyse():
        edited.write_bytes(original + b"\n\ndef slug_of(value):\n    return slugify(value)\n")
        reports.append(analyzer.analyze_intent(INTENTS[0]))
        edited.write_bytes(original)

    stages = {
        "first index": lambda: Codebase.open(tree, graph),
        "first map": lambda: graph.draw_map(tree.name, Codebase.open(tree, graph).id),
        # The first store to get here also pays for the keyword index, which the two share.
        "warm-up": lambda: analyzer.analyze_intent("Searching the changelist is slow"),
        f"{len(INTENTS)} analyses": lambda: reports.extend(map(analyzer.analyze_intent, INTENTS)),
        "an edit and an analysis": edit_and_analyse,
    }
    for name, stage in stages.items():
        before = clock()
        stage()
        ours, servers = (after - earlier for after, earlier in zip(clock(), before, strict=True))
        print(f"{type(graph).__name__:12} {name:24} Volks {ours:6.1f}  server {servers:6.1f}", flush=True)
    return reports


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(shutil.copytree(source, Path(scratch, "django"), symlinks=True))
        os.environ["VOLKS_HOME"] = str(Path(scratch, "home"))
        with closing(open_graph()) as graph:
            expected = measure(tree, graph)
        with Neo4jServer(Path(scratch, "neo4j"), megabytes=2048) as server, closing(Neo4jGraph(server.url)) as graph:
            found = measure(tree, graph, psutil.Process(server.process.pid))
    for one, other in zip(expected, found, strict=True):
        verdict = "same" if one == other else "DIFFERENT"
        print(f"{verdict:9} {len(one.files):5} files {len(one.tests):4} tests  {one.intent}")
    return expected != found


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
