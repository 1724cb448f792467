"""Gives a team three times the work that fits into `run_timeout`: `python -m benchmarks.backlog`.

Each run has one task of U:Qa that sleeps, and so competes with the verifications. A rename is submitted later.
`--beside FOLDER` measures another checkout of Volks, such as an earlier release, at the same time.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from bus import Bus, PrivateServer
from tests.support.bus_messages import message, xadd
from tests.support.repos import commit_all, write_files

SLOTS = 2
FILES = {
    "core.py": "def _helper():\n    return 1\n",
    "test_core.py": "import unittest, core\n\n\nclass Core(unittest.TestCase):\n"
    "    def test_one(self):\n        self.assertEqual(core._helper(), 1)\n",
}
CODER = """sh -c 'sleep {seconds}; echo "# edited" >> test_core.py'"""
SLOW, SMALL = "Improve the comments in test_core.py", "Rename _helper to _assistant"
PLAN = {"tasks": [{"id": "tests", "description": SLOW, "files": ["test_core.py"]}]}


async def ending(bus, run_id, intent, **options):
    """The run's status, and the seconds from its submission to its end."""
    started, seen = time.monotonic(), 0
    request = message("implement", "U:BA", run_id, payload={"requirements": intent, "options": options})
    await xadd(bus, request.model_dump_json(), "U:BA")
    while True:
        for sent in await bus.log(run_id, after=seen, wait=10):
            seen += 1
            if sent.subject == "run_finished":
                return sent.payload["status"], time.monotonic() - started


async def measure(source, folder, task_seconds, window):
    capacity = SLOTS * int(window // task_seconds)
    repo = write_files(folder / "repo", FILES)
    commit_all(repo)
    # Without a plan, the task would be a lead's. A release that knows no plans gives it to U:Qa anyway.
    options = {"plan": PLAN} if (source / "orchestrator/impact/plan_file.py").exists() else {}
    with PrivateServer(folder / "redis") as redis:
        variables = {
            "PYTHONPATH": str(source),
            "VOLKS_HOME": str(folder / "home"),
            "VOLKS_REDIS_URL": redis.url,
            "VOLKS_RUN_TIMEOUT": str(window),
            "VOLKS_SLOTS": str(SLOTS),
            "VOLKS_REPLICAS": '{"U:Cd": 1}',
            "VOLKS_CODER_COMMAND": CODER.format(seconds=task_seconds),
            "VOLKS_TEST_COMMAND": f"{sys.executable} -S -m unittest",
        }
        service = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "volks", "up", "--in-process", "--repo", repo),
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        try:
            assert await service.stdout.readline(), "the service did not start"
            async with await Bus.connect(redis.url) as bus:
                await ending(bus, "warm", SMALL)
                slow = asyncio.gather(
                    *(ending(bus, f"slow{number}", SLOW, **options) for number in range(3 * capacity))
                )
                await asyncio.sleep(2 * task_seconds)
                small, ended = await ending(bus, "small", SMALL), await slow
                workers = {sent.recipient for sent in await bus.log("slow0") if sent.subject == "task"}
        finally:
            service.kill()
            await service.wait()
    in_time = sum(status == "succeeded" and seconds <= window for status, seconds in ended)
    print(f"{source}: the slow tasks went to {', '.join(sorted(workers))}")
    print(f"  within {window:g} s: {in_time} of a possible {capacity} ({in_time / capacity:.0%})")
    print(f"  in the end: {dict(Counter(status for status, _ in ended))}, after {max(it for _, it in ended):.0f} s")
    print(f"  the rename: {small[0]} after {small[1]:.1f} s", flush=True)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task-seconds", type=float, default=20)
    parser.add_argument("--run-timeout", type=float, default=150)
    parser.add_argument("--beside", type=Path, action="append", default=[])
    options = parser.parse_args()
    sources = [Path(__file__).parents[1], *options.beside]
    with tempfile.TemporaryDirectory() as scratch:
        await asyncio.gather(
            *(
                measure(source.resolve(), Path(scratch, str(number)), options.task_seconds, options.run_timeout)
                for number, source in enumerate(sources)
            )
        )


if __name__ == "__main__":
    asyncio.run(main())
