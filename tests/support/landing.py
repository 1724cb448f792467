"""A small project, and a coder that does what a test has told it to for each request."""

import json
import subprocess
import sys
from contextlib import asynccontextmanager

from tests.support.repos import commit_all, git, write_files
from tests.support.team import UNITTEST, coder_script, working_team
from volks.broker import Options

NAMES = ("low", "high", "span")
STATS = "def mean(xs):\n    return sum(xs) / len(xs)\n" + "".join(
    f"\n\ndef {name}(xs):\n    ys = list(xs)\n    return ys[0]  # {name}\n" for name in NAMES
)
PROJECT = {
    ".gitignore": "__pycache__/\n",
    "stats.py": STATS,
    "test_stats.py": "import unittest\n\nimport stats\n\n\nclass Stats(unittest.TestCase):\n"
    "    def test_mean(self):\n        assert stats.mean([1, 3]) == 2\n",
}
_CODER = """
import json
def add(path, text):
    old = Path(path).read_text() if Path(path).exists() else ""
    Path(path).write_text(old if text in old else old + text)
def swap(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))
def case(name, claim):
    add("test_stats.py", f"\\n    def test_{name}(self):\\n        assert {claim}\\n")
folder = Path(sys.argv[0]).parent
with (folder / "prompts").open("a") as prompts:
    print(json.dumps(prompt), file=prompts)
request = prompt.partition("## The request")[2].strip()
for start, script in json.loads((folder / "scripts").read_text()).items():
    if request.startswith(start):
        exec(script)
"""


def fix(name, value=0):
    """An intent, and the script that carries it out with a test."""
    script = f"swap('stats.py', '[0]  # {name}', '[0] if ys else {value}  # {name}')\n"
    return (
        f"Fix {name} in stats.py: give {value} for no values",
        script + f"case('{name}_{value}', 'stats.{name}([]) == {value}')",
    )


class Project:
    """The project with its coder. `broker` is there inside `working`."""

    def __init__(self, folder):
        self.folder, self.repo = folder, write_files(folder / "repo", PROJECT)
        commit_all(self.repo)
        self.coder = coder_script(folder, _CODER)
        self.flags = ("--repo", self.repo, "--in-process", "--coder-command", self.coder, "--test-command", UNITTEST)
        self._scripts = {}
        self.teach("Nothing", "")

    def teach(self, start, script):
        """The coder runs `script` for a request that starts so. That of a landing starts with "Land"."""
        self._scripts[start] = script
        (self.folder / "scripts").write_text(json.dumps(self._scripts))
        return start

    def prompts(self):
        return [json.loads(line) for line in (self.folder / "prompts").read_text().splitlines()]

    @asynccontextmanager
    async def working(self, **settings):
        async with working_team(
            self.repo, **{"coder_command": self.coder, "test_command": UNITTEST, **settings}
        ) as self.broker:
            yield self.broker

    async def run(self, intent, script="", base=None, **options):
        return await self.broker.wait(
            await self.broker.submit(self.teach(intent, script), Options(**options), base=base)
        )

    async def revise(self, parent, words, script="", **options):
        return await self.broker.wait(
            await self.broker.revise(parent.run_id, self.teach(words, script), Options(**options))
        )

    async def land(self, *runs, **options):
        return await self.broker.wait(await self.broker.land([run.run_id for run in runs], Options(**options)))

    def commit(self, files, message="Move on", on=None):
        """Adds a commit to main, or to the branch `on`."""
        git(self.repo, "checkout", "-q", on or "main")
        commit = commit_all(write_files(self.repo, files), message)
        git(self.repo, "checkout", "-q", "main")
        return commit

    def show(self, branch, path):
        return git(self.repo, "show", f"{branch}:{path}") + "\n"

    def holds(self, branch, claim):
        """Whether the branch passes its tests, and `claim` is true of it."""
        git(self.repo, "checkout", "-q", "--detach", branch)
        commands = (["-m", "unittest"], ["-c", f"import stats; assert {claim}"])
        done = [subprocess.run([sys.executable, "-BS", *each], cwd=self.repo, capture_output=True) for each in commands]
        git(self.repo, "checkout", "-q", "main")
        return not any(each.returncode for each in done)
