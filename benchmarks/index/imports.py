"""Compares the import edges of one package with grimp's, and sorts the differences into kinds.

python benchmarks/index/imports.py PATH/TO/django-5.2.7 django
"""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import grimp

from orchestrator.index import Codebase


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("package")
    options = parser.parse_args()
    sys.path.insert(0, str(options.root))
    graph = grimp.build_graph(options.package, cache_dir=None)
    theirs = {(module, found) for module in graph.modules for found in graph.find_modules_directly_imported_by(module)}
    with tempfile.TemporaryDirectory() as home:
        os.environ["VOLKS_HOME"] = home
        codebase = Codebase.open(options.root)
        paths = [path for path in codebase.files if path.startswith(f"{options.package}/") and path.endswith(".py")]
        ours = defaultdict(set)
        for found in codebase.imports(*paths):
            ours[codebase.module_name(found.path), codebase.module_name(found.target)].add(found.kind)
    print(f"grimp {len(theirs)}, Volks {len(ours)}, both {len(theirs & ours.keys())}")
    differences = defaultdict(list)
    for edge in sorted(theirs ^ ours.keys()):
        differences[kind_of(edge, ours.get(edge), graph.modules)].append(edge)
    for kind, edges in differences.items():
        print(f"{len(edges):5} {kind}", *(f"\n        {importer} -> {target}" for importer, target in edges[:8]))


def kind_of(edge, kinds, grimps_modules):
    importer, target = edge
    if not kinds:
        return "grimp only: a module imports itself" if importer == target else "grimp only: other"
    if kinds == {"dynamic"}:
        return "Volks only: named in a string"
    return "Volks only: other" if set(edge) <= grimps_modules else "Volks only: a file that grimp does not scan"


if __name__ == "__main__":
    main()
