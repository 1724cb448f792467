"""Merges pairs of real changes, beside git, and runs none of their code.

usage: python -m benchmarks.merging [--pairs N] CLONE...

The clones and pairs are those of `benchmarks.landing`, except that no test decides which pairs are taken.
"""

import argparse
import tempfile
from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path

from benchmarks.landing import Pair, pairs_of, tree_of
from orchestrator.changes.merging.trees import merge_trees
from orchestrator.git import GitError, git, git_text
from orchestrator.vcs.workspace import Workspace


def outcome(repo: Path, pair: Pair, scratch: Path) -> str:
    try:
        by_git = git_text(repo, "merge-tree", "--write-tree", pair.first, pair.second)
    except GitError:
        by_git = None
    with closing(Workspace(scratch, pair.base, repo / "objects")) as workspace:
        by_volks = merge_trees(workspace, *(tree_of(repo, commit) for commit in pair))
    if by_volks.conflicts:
        return "only git merges" if by_git else "neither merges"
    if not by_git:
        return "only Volks merges"
    return "both merge, to the same tree" if by_volks.tree == by_git else "both merge, to different trees"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--pairs", type=int, default=12, help="for each project")
    arguments = parser.parse_args()
    totals: Counter[str] = Counter()
    for clone in arguments.clones:
        with tempfile.TemporaryDirectory() as scratch:
            repo = Path(scratch, "project.git")
            git(Path(scratch), "clone", "--quiet", "--mirror", "--shared", str(clone.resolve()), str(repo))
            for pair in islice(pairs_of(repo, lambda _: True), arguments.pairs):
                result = outcome(repo, pair, Path(scratch))
                totals[result] += 1
                print(clone, *(commit[:8] for commit in pair), result, flush=True)
    for result, count in totals.most_common():
        print(f"{count:>4}  {result}")


if __name__ == "__main__":
    main()
