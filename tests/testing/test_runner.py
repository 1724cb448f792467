import os
import shlex
import sys
import threading

import pytest

from orchestrator.execution.commands import Command
from orchestrator.execution.preparation import Preparation
from orchestrator.testing.checkouts import LanguageVariables
from orchestrator.testing.command import detect_suites, with_files
from orchestrator.testing.results import Selection
from orchestrator.testing.runner import Runner
from orchestrator.testing.runners.text import scrape
from tests.support.repos import write_files
from tests.support.team import PYTEST, UNITTEST

EDITABLE_FINDER = """
import importlib.util, pathlib, sys

class Finder:
    def find_spec(self, name, path=None, target=None):
        base = pathlib.Path(__file__).parent.joinpath("original", *name.split("."))
        for file in (base / "__init__.py", base.with_suffix(".py")):
            if file.exists():
                return importlib.util.spec_from_file_location(name, file)

sys.meta_path.insert(0, Finder())
"""


def run(checkout, line, changed=(), files=None, working_tree=None, **variables):
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables}
    paths = {path.relative_to(checkout).as_posix() for path in checkout.rglob("*")}
    preparation = Preparation(working_tree, [], [], None, environment, 120)
    runner = Runner(Command.parse(line), preparation, LanguageVariables(changed, paths))
    return runner.run(checkout, Selection(files and tuple(files)), threading.Event())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("python -m pytest -q", "python -m pytest -q 'a b.py' ./-x.py"),
        ("run {tests} --fast", "run 'a b.py' ./-x.py --fast"),
        ("sh -c 'run {tests}'", shlex.join(["sh", "-c", "run 'a b.py' ./-x.py"])),
        ("make test", "make test"),
        ("tox -e pytest", "tox -e pytest"),
        ("python -m unittest discover", "python -m unittest discover"),
    ],
)
def test_the_chosen_files_go_where_the_command_takes_them(line, expected):
    assert str(with_files(Command.parse(line), ["a b.py", "-x.py"])) == expected


def test_the_repositorys_own_environment_comes_first(tmp_path):
    write_files(tmp_path, {"a.py": "", ".venv/bin/python": "", ".venv/bin/pytest": ""})
    assert detect_suites(tmp_path)[0].command == f"{tmp_path}/.venv/bin/python -m pytest -q"


@pytest.mark.parametrize("tests", [[], ["api/tests/test_a.py"]])
def test_a_project_in_a_subfolder_is_tested_with_its_own_environment(tmp_path, tests):
    python = {"api/pyproject.toml": "", "api/.venv/bin/python": "", "api/.venv/bin/pytest": ""}
    write_files(tmp_path, {"package.json": '{"scripts": {"test": "jest"}}', **python})
    assert detect_suites(tmp_path, tests)[0].command == f"{tmp_path}/api/.venv/bin/python -m pytest -q"


def test_no_command_is_invented_for_a_folder_without_code(tmp_path):
    assert detect_suites(write_files(tmp_path, {"notes.md": ""})) == []


@pytest.mark.parametrize("layout", ["", "src/", "libs/one/src/", "python/"])
def test_tests_import_the_checkout_and_not_an_editable_install(tmp_path, layout):
    installed = {"sitecustomize.py": EDITABLE_FINDER, "original/pkg/__init__.py": "N = 1", "original/pkg/old.py": ""}
    check = "import pkg; print(pkg.N)\ntry: import pkg.old\nexcept ImportError: print('gone')"
    files = {f"{layout}pkg/__init__.py": "N = 2", "libs/one/pyproject.toml": "", "tools/check.py": check}
    changed = [f"{layout}pkg/__init__.py", f"{layout}pkg/old.py"]
    line, site = shlex.join([sys.executable, "tools/check.py"]), str(write_files(tmp_path / "site", installed))
    checkout = write_files(tmp_path / "checkout", files)
    assert run(checkout, line, changed=[], PYTHONPATH=site).output == "1\n"
    assert run(checkout, line, changed, PYTHONPATH=site).output == "2\ngone\n"


@pytest.mark.parametrize("by_finder", [False, True], ids=["path", "finder"])
def test_an_editable_install_is_followed_into_the_checkout_whatever_the_layout(tmp_path, by_finder):
    """No `__init__.py` tells that original/ is where imports start."""
    mine = write_files(tmp_path / "mine", {"original/calc.py": "N = 1", "original/old.py": ""})
    write_files(mine, {"sitecustomize.py": EDITABLE_FINDER} if by_finder else {})
    check = "import calc; print(calc.N)\ntry: import old\nexcept ImportError: print('gone')"
    checkout = write_files(tmp_path / "checkout", {"original/calc.py": "N = 2", "check.py": check})
    line, changed = shlex.join([sys.executable, "check.py"]), ["original/calc.py", "original/old.py"]
    installed = str(mine if by_finder else mine / "original")
    assert run(checkout, line, changed, PYTHONPATH=installed).output == "1\n"
    assert run(checkout, line, changed, working_tree=mine, PYTHONPATH=installed).output == "2\ngone\n"


