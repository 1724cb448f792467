"""The CPU time of locating in a tree, beside one pass of `ast.parse` and an SQLite FTS5 index of the same files."""

import argparse
import ast
import gc
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

from orchestrator.impact.targeting.ranking import locate
from orchestrator.index import Codebase

INTENTS = ("Fix timesince for dates in the future", "Paginator fails on an empty list", "Remove Truncator.chars")
# Opening the codebase is left out, since every command pays for it whether it locates or not.
IN_A_NEW_PROCESS = """
import sys, time
import orchestrator.impact.models
from orchestrator.index import Codebase
codebase = Codebase.open(sys.argv[1])
start = time.process_time()
from orchestrator.impact.targeting.ranking import locate
locate(codebase, sys.argv[2])
print(time.process_time() - start)
"""


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def in_a_new_process(root: Path, intent: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", IN_A_NEW_PROCESS, root, intent]))


def parse_all(root: Path) -> None:
    gc.disable()
    for path in root.rglob("*.py"):
        with suppress(SyntaxError):
            ast.parse(path.read_bytes())
    gc.enable()


def build_fts5(codebase: Codebase, file: Path) -> None:
    """Whole files only: it has no passages, and does not split identifiers at their humps."""
    paths = [path for path in codebase.files if not path.endswith((".po", ".mo", ".png", ".svg"))]
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("CREATE VIRTUAL TABLE files USING fts5(text, content='', tokenize='porter')")
        db.executemany("INSERT INTO files VALUES (?)", ([codebase.read_text(path)] for path in paths))


def measure(root: Path, scratch: Path) -> dict[str, float]:
    times = {"ast.parse": cpu_seconds(parse_all, root), "First search": in_a_new_process(root, INTENTS[0])}
    times["Search in a new process"] = median(in_a_new_process(root, intent) for intent in INTENTS)
    with max(root.rglob("*.py"), key=lambda path: path.stat().st_size).open("a") as source:
        source.write("\n\ndef shout(text):\n    return text.upper()\n")
    times["The same, after editing the largest module"] = in_a_new_process(root, "Rename shout to yell")
    codebase = Codebase.open(root)
    times["Search in a running process"] = median(cpu_seconds(locate, codebase, intent) for intent in INTENTS * 3)
    times["Building an FTS5 index"] = cpu_seconds(build_fts5, codebase, scratch / "fts5.sqlite")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="Django's source; it is copied, not changed")
    tree = parser.parse_args().tree
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOLKS_HOME"] = str(Path(scratch, "home"))
        times = measure(shutil.copytree(tree, Path(scratch, "tree")), Path(scratch))
    for name, seconds in times.items():
        print(f"| {name} | {seconds:.3f} | {seconds / times['ast.parse']:.3f} |")


if __name__ == "__main__":
    main()
