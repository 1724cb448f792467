"""No token of an old name stays in code without being listed."""

import pytest

from orchestrator.changes.refactorings import refactor
from tests.support.refactorings import change

FILES = {
    "pkg/__init__.py": "",
    "pkg/lib.py": "def calc(x): return x\n",
    "script.py": "import sys\nsys.path.insert(0, 'pkg')\nfrom lib import calc\n",
    "unbound.py": "calc(1)\n",
    "foreign.py": "from nowhere import calc\n",
    "own.py": "def f(calc): return calc\n",
}


@pytest.mark.parametrize(
    ("kind", "to"), [("rename", "compute"), ("move", "pkg/other.py"), ("remove", None)], ids=lambda each: each
)
def test_a_name_that_the_index_cannot_follow_is_listed(project, kind, to):
    done = project(FILES).refactor(change(kind, "pkg/lib.py:calc", to))
    assert done.notice("UNTESTED_USE").endswith(": script.py:3; unbound.py:1")
    assert done.notice("NAMESAKE").endswith(": foreign.py:1")


def test_so_is_a_module(project):
    files = FILES | {"passed.py": "import pkg\ndef f(m): return m.lib\ndef g(): f(pkg)\n"}
    done = project(files).refactor(change("rename", "pkg/lib.py", "pkg/core.py"))
    assert done.notice("UNTESTED_USE").endswith(": passed.py:2; script.py:3")


def test_a_keyword_follows_its_function_or_is_listed(project):
    main = """
        import functools
        class Tax:
            def __call__(self, rate): return rate
        def tax(rate): return rate
        def run(f): return f(rate=2)
        def wrapped(**options): return tax(**options)
        def later(): return wrapped(rate=3)
        print(functools.partial(tax, rate=1)(), run(tax), Tax()(rate=4))
        """
    changes = [change("rename", f"main.py:{name}:rate", "ratio") for name in ("tax", "Tax.__call__")]
    done = project({"main.py": main}).refactor(*changes)
    assert done.text("main.py").count("rate") == 1
    assert "main.py:7" in done.notice("NAMESAKE")


def test_a_mock_that_keeps_a_methods_old_name_is_listed(project):
    files = {
        "lib.py": "class Cart:\n    def total(self): pass\n",
        "fake.py": "from unittest import mock\nmock.Mock(total=1)",
    }
    assert project(files).refactor(change("rename", "lib.py:Cart.total", "sum_up")).notice("NAMESAKE").endswith(":2")


def test_scripts_that_share_a_global_are_flagged(project):
    files = {"a.js": "function calc() {}\n", "b.js": "calc()\n", "c.js": "thing().calc()\n"}
    _, notices = refactor(project(files).root, [change("rename", "a.js:calc", "compute")])
    places = {notice.code: notice.message.rpartition(" ")[2] for notice in notices}
    assert (places["UNTESTED_USE"], places["NAMESAKE"]) == ("b.js:1", "c.js:1")
