import pytest

from tests.support.breaks import compare, named, sites

BODY = "(items):\n    total = sum(item.price for item in items)\n    return round(total, 2)\n"
DATA = "from dataclasses import *\n@dataclass\nclass A:\n"
BASE = "class B:\n def m(self): ...\n"
PACKAGE = {"pkg/__init__.py": "from ._impl import f\n", "pkg/_impl.py": f"def f{BODY}"}
LAZY = "def __getattr__(name):\n if name == 'f': return g\n raise AttributeError(name)\n"

BREAKING = {
    "function removed": ("def f(): return 1", "def g(): return 2", "REMOVED lib.py f"),
    "first __all__ hides a name from its package": (
        {"pkg/__init__.py": "from .m import *", "pkg/m.py": "def f(): ...\ndef g(): ..."},
        {"pkg/m.py": "__all__ = ['g']\ndef f(): ...\ndef g(): ..."},
        "REMOVED pkg/m.py f",
    ),
    "constant removed": ("LIMIT = 1", "", "REMOVED lib.py LIMIT"),
    "class removed": (BASE, "", "REMOVED lib.py B"),
    "method removed": (BASE, "class B: ...", "REMOVED lib.py B.m"),
    "protocol removed": ("class A:\n def __len__(self): ...", "class A: ...", "REMOVED lib.py A.__len__"),
    "attribute removed": (
        "class A:\n def __init__(self):\n  self.x = 1",
        "class A:\n def __init__(self): ...",
        "REMOVED lib.py A.x",
    ),
    "function renamed": (f"def f{BODY}", f"def g{BODY}", "RENAMED lib.py f"),
    "renamed and edited": (f"def f{BODY}", f"def g{BODY.replace('2', '3')}", "RENAMED lib.py f"),
    "alias renamed": ("def f(): ...\na = f", "def f(): ...\nb = f", "RENAMED lib.py a"),
    "constant renamed": ("A = 1", "B = 1", "RENAMED lib.py A"),
    "method renamed": (BASE, BASE.replace("def m", "def n"), "RENAMED lib.py B.m"),
    "renamed beside a namesake": (
        "class A:\n def m(self): self.b.m()\nclass B:\n def m(self): ...",
        "class A:\n def n(self): self.b.m()\nclass B:\n def m(self): ...",
        "RENAMED lib.py A.m",
    ),
    "class renamed, with its heirs and annotations": (
        f"{BASE}class A(B): ...\ndef f() -> B: ...",
        f"{BASE}class A(B): ...\ndef f() -> B: ...".replace("B", "C"),
        "RENAMED lib.py B",
    ),
    "function moved": (f"def f{BODY}", {"lib.py": "", "new.py": f"def f{BODY}"}, "RENAMED lib.py f"),
    "module removed": (BASE, {"lib.py": None}, "REMOVED lib.py lib"),
    "module renamed": (BASE, {"lib.py": None, "new.py": BASE}, "RENAMED lib.py lib"),
    "package renamed": (
        {"a/__init__.py": "", "a/m.py": BASE},
        {"a/__init__.py": None, "a/m.py": None, "b/__init__.py": "", "b/m.py": BASE},
        "RENAMED a/__init__.py a",
    ),
    "sync to async": ("def f(): ...", "async def f(): ...", "SIGNATURE_CHANGE lib.py f"),
    "async to sync": ("async def f(): ...", "def f(): ...", "SIGNATURE_CHANGE lib.py f"),
    "method to property": (BASE, BASE.replace(" def", " @property\n def"), "SIGNATURE_CHANGE lib.py B.m"),
    "property to method": (BASE.replace(" def", " @property\n def"), BASE, "SIGNATURE_CHANGE lib.py B.m"),
    "static to instance": ("class B:\n @staticmethod\n def m(): ...", BASE, "SIGNATURE_CHANGE lib.py B.m"),
    "class to instance": ("class B:\n @classmethod\n def m(cls): ...", BASE, "SIGNATURE_CHANGE lib.py B.m"),
    "made read-only": ("class B:\n m = 1", "class B:\n @property\n def m(self): ...", "SIGNATURE_CHANGE lib.py B.m"),
    "function to constant": ("def f(): ...", "f = 3", "SIGNATURE_CHANGE lib.py f"),
    "constructor added": (
        "class A: ...",
        "class A:\n def __init__(self, a): ...",
        "SIGNATURE_CHANGE lib.py A.__init__",
    ),
    "inherited constructor": (
        "class B:\n def __init__(self): ...\nclass A(B): ...",
        "class B:\n def __init__(self, a): ...\nclass A(B): ...",
        "SIGNATURE_CHANGE lib.py B.__init__",
    ),
    "required field": (f"{DATA} a: int", f"{DATA} a: int\n b: str", "SIGNATURE_CHANGE lib.py A.__init__"),
    "fields swapped": (f"{DATA} a: int\n b: str", f"{DATA} b: str\n a: int", "SIGNATURE_CHANGE lib.py A.__init__"),
    "keyword-only field": (f"{DATA} a: int", f"{DATA} _: KW_ONLY\n a: int", "SIGNATURE_CHANGE lib.py A.__init__"),
    "field removed": (f"{DATA} a: int\n b: str", f"{DATA} a: int", "REMOVED lib.py A.b"),
    "field renamed": (f"{DATA} a: int", f"{DATA} b: int", "RENAMED lib.py A.a"),
    "base with members lost": (f"{BASE}class A(B): ...", f"{BASE}class A: ...", "REMOVED lib.py A.m"),
    "exception base lost": ("class E(KeyError): ...", "class E(Exception): ...", "SIGNATURE_CHANGE lib.py E"),
    "narrower override": (
        f"{BASE}class A(B): ...",
        f"{BASE}class A(B):\n def m(self, x): ...",
        "SIGNATURE_CHANGE lib.py A.m",
    ),
    "private base's method": (
        "class _B:\n def m(self): ...\nclass A(_B): ...",
        "class _B: ...\nclass A(_B): ...",
        "REMOVED lib.py _B.m",
    ),
    "re-export dropped": (PACKAGE, {"pkg/__init__.py": ""}, "REMOVED pkg/__init__.py f"),
    "re-export for types only": (
        PACKAGE,
        {"pkg/__init__.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n from ._impl import f"},
        "REMOVED pkg/__init__.py f",
    ),
    "re-export renamed": (PACKAGE, {"pkg/__init__.py": "from ._impl import f as g"}, "RENAMED pkg/__init__.py f"),
    "re-export left dangling": (PACKAGE, {"pkg/_impl.py": ""}, "REMOVED pkg/_impl.py f"),
    "star re-export": (
        PACKAGE | {"pkg/__init__.py": "from ._impl import *"},
        {"pkg/_impl.py": ""},
        "REMOVED pkg/_impl.py f",
    ),
    "renamed with its re-export": (
        PACKAGE,
        {"pkg/__init__.py": "from ._impl import g", "pkg/_impl.py": f"def g{BODY}"},
        "RENAMED pkg/_impl.py f",
    ),
    "dropped from __all__": ("__all__ = ['f']\ndef f(): ...", "__all__ = []\ndef f(): ...", "REMOVED lib.py f"),
    "an import that another file borrows": (
        {"lib.py": "from base import B", "base.py": BASE, "client.py": "from lib import B"},
        "",
        "REMOVED lib.py B",
    ),
    "private, still used here": ("def _f(): ...\ndef g(): _f()", "def g(): _f()", "REMOVED lib.py _f"),
    "private, still imported": ({"lib.py": "def _f(): ...", "app.py": "from lib import _f"}, "", "REMOVED lib.py _f"),
    "private, call left behind": (
        "def _f(): ...\ndef g(): _f()",
        "def _f(a): ...\ndef g(): _f()",
        "SIGNATURE_CHANGE lib.py _f",
    ),
}
COMPATIBLE = {
    "variable of a script removed": ("if __name__ == '__main__':\n args = 1", ""),
    "body changed": ("def f(): return 1", "def f(): return 2"),
    "syntax error mended": ("def f(a b): ...", "def f(a, b): ..."),
    "method moved to a base": ("class B: ...\nclass A(B):\n def m(self): ...", f"{BASE}class A(B): ..."),
    "override of a builtin removed": ("class A(dict):\n def get(self, k): ...", "class A(dict): ..."),
    "override of an outside base removed": (
        "import x\nclass A(x.View):\n def m(self): super().m()",
        "import x\nclass A(x.View): ...",
    ),
    "__repr__ removed": ("class A:\n def __repr__(self): ...", "class A: ..."),
    "operand renamed": ("class A:\n def __add__(self, a): ...", "class A:\n def __add__(self, b): ..."),
    "self renamed": (BASE, BASE.replace("self", "this")),
    "instance to static": (BASE, "class B:\n @staticmethod\n def m(): ..."),
    "narrower exception base": ("class E(Exception): ...", "class E(KeyError): ..."),
    "returns a subclass": (f"{BASE}class A(B): ...\ndef f() -> B: ...", f"{BASE}class A(B): ...\ndef f() -> A: ..."),
    "optional field": (f"{DATA} a: int", f"{DATA} a: int\n b: list = field(default_factory=list)"),
    "class variable": (f"{DATA} a: int", f"{DATA} n: ClassVar[int]\n a: int"),
    "moved and re-exported": (f"def f{BODY}", {"lib.py": "from new import f", "new.py": f"def f{BODY}"}),
    "moved and star-imported": (f"def f{BODY}", {"lib.py": "from new import *", "new.py": f"def f{BODY}"}),
    "taken from another project": ("def f(): ...", "from os import getcwd as f"),
    "kept as an alias": (f"def f{BODY}", f"def g{BODY}f = g"),
    "kept by __getattr__": (f"def f{BODY}", f"def g{BODY}{LAZY}"),
    "kept as a wrapper": (BASE, "class B:\n def n(self): ...\n def m(self, *args, **kwargs): ..."),
    "keyword kept by a decorator": ("def f(a): ...", "@renamed_parameter('a', 'b')\ndef f(b): ..."),
    "keyword taken from kwargs": ("def f(a=1): ...", "def f(b=1, **kwargs): b = kwargs.pop('a', b)"),
    "keyword kept beside the new": ("def f(a): ...", "def f(b=None, *, a=None): warn(DeprecationWarning)"),
    "position kept by *args": ("def f(a=1): ...", "def f(*args, a=1): warn(DeprecationWarning)"),
    "module made a package": (BASE, {"lib.py": None, "lib/__init__.py": BASE}),
    "private module renamed": (
        PACKAGE,
        {"pkg/__init__.py": "from ._core import f", "pkg/_impl.py": None, "pkg/_core.py": f"def f{BODY}"},
    ),
    "private, unused": ("def _f(): ...", ""),
    "private, users follow": ("def _f(): ...\ndef g(): _f()", "def _h(): ...\ndef g(): _h()  # was _f"),
    "private, named like a parameter": (
        "class _A:\n def f(self, x): self.x = x\n def g(self, x): return self.x + x",
        "class _A:\n def f(self, x): self.y = x\n def g(self, x): return self.y + x",
    ),
    "private, calls follow": ("def _f(): ...\ndef g(): _f()", "def _f(a): ...\ndef g(): _f(1)"),
    "private, moved with its import": (
        {"lib.py": "def _f(): ...", "app.py": "from lib import (\n _f,\n)\n_f()"},
        {"lib.py": "", "new.py": "def _f(): ...", "app.py": "from new import (\n _f,\n)\n_f()"},
    ),
    "not in __all__": ("__all__ = []\ndef f(): ...", "__all__ = []"),
    "unused import": ("import os\nfrom json import loads", ""),
    "logger": ("import logging\nlog = logging.getLogger()", ""),
    "test removed": ({"test_a.py": "def test_a(): ..."}, {"test_a.py": None}),
    "test helper removed": ({"tests/helpers.py": "def f(): ..."}, {"tests/helpers.py": ""}),
    "command gains an option": ("@click.command()\ndef f(): ...", "@click.command()\ndef f(verbose): ..."),
}


