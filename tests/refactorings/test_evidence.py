"""Uses that the index cannot resolve. `main.py` must print the same after each rename."""

import pytest

from tests.support.refactorings import change
from tests.support.repos import write_files

LIB = """
    class Cart:
        def total(self): return 1
        def clear(self): return "cleared"
    class Invoice:
        def total(self): return 2
        def number(self): return 7
    """
RENAME = change("rename", "lib.py:Cart.total", "amount")


def renamed(project, main, lib=LIB, refactoring=RENAME):
    return project({"lib.py": lib, "main.py": f"from lib import *\n{main}"}).refactor(refactoring)


@pytest.mark.parametrize(
    "main",
    [
        "def show(x): print(x.total())\nshow(Cart())",
        "def show(x): print(x.total())\ndef outer(y): show(x=y)\nouter(Cart())",
        "def run():\n    def show(x): print(x.total())\n    show(Cart())\nrun()",
        "class Till:\n    def __init__(self, x): self.x = x\n    def show(self): print(self.x.total())\n"
        "Till(Cart()).show()",
        "def run():\n    all = []\n    all.append(Cart())\n    for x in all: print(x.total())\nrun()",
        "BY_NAME = {}\ndef add(x): BY_NAME['a'] = x\nadd(Cart())\nfor _, x in BY_NAME.items(): print(x.total())",
        "class Till:\n    def __init__(self): self.all = []\n    def show(self): print([x.total() for x in self.all])\n"
        "till = Till()\ntill.all.append(Cart())\ntill.show()",
        "def run():\n    x = Invoice()\n    print(x.total())\n    x = Cart()\n    print(x.total())\nrun()",
        "def show(x):\n    if isinstance(x, Cart): print(x.total())\nshow(Cart())\nshow(Invoice())",
        "def show(x): print(x.total(), x.clear())\nshow(eval('Cart()'))",
    ],
)
def test_a_value_is_followed_to_its_use_and_a_namesake_keeps_its_name(project, main):
    done = renamed(project, main)
    assert done.text("lib.py").count("def total") == 1
    assert not done.notice("UNCERTAIN_USE")


def test_a_value_that_is_stored_from_outside_is_followed_although_the_attribute_has_a_namesake(project):
    holders = """
    class Till:
        held = None
        def show(self): return self.held.total()
    class Desk:
        held = None
        def show(self): return self.held.total()
    """
    main = "till, desk = Till(), Desk()\ntill.held = Cart()\ndesk.held = Invoice()\nprint(till.show(), desk.show())"
    done = renamed(project, main, LIB + holders)
    assert done.text("lib.py").count("total") == 2
    assert not done.notice("RENAMED_TOO")


def test_a_member_that_is_only_ever_assigned_from_outside_is_a_namesake(project):
    lib = """
    class Cart:
        @property
        def total(self): return 1
    class Request:
        def __init__(self): vars(self).update(dict(total=0))
    def start():
        ">>> Request().total = 1"
        request = Request()
        request.total = request.total + 3
        return request
    """
    done = renamed(project, "print(Cart().total, eval('start()').total)", lib)
    assert done.text("main.py").endswith("print(Cart().amount, eval('start()').total)")
    assert "Request may have a member of that name too: " in done.notice("UNCERTAIN_USE")


def test_a_line_is_left_where_an_object_that_is_given_the_member_arrives_too(project):
    lib = """
    class Cart:
        total = 1
    class Request: pass
    def show(it): return it.total
    def start():
        request = Request()
        request.total = 3
        return show(request), show(Cart())
    """
    done = project({"lib.py": lib, "main.py": ""}).refactor(change("rename", "lib.py:Cart.total", "amount"))
    assert "objects of Request reach them too: lib.py:4" in done.notice("UNCERTAIN_USE")
    assert "lib.py:4" in done.notice("UNTESTED_USE")


