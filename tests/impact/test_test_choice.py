"""Which tests a change calls for. In each case, the files named test_yes* must be chosen, and no others."""

import pytest

from orchestrator.impact import tests as choice
from orchestrator.impact.tests import choose_tests
from tests.support.codebases import indexed, packages, target

OVEN = {"oven.py": "def bake(): ...\ndef clean(): ...", "tests/test_no.py": "def test(tmp_path): ..."}
FIXTURE = "import pytest, oven\n@pytest.fixture{}\ndef batch(): return oven.bake()\n"

CASES = {
    "many hops": {
        "s0.py": "from oven import bake as f0",
        **{f"s{n}.py": f"from s{n - 1} import *\ndef f{n}(): f{n - 1}()\ndef other(): ..." for n in range(1, 7)},
        "tests/test_yes.py": "import s6\ndef test(): s6.f6()",
        "tests/test_no2.py": "import s6\ndef test(): s6.other()",
    },
    "python_files": {
        "pytest.ini": "[pytest]\npython_files =\n    test_*.py\n    check_*.py\n",
        "tests/check_test_yes.py": "import oven\ndef test(): oven.bake()",
        "check_all/helper.py": "import oven\ndef test(): oven.bake()",
    },
    "python_files that takes every file": {
        "pyproject.toml": '[tool.pytest.ini_options]\npython_files = [\n  "*.py",\n]\n',
        "tests/a_test_yes.py": "import oven\ndef test(): oven.bake()",
        "shop.py": "import oven\noven.bake()",
    },
    "plugin by entry point": {
        "pyproject.toml": '[project.entry-points.pytest11]\nours = "plugin"\n',
        "plugin.py": FIXTURE.format(""),
        "tests/test_yes.py": "def test(batch): ...",
    },
    "plugin by option": {
        "pytest.ini": "[pytest]\naddopts = -q -p no:cacheprovider -p plugin\n",
        "plugin.py": FIXTURE.format(""),
        "tests/test_yes.py": "def test(batch): ...",
    },
    "usefixtures in the settings": {
        "inner/pytest.ini": "[pytest]\nusefixtures = batch\n",
        "inner/conftest.py": FIXTURE.format(""),
        "inner/test_yes.py": "def test(): ...",
    },
    "script in a subprocess": {
        "tools/run.py": "import oven\nif __name__ == '__main__':\n    oven.bake()",
        "tests/test_yes.py": "def test(): subprocess.run([sys.executable, 'tools/run.py'])",
        "tests/test_no2.py": "def test(): subprocess.run(['cat', 'tools/run.py'])",
    },
    "tests that are only imported": {
        "shared.py": "import oven\nclass Suite(TestCase):\n    def test_it(self): oven.bake()\n"
        "def setUpModule(): oven.bake()",
        "tests/test_yes.py": "from shared import Suite",
        "tests/test_yes2.py": "from shared import setUpModule",
        "tests/test_no2.py": "import shared",
    },
    "fixture under an alias": {
        "conftest.py": "import oven\nfrom pytest import fixture as given\n@given\ndef batch(): oven.bake()",
        "tests/test_yes.py": "def test(batch): ...",
    },
    "fixture of a fixture": {
        "conftest.py": FIXTURE.format(""),
        "tests/conftest.py": "@fixture\ndef tray(batch): ...",
        "tests/deep/test_yes.py": "class TestIt:\n    def test(self, tray): ...",
        "tests/test_no2.py": "@pytest.mark.parametrize('batch', [1])\ndef test(batch): ...",
    },
    "fixture in another folder": {
        "tests/a/conftest.py": FIXTURE.format(""),
        "tests/b/conftest.py": "@fixture\ndef batch(): ...",
        "tests/a/test_yes.py": "def test(batch): ...",
        "tests/b/test_no2.py": "def test(batch): ...",
    },
    "fixture hidden by the test's own": {
        "conftest.py": FIXTURE.format(""),
        "tests/test_no2.py": "@fixture\ndef batch(): ...\ndef test(batch): ...",
        "tests/test_yes.py": "@fixture\ndef batch(batch): ...\ndef test(batch): ...",
    },
    "fixture that overrides what an outer one asks for": {
        "conftest.py": "@fixture\ndef batch(): ...\n@fixture\ndef tray(batch): ...",
        "tests/a/conftest.py": FIXTURE.format(""),
        "tests/a/test_yes.py": "def test(tray): ...",
    },
    "fixture by name": {
        "conftest.py": FIXTURE.format("(name='bread')"),
        "tests/test_yes.py": "def test(bread): ...",
        "tests/test_yes2.py": "pytestmark = pytest.mark.usefixtures('bread')",
        "tests/test_yes3.py": "def test(request): request.getfixturevalue('bread')",
    },
    "autouse": {"tests/a/conftest.py": FIXTURE.format("(autouse=True)"), "tests/a/test_yes.py": "def test(): ..."},
    "imported autouse": {
        "kit.py": FIXTURE.format("(autouse=True)"),
        "tests/a/conftest.py": "from kit import batch",
        "tests/a/test_yes.py": "def test(): ...",
    },
    "hook": {"tests/a/conftest.py": "import oven\ndef pytest_runtest_setup(): oven.bake()", "tests/a/test_yes.py": ""},
    "top level of a conftest": {"tests/a/conftest.py": "import oven\noven.bake()", "tests/a/test_yes.py": ""},
    "plugin": {
        "kit.py": FIXTURE.format(""),
        "conftest.py": "pytest_plugins = ['kit']",
        "tests/test_yes.py": "def test(batch): ...",
    },
    "imported fixture": {
        "kit.py": FIXTURE.format(""),
        "conftest.py": "from kit import *",
        "tests/test_yes.py": "def test(batch): ...",
    },
    "unittest base class": {
        **packages("tests"),
        "tests/base.py": """
            import unittest, oven
            class Hot(unittest.TestCase):
                def setUp(self): oven.bake()
            class Cold(unittest.TestCase): ...
        """,
        "tests/test_yes.py": "from .base import Hot\nclass T(Hot): ...",
        "tests/test_yes2.py": "from .test_yes import T\nclass U(T): ...",
        "tests/test_no2.py": "from .base import Cold\nclass T(Cold): ...",
    },
    "helper among the tests": {
        "tests/testutils.py": "import oven\ndef warm(): oven.bake()",
        "tests/test_yes.py": "from testutils import warm\ndef test(): warm()",
    },
    "method needs both its name and its object": {
        "shop.py": "import oven\nclass Shop:\n    def open(self): oven.bake()\ndef start(thing): thing.open()",
        "tests/test_yes.py": "from shop import *\ndef test(): start(Shop())",
        "tests/test_no2.py": "from shop import *\ndef test(): start(None)",
        "tests/test_no3.py": "from shop import *\ndef test(): Shop()",
    },
    "computed method name": {
        "shop.py": """
            import oven
            class Shop:
                def do_bread(self): oven.bake()
                def order(self, what): getattr(self, f"do_{what}")()
        """,
        "tests/test_yes.py": "from shop import *\ndef test(): Shop().order('bread')",
    },
    "table of functions": {
        "shop.py": "import oven\nJOBS = {}\nJOBS['b'] = oven.bake\ndef run(name): JOBS[name]()",
        "tests/test_yes.py": "import shop\ndef test(): shop.run('b')",
    },
    "registered by a decorator": {
        "web.py": "import oven\napp = App()\n@app.route('/')\ndef home(): oven.bake()",
        "tests/test_yes.py": "from web import app\ndef test(): app.get('/')",
    },
    "registered by a decorator, and reached through a fixture": {
        "web.py": "import oven\napp = App()\n@app.route('/')\ndef home(): oven.bake()",
        "conftest.py": "from web import app\n@fixture\ndef client(): return app.test_client()",
        "tests/test_yes.py": "def test(client): ...",
    },
    "script that only runs as main": {
        "tool.py": "import oven\nif __name__ == '__main__':\n    oven.bake()",
        "tests/test_no2.py": "import tool",
        "cli/__main__.py": "import oven\noven.bake()",
        "tests/test_yes2.py": "def test(): run([sys.executable, '-m', 'tool'])",
        "tests/test_yes3.py": "def test(): run([sys.executable, '-m', 'cli'])",
        "tests/test_yes.py": "@patch('oven.bake')\ndef test(): ...",
    },
}


