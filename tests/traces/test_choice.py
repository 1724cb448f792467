"""One small project is traced once, for real. Each test then edits a copy of it and asks which tests to run."""

import shutil
import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from orchestrator.errors import InputError
from orchestrator.impact.commands import command_for_tests
from orchestrator.impact.dependencies import affected_files
from orchestrator.impact.tests import choose_tests
from orchestrator.impact.traces.store import trace_file, writing
from orchestrator.index import Codebase
from orchestrator.vcs.repository import Repository
from orchestrator.vcs.workspace import Workspace
from tests.support.codebases import target
from tests.support.proof import judge
from tests.support.repos import commit_all, git, write_files
from volks.agent.traces import trace_tests
from volks.config.settings import load_settings
from volks.protocol.messages import Source

PYTEST = f"{sys.executable} -m pytest -q"
SHOP = {
    "shop/__init__.py": "",
    "shop/till.py": """
        from functools import cache

        RATE = 2


        def net(price):
            return price


        def taxed(price):
            return price * RATE


        def total(price, with_tax):
            return taxed(price) if with_tax else net(price)


        def never_run():
            return 0


        def stock():
            return 5


        def in_child():
            return 1


        def in_isolated_child():
            return 1


        @cache
        def limit():
            return 9


        def table():
            return {"a": 1}


        TABLE = table()


        def look_up(key):
            return TABLE[key]
        """,
    "shop/printer.py": """
        class Printer:
            def show_text(self):
                return "text"
        """,
    "shop/dispatch.py": """
        def show(printer, kind):
            return getattr(printer, "show_" + kind)()
        """,
    "tests/prices.txt": "3\n",
    "tests/conftest.py": """
        import pytest

        from shop.till import stock


        @pytest.fixture(scope="session")
        def stocked():
            return stock()
        """,
    "tests/test_till.py": """
        import pytest

        from shop import till


        @pytest.mark.parametrize("price", [1, 2])
        def test_net(price):
            assert till.total(price, False) == price


        class TestTax:
            def test_taxed(self):
                assert till.total(1, True) == 2


        def test_stock(stocked):
            assert stocked and till.limit()


        def test_table():
            assert till.look_up("a")
        """,
    "tests/test_more.py": """
        from pathlib import Path

        from shop import dispatch, printer, till


        def test_price():
            assert till.total(int(Path(__file__).with_name("prices.txt").read_text()), False)


        def test_stock_again(stocked):
            assert stocked and till.limit()


        def test_show():
            assert dispatch.show(printer.Printer(), "text")
        """,
    "tests/test_children.py": """
        import subprocess
        import sys

        from shop import till


        def test_child():
            subprocess.run([sys.executable, "-c", "from shop import till; till.in_child()"], check=True)


        def test_isolated_child():
            code = "from shop import till; till.in_isolated_child()"
            subprocess.run([sys.executable, "-E", "-c", code], check=True)


        def test_failing():
            assert False
            till.in_isolated_child()
        """,
}


def trace(repo, command):
    settings, commit = load_settings(repo, test_command=command), git(repo, "rev-parse", "HEAD")
    with closing(Workspace(settings.home / "work", commit, Repository(repo).objects_folder())) as workspace:
        return trace_tests(workspace, Source(repository=repo.name, commit=commit), settings, threading.Event())


@pytest.fixture(scope="module")
def traced_shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traced")
    commit_all(repo := write_files(folder / "repo", SHOP))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOLKS_HOME", str(folder / "home"))
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        summary = trace(repo, PYTEST)
        return repo, trace_file(str(repo)), summary