def test_a_string_that_seems_to_arrive_is_not_taken_for_an_exception_with_that_member(project):
    lib = """
    class Invalid:
        msg = "bad"
    def first(errors): return errors[0].msg
    def check(ok): return first([Invalid(), "never looked at"])
    """
    done = renamed(project, "print(check(True))", lib, change("rename", "lib.py:Invalid.msg", "text"))
    assert "errors[0].text" in done.text("lib.py")


def test_the_only_owner_of_a_name_is_what_an_unknown_object_has(project):
    done = renamed(project, "print(eval('Cart()').total())", LIB.replace("total(self): return 2", "other(self): pass"))
    assert "nothing else in the repository or its libraries has that name: main.py:2" in done.notice(
        "EDITED_ON_EVIDENCE"
    )


@pytest.mark.parametrize(
    "main",
    [
        "for x in [Cart(), Invoice()]: print(x.total())",
        "def show(x: Cart): print(x.total())\nshow(Invoice())",
        "print([eval(x).total() for x in ('Cart()', 'Invoice()')])",
    ],
)
def test_siblings_that_share_a_call_are_renamed_together(project, main):
    done = renamed(project, main)
    assert "total" not in done.text("lib.py")
    assert done.notice("RENAMED_TOO") == "Invoice.total had to be renamed with Cart.total: main.py:2 may call either"


def test_a_sibling_that_cannot_follow_is_named_and_the_break_is_flagged(project):
    done = renamed(
        project, "def show(): return [x.total() for x in (Cart(), Invoice())]", LIB.replace("number", "amount")
    )
    assert "Invoice.total, which cannot follow, since Invoice.amount exists: main.py:2" in done.notice("UNCERTAIN_USE")
    assert done.notice("UNTESTED_USE").endswith("main.py:2")


@pytest.mark.parametrize("function", ["json.loads", "os.path.normcase", "urllib.parse.unquote"])
def test_a_function_of_a_librarys_module_is_no_use_of_a_method_of_its_name(project, function):
    module, _, name = function.rpartition(".")
    lib = f"import {module}\nclass Cart:\n    def {name}(self, s): return {function}(s)\n"
    lib += f"def use(x): return x.{name}('1')\n"
    done = renamed(project, "print(use(Cart()))", lib, change("rename", f"lib.py:Cart.{name}", "read"))
    assert f"def read(self, s): return {function}(s)" in done.text("lib.py")
    assert not done.notice("UNTESTED_USE")


@pytest.mark.parametrize("field", ["os.stat('.').st_size", "urllib.parse.urlparse('a').netloc"])
def test_a_field_of_what_the_standard_library_returns_is_left(project, field):
    name = field.rpartition(".")[2]
    lib = f"import os, urllib.parse\nclass Cart:\n    def __init__(self): self.{name} = {field}\n"
    done = renamed(project, f"def f(x): x.{name}\nf(Cart())", lib, change("rename", f"lib.py:Cart.{name}", "part"))
    assert f"self.part = {field}" in done.text("lib.py")
    assert done.notice("NAMESAKE").endswith("lib.py:3")


def test_a_logger_keeps_its_methods(project):
    lib = "import logging\nlog = logging.getLogger('a')\nclass Cart:\n    def info(self, s): log.info(s)\n"
    done = renamed(project, "def f(x): x.info(1)\nf(Cart())", lib, change("rename", "lib.py:Cart.info", "tell"))
    assert "def tell(self, s): log.info(s)" in done.text("lib.py")
    assert not done.notice("UNCERTAIN_USE")


def test_every_library_of_one_import_statement_is_within_reach(project):
    lib = "import os, logging\nclass Cart:\n    def info(self, s): ...\ndef f(x): x.info(1)\n"
    done = project({"lib.py": lib}).refactor(change("rename", "lib.py:Cart.info", "tell"))
    assert "logging.Logger" in done.notice("UNCERTAIN_USE")