@pytest.mark.parametrize("files", CASES.values(), ids=CASES)
def test_the_tests_that_can_run_a_function_are_chosen(tmp_path, files):
    chosen = choose_tests(indexed(tmp_path, {**OVEN, **files}), [target("oven.py::bake")])
    assert all(test.reason.startswith("line ") for test in chosen)
    assert {test.path for test in chosen} == {path for path in files if "test_yes" in path}


def test_the_nearest_test_comes_first_and_each_says_why(tmp_path):
    files = {
        "conftest.py": FIXTURE.format(""),
        "tests/test_a.py": "def test(batch): ...",
        "tests/test_b.py": "import oven\ndef test(): oven.bake()",
    }
    assert [
        (test.path, test.reason) for test in choose_tests(indexed(tmp_path, OVEN | files), [target("oven.py")])
    ] == [
        ("tests/test_b.py", "line 2 uses bake"),
        ("tests/test_a.py", "line 1 uses batch -> bake"),
    ]


def test_when_no_use_reaches_a_test_imports_are_followed_and_it_says_so(tmp_path):
    files = {"shop.py": "import oven\ndef run(name): vars(oven)[name]()", "tests/test_shop.py": "import shop"}
    (test,) = choose_tests(indexed(tmp_path, OVEN | files), [target("oven.py::bake")])
    assert (test.path, test.certainty) == ("tests/test_shop.py", "possible")
    assert "imports were followed" in test.reason