@pytest.fixture
def shop(traced_shop, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo = shutil.copytree(traced_shop[0], tmp_path / "repo")
    trace_file(str(repo)).parent.mkdir()
    shutil.copy(traced_shop[1], trace_file(str(repo)))
    return repo


def chosen(repo, name, **options):
    tests = choose_tests(Codebase.open(repo), [target(name)], **options)
    return {each.removeprefix("tests/") for test in tests for each in test.tests or [test.path]}


def edit(repo, path, old, new):
    text = (repo / path).read_text()
    assert old in text
    (repo / path).write_text(text.replace(old, new))


TAXED = {"test_till.py::TestTax::test_taxed"}


def test_the_summary_counts_what_ran_and_what_could_not_be_followed(traced_shop):
    summary = traced_shop[2]
    assert (summary.passed, summary.failed, summary.tests, summary.unsure_tests) == (10, 1, 10, 2)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shop/till.py::taxed", TAXED),
        ("shop/till.py::net", {"test_till.py::test_net", "test_more.py::test_price"}),
        ("shop/till.py::RATE", TAXED),
        ("shop/till.py::stock", {"test_till.py::test_stock", "test_more.py::test_stock_again"}),
        ("shop/till.py::in_child", {"test_children.py::test_child"}),
        ("shop/printer.py::Printer", {"test_more.py::test_show"}),
        ("shop/printer.py::Printer.show_text", {"test_more.py::test_show"}),
        ("tests/prices.txt", {"test_more.py::test_price"}),
    ],
)
def test_single_tests_are_chosen_by_what_they_ran_or_read(shop, name, expected):
    assert chosen(shop, name) == expected


def test_the_command_names_the_single_tests(shop):
    codebase = Codebase.open(shop)
    tests = choose_tests(codebase, [target("shop/till.py::taxed")])
    assert command_for_tests(codebase, tests) == "python -m pytest tests/test_till.py::TestTax::test_taxed"
    assert (tests[0].observed, tests[0].reason) == (True, "1 test ran taxed")


def test_a_test_that_failed_or_lost_a_child_is_never_ruled_out(shop):
    expected = {"test_children.py::test_isolated_child", "test_children.py::test_failing"}
    assert chosen(shop, "shop/till.py::in_isolated_child") == expected


def test_what_is_cached_or_ran_on_import_rules_nothing_out(shop):
    assert chosen(shop, "shop/till.py::limit") == {"test_till.py", "test_more.py"}
    assert "test_till.py" in chosen(shop, "shop/till.py::table")


def test_code_that_no_test_runs_gets_a_test_that_imports_it(shop):
    tests = choose_tests(Codebase.open(shop), [target("shop/till.py::never_run")])
    assert [test.certainty for test in tests] == ["possible"]


