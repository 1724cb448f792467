"""Lands pairs of real changes, beside `git merge`.

usage: python -m benchmarks.landing [--pairs N] [--python PYTHON] CLONE...

A CLONE is made with `git clone --mirror`, so that it has the pull requests. A pair is two of them, by two authors, that
parted at one commit of the main line and have a file in common. Each changes a test, and makes none fail by itself.
At least 20 tests pass at the base. Every project gives its newest pairs, and no pull request is used twice. There is no
coder, so a true conflict is rejected. Afterwards the whole suite is run on each result, outside Volks.

This runs code that strangers have proposed, so start it where it has no network and no secrets.
"""

import argparse
import asyncio
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from bus import Bus, new_run_id
from orchestrator.git import GitError, git, git_text
from orchestrator.index.languages import is_test
from orchestrator.vcs.history import History
from volks.client.archive import RunFolder
from volks.client.preparation import prepare
from volks.client.served import ServedRun
from volks.client.summary import RunSummary
from volks.config.settings import load_settings
from volks.protocol.lineage import Change, Queue, QueuedRun
from volks.protocol.messages import Approve, Options
from volks.runtime.connection import Connection
from volks.runtime.logs import configure_logging
from volks.runtime.team import full_team, start_team

PYTEST = ["-m", "pytest", "-q", "--assert=plain", "-W", "ignore", "--continue-on-collection-errors"]
MOST_COMMITS = 10
FEWEST_PASSES = 20
IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")


class Pair(NamedTuple):
    base: str
    first: str
    second: str


def pull_requests(repo: Path) -> dict[str, list[str]]:
    """The tips of those with a few plain commits, by the commit of the main line that they began at. Newest first."""
    rows = [line.split() for line in git_text(repo, "rev-list", "--parents", "--all").splitlines()]
    parents = {commit: rest for commit, *rest in rows}
    main_line = set(git_text(repo, "rev-list", "--first-parent", "HEAD").split())
    by_base = defaultdict(list)
    for tip in git_text(
        repo, "for-each-ref", "--sort=-committerdate", "--format=%(objectname)", "refs/pull/*/head"
    ).split():
        commit = tip
        for _ in range(MOST_COMMITS):
            if commit not in main_line and len(parents[commit]) == 1:
                commit = parents[commit][0]
        if commit in main_line and commit != tip:
            by_base[commit].append(tip)
    return by_base


def pairs_of(repo: Path, is_usable: Callable[[Pair], bool]) -> Iterator[Pair]:
    history = History(repo)
    for base, tips in pull_requests(repo).items():
        files = {tip: set(history.changed(base, tip)) for tip in tips} if len(tips) > 1 else {}
        authors = {
            tip: git_text(repo, "log", "-1", "--format=%ae", tip) for tip in files if any(map(is_test, files[tip]))
        }
        used: set[str] = set()
        for second, first in combinations(authors, 2):
            pair = Pair(base, first, second)
            is_candidate = used.isdisjoint(pair) and files[first] & files[second] and authors[first] != authors[second]
            if is_candidate and history.merge_base(first, second) == base and is_usable(pair):
                used |= {first, second}
                yield pair


def passes_alone(repo: Path, pair: Pair, python: str) -> bool:
    has_suite = suite_of(repo, tree_of(repo, pair.base), python)[0] >= FEWEST_PASSES
    return has_suite and all(verdict(repo, pair, tip, python) == "landed" for tip in (pair.first, pair.second))


def tree_of(repo: Path, commit: str) -> str:
    return git_text(repo, "rev-parse", f"{commit}^{{tree}}")


