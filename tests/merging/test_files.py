import codecs
import json
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.changes.merging.files import merge_file, unresolved
from orchestrator.changes.merging.sides import ConflictError


def merged(path, base, ours, theirs):
    return merge_file(path, *(dedent(text).encode() for text in (base, ours, theirs))).decode()


def function(name, value=1):
    return f"def {name}():\n    return {value}\n"


def module(*parts):
    return "\n\n".join(parts)


A, B, C = function("a"), function("b"), function("c")
SUITE = "describe('sum', () => {\n  it('adds', () => {\n    expect(1).toBe(1);\n  });\n%s});\n"
CASE = "\n  it('%s', () => {\n    expect(%d).toBe(2);\n  });\n"
CLASS = "class Cart:\n    def a(self):\n        pass\n"
METHOD = "\n    # About it.\n    @property\n    def %s(self):\n        pass\n"
TABLE = '@pytest.mark.parametrize(\n    "x",\n    [\n        (1, 2),\n%s    ],\n)\ndef test_it(x):\n    pass\n'

# Each row: path, base, ours, theirs, merged. Git stops at every one.
MERGES = {
    "functions": ("m.py", A, module(A, B), module(A, C), module(A, B, C)),
    "the same function, and another": ("m.py", A, module(A, B), module(A, B, C), module(A, B, C)),
    "an edit beside an addition": ("m.py", A, function("a", 2), module(A, B), module(function("a", 2), B)),
    "a removal beside an addition": ("m.py", module(A, B), A, module(A, B, C), module(A, C)),
    "methods": ("m.py", CLASS, CLASS + METHOD % "b", CLASS + METHOD % "c", CLASS + METHOD % "b" + METHOD % "c"),
    "a method and a function": ("m.py", CLASS, module(CLASS, B), CLASS + METHOD % "c", module(CLASS + METHOD % "c", B)),
    "imports, in order": (
        "m.py",
        "import a\n",
        "import a\nimport z\n",
        "import a\nimport m\n",
        "import a\nimport m\nimport z\n",
    ),
    "first imports": ("m.py", A, module("import z\n", A), module("import m\n", A), module("import m\nimport z\n", A)),
    "an import and a function": (
        "m.py",
        module("import a\n", C),
        module("import a\n", B, C),
        module("import a\nimport z\n", C),
        module("import a\nimport z\n", B, C),
    ),
    "under a header": (
        "m.py",
        "# Licence\nimport z\n",
        "# Licence\nimport a\nimport z\n",
        "# Licence\nimport b\nimport z\n",
        "# Licence\nimport a\nimport b\nimport z\n",
    ),
    "imported names": (
        "m.py",
        "from m import a\n",
        "from m import a, z\n",
        "from m import a, b\n",
        "from m import a, b, z\n",
    ),
    "imported names, wrapped by one": (
        "m.py",
        "from m import a\n",
        "from m import (\n    a,\n    z,  # noqa\n)\n",
        "from m import a, b\n",
        "from m import (\n    a,\n    b,\n    z,  # noqa\n)\n",
    ),
    "__all__": (
        "m.py",
        '__all__ = ["a"]\n',
        '__all__ = ["a", "b"]\n',
        '__all__ = ["a", "c"]\n',
        '__all__ = ["a", "b", "c"]\n',
    ),
    "rows of a table": (
        "t.py",
        TABLE % "",
        TABLE % "        (3, 4),  # even\n",
        TABLE % "        (5, 6),\n",
        TABLE % "        (3, 4),  # even\n        (5, 6),\n",
    ),
    "neighbouring lines": (
        "m.py",
        "def a(x):\n    return 1\n",
        "def a(x, y=0):\n    return 1\n",
        "def a(x):\n    return 2\n",
        "def a(x, y=0):\n    return 2\n",
    ),
    "a file that both added": (
        "t.py",
        "",
        module("from m import b\n", function("test_b")),
        module("from m import c\n", function("test_c")),
        module("from m import b, c\n", function("test_b"), function("test_c")),
    ),
    "tests in a suite": (
        "t.test.ts",
        SUITE % "",
        SUITE % (CASE % ("b", 1)),
        SUITE % (CASE % ("c", 2)),
        SUITE % (CASE % ("b", 1) + CASE % ("c", 2)),
    ),
    "named imports": (
        "m.js",
        "import { a } from './m';\n",
        "import { a, c } from './m';\n",
        "import { a, b } from './m';\n",
        "import { a, b, c } from './m';\n",
    ),
    "fields of an interface": (
        "m.ts",
        "export interface P {\n  a: 1;\n}\n",
        "export interface P {\n  a: 1;\n  b: 2;\n}\n",
        "export interface P {\n  a: 1;\n  c: 3;\n}\n",
        "export interface P {\n  a: 1;\n  b: 2;\n  c: 3;\n}\n",
    ),
    "components": (
        "m.tsx",
        "const A = <a />;\n",
        "const A = <a />;\nexport const B = () => <b />;\n",
        "const A = <a />;\nexport function C() {}\n",
        "const A = <a />;\nexport const B = () => <b />;\nexport function C() {}\n",
    ),
    "CommonJS exports": (
        "m.cjs",
        "module.exports = { a };\n",
        "module.exports = { a, b };\n",
        "module.exports = { a, c };\n",
        "module.exports = { a, b, c };\n",
    ),
    "a changelog": ("CHANGES.md", "- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- b\n- c\n"),
    "a changelog's new heading": (
        "CHANGELOG",
        "Log\n\n1.0\n",
        "Log\n\nNext\n\n- b\n\n1.0\n",
        "Log\n\nNext\n\n- c\n\n1.0\n",
        "Log\n\nNext\n\n- b\n- c\n\n1.0\n",
    ),
    "requirements": ("requirements.txt", "a\n", "a\nb==1\n", "a\nc>=2\n", "a\nb==1\nc>=2\n"),
    "settings": (
        "a.yml",
        "x:\n  a: 1\n",
        "x:\n  a: 1\n  b: 2\n",
        "x:\n  a: 1\n  c: 3\n",
        "x:\n  a: 1\n  b: 2\n  c: 3\n",
    ),
    "functions of another language": (
        "a.go",
        "package a\n",
        "package a\n\nfunc B() {\n}\n",
        "package a\n\nfunc C() {\n}\n",
        "package a\n\nfunc B() {\n}\n\nfunc C() {\n}\n",
    ),
}

