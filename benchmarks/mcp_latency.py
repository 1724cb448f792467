"""How long the MCP server takes to answer on Django, beside `git grep`: `python -m benchmarks.mcp_latency DJANGO`."""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def report(name, seconds, size):
    median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{name:<16}{median:>7.0f} ms median{worst:>7.0f} ms worst{size:>9,} bytes")


async def measure(repo):
    server = StdioServerParameters(command=VOLKS, args=["mcp"], cwd=repo, env=dict(os.environ))
    async with Client(server) as client:
        for tool, arguments in [("find_users", {"symbol": "django.urls.resolve"}), ("check_diff", {})]:
            await client.call_tool(tool, arguments)
        for tool, questions in QUESTIONS.items():
            seconds, sizes = [], []
            for arguments in questions:
                started = time.perf_counter()
                result = await client.call_tool(tool, arguments)
                seconds.append(time.perf_counter() - started)
                assert not result.is_error, result.content
                sizes.append(len(result.content[0].text.encode()))
            report(tool, seconds, max(sizes))


def grep(repo):
    seconds, sizes = [], []
    for name in SYMBOLS:
        started = time.perf_counter()
        sizes.append(len(subprocess.check_output(["git", "grep", "-nw", name.rpartition(".")[2]], cwd=repo)))
        seconds.append(time.perf_counter() - started)
    report("git grep", seconds, max(sizes))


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