@cache
def suite_of(repo: Path, tree: str, python: str) -> tuple[int, frozenset[str]]:
    """How many tests pass, and which fail."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xC", folder], input=git(repo, "archive", tree), check=True)
        variables = os.environ | {"PYTHONPATH": f"{folder}/src{os.pathsep}{folder}"}
        command = [python, *PYTEST, "-rfE", "--tb=no"]
        output = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=600).stdout
    passed = re.search(r"(\d+) passed", output)
    return int(passed[1]) if passed else 0, frozenset(re.findall(r"(?m)^(?:FAILED|ERROR) (.+?)(?: - .*)?$", output))


def verdict(repo: Path, pair: Pair, commit: str, python: str) -> str:
    _, old_failures = suite_of(repo, tree_of(repo, pair.base), python)
    passed, failures = suite_of(repo, tree_of(repo, commit), python)
    return "landed" if passed and failures <= old_failures else "landed with a new failure"


def with_git(repo: Path, pair: Pair, python: str) -> str:
    git(repo, "checkout", "--quiet", "--force", "--detach", pair.first)
    try:
        git(repo, *IDENTITY, "merge", "--no-edit", pair.second)
    except GitError:
        git(repo, "merge", "--abort")
        return "stopped"
    return verdict(repo, pair, "HEAD", python)


async def with_volks(repo: Path, pair: Pair, python: str) -> RunSummary:
    """The branches stand in for runs. What each breaks, or changes in tests, counts as approved."""
    settings, history = load_settings(repo, test_command=shlex.join([python, *PYTEST])), History(repo)
    runs = []
    for name, tip in (("first", pair.first), ("second", pair.second)):
        change = Change(base=pair.base, commits=history.between(pair.base, tip, first_parent=True))
        runs.append(QueuedRun(run_id=name, intent=name, changes=[change]))
    request = prepare(settings, "Land a pair", Options(allow_breaking=True), base=pair.base)
    configure_logging(settings, settings.home / "volks.log")
    async with (
        Bus.in_memory() as bus,
        start_team(settings, Connection(bus, "memory"), full_team(settings), on_ray=False, log_file=None),
    ):
        run = ServedRun(RunFolder(settings.home, new_run_id()), settings, bus)
        await run.start(request.model_copy(update={"queue": Queue(runs=runs)}))
        while (summary := await run.wait()).hold:
            await run.approve(Approve())
        return summary


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def measure(clone: Path, scratch: Path, wanted: int, python: str, totals: Counter[tuple[str, str]]) -> None:
    repo = Path(tempfile.mkdtemp(dir=scratch), "project")
    git(scratch, "clone", "--quiet", "--shared", str(clone.resolve()), str(repo))
    git(repo, "fetch", "--quiet", "origin", "refs/pull/*/head:refs/pull/*/head")
    for pair in islice(pairs_of(repo, lambda pair: passes_alone(repo, pair, python)), wanted):
        by_git, started = with_git(repo, pair, python), cpu_seconds()
        landing = asyncio.run(with_volks(repo, pair, python))
        seconds, is_whole = cpu_seconds() - started, len(landing.landed) == 2
        by_volks = verdict(repo, pair, landing.branch, python) if landing.branch else "stopped"
        by_volks = "stopped" if by_volks == "landed" and not is_whole else by_volks
        totals.update([("git merge", by_git), ("volks land", by_volks)])
        why = "; ".join(filter(None, [landing.reason, *(each.reason for each in landing.rejected)]))
        names = f"{clone} {pair.base[:8]} {pair.first[:8]} {pair.second[:8]}"
        print(f"{names}  git: {by_git}  Volks: {by_volks}, {seconds:.1f} CPU s  {why[:200]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--pairs", type=int, default=12, help="for each project")
    parser.add_argument("--python", default=sys.executable, help="one that has what the projects' tests need")
    arguments = parser.parse_args()
    totals: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOLKS_HOME"] = scratch
        for clone in arguments.clones:
            measure(clone, Path(scratch), arguments.pairs, arguments.python, totals)
    for (tool, outcome), count in sorted(totals.items()):
        print(f"{tool:<11} {outcome:<26} {count}")


if __name__ == "__main__":
    main()