FAR = module(A, function("x"), function("y"))
CONFLICTS = {
    "one line": ("m.py", A, function("a", 2), function("a", 3), "same lines, in a"),
    "one name": ("m.py", A, module(A, B), module(A, function("b", 2)), "both defined b"),
    "one name, far apart": ("m.py", FAR, module(B, FAR), module(FAR, function("b", 2)), "both defined b"),
    "one name, imported and defined": ("m.py", FAR, module("from m import b\n", FAR), module(FAR, B), "both defined b"),
    "one name, from two modules": (
        "m.py",
        "x = 1\n",
        "from p import b\nx = 1\n",
        "from q import b\nx = 1\n",
        "defined b",
    ),
    "one method": (
        "m.py",
        CLASS,
        CLASS + METHOD % "b",
        CLASS + "\n    b = 1\n",
        "both defined b, in different ways, in Cart",
    ),
    "one key": ("m.py", "D = {'a': 1}\n", "D = {'a': 1, 'b': 2}\n", "D = {'a': 1, \"b\": 3}\n", "both defined b"),
    "one title": ("t.js", SUITE % "", SUITE % (CASE % ("b", 1)), SUITE % (CASE % ("b", 2)), "the test 'b'"),
    "removed and changed": ("m.py", module(A, B), A, module(A, function("b", 2)), "one removed b"),
    "renamed twice": ("m.py", A, B, C, "both replaced a"),
    "an item replaced twice": ("m.py", "X = [1]\n", "X = [2]\n", "X = [3]\n", "both replaced"),
    "a statement replaced twice": ("m.py", "go(1)\n", "go(2)\n", "go(3)\n", "both replaced"),
    "a record": ("m.py", "X = (1, 2)\n", "X = (1, 2, 3)\n", "X = (1, 2, 4)\n", "same lines"),
    "statements at one place": (
        "m.py",
        A,
        A.replace("ret", "p()\n    ret"),
        A.replace("ret", "q()\n    ret"),
        "same place",
    ),
    "a file that does not parse": ("m.py", "def (\n", "def (\n" + B, "def (\n" + C, "same place"),
    "one requirement": ("requirements.txt", "a\n", "a\nb==1\n", "a\nB>=2\n", "same place"),
    "a key that would change section": ("a.toml", "a = 1\n", "a = 1\n[s]\nb = 2\n", "a = 1\nc = 3\n", "same place"),
    "statements of another language": ("a.go", "f {\n}\n", "f {\n\tb()\n}\n", "f {\n\tc()\n}\n", "same place"),
    "a sentence": ("a.md", "One.\n", "Two.\n", "Three.\n", "same lines"),
    "two new texts": ("a.md", "", "Two.\n", "Three.\n", "same place"),
    "a picture": ("a.png", "\0a", "\0b", "\0c", "not text"),
}


@pytest.mark.parametrize("case", MERGES)
def test_both_changes_are_kept(case):
    path, base, ours, theirs, expected = MERGES[case]
    assert merged(path, base, ours, theirs) == expected


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_true_conflict_says_what_it_is_about(case):
    path, base, ours, theirs, reason = CONFLICTS[case]
    with pytest.raises(ConflictError, match=reason):
        merged(path, base, ours, theirs)


def test_the_same_definition_added_at_two_places_is_kept_once():
    assert merged("m.py", FAR, module(B, FAR), module(FAR, B)) == module(B, FAR)


def test_json_gains_both_keys():
    versions = [json.dumps({"needs": {"a": "1"} | more}, indent=2) + "\n" for more in ({}, {"b": "2"}, {"c": "3"})]
    assert merged("package.json", *versions) == json.dumps({"needs": {"a": "1", "b": "2", "c": "3"}}, indent=2) + "\n"


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_stays_saved_as_it_was(way):
    first = function("a", "'café'")
    base, ours, theirs, both = map(SAVED[way], (first, module(first, B), module(first, C), module(first, B, C)))
    assert merge_file("M.PY", base, ours, theirs) == both


def test_a_resolution_must_leave_no_markers_and_no_double():
    sides = [module(A, B).encode(), module(A, function("b", 2)).encode()]
    assert unresolved("m.py", b"<<<<<<< target\n", sides) == "conflict markers are left"
    assert unresolved("m.py", module(A, B, B).encode(), sides) == "b is defined twice"
    assert unresolved("m.py", module(A, B, C).encode(), sides) is None


VERSION = st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 2), min_size=1)


@given(VERSION, VERSION, VERSION)
def test_no_edit_is_lost_in_silence(base, ours, theirs):
    def source(values):
        return module(*(function(name, f"'{name}{values[name]}'") for name in sorted(values)))

    try:
        text = merged("m.py", source(base), source(ours), source(theirs))
    except ConflictError:
        return
    scope = {}
    exec(text, scope)
    for name in "abcdef":
        changes = {side.get(name) for side in (ours, theirs)} - {base.get(name)}
        (value,) = changes or {base.get(name)}
        assert text.count(f"def {name}(") == (value is not None)
        assert value is None or scope[name]() == f"{name}{value}"
