"""The long crash test: `python -m benchmarks.crashes`, after `eval "$(.ci/neo4j-server)"`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tests.support.crashes import crash_test
from tests.support.neo4j import Neo4jServer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3, help="how often each fault is caused")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Neo4jServer(Path(scratch, "neo4j")) as neo4j:
        os.environ["VOLKS_HOME"] = f"{scratch}/home"
        audit = crash_test(Path(scratch), **vars(options), neo4j=neo4j, variables={"VOLKS_NEO4J_URL": neo4j.url})
    print(f"faults: {dict(audit.faults)}")
    print(f"runs: {dict(audit.statuses)}, on {audit.nodes_used} nodes; task attempts repeated: {audit.handled_again}")
    print(f"written by the scripted agent: {audit.by_an_agent}")
    print(*audit.reasons, *audit.violations, f"lost or doubled: {len(audit.violations)}", sep="\n")
    sys.exit(bool(audit.violations))


if __name__ == "__main__":
    main()