def test_a_suite_that_stopped_at_a_failure_is_noticed(tmp_path):
    checkout = write_files(
        tmp_path / "checkout", {"test_a.py": "def test_1(): ...\ndef test_2(): 1 / 0\ndef test_3(): ..."}
    )
    results = run(checkout, shlex.join(["sh", "-c", f"{PYTEST} -x"]))
    assert results.stopped_early


def test_every_pytest_of_a_script_is_read(tmp_path):
    checkout = write_files(tmp_path / "checkout", {"test_a.py": "def test(): 1 / 0", "test_b.py": "def test(): ..."})
    results = run(checkout, shlex.join(["sh", "-c", f"{PYTEST} test_a.py; {PYTEST} test_b.py"]))
    assert results.outcomes == {"test_a.py::test": "failed", "test_b.py::test": "passed"}


def test_a_failure_counts_although_a_pipe_hides_the_exit_status():
    output = "FAIL: test_a (m.C.test_a)\nRan 2 tests in 0.1s\n\nFAILED (failures=1)"
    assert scrape(0, output).failures == {"test_a (m.C.test_a)"}


def test_unittest_does_not_stop_at_the_first_failure(tmp_path):
    test = "import unittest\nclass T(unittest.TestCase):\n def test_1(_): 1 / 0\n def test_2(_): 1 / 0"
    assert len(run(write_files(tmp_path / "checkout", {"test_a.py": test}), f"{UNITTEST} -f").failures) == 2


@pytest.mark.parametrize(("skips", "outcome"), [("n", "passed"), ("True", "skipped")])
def test_a_test_with_skipped_subtests_has_the_outcome_of_the_others(tmp_path, skips, outcome):
    test = "import unittest\nclass T(unittest.TestCase):\n def test(self):\n  for n in (0, 1):\n"
    test += f"   with self.subTest(): {skips} and self.skipTest('')"
    results = run(write_files(tmp_path / "checkout", {"test_a.py": test}), UNITTEST)
    assert (results.outcomes, results.gap) == ({"test_a.py::T::test": outcome}, None)


def test_an_old_failure_cannot_hide_a_new_one(tmp_path):
    tests = {"test_a.py": "import missing", "test_b.py": "def test_1(): 1 / 0\ndef test_2(): 1 / 0\ndef test_3(): ..."}
    results = run(write_files(tmp_path / "checkout", tests), f"{PYTEST} -x", files=[*tests, "test_absent.py"])
    assert (results.failures, results.passed) == ({"test_a.py", "test_b.py::test_1", "test_b.py::test_2"}, 1)


@pytest.mark.parametrize(
    ("output", "passed", "failures"),
    [
        (
            "FAIL: test_a (m.C.test_a)\nRan 4 tests in 0.1s\n\nFAILED (failures=1, skipped=1)",
            2,
            {"test_a (m.C.test_a)"},
        ),
        ("Ran 0 tests in 0.0s\n\nOK", 0, set()),
        ("  ● cart › adds\nTest Suites: 1 passed\nTests: 1 failed, 3 passed, 4 total", 3, {"cart › adds"}),
        (" FAIL  a.test.ts > adds\n Test Files  2 passed\n Tests  5 passed", 5, {"a.test.ts > adds"}),
        ("not ok 2 - adds\n# pass 7\n", 7, {"adds"}),
        ("ok  \texample/a\t0.01s\nok  \texample/b\t0.01s [no tests to run]\n", 1, set()),
        ("All good!", 0, set()),
    ],
)
def test_other_runners_are_read_from_their_output(output, passed, failures):
    results = scrape(1, output)
    assert (results.passed, results.failures) == (passed, failures)


def test_a_file_that_the_projects_own_pytest_leaves_out_is_not_run(tmp_path):
    files = {"tests/test_a.py": "def test(): ...", "examples/app/test_b.py": "def test(): ..."}
    others = {"pytest.ini": "[pytest]\ntestpaths = tests", "examples/app/conftest.py": "import missing"}
    checkout = write_files(tmp_path / "checkout", files | others | {"tests/test_c.py": "def test(): ..."})
    assert run(checkout, PYTEST, files=[*files]).outcomes == {"tests/test_a.py::test": "passed"}
