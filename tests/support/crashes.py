"""Runs many intents while parts of the deployment are killed, and then audits every run."""

import asyncio
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from bus import Bus
from tests.support.cluster import deployment, kill_tree
from tests.support.processes import eventually
from tests.support.repos import commit_all, git, write_files
from volks.client.archive import RunFolder
from volks.config.settings import TEAM
from volks.protocol.state import Run

RECLAIM_AFTER = 4
FILES = {
    "core.py": "def _helper():\n    return 1\n",
    "left.py": "from core import _helper\n\nLEFT = _helper()\n",
    "right.py": "import core\n\nRIGHT = core._helper()\n",
    "test_core.py": "import unittest, left, right\n\n\nclass Sides(unittest.TestCase):\n"
    "    def test_equal(self):\n        self.assertEqual(left.LEFT, right.RIGHT)\n",
}
NEW_TEST = "\n    def test_twice(self):\n        self.assertEqual(left.twice(), 2)\n"
NEW_CODE = "\n\ndef twice():\n    return 2 * LEFT\n"
EDITED = "# edited\n"
# Each intent, with what it appends to each file. The first needs no agent; the last becomes a plan of two tasks.
ADDITIONS = {
    "Rename _helper to _assistant": {},
    "Improve the comments in left.py and right.py": {"left.py": EDITED, "right.py": EDITED},
    "Add a function twice to left.py": {"left.py": NEW_CODE, "test_core.py": NEW_TEST},
    "Annotate core.py, and have the rest follow": dict.fromkeys(["core.py", "left.py", "right.py"], EDITED),
}
INTENTS = list(ADDITIONS)
# Appends, so a patch that was applied twice would show. It notes which worker started it.
CODER = f"""
import json, os, sys, time

prompt, files = sys.stdin.read(), os.environ["VOLKS_TASK_FILES"].split()
print(os.getppid(), file=open(sys.argv[1], "a"), flush=True)
time.sleep(0.5)
while os.path.exists(sys.argv[1] + ".wait"):
    time.sleep(0.1)
additions = dict.fromkeys(files, {EDITED!r})
if {INTENTS[2]!r} in prompt:
    additions = {ADDITIONS[INTENTS[2]]!r}
elif {INTENTS[3]!r} in prompt and "core.py" in files:
    tasks = [dict(id=side, description="Follow", files=[side + ".py"]) for side in ("left", "right")]
    print(json.dumps(dict(tasks=tasks)), file=open(os.environ["VOLKS_PLAN_FILE"], "w"), flush=True)
for name, text in additions.items():
    print(text, end="", file=open(name, "a"), flush=True)
"""
# Submits an intent for each line of input, and prints the id of each run that is accepted.
SUBMITTER = """
import asyncio, sys
from volks.broker import Broker

async def main():
    async with Broker.connect(sys.argv[1]) as broker:
        for line in sys.stdin:
            print(await broker.submit(line.strip()), flush=True)

asyncio.run(main())
"""


@dataclass
class Audit:
    statuses: Counter = field(default_factory=Counter)
    faults: Counter = field(default_factory=Counter)
    violations: list = field(default_factory=list)
    reasons: list = field(default_factory=list)
    handled_again: int = 0
    by_an_agent: int = 0
    nodes_used: int = 0