def test_a_name_that_a_built_in_type_has_too_is_left_unless_the_call_rules_it_out(project):
    lib = "class Cart:\n    def add(self, item, count=1): pass\n"
    main = "def one(x): x.add(1)\ndef two(x): x.add(1, 2)"
    done = renamed(project, main, lib, change("rename", "lib.py:Cart.add", "put"))
    assert "x.add(1)\ndef two(x): x.put(1, 2)" in done.text("main.py")
    assert "because set may have a member of that name too: main.py:2" in done.notice("UNCERTAIN_USE")


@pytest.mark.parametrize(("method", "is_left"), [("total", True), ("other", False)])
def test_the_libraries_of_the_projects_environment_are_read(project, method, is_left):
    files = {"lib.py": "class Cart:\n    def total(self): pass\n", "use.py": "import bank\ndef f(x): x.total()\n"}
    done = project(files)
    installed = {
        "pyvenv.cfg": "",
        "lib/python3.12/site-packages/bank.py": f"class Account:\n    def {method}(self): pass\n",
    }
    write_files(done.root / ".venv", installed)
    assert ("bank.Account" in done.refactor(RENAME).notice("UNCERTAIN_USE")) == is_left
    assert ("use.py" not in done.changed) == is_left


def test_neither_prose_nor_the_stubs_of_a_type_checker_are_a_library(project):
    use = "'''\nfrom the top\nimport them all\n'''\nif False:\n    import _typeshed\ndef f(x): x.total()\n"
    assert (
        "use.py"
        in project({"lib.py": "class Cart:\n    def total(self): pass\n", "use.py": use}).refactor(RENAME).changed
    )


def test_a_use_that_a_test_runs_is_left_for_the_test_to_judge(project):
    files = {
        "lib.py": "class Cart:\n    def add(self, item): pass\ndef one(x): x.add(1)\n",
        "test_lib.py": "from lib import one\ndef test_one(thing): one(thing)\n",
    }
    done = project(files).refactor(change("rename", "lib.py:Cart.add", "put"))
    assert done.notice("UNCERTAIN_USE").endswith("lib.py:3")
    assert not done.notice("UNTESTED_USE")


@pytest.mark.parametrize("target", ["Priced", "Cart"])
def test_a_protocol_and_its_implementers_are_renamed_together(project, target):
    lib = """
        from typing import Protocol
        class Priced(Protocol):
            def total(self): ...
        class Cart:
            def total(self): return 1
        class Sheet:
            def total(self, column): return 2
        """
    done = renamed(project, "", lib, change("rename", f"lib.py:{target}.total", "amount"))
    assert (done.text("lib.py").count("amount(self)"), done.text("lib.py").count("total(self, column)")) == (2, 1)


def test_a_proxy_follows_what_it_wraps(project):
    lib = """
        class Cart:
            def total(self): return 1
        class Taxed:
            def __init__(self, inner: Cart): self.inner = inner
            def __getattr__(self, name): return getattr(self.inner, name)
            def total(self): return self.inner.total() * 2
        """
    assert "total" not in renamed(
        project, "def show(x: Cart): print(x.total())\nshow(eval('Taxed(Cart())'))", lib
    ).text("lib.py")


def test_a_module_that_is_passed_around_is_followed(project):
    files = {"lib.py": "def old(): return 1\n", "main.py": "import lib\ndef run(m): print(m.old())\nrun(lib)"}
    assert "m.new()" in project(files).refactor(change("rename", "lib.py:old", "new")).text("main.py")


def test_a_base_from_outside_is_mentioned_only_if_it_has_the_name(project):
    done = project({"lib.py": "class Config(dict):\n    def merge(self): pass\n    def pop(self): pass\n"})
    assert not done.refactor(change("rename", "lib.py:Config.merge", "read")).notices
    assert done.refactor(change("rename", "lib.py:Config.pop", "take")).notice("UNTESTED_USE").endswith("lib.py:3")
