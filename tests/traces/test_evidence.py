"""A use that nothing else can settle is renamed once a test was seen to reach the target from its line."""

import sys

import pytest

from orchestrator.changes.refactorings import refactor
from tests.support.command import volks, volks_json
from tests.support.refactorings import change
from tests.support.repos import git

PYTEST = f"{sys.executable} -m pytest -q"
# The objects come out of `eval`, and `update` is also a method of every dict.
FILES = {
    "stock.py": """
        class Stock:
            def update(self, count):
                return count
        """,
    "jobs.py": """
        def restock(load):
            return load().update(3)


        def merge(load):
            return load().update({})
        """,
    "test_jobs.py": """
        import jobs
        from stock import Stock


        def test_jobs():
            assert Stock().update(1) == 1
            assert jobs.restock(eval("Stock")) == 3
            assert jobs.merge(eval("dict")) is None
        """,
}


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def messages(repo, code):
    _, notices = refactor(repo, [change("rename", "stock.py:Stock.update", "adjust")])
    return " ".join(notice.message for notice in notices if notice.code == code)


def test_a_traced_line_is_settled_and_one_that_has_the_name_twice_is_not(make_repo):
    both = "def both(a, b):\n    return a().update(b().update({}))\n"
    test = "from both import both\nfrom stock import Stock\n\ndef test_both():\n    both(eval('Stock'), eval('dict'))\n"
    repo = make_repo(FILES | {"both.py": both, "test_both.py": test})
    assert "both.py:2; jobs.py:2,6" in messages(repo, "UNCERTAIN_USE")
    # Under coverage.py, which takes the place of the trace function.
    command = f"{sys.executable} -m coverage run -m pytest -q"
    summary = volks_json("trace", "--repo", repo, "--test-command", command)
    assert (summary["tests"], summary["unsure_tests"]) == (2, 0)
    assert "a test was seen to reach it from these lines: jobs.py:2" in messages(repo, "EDITED_ON_EVIDENCE")
    assert "both.py:2; jobs.py:6" in messages(repo, "UNCERTAIN_USE")
    assert git(repo, "status", "--porcelain") == ""


def test_a_run_traces_the_tests_that_it_needs(make_repo):
    repo = make_repo(FILES)
    flags = ["--repo", repo, "--in-process", "--allow-breaking", "--test-command", PYTEST]
    run = volks_json("run", "Rename Stock.update to adjust", *flags)
    assert run["verified"]
    jobs = git(repo, "show", f"{run['branch']}:jobs.py")
    assert "load().adjust(3)" in jobs
    assert "load().update({})" in jobs


def test_a_repository_without_python_tests_is_told_so(make_repo):
    done = volks("trace", "--repo", make_repo({"app.py": ""}))
    assert done.returncode == 2
    assert "No Python tests were found" in done.stderr
