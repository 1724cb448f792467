"""The share of tests chosen and of failures caught, with a trace that is new or 50 commits old, beside pytest-testmon.

usage: age.py REPOSITORY PYTHON [FAULTS]

PYTHON has the `requirements.txt` beside this file, and whatever else the project's tests need. REPOSITORY is cloned.
Each fault makes one function of HEAD, drawn by a seed, raise an error. The whole suite then shows which tests fail.
"""

import ast
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from orchestrator.git import git
from orchestrator.graph import Graph, open_graph
from orchestrator.impact.check.checker import DiffChecker
from orchestrator.impact.file_kinds import wanted_files
from orchestrator.index import Codebase
from orchestrator.index.live import LiveIndex
from orchestrator.testing.results import file_of, function_of

AGES = (50, 0)
SEED = 0


class Project:
    def __init__(self, origin: Path, python: str, scratch: Path) -> None:
        self.root, self._python, self._scratch = scratch / "project", python, scratch
        git(scratch, "clone", "--quiet", str(origin), str(self.root))
        self.head = git(self.root, "rev-parse", "HEAD").decode().strip()
        os.environ["PATH"] = f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"

    def record(self, age: int) -> None:
        """Both tools learn from the commit that is `age` first parents behind HEAD."""
        git(self.root, "checkout", "--quiet", f"{self.head}~{age}")
        self._use_home(age)
        command = shlex.join([self._python, "-m", "pytest", "-q"])
        subprocess.run(
            [sys.executable, "-m", "volks", "trace", "--repo", self.root, "--test-command", command], check=True
        )
        self._pytest("--testmon", TESTMON_DATAFILE=str(self._scratch / f"testmon-{age}" / "data"))

    def passing(self) -> set[str]:
        lines = self._pytest("-rp", "--tb=no")
        return {line.removeprefix("PASSED ") for line in lines if line.startswith("PASSED ")}

    def chosen_by_volks(self, age: int | None, tests: set[str], checker: DiffChecker) -> set[str]:
        self._use_home(age)
        names = {name for test in checker.check("HEAD").tests for name in test.tests or [test.path]}
        return {test for test in tests if file_of(test) in names or function_of(test) in names}

    def chosen_by_testmon(self, age: int, tests: set[str]) -> set[str]:
        """It gets a copy of its data, which it would otherwise bring up to date."""
        copy = self._scratch / "testmon-copy"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self._scratch / f"testmon-{age}", copy)
        lines = self._pytest("--testmon", "--collect-only", TESTMON_DATAFILE=str(copy / "data"))
        unloaded = {line.split()[1] for line in lines if line.startswith("ERROR ")}
        return tests.intersection(lines) | {test for test in tests if file_of(test) in unloaded}

    def _use_home(self, age: int | None) -> None:
        os.environ["VOLKS_HOME"] = str(self._scratch / f"home-{age}")
        (self._scratch / f"testmon-{age}").mkdir(exist_ok=True)

    def _pytest(self, *options: str, **variables: str) -> list[str]:
        command = [self._python, "-m", "pytest", "-q", "-o", "addopts=", "--continue-on-collection-errors", *options]
        environment = {**os.environ, "PYTHONPATH": f"{self.root}/src{os.pathsep}{self.root}", **variables}
        return subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True
        ).stdout.splitlines()


def function_bodies(codebase: Codebase) -> Iterator[tuple[str, ast.stmt]]:
    """The first statement of each function of the product that has its body on lines of its own."""
    for path in sorted(wanted_files(codebase.files, "")):
        for node in ast.walk(ast.parse(codebase.read(path))) if path.endswith(".py") else ():
            if isinstance(node, ast.FunctionDef):
                first = node.body[0]
                if not codebase.read_text(path).split("\n")[first.lineno - 1][: first.col_offset].strip():
                    yield path, first


def add_fault(file: Path, before: ast.stmt) -> None:
    lines = file.read_bytes().splitlines(keepends=True)
    start = min(node.lineno for node in [before, *getattr(before, "decorator_list", [])])
    lines.insert(start - 1, b" " * before.col_offset + b"raise RuntimeError('fault')\n")
    file.write_bytes(b"".join(lines))


def measure(project: Project, graph: Graph, checker: DiffChecker, faults: int) -> None:
    for age in AGES:
        project.record(age)
    tests = project.passing()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for path, statement in random.Random(SEED).sample([*function_bodies(Codebase.open(project.root, graph))], faults):
        add_fault(project.root / path, statement)
        failing = tests - project.passing()
        choices = {"The tests that fail": failing, "Volks, no trace": project.chosen_by_volks(None, tests, checker)}
        for age in AGES:
            choices[f"Volks, {age} commits old"] = project.chosen_by_volks(age, tests, checker)
            choices[f"testmon, {age} commits old"] = project.chosen_by_testmon(age, tests)
        for name, chosen in choices.items():
            totals[name].update(chosen=len(chosen), caught=len(failing & chosen), failing=len(failing))
            totals[name].update(noticed=bool(failing & chosen), faults=bool(failing))
            if missed := sorted(failing - chosen):
                print(f"{name} misses {len(missed)} at {path}:{statement.lineno}, such as {missed[0]}", flush=True)
        print(f"{path}:{statement.lineno}", *(len(chosen) for chosen in choices.values()), flush=True)
        git(project.root, "checkout", "--quiet", "--", path)
    print(f"{project.head[:8]}: {len(tests)} tests pass; {faults} faults")
    for name, total in totals.items():
        print(
            f"{name:24} chosen {total['chosen'] / len(tests) / faults:6.1%}"
            f"  failures caught {total['caught'] / max(1, total['failing']):6.1%} of {total['failing']}"
            f"  faults noticed {total['noticed']} of {total['faults']}"
        )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder, closing(open_graph(Path(folder, "graph.sqlite"))) as shared_graph:
        cloned = Project(Path(sys.argv[1]).resolve(), str(Path(sys.argv[2]).absolute()), Path(folder).resolve())
        with closing(DiffChecker(cloned.root, LiveIndex(cloned.root, shared_graph))) as diff_checker:
            measure(cloned, shared_graph, diff_checker, int(sys.argv[3]) if sys.argv[3:] else 15)
