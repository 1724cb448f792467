"""Draws renames in a Go, Java or Rust project by a seed, runs each through `volks run`, and tests its branch.

usage: python -m benchmarks.languages.renames PROJECT --seed S --count N [--truth FILE] [--test-command CMD]
           [--draft-only]

It fails unless 85% of the renames pass, and all those that Volks reports as verified.

They are drawn from the compiler's definitions outside tests that have a use: functions, types and methods in turn.
Java's static methods are its functions, and overloads are one name. Left out is only what nobody could rename:
`main`, `init`, constructors, and members that implement an interface or trait from outside the project.

A rename has `passed` if the definition has its new name, and the project compiles and passes its tests in a checkout
that Volks never sees. It is `refused` if Volks declines or asks a question, and otherwise `failed`.
PROJECT is left as it is.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import chain, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.languages.toolchains import toolchain_of
from benchmarks.languages.truth import Definition, Truth, git, load
from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.changes.refactorings import refactor
from orchestrator.errors import ChangeError
from orchestrator.graph import open_graph
from orchestrator.impact.models import Refactoring, Target
from orchestrator.index import Codebase

BAR = 0.85
KINDS = ("function", "type", "method")
VOLKS = Path(sys.executable).with_name("volks")


class Rename(NamedTuple):
    definition: Definition

    @property
    def new_name(self) -> str:
        is_snake_case = self.definition.path.endswith(".rs") and self.definition.kind != "type"
        return self.definition.short_name + ("_next" if is_snake_case else "Next")

    @property
    def intent(self) -> str:
        path, name = self.definition.path, self.definition.name.lstrip(".")
        return f"Rename {name.replace('.', '::') if path.endswith('.rs') else name} in {path} to {self.new_name}"


class Result(NamedTuple):
    outcome: Literal["passed", "refused", "failed"]
    reason: str = ""
    verified: bool = False


def draw(truth: Truth, seed: int, count: int) -> list[Rename]:
    """A larger count adds to the renames of a smaller one."""
    used = sorted(truth.definitions[key] for key in {use.id for use in truth.uses if not use.implied})
    eligible = {(it.path, it.name): it for it in used if not (it.test or it.fixed)}
    pools = [[it for _, it in sorted(eligible.items()) if it.kind == kind] for kind in KINDS]
    chance = random.Random(seed)
    in_turn = chain.from_iterable(zip_longest(*(chance.sample(pool, len(pool)) for pool in pools)))
    return [Rename(definition) for definition in in_turn if definition][:count]


class Checkout:
    """Where renames are judged. It is reused so that builds are incremental."""

    def __init__(self, project: Path, root: Path, command: str) -> None:
        git(project, "clone", "--quiet", ".", root)
        self.root, self.command, self.base = root, command, git(root, "rev-parse", "HEAD")

    def reset(self) -> None:
        git(self.root, "reset", "--quiet", "--hard", self.base)
        git(self.root, "clean", "--quiet", "--force", "-d", "--exclude=target")

    def complaint(self) -> str | None:
        """Why the command fails, if it does."""
        done = subprocess.run(self.command, shell=True, cwd=self.root, capture_output=True, text=True, errors="replace")
        if done.returncode == 0:
            return None
        lines = (done.stderr + done.stdout).replace(f"{self.root}/", "").splitlines()
        errors = [line for line in lines if re.search(r"error|ERROR|FAIL|\.(go|rs):\d+", line)]
        return f"exit code {done.returncode}: {' '.join(errors or lines)}"

    def judge(self, rename: Rename, verified: bool = False) -> Result:
        """Of what is in the working tree."""
        reason = self.complaint() if self._is_renamed(rename) else "the definition keeps its name"
        return Result("failed", reason, verified) if reason else Result("passed", verified=verified)

    def _is_renamed(self, rename: Rename) -> bool:
        """Its line is gone, and the new name is written. Without this, a change of nothing would pass."""
        git(self.root, "add", "--all")
        diff = ("diff", "--cached", "--no-renames", "--unified=0", self.base)
        hunks = re.findall(r"^@@ -(\d+)(?:,(\d+))? ", git(self.root, *diff, "--", rename.definition.path), re.M)
        is_gone = any(0 <= rename.definition.line - int(start) < int(length or 1) for start, length in hunks)
        return is_gone and bool(re.search(rf"^\+.*\b{re.escape(rename.new_name)}\b", git(self.root, *diff), re.M))


def run(rename: Rename, repository: Path, checkout: Checkout, test_command: str | None) -> Result:
    command = [VOLKS, "run", rename.intent, "--repo", repository, "--in-process", "--allow-breaking", "--json"]
    command += ["--test-command", test_command] if test_command else []
    environment = os.environ | {"VOLKS_HOME": str(repository.with_name("volks-home"))}
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    report = json.loads(done.stdout or "{}")
    verified = bool(report.get("verified"))
    if report.get("status") == "blocked":
        return Result("refused", " ".join(report["hold"]["reasons"]), verified)
    if report.get("status") != "succeeded" or not report["branch"]:
        return Result("failed", f"no branch: {report.get('reason') or done.stderr[-300:]}", verified)
    git(checkout.root, "fetch", "--quiet", repository, report["branch"])
    git(checkout.root, "reset", "--quiet", "--hard", "FETCH_HEAD")
    result = checkout.judge(rename, verified)
    if result.outcome == "passed" and not verified:
        return result._replace(reason=(report["proof"] or {}).get("reason") or "")
    return result


def draft(rename: Rename, codebase: Codebase, checkout: Checkout) -> Result:
    path, place = rename.definition.path, (rename.definition.line, rename.definition.short_name)
    symbols = codebase.definitions(path) if path in codebase.files else []
    name = next((symbol.name for symbol in symbols if (symbol.line, symbol.short_name) == place), None)
    if not name:
        return Result("refused", "the index lacks the definition")
    refactoring = Refactoring(kind="rename", target=Target(path=path, symbol=name), to=rename.new_name)
    try:
        plan, _ = refactor(codebase, [refactoring])
    except ChangeError as error:
        return Result("refused", str(error))
    for edited, file in outcome(plan, folder_reader(checkout.root)).items():
        if file:
            (checkout.root / edited).write_bytes(file.content)
        else:
            (checkout.root / edited).unlink()
    return checkout.judge(rename)


def measure(project: Path, renames: list[Rename], test_command: str | None, draft_only: bool) -> list[Result]:
    toolchain, results = toolchain_of(project), []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        command = toolchain.compile if draft_only else test_command or toolchain.test
        checkout, repository = Checkout(project, scratch / "checkout", command), scratch / "repository"
        if complaint := checkout.complaint():
            raise SystemExit(f"`{command}` fails before any rename, with {complaint[:2000]}")
        git(project, "clone", "--quiet", ".", repository)
        codebase = Codebase.open(repository, open_graph(scratch / "graph.sqlite")) if draft_only else None
        for rename in renames:
            checkout.reset()
            result = draft(rename, codebase, checkout) if codebase else run(rename, repository, checkout, test_command)
            proof = "" if draft_only else f", {'verified' if result.verified else 'not verified'}"
            reason = f"\n    {' '.join(result.reason.split())[:500]}" if result.reason else ""
            print(f"{result.outcome}{proof}: {rename.intent}{reason}", flush=True)
            results.append(result)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--seed", type=int, required=True, metavar="S")
    parser.add_argument("--count", type=int, required=True, metavar="N")
    parser.add_argument("--truth", type=Path, metavar="FILE", help="where the compiler's answer is kept")
    parser.add_argument("--test-command", metavar="CMD", help="runs all tests, for Volks and for the judgement")
    parser.add_argument("--draft-only", action="store_true", help="apply the refactoring without a run; only compile")
    options = parser.parse_args()
    project = options.project.resolve()
    renames = draw(load(project, options.truth), options.seed, options.count)
    if not renames:
        raise SystemExit("There is nothing to rename")
    results = measure(project, renames, options.test_command, options.draft_only)
    counts = Counter(result.outcome for result in results)
    share = counts["passed"] / len(results)
    print(f"{project.name}, seed {options.seed}: {counts['passed']} of {len(results)} passed ({share:.0%})", end=", ")
    print(f"{counts['refused']} refused, {counts['failed']} failed")
    verified = [result for result in results if result.verified]
    wrongly = sum(result.outcome != "passed" for result in verified)
    if not options.draft_only:
        print(f"{len(verified)} reported as verified, of which {wrongly} did not pass")
    return 0 if share >= BAR and not wrongly else 1


if __name__ == "__main__":
    sys.exit(main())
