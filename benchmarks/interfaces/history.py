"""How often `volks check` would have failed commits that a project merged, under each way of setting it up.

usage: history.py REPOSITORY [COMMITS]

Takes the latest commits of the main line that take lines out of source files, and compares each with its parent.
"""

import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from orchestrator.git import git_text
from orchestrator.graph import open_graph
from orchestrator.impact.break_policy import BreakPolicy
from orchestrator.impact.check.checker import DiffChecker
from orchestrator.index.languages import is_source
from orchestrator.index.live import LiveIndex

LEAST_LINES_REMOVED = 10


def commits_that_remove_code(root: Path, count: int) -> list[str]:
    log = git_text(root, "log", "--first-parent", "-m", "--numstat", "--format=%x00%h", f"-{count * 40}")
    commits = []
    for entry in log.split("\0")[1:]:
        commit, *lines = entry.splitlines()
        rows = [line.split("\t") for line in lines if line]
        removed = sum(int(lost) for _, lost, path in rows if lost.isdigit() and is_source(path) and "test" not in path)
        if removed >= LEAST_LINES_REMOVED:
            commits.append(commit)
    return commits[:count]


def measure(checker: DiffChecker, commits: list[str]) -> None:
    failed: Counter[str] = Counter()
    for commit in commits:
        breaks = checker.check(f"{commit}~1", head=commit).breaking_changes
        private = breaks and checker.check(f"{commit}~1", head=commit, policy=BreakPolicy(public=[])).breaking_changes
        with_callers = [change for change in breaks if not BreakPolicy(fail_on="callers").excuse(change)]
        failed.update({"defaults": bool(breaks), "--fail-on callers": bool(with_callers), "public = []": bool(private)})
        for change in breaks:
            sites = [f"{site.path}:{site.line}" for site in change.certain_sites[:3]]
            print(commit, change.type, change.path, f"{change.detail} ({change.uses_in_words()})", *sites, flush=True)
    for setting, count in failed.items():
        print(f"{setting:20} fails {count} of {len(commits)}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    repository = Path(sys.argv[1]).resolve()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(open_graph(Path(folder, "graph.sqlite"))) as graph,
        closing(DiffChecker(repository, LiveIndex(repository, graph))) as diff_checker,
    ):
        measure(diff_checker, commits_that_remove_code(repository, int(sys.argv[2]) if sys.argv[2:] else 10))
