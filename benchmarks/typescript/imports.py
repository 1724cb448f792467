"""Compares the index's import edges with the TypeScript compiler's, on the sources that packages ship.

usage: eval "$(.ci/node-tools)"; python benchmarks/typescript/imports.py rxjs@7.8.2 zod@3.25.76 ./a/folder
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path, PurePosixPath

from orchestrator.graph import open_graph
from orchestrator.index import Codebase

BAR = 0.98
SHOWN = 5


def unpacked(package: str, scratch: Path) -> Path:
    """Its `src` and its JSON files, without build output, as its repository has them."""
    command = ["npm", "pack", "--silent", "--ignore-scripts", package]
    with tarfile.open(scratch / subprocess.check_output(command, cwd=scratch, text=True).strip()) as archive:
        paths = ((member, PurePosixPath(member.name)) for member in archive)
        kept = [it for it, path in paths if path.parts[1:2] == ("src",) or path.match("package/*.json")]
        archive.extractall(scratch, kept, filter="data")
    return scratch / "package"


def compare(name: str, root: Path, scratch: Path) -> bool:
    script = Path(__file__).with_name("compiler_imports.cjs")
    listed = subprocess.check_output(["node", script, os.environ["TEST_NODE_MODULES"], root])
    expected = {tuple(edge) for edge in json.loads(listed)}
    start = time.process_time()
    codebase = Codebase.open(root, open_graph(scratch / "graph.sqlite"))
    seconds = time.process_time() - start
    sources = [path for path, file in codebase.files.items() if file.language]
    found = {(edge.path, edge.target) for edge in codebase.imports(*sources)}
    precision, recall = (len(found & expected) / max(1, len(edges)) for edges in (found, expected))
    print(
        f"{name}: {len(sources)} files ({len(codebase.unparsed)} partly parsed), {len(expected)} edges, "
        f"precision {precision:.2%}, recall {recall:.2%}, {seconds:.1f} CPU s in this process"
    )
    for label, edges in (("extra", found - expected), ("missed", expected - found)):
        for importer, target in sorted(edges)[:SHOWN]:
            print(f"  {label}: {importer} -> {target}")
    return min(precision, recall) >= BAR


def main(packages: list[str]) -> int:
    results = []
    for package in packages:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder).resolve()
            root = Path(package).resolve() if Path(package).is_dir() else unpacked(package, scratch)
            results.append(compare(package, root, scratch))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
