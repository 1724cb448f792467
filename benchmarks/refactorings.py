"""Runs each kind of refactoring on real projects, and then the projects' own tests.

usage: refactorings.py TREES PYTHON [WORD]

TREES is a folder of the unpacked source distributions named below. PYTHON has pytest<8.4 and what those projects'
tests need (flask==3.1.0, asgiref, python-dotenv). WORD picks the cases whose line holds it.
A case passes if no test fails that passed before: on the result, and on the first step with no user migrated.
It is "flagged" if tests fail, but the refactoring listed an uncertain use, or a mention in each failing file.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.changes.actions import ActionPlan, folder_reader, outcome
from orchestrator.changes.refactorings import first_step, refactor
from orchestrator.graph import open_graph
from orchestrator.impact.models import Refactoring, Target
from orchestrator.index import Codebase
from orchestrator.vcs.tree import File

Files = dict[str, File | None]


class Case(NamedTuple):
    kind: Any
    target: str
    to: str | None = None
    deprecate: bool = False

    def __str__(self) -> str:
        return f"{self.kind} {self.target}{f' to {self.to}' if self.to else ''}{' --deprecate' * self.deprecate}"

    def refactoring(self) -> Refactoring:
        target = Target(**dict(zip(("path", "symbol", "parameter"), self.target.split(":"), strict=False)))
        return Refactoring(kind=self.kind, target=target, to=self.to, deprecate=self.deprecate)


CASES = {
    ("click-8.1.8", "tests"): [
        Case("rename", "src/click/utils.py:echo", "emit"),
        Case("rename", "src/click/core.py:Context", "Invocation"),
        Case("rename", "src/click/_compat.py:WIN", "ON_WINDOWS"),
        Case("rename", "src/click/core.py:Command.format_epilog", "write_epilog"),
        Case("rename", "src/click/termui.py:style:bold", "strong"),
        Case("rename", "src/click/formatting.py:wrap_text:initial_indent", "first_indent"),
        Case("rename", "src/click/formatting.py", "src/click/layout.py"),
        Case("rename", "src/click/parser.py", "src/click/parsing/options.py"),
        Case("move", "src/click/utils.py:make_default_short_help", "src/click/formatting.py"),
        Case("remove", "src/click/utils.py:get_app_dir"),
        Case("rename", "src/click/utils.py:get_text_stream", "open_text_stream", deprecate=True),
        Case("rename", "src/click/types.py:IntRange", "IntegerRange", deprecate=True),
        Case("rename", "src/click/termui.py:prompt:hide_input", "secret", deprecate=True),
        Case("remove", "src/click/termui.py:launch", deprecate=True),
    ],
    ("flask-3.1.0", "tests"): [
        Case("rename", "src/flask/helpers.py:get_debug_flag", "debug_is_on"),
        Case("rename", "src/flask/json/tag.py:JSONTag.to_python", "restore"),
        Case("rename", "src/flask/json/__init__.py", "src/flask/jsonlib/__init__.py"),
        Case("move", "src/flask/helpers.py:get_root_path", "src/flask/paths.py"),
        Case("rename", "src/flask/config.py:Config.from_prefixed_env", "from_environment", deprecate=True),
        Case("rename", "src/flask/templating.py", "src/flask/rendering.py", deprecate=True),
        Case("move", "src/flask/helpers.py:get_flashed_messages", "src/flask/flashes.py", deprecate=True),
    ],
    ("networkx-3.4.2", "networkx/algorithms/components networkx/algorithms/tests/test_dag.py networkx/utils"): [
        Case("rename", "networkx/utils/misc.py:arbitrary_element", "any_element"),
        Case("rename", "networkx/utils/union_find.py", "networkx/utils/disjoint_sets.py"),
        Case("move", "networkx/utils/misc.py:pairwise", "networkx/utils/pairs.py"),
    ],
}


@cache
def failing_tests(python: str, tree: Path, tests: str, files: tuple[tuple[str, File | None], ...] = ()) -> set[str]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(tree, f"{scratch}/project"))
        for name, file in files:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(file.content) if file else (copy / name).unlink()
        command = [python, "-m", "pytest", "-q", "-rfE", "--tb=no", "-p", "no:cacheprovider", *tests.split()]
        done = subprocess.run(command, cwd=copy, env=os.environ | {"PYTHONPATH": f"{copy}/src"}, capture_output=True)
    lines = done.stdout.decode(errors="replace").splitlines()
    failed = {line.split()[1] for line in lines if line.startswith(("FAILED ", "ERROR "))}
    if not files and done.returncode > 1:
        raise SystemExit(f"The tests of {tree.name} do not run: {lines[-1:]}")
    return failed if done.returncode in (0, 1) else failed | {"the tests did not run"}


def files_of(plan: ActionPlan, tree: Path) -> Files:
    return outcome(plan, folder_reader(tree))


def check(python: str, tree: Path, tests: str, case: Case) -> str:
    graph = open_graph()
    Codebase.open(tree, graph)
    started = time.process_time()
    plan, notices = refactor(tree, [case.refactoring()], graph)
    seconds = time.process_time() - started
    final = files_of(plan, tree)
    stages = [final] if case.deprecate else [final, files_of(first_step(tree, [case.refactoring()], graph), tree)]
    failing = set().union(*(failing_tests(python, tree, tests, tuple(stage.items())) for stage in stages if stage))
    broken = sorted(failing - failing_tests(python, tree, tests))
    files = {test.partition("::")[0] for test in broken}
    is_listed = all(any(file in notice.message for notice in notices) for file in files)
    is_flagged = is_listed or any(notice.code == "UNCERTAIN_USE" for notice in notices)
    verdict = "tests pass" if not broken else "flagged" if is_flagged else "wrong"
    details = f" ({len(broken)} newly failing in {', '.join(sorted(files))})" if broken else ""
    print(f"{tree.name}: {case}: {len(final)} files, {seconds:.1f} CPU s, {verdict}{details}", flush=True)
    return verdict


def check_get_user(tree: Path) -> bool:
    """Django has a function `get_user`, and methods of that name on its authentication backends."""
    case = Case("rename", "django/contrib/auth/__init__.py:get_user", "load_user")
    files = files_of(refactor(tree, [case.refactoring()])[0], tree)
    before = b"".join((tree / path).read_bytes() for path in files)
    after = b"".join(file.content for file in files.values() if file)
    methods = (b"backend.get_user(", b"def get_user(self")
    kept = [after.count(each) for each in methods] == [before.count(each) for each in methods]
    verdict = "every backend.get_user() is left alone" if kept else "a method was renamed"
    print(f"{tree.name}: {case}: {len(files)} files, {after.count(b'load_user')} tokens, {verdict}")
    return kept and b"def load_user(request)" in after


def main(trees: str, python: str, word: str = "") -> bool:
    results = [
        check(python, Path(trees, project), tests, case)
        for (project, tests), cases in CASES.items()
        for case in cases
        if word in f"{project}: {case}"
    ]
    if word in "django-5.2.7":
        results.append("methods left alone" if check_get_user(Path(trees, "django-5.2.7")) else "wrong")
    print(", ".join(f"{verdict}: {count}" for verdict, count in Counter(results).items()))
    return "wrong" not in results


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
