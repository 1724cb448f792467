"""How long the MCP server takes to answer on Django, beside `git grep`: `python -m benchmarks.mcp_latency DJANGO`."""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from tests.support.command import VOLKS
from tests.support.repos import commit_all

SYMBOLS = [
    "django.utils.text.slugify",
    "Paginator.get_page",
    "django.contrib.auth.get_user",
    "Truncator.chars",
    "django.utils.timesince.timesince",
]
INTENTS = [
    "Fix timesince for dates in the future",
    "Paginator fails on an empty list",
    "Remove Truncator.chars",
    "Rename django.utils.text.slugify to make_slug",
    "The admin's changelist loses its filters after a search",
]
QUESTIONS = {
    "find_users": [{"symbol": name} for name in SYMBOLS],
    "search": [{"query": intent} for intent in INTENTS],
    "choose_tests": [{"changed": [name]} for name in SYMBOLS],
    "analyze_intent": [{"intent": intent} for intent in INTENTS],
    "check_diff": [{}] * 5,
}
WARM_UP = {
    "analyze_intent": {"intent": "Fix it"},
    "find_users": {"symbol": "django.urls.resolve"},
    "check_diff": {},
}


def cpu_seconds():
    """Of all that this process has started. Other programs on the machine change it far less than the wall time."""
    own = psutil.Process().cpu_times()
    servers = [child.cpu_times() for child in psutil.Process().children()]
    return sum(sum(times[:4]) for times in servers) + own.children_user + own.children_system


class Costs:
    def __init__(self):
        self.wall, self.cpu, self.sizes = [], [], []

    @contextmanager
    def of_one(self):
        used, started = cpu_seconds(), time.perf_counter()
        yield
        self.wall.append(1000 * (time.perf_counter() - started))
        self.cpu.append(1000 * (cpu_seconds() - used))

    def report(self, name):
        cpu = f"CPU {statistics.median(self.cpu):4.0f} ms median {max(self.cpu):4.0f} ms worst"
        print(f"{name:<16}{cpu}   wall {statistics.median(self.wall):5.0f} ms median{max(self.sizes):>9,} bytes")


async def measure(repo):
    server = StdioServerParameters(command=VOLKS, args=["mcp"], cwd=repo, env=dict(os.environ))
    async with Client(server) as client:
        for tool, arguments in WARM_UP.items():
            await client.call_tool(tool, arguments)
        for tool, questions in QUESTIONS.items():
            costs = Costs()
            for arguments in questions:
                with costs.of_one():
                    result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                costs.sizes.append(len(result.content[0].text.encode()))
            costs.report(tool)
        costs = Costs()
        for number in range(5):
            with (repo / "django/core/paginator.py").open("a") as source:
                source.write(f"\n\ndef added{number}(): ...\n")
            with costs.of_one():
                result = await client.call_tool("check_diff", {})
            costs.sizes.append(len(result.content[0].text.encode()))
        costs.report("  after an edit")


def grep(repo):
    costs = Costs()
    for name in SYMBOLS:
        with costs.of_one():
            found = subprocess.check_output(["git", "grep", "-nw", name.rpartition(".")[2]], cwd=repo)
        costs.sizes.append(len(found))
    costs.report("git grep")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOLKS_HOME"] = f"{scratch}/home"
        commit_all(copy := shutil.copytree(sys.argv[1], Path(scratch, "django")))
        edited = copy / "django/core/paginator.py"
        edited.write_text(
            edited.read_text().replace("def get_page(self, number)", "def get_page(self, number, strict)")
        )
        asyncio.run(measure(copy))
        grep(copy)
