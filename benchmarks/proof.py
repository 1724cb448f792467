"""Replays a project's real fixes through a scripted agent, and counts which of them the gate calls proven.

    python -m benchmarks.proof CLONE --test-command 'ENV/bin/python -m pytest -q' [--commits 10] [--link FOLDER]

The fixes are the newest commits whose subject says "fix" and that change both source files and test files. Each is
replayed from its parent in three forms: whole, its tests without its code, and its code without its tests.
"""

import argparse
import asyncio
import json
import logging
import os
import re
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import structlog

from orchestrator.git import git, git_text
from orchestrator.index.languages import is_source, is_test
from tests.support.team import working_team
from volks.broker import Options

SAYS_FIX = re.compile(r"\bfix(e[sd])?\b", re.IGNORECASE)
# Told by the path alone, so that the forms do not depend on how the gate takes a change apart.
AMONG_TESTS = re.compile(r"(^|/)(tests?|__tests__)/")
AGENT = """
import os, subprocess, sys
if os.environ["VOLKS_TASK_AGENT"] == "U:Cd":
    subprocess.run(["git", "apply", sys.argv[1]], stderr=subprocess.DEVNULL)
"""


class Fix(NamedTuple):
    commit: str
    subject: str
    code: list[str]
    tests: list[str]


def fixes(clone: Path, most: int) -> list[Fix]:
    found = []
    for entry in git_text(clone, "log", "--no-merges", "--no-renames", "--name-only", "--format=%x00%h %s").split("\0"):
        heading, *paths = entry.strip().replace("\n\n", "\n").split("\n")
        commit, _, subject = heading.partition(" ")
        tests = [path for path in paths if is_test(path) or AMONG_TESTS.search(path)]
        # No task may change a CI workflow.
        code = [path for path in paths if path not in tests and not path.startswith(".github/")]
        if SAYS_FIX.search(subject) and any(map(is_test, tests)) and any(map(is_source, code)):
            found.append(Fix(commit, subject, code, tests))
    return found[:most]


async def replay(repo: Path, fix: Fix, paths: list[str], test_command: str) -> dict[str, object]:
    patch = repo.with_name("change.patch")
    patch.write_bytes(git(repo, "diff", "--binary", "--no-renames", f"{fix.commit}~", fix.commit, "--", *paths))
    agent = shlex.join([sys.executable, "-S", "-c", AGENT, str(patch)])
    target = next((path for path in fix.code if is_source(path) and (repo / path).exists()), None)
    # The agent has nothing more to give, so nothing is sent back to it.
    async with working_team(repo, coder_command=agent, test_command=test_command, repair_rounds=0) as broker:
        run = await broker.wait(await broker.submit(f"Fix: {fix.subject}", Options(allow_breaking=True, target=target)))
        held = run.hold and run.hold.kind
        if held == "tests_lost":  # The project's maintainers did accept it.
            await broker.approve(run.run_id)
            run = await broker.wait(run.run_id)
    return {
        "status": run.status,
        "level": run.proof and run.proof.level,
        "held": held,
        "edits": len(run.tests.changed) if run.tests else 0,
        "seconds": run.tests and run.tests.seconds,
        "reason": " ".join(run.reasons()) or str(run.proof),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--test-command", required=True)
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--link", type=Path, help="a folder that the tests need, such as node_modules")
    arguments = parser.parse_args()
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))

    chosen, proven = fixes(arguments.clone, arguments.commits), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOLKS_HOME"], repo = f"{scratch}/home", Path(scratch, "project")
        git(Path(scratch), "clone", "--quiet", "--shared", str(arguments.clone.resolve()), str(repo))
        if arguments.link:
            (repo / arguments.link.name).symlink_to(arguments.link.resolve())
            (repo / ".git/info/exclude").write_text(arguments.link.name)
        for fix in chosen:
            git(repo, "checkout", "--quiet", "--detach", f"{fix.commit}~")
            for form, paths in {"whole": fix.code + fix.tests, "tests": fix.tests, "code": fix.code}.items():
                result = asyncio.run(replay(repo, fix, paths, arguments.test_command))
                proven[form] += result["level"] == "proven"
                print(json.dumps({"commit": fix.commit, "form": form, **result}), flush=True)
    print(f"Proven, of {len(chosen)} fixes: " + ", ".join(f"{count} {form}" for form, count in proven.items()))


if __name__ == "__main__":
    main()
