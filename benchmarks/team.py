"""A team on Ray, beside the same work done without it: `python -m benchmarks.team`."""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import volks
from orchestrator.impact.plan_file import Plan
from tests.support.command import in_background, volks_json
from tests.support.processes import eventually
from tests.support.repos import commit_all, write_files
from volks.broker import Broker, Options
from volks.cli.commands.demo import INTENT

TASKS, CODERS, ROUNDS = 64, 8, 5
CODER = """sh -c '[ $VOLKS_TASK_AGENT != U:Cd ] || { sleep 1; echo "# edited" >> $VOLKS_TASK_FILES; }'"""
TESTS = [sys.executable, "-m", "unittest"]


async def timed_run(repo, intent, options):
    async with Broker.connect(repo) as broker:
        started = time.monotonic()
        log = [message async for message in broker.watch(await broker.submit(intent, options))]
        assert log[-1].payload["status"] == "succeeded", log[-1].payload
        return time.monotonic() - started, log


def seconds_of(work):
    started = time.monotonic()
    work()
    return time.monotonic() - started


def measure(repo, intent, options, variables, *arguments):
    """The first run only warms the team."""
    with in_background("up", "--repo", repo, *arguments, env=os.environ | variables, stderr=subprocess.DEVNULL) as up:
        up.stdout.readline()
        eventually(
            lambda: all(row["consumers"] == row["wanted"] for row in volks_json("scale", "--repo", repo).values())
        )
        results = [asyncio.run(timed_run(repo, intent, options)) for _ in range(ROUNDS + 1)][1:]
        up.terminate()
        up.wait()
    return results


def parallel_tasks(folder):
    names = [f"m{number}.py" for number in range(TASKS)]
    commit_all(repo := write_files(folder / "many", dict.fromkeys(names, "VALUE = 1\n")))
    os.environ["VOLKS_MAX_TASKS"] = "80"  # The client checks the plan too.
    variables = {"VOLKS_SLOTS": "1", "VOLKS_REPLICAS": f'{{"U:Cd": {CODERS}}}'}
    spans = []
    plan = Plan(tasks=[{"id": name[:-3], "description": "Add a comment", "files": [name]} for name in names])
    for _, log in measure(repo, "Improve the comments", Options(plan=plan), variables, "--coder-command", CODER):
        coding = [message for message in log if "U:Cd" in (message.sender, message.recipient)]
        assert len(coding) == 2 * TASKS, len(coding)
        spans.append((coding[-1].created_at - coding[0].created_at).total_seconds())
    with ThreadPoolExecutor(CODERS) as pool:
        peer = seconds_of(lambda: list(pool.map(subprocess.check_call, [["sleep", "1"]] * TASKS)))
    took = statistics.median(spans)
    print(f"{TASKS} one-second tasks on {CODERS} coders: {took:.2f} s, {took * CODERS / TASKS:.2f} times the ideal")
    print(f"  a thread pool that only runs the commands: {peer:.2f} s")


def warm_rename(folder):
    example = Path(volks.__file__).parent / "examples/shop"
    files = {path.relative_to(example): path.read_bytes() for path in example.rglob("*.py")}
    commit_all(repo := write_files(folder / "shop", files))
    results = measure(repo, INTENT, Options(allow_breaking=True), {}, "--test-command", " ".join(TESTS))
    took = statistics.median(seconds for seconds, _ in results)
    tests = seconds_of(lambda: subprocess.run(TESTS, cwd=repo, check=True, capture_output=True))
    print(f"the demo's rename, from submission to branch: {took:.2f} s\n  its tests alone: {tests:.2f} s")


def demo():
    """A whole command, which starts and stops its own Ray."""
    seconds = {flags: [] for flags in ((), ("--in-process",))}
    for _ in range(ROUNDS):
        for flags, taken in seconds.items():
            taken.append(seconds_of(partial(volks_json, "demo", *flags)))
    on_ray, in_process = map(statistics.median, seconds.values())
    print(f"volks demo: {on_ray:.2f} s, {on_ray / in_process:.2f} times as long as in process ({in_process:.2f} s)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOLKS_HOME"] = f"{scratch}/home"
        demo()
        warm_rename(Path(scratch))
        parallel_tasks(Path(scratch))
