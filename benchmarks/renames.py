"""Draws renames in released projects by a seed, runs each through `volks run`, and judges it by the whole suite.

usage: renames.py TREES ENVIRONMENT [WORD]

TREES is a folder of the unpacked source distributions named below. ENVIRONMENT is a virtual environment with
pytest<8.4, those releases, and what their tests need (cryptography, babel, email_validator). WORD picks the renames
whose line holds it.

Each project gives one function, one class and three methods or properties. They are drawn from the public names of its
package that are written at least once besides their definition. Volks gets no model, trace or test command.
"""

import ast
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

SEED = 17
PACKAGES = {
    "cachetools-5.5.0": "src/cachetools",
    "mistune-3.0.2": "src/mistune",
    "pyjwt-2.10.1": "jwt",
    "voluptuous-0.15.2": "voluptuous",
    "wsproto-1.2.0": "src/wsproto",
    "wtforms-3.2.1": "src/wtforms",
}
DRAWN = {"function": 1, "class": 1, "method": 3}
VOLKS = Path(sys.executable).with_name("volks")


def definitions(file: Path) -> Iterator[tuple[str, str]]:
    """Each one's kind and name."""
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield "function", node.name
        elif isinstance(node, ast.ClassDef):
            yield "class", node.name
            methods = (each for each in node.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef))
            yield from (("method", f"{node.name}.{each.name}") for each in methods)


def draw(tree: Path) -> Iterator[tuple[str, str]]:
    """Each rename's kind and intent."""
    words = Counter(word for file in tree.rglob("*.py") for word in re.findall(r"\w+", file.read_text("utf-8")))
    files = [file for file in (tree / PACKAGES[tree.name]).rglob("*.py") if "tests" not in file.relative_to(tree).parts]
    found = {(kind, name, file.relative_to(tree).as_posix()) for file in files for kind, name in definitions(file)}
    eligible = [
        (kind, name, path)
        for kind, name, path in sorted(found)
        if not re.search(r"(?:^|\.)_", name) and words[name.rpartition(".")[2]] > 1
    ]
    chance = random.Random(f"{SEED} {tree.name}")
    for wanted, count in DRAWN.items():
        for kind, name, path in chance.sample([each for each in eligible if each[0] == wanted], count):
            yield kind, f"Rename {name} in {path} to {name.rpartition('.')[2]}{'Next' if kind == 'class' else '_next'}"


def git(repo: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", *identity, "-C", repo, *arguments], check=True, capture_output=True)


def failing_tests(repo: Path) -> set[str]:
    command = [str(repo / ".venv/bin/python"), "-B", "-m", "pytest", "-q", "-rfE", "--tb=no", "-p", "no:cacheprovider"]
    environment = os.environ | {"PYTHONPATH": str(repo / "src")}
    done = subprocess.run(command, cwd=repo, env=environment, capture_output=True, text=True)
    failed = {line.split()[1] for line in done.stdout.splitlines() if line.startswith(("FAILED ", "ERROR "))}
    return failed if done.returncode in (0, 1) else failed | {"the suite did not run"}


def outcome_of(intent: str, repo: Path, failed_before: set[str]) -> tuple[str, str]:
    """With the run's reason, if it has one."""
    command = [str(VOLKS), "run", intent, "--repo", str(repo), "--in-process", "--allow-breaking", "--json"]
    environment = os.environ | {"VOLKS_HOME": str(repo.with_name("home"))}
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    run = json.loads(done.stdout or "{}")
    if run.get("status") != "succeeded":
        return "no branch", run.get("reason") or done.stderr
    git(repo, "checkout", "-qf", run["branch"])
    broken = failing_tests(repo) - failed_before
    git(repo, "checkout", "-qf", "main")
    if broken:
        return "broken branch", ", ".join(sorted(broken))
    return ("done", "") if run["verified"] else ("unverified", (run["proof"] or {}).get("reason", ""))


def measure(tree: Path, environment: Path, renames: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(shutil.copytree(tree, f"{scratch}/repo"))
        git(repo, "init", "-q", "-b", "main")
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", "Release")
        (repo / ".venv").symlink_to(environment)
        (repo / ".git/info/exclude").write_text(".venv\n")
        failed_before = failing_tests(repo)
        if "the suite did not run" in failed_before:
            raise SystemExit(f"The tests of {tree.name} do not run")
        for kind, intent in renames:
            outcome, reason = outcome_of(intent, repo, failed_before)
            print(f"{tree.name} | {intent} | {outcome} | {' '.join(reason.split())[:300]}", flush=True)
            yield kind, outcome


def main(trees: str, environment: str, word: str = "") -> None:
    outcomes: Counter[tuple[str, str]] = Counter()
    for project in PACKAGES:
        tree = Path(trees, project)
        if renames := [(kind, intent) for kind, intent in draw(tree) if word in f"{project} | {intent}"]:
            outcomes.update(measure(tree, Path(environment).absolute(), renames))
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"{kind}, {outcome}: {count}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