class CrashTest:
    def __init__(self, folder, cluster, seed, neo4j):
        self.folder, self.cluster, self.neo4j = folder, cluster, neo4j
        self.chance = random.Random(seed)
        self.repo = write_files(folder / "repo", FILES)
        commit_all(self.repo)
        self.accepted, self.submitter = [], None
        self.faults = {f"kill {alias}": lambda alias=alias: self.kill_volk(alias) for alias in TEAM} | {
            "kill Redis": self.kill_redis,
            "cut the connection": self.cut_connection,
            "pause a worker": self.pause_worker,
            "kill the submitter": self.kill_submitter,
            "kill a Ray node": self.kill_node,
            **({"kill Neo4j": self.kill_neo4j} if neo4j else {}),
        }

    def start(self):
        (self.folder / "coder.py").write_text(CODER)
        coder = f"{sys.executable} -S {self.folder}/coder.py {self.folder}/coders"
        self.cluster.variables |= {"VOLKS_RECLAIM_AFTER": str(RECLAIM_AFTER), "VOLKS_ATTEMPTS": "8"}
        self.cluster.serve(
            "--repo", self.repo, "--coder-command", coder, "--test-command", f"{sys.executable} -S -m unittest"
        )
        for alias in TEAM:
            self.cluster.replicas(alias)

    def submit(self, intent):
        for _ in range(5):
            if not self.submitter or self.submitter.poll() is not None:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
                self.submitter = subprocess.Popen(
                    [sys.executable, "-c", SUBMITTER, self.repo], env=self.cluster.variables, **pipes
                )
            print(intent, file=self.submitter.stdin)
            if run_id := self.submitter.stdout.readline().strip():
                return self.accepted.append(run_id)
            self.submitter.wait()
        raise AssertionError("the intent was never accepted")

    def kill_volk(self, alias):
        os.kill(self.chance.choice(self.cluster.replicas(alias)), signal.SIGKILL)

    def kill_redis(self):
        self.cluster.redis.kill()
        self.cluster.redis.wait()
        time.sleep(self.chance.uniform(0, 2))
        self.cluster.start_redis()

    def cut_connection(self):
        self.cluster.cable.cut()
        time.sleep(RECLAIM_AFTER + 1)
        self.cluster.cable.is_cut = False

    def pause_worker(self):
        """Catches a coder in the middle of a task, and wakes it once another has begun the same task."""
        # Other tasks would fill the second coder's slots, and so keep it from reclaiming this one.
        eventually(lambda: not self.unfinished(), 900, pause=1)
        started = self.folder / "coders"
        started.write_text("")
        (wait := started.with_suffix(".wait")).touch()
        self.submit(INTENTS[1])
        worker = int(eventually(lambda: started.read_text().split(), 300)[0])
        os.kill(worker, signal.SIGSTOP)
        eventually(lambda: len(set(started.read_text().split())) > 1, 300)
        os.kill(worker, signal.SIGCONT)
        wait.unlink()

    def kill_submitter(self):
        print(INTENTS[0], file=self.submitter.stdin)
        time.sleep(self.chance.uniform(0, 0.1))
        self.submitter.kill()
        self.accepted += self.submitter.communicate()[0].split()

    def kill_node(self):
        kill_tree(self.cluster.second_node)
        self.cluster.add_node()

    def kill_neo4j(self):
        self.neo4j.kill()
        self.neo4j.start()

    def unfinished(self):
        assert self.cluster.service.poll() is None, (self.folder / "up.log").read_text()[-3000:]
        home = Path(self.cluster.variables["VOLKS_HOME"])
        states = [RunFolder(home, run_id).state() for run_id in {*self.accepted, *self.read(Bus.runs)}]
        return sum(not (state and state.is_final) for state in states)

    def read(self, query, *arguments):
        async def ask():
            async with await Bus.connect(self.cluster.redis_url) as bus:
                return await query(bus, *arguments)

        return asyncio.run(ask())

    def audit(self, audit):
        run_ids = self.read(Bus.runs)
        audit.violations += [f"{run_id}: lost" for run_id in set(self.accepted) - set(run_ids)]
        for run_id in run_ids:
            run, log = Run.load(self.read(Bus.state, run_id).data), self.read(Bus.log, run_id)
            audit.statuses[run.status] += 1
            audit.by_an_agent += run.intent != INTENTS[0]
            audit.reasons += filter(None, [run.reason])
            audit.handled_again += sum(task.attempts - 1 for task in run.tasks.values() if task.attempts)
            audit.violations += [f"{run_id}: {fault}" for fault in self.violations(run, log)]
        git(self.repo, "fsck", "--no-dangling")
        audit.nodes_used = len({event["node"] for event in self.cluster.events("handled")})

    def violations(self, run, log):
        subjects = Counter(message.subject for message in log)
        if subjects["run_finished"] != 1 or subjects["scope_review"] > 1 or subjects["integrated"] > 1:
            yield f"messages were lost or doubled: {subjects}"
        done = set()
        for message in log:
            if (task_id := message.payload.get("task_id")) in done:
                yield f"{task_id} was done again"
            if message.payload.get("outcome") == "done":
                done.add(task_id)
        if run.branch and run.intent == INTENTS[2] and not run.verified:
            yield "the proof was lost"
        if run.branch:
            expected = {
                name: text.replace("_helper", "_assistant")
                if run.intent == INTENTS[0]
                else text + ADDITIONS[run.intent].get(name, "")
                for name, text in FILES.items()
            }
            yield from (
                f"{name} is wrong on the branch"
                for name, text in expected.items()
                if git(self.repo, "show", f"{run.branch}:{name}") != text.strip()
            )


def crash_test(folder, *, runs, rounds, seed, neo4j=None, variables=None):
    """Each round causes every fault once, in a seeded order, with some of the runs under way at each."""
    audit = Audit()
    with deployment(folder) as cluster:
        cluster.variables |= variables or {}
        test = CrashTest(folder, cluster, seed, neo4j)
        test.start()
        faults = [name for _ in range(rounds) for name in test.chance.sample(list(test.faults), len(test.faults))]
        try:
            for number, name in enumerate(faults, 1):
                eventually(lambda: test.unfinished() < 8, 900, pause=1)
                test.submit(test.chance.choice(INTENTS))
                while len(test.accepted) < runs * number // len(faults):
                    test.submit(test.chance.choice(INTENTS))
                time.sleep(test.chance.uniform(0, 1))
                test.faults[name]()
                audit.faults[name] += 1
            eventually(lambda: not test.unfinished(), 900, pause=1)
        finally:
            if test.submitter:
                test.submitter.kill()
                test.submitter.wait()
        test.audit(audit)
    return audit