@pytest.mark.parametrize(("before", "after", "expected"), BREAKING.values(), ids=BREAKING)
def test_a_break_is_told_once_where_the_definition_stood(tmp_path, before, after, expected):
    report = compare(tmp_path, before, after)
    assert named(report.breaking_changes) == [expected]
    assert not report.compatibility.is_compatible


@pytest.mark.parametrize(("before", "after"), COMPATIBLE.values(), ids=COMPATIBLE)
def test_a_change_that_keeps_callers_working_is_compatible(tmp_path, before, after):
    assert named(compare(tmp_path, before, after).breaking_changes) == []


def test_a_rename_lists_the_users_that_were_left_behind(tmp_path):
    user = "import lib\ndef run():\n    lib.f([])\n"
    before = {"lib.py": f"def f{BODY}", "left.py": user, "shifted.py": user, "updated.py": user}
    after = {"lib.py": f"def g{BODY}", "shifted.py": f"# lib.f\n{user}", "updated.py": user.replace("lib.f", "lib.g")}
    (change,) = compare(tmp_path, before, after).breaking_changes
    assert sites(change) == ["left.py:3", "shifted.py:4"]
    assert "`g`" in change.migration


def test_two_renames_do_not_hide_each_other(tmp_path):
    code = "def {0}(): return 1\ndef {1}(): return {0}()"
    report = compare(tmp_path, code.format("a", "b"), code.format("x", "y"))
    assert [change.detail for change in report.breaking_changes] == ["`a` is renamed to `x`", "`b` is renamed to `y`"]


def test_a_moved_definition_is_still_compared(tmp_path):
    report = compare(tmp_path, "def f(a): ...", {"lib.py": "from new import f", "new.py": "def f(a, b): ..."})
    assert named(report.breaking_changes) == ["SIGNATURE_CHANGE lib.py f"]


@pytest.mark.parametrize("ruined", ["def f(:\n", "<<<<<<< HEAD\n", '"""\ndef f(): ...\n', b"\0\1\2"])
def test_a_file_that_no_longer_parses_is_neither_compatible_nor_all_removed(tmp_path, ruined):
    report = compare(tmp_path, PACKAGE, {"pkg/_impl.py": ruined})
    assert (report.breaking_changes, report.compatibility.is_compatible) == ([], False)
    assert report.warnings[0].code == "ERR-011"


@pytest.mark.parametrize("saved", [b"\xef\xbb\xbfdef f(a): ...\r\n", b"# coding: latin-1\n# \xe9\ndef f(a): ...\n"])
def test_how_a_file_is_saved_is_no_break(tmp_path, saved):
    assert compare(tmp_path, "def f(a): ...\n", {"lib.py": saved}).compatibility.is_compatible