def test_moving_code_comments_and_line_ends_leave_the_trace_current(shop):
    edit(shop, "shop/till.py", "def net(price):", "def added():\n    pass\n\n\ndef net(price):\n    # Plain.")
    for path in shop.rglob("*.py"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert chosen(shop, "shop/till.py::taxed") == TAXED


def test_tests_that_ran_what_has_changed_are_left_to_the_static_choice(shop):
    edit(shop, "shop/till.py", "    return price\n", "    return taxed(price) // 2\n")
    assert chosen(shop, "shop/till.py::taxed") == TAXED | {"test_till.py::test_net", "test_more.py::test_price"}


def test_new_and_edited_test_files_are_left_to_the_static_choice(shop):
    test = "\n\ndef test_new():\n    assert till.taxed(1)\n"
    write_files(shop, {"tests/test_new.py": f"from shop import till\n{test}"})
    edit(shop, "tests/test_more.py", "\n\ndef test_show", f"{test}\n\ndef test_show")
    assert chosen(shop, "shop/till.py::taxed") == TAXED | {"test_new.py", "test_more.py"}


def test_a_function_that_is_newer_than_the_trace_matters_through_its_callers(shop):
    edit(
        shop,
        "shop/till.py",
        "    return price * RATE\n",
        "    return scaled(price)\n\n\ndef scaled(n):\n    return n * 2\n",
    )
    assert chosen(shop, "shop/till.py::scaled") == TAXED


def test_a_new_decorator_may_bring_callers_that_the_trace_never_saw(shop):
    edit(shop, "tests/conftest.py", 'scope="session"', "autouse=True")
    assert chosen(shop, "tests/conftest.py::stocked") == {"test_till.py", "test_more.py", "test_children.py"}


def test_a_name_that_disappears_breaks_the_tests_of_its_users_too(shop):
    assert "test_till.py::test_net" in chosen(shop, "shop/till.py::taxed", names_disappear=True)


def test_an_observed_call_is_a_use_until_its_caller_changes(shop):
    def observed():
        files = affected_files(Codebase.open(shop), [target("shop/printer.py::Printer.show_text")])
        return [(file.path, file.via[0].line, file.certainty) for file in files if file.observed]

    edit(shop, "shop/dispatch.py", "def show", "\n\ndef show")
    assert observed() == [("shop/dispatch.py", 4, "certain")]
    edit(shop, "shop/dispatch.py", '"show_"', '"print_"')
    assert observed() == []


def test_a_trace_that_is_damaged_or_of_a_later_format_is_ignored_and_left_alone(shop):
    file = trace_file(str(shop))
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 2")
    assert chosen(shop, "shop/till.py::taxed") == {"test_till.py", "test_more.py"}
    with pytest.raises(InputError, match="a newer Volks"), writing(file):
        pass
    file.write_bytes(b"damaged" * 100)
    assert chosen(shop, "shop/till.py::taxed") == {"test_till.py", "test_more.py"}


def test_the_gate_adds_what_the_branch_ran_and_keeps_what_the_base_did(shop):
    edited = (shop / "shop/till.py").read_text().replace("    return price\n", "    return price + never_run()\n")
    files = ["tests/test_till.py", "tests/test_more.py"]
    judge(shop, {"shop/till.py": edited}, {"test_command": PYTEST}, test_files=files, guard_tests=False)
    assert chosen(shop, "shop/till.py::taxed") == TAXED
    write_files(shop, {"shop/till.py": edited})
    assert chosen(shop, "shop/till.py::taxed") == TAXED
    assert chosen(shop, "shop/till.py::never_run") == {"test_till.py::test_net", "test_more.py::test_price"}


def test_unittest_is_traced_and_tests_that_the_command_leaves_out_are_not_ruled_out(make_repo):
    case = "import unittest\nimport till\n\nclass Case(unittest.TestCase):\n"
    case += "    def test_a(self):\n        till.a()\n    def test_b(self):\n        till.b()\n"
    repo = make_repo({"till.py": "def a(): pass\ndef b(): pass\n", "test_one.py": case, "test_two.py": case})
    trace(repo, f"{sys.executable} -m unittest test_one test_two.Case.test_a")
    assert chosen(repo, "till.py::b") == {"test_one.py::Case::test_b", "test_two.py"}


def test_an_old_trace_of_classes_that_inherit(make_repo):
    boxes = "class Box:\n    def put(self): pass\n\nclass Crate(Box):\n    pass\n"
    mixin = "class Shared:\n    def test_put(self):\n        self.kind().put()\n"
    case = "import unittest\nfrom boxes import {0}\nfrom mixin import Shared\n\n"
    case += "class Case(Shared, unittest.TestCase):\n    kind = {0}\n"
    tests = {"test_box.py": case.format("Box"), "test_crate.py": case.format("Crate")}
    plain = "import unittest, boxes\nclass Case(unittest.TestCase):\n    def test_put(self): boxes.Box().put()\n"
    repo = make_repo({"boxes.py": boxes, "mixin.py": mixin, "test_plain.py": plain} | tests)
    trace(repo, f"{sys.executable} -m unittest")
    assert "test_crate.py::Case::test_put" in chosen(repo, "boxes.py::Crate")
    write_files(repo, {"mixin.py": mixin + "    def test_again(self):\n        self.kind().put()\n"})
    assert chosen(repo, "boxes.py::Box.put") == {"test_box.py", "test_crate.py", "test_plain.py::Case::test_put"}
    write_files(repo, {"test_plain.py": plain + "EDITED = True\n"})
    assert "test_plain.py" not in chosen(repo, "boxes.py::Crate")


def test_a_command_that_runs_no_test_is_refused(make_repo):
    with pytest.raises(InputError, match=r"without running a test: .*No module named absent"):
        trace(make_repo({"test_a.py": "def test_a(): pass\n"}), f"{sys.executable} -m absent")
