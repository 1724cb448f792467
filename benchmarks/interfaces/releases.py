"""Lists where Volks and griffe disagree about two releases of a package.

usage: python benchmarks/interfaces/releases.py PACKAGE OLD_FOLDER NEW_FOLDER

Each folder is an unpacked source release.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import griffe

from orchestrator.impact.check import check_change


def by_volks(old, new):
    found = defaultdict(list)
    for change in check_change(old, new).breaking_changes:
        module = change.path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        found[module if change.entity == module else f"{module}.{change.entity}"].append(change.detail)
    return found


def by_griffe(package, old, new):
    versions = (griffe.load(package, search_paths=[root / "src", root], resolve_aliases=True) for root in (old, new))
    found = defaultdict(set)
    for breakage in griffe.find_breaking_changes(*versions):
        found[breakage.obj.path].add(breakage.kind.value)
    return found


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package")
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["VOLKS_HOME"] = home
        ours, our_seconds = timed(by_volks, arguments.old, arguments.new)
    theirs, their_seconds = timed(by_griffe, arguments.package, arguments.old, arguments.new)
    for title, names, found in (
        ("both", ours.keys() & theirs.keys(), ours),
        ("only Volks", ours.keys() - theirs.keys(), ours),
        ("only griffe", theirs.keys() - ours.keys(), theirs),
    ):
        print(f"{title}: {len(names)}")
        for name in sorted(names):
            print(f"  {name}: {'; '.join(sorted(found[name]))}")
    print(f"CPU seconds: Volks {our_seconds:.1f} (with affected files and tests), griffe {their_seconds:.1f}")


if __name__ == "__main__":
    main()