def test_deleting_what_a_conftest_imports_calls_for_all_its_tests(tmp_path):
    codebase = indexed(tmp_path, {**OVEN, "conftest.py": FIXTURE.format(""), "tests/test_a.py": "def test(batch): ..."})
    assert len(choose_tests(codebase, [target("oven.py")])) == 1
    assert len(choose_tests(codebase, [target("oven.py")], names_disappear=True)) == 2


def test_a_walk_that_is_cut_short_rules_no_test_out(tmp_path, monkeypatch):
    monkeypatch.setattr(choice, "MAX_LINKS", 2)
    codebase = indexed(tmp_path, OVEN | CASES["many hops"])
    assert len(choose_tests(codebase, [target("oven.py::bake")])) == 3


@pytest.mark.parametrize("changed", ["shop/__init__.py", "shop/startup.py", "shop/hours.py::opening"])
def test_a_test_that_imports_a_module_runs_what_its_package_does(tmp_path, changed):
    files = {
        "shop/__init__.py": "from . import hours, startup",
        "shop/startup.py": "print('open')",
        "shop/hours.py": "def opening(): ...",
        "shop/till.py": "",
        "tests/test_till.py": "import shop.till",
        "tests/test_other.py": "",
    }
    assert [test.path for test in choose_tests(indexed(tmp_path, files), [target(changed)])] == ["tests/test_till.py"]


def test_a_django_command_is_reached_by_its_name(tmp_path):
    files = {
        "app/management/commands/water.py": "class Command:\n    def handle(self): pass\n",
        "test_a.py": "def test_a(): call_command('water')\n",
        "test_b.py": "def test_b(): call_command('weed')\n",
    }
    chosen = choose_tests(indexed(tmp_path, files), [target("app/management/commands/water.py::Command.handle")])
    assert [(test.path, test.certainty) for test in chosen] == [("test_a.py", "certain")]


@pytest.mark.parametrize(
    "reads", ["HERE / 'sum.sql'", "f'{HERE}/queries/{name}.sql'.replace('', 'sum')", "HERE / 'queries'"]
)
def test_a_data_file_concerns_the_tests_of_the_code_that_names_it(tmp_path, reads):
    files = {
        "queries/sum.sql": "select 1",
        "lib.py": f"def run(name): return {reads}\ndef other(): pass\n",
        "test_a.py": "from lib import run\ndef test_a(): run('')\n",
        "test_b.py": "from lib import other\ndef test_b(): other()\n",
    }
    chosen = choose_tests(indexed(tmp_path, files), [target("queries/sum.sql")])
    assert [(test.path, test.certainty) for test in chosen] == [("test_a.py", "possible")]
