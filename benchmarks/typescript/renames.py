"""Renames a seeded sample of a package's exports, and asks the TypeScript compiler whether it has new errors.

usage: eval "$(.ci/node-tools)"; python benchmarks/typescript/renames.py rxjs@7.8.2 40
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from imports import unpacked

from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.changes.refactorings import refactor
from orchestrator.errors import ChangeError
from orchestrator.graph import open_graph
from orchestrator.impact.models import Refactoring, Target
from orchestrator.index import Codebase


def compiler_errors(root: Path) -> Counter[str]:
    script = Path(__file__).with_name("compiler_errors.cjs")
    return Counter(json.loads(subprocess.check_output(["node", script, os.environ["TEST_NODE_MODULES"], root])))


def sample(codebase: Codebase, count: int) -> list[tuple[str, str]]:
    """Of the exports that another file uses."""
    exports = {(path, it.name) for path in codebase.files for it in codebase.definitions(path) if it.public}
    top_level = sorted((path, name) for path, name in exports if "." not in name and name != "default")
    used = [(path, name) for path, name in top_level if any(use.path != path for use in codebase.uses(path, name))]
    return random.Random(0).sample(used, min(count, len(used)))


def main(package: str, count: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        root, graph = unpacked(package, scratch), open_graph(scratch / "graph.sqlite")
        before, done, edits = compiler_errors(root), 0, 0
        for number, (path, name) in enumerate(sample(Codebase.open(root, graph), count)):
            # Every third keeps the old name, so that those aliases are compiled too.
            target, keeps = Target(path=path, symbol=name), number % 3 == 0
            try:
                plan, _ = refactor(
                    root, [Refactoring(kind="rename", target=target, to=f"{name}X{number}", deprecate=keeps)], graph
                )
            except ChangeError as error:
                print(f"  refused: {error}")
                continue
            done += 1
            for edited, file in outcome(plan, folder_reader(root)).items():
                assert file
                (root / edited).write_bytes(file.content)
                edits += 1
        new = compiler_errors(root) - before
    print(f"{package}: {done} of {count} renamed, {edits} file edits, {new.total()} new compiler errors {[*new][:10]}")
    return int(bool(new))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2])))
