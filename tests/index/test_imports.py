"""Which file an import means."""

from itertools import pairwise

import pytest

from tests.support.codebases import indexed, packages

PROJECT = '[project]\nname = "x"\n'

# Other files, the importer, its source, and what it imports. `?` marks what is only possible.
LAYOUTS = {
    "src layout": ({**packages("src/a"), "src/a/b.py": ""}, "tests/test_b.py", "import a.b", {"src/a/b.py"}),
    "package_dir in setup.py": (
        {"setup.py": "setup(package_dir={'a': 'lib'}, name='x')", **packages("lib"), "lib/b.py": ""},
        "main.py",
        "from a import b",
        {"lib/b.py"},
    ),
    "package-dir in a table": (
        {"pyproject.toml": '[tool.setuptools.package-dir]\na = "code/py"\n', "code/py/b.py": ""},
        "main.py",
        "import a.b",
        {"code/py/b.py"},
    ),
    "relative import in a split namespace": (
        {"one/src/ns/a.py": "", "one/src/ns/b.py": ""},
        "two/src/ns/c.py",
        "from . import a\nfrom .b import f",
        {"one/src/ns/a.py", "one/src/ns/b.py"},
    ),
    "wrapper named after an undeclared library": ({"utils/yaml.py": ""}, "main.py", "import yaml", set()),
    "import_module under an alias": (
        {"b.py": ""},
        "a.py",
        "from importlib import import_module as load\nload('b')",
        {"b.py"},
    ),
    "name built on __package__": (
        {**packages("p"), "p/a.py": "", "p/b.py": "", "p/more/c.py": "", "p/d.py": ""},
        "p/main.py",
        "import_module(f'{__package__}.a')\nimport_module(__package__ + '.b')\n"
        "import_module(f'{__package__}.more.{name}')",
        {"p/a.py", "p/b.py", "p/more/c.py?"},
    ),
    "fromlist": ({"p/a.py": ""}, "main.py", "__import__('p', fromlist=['a'])", {"p/a.py"}),
    "module directly in src": ({"src/b.py": ""}, "tests/test_b.py", "import b", {"src/b.py"}),
    "root below the top": ({**packages("s/a", "s/w"), "s/a/b.py": ""}, "s/w/c.py", "from a.b import f", {"s/a/b.py"}),
    "root that has an __init__ by accident": (
        {**packages("src", "src/a"), "src/a/b.py": ""},
        "src/a/c.py",
        "import a.b",
        {"src/a/b.py"},
    ),
    "root imported by its own name": ({"src/a/b.py": ""}, "tests/t.py", "import src.a.b", {"src/a/b.py"}),
    "another project of a monorepo": (
        {**packages("libs/x/src/a"), "libs/x/src/a/b.py": ""},
        "apps/y/main.py",
        "from a import b",
        {"libs/x/src/a/b.py"},
    ),
    "the nearer of two packages with one name": (
        {**packages("one/app", "two/app"), "one/app/db.py": "", "two/app/db.py": ""},
        "two/tests/test_db.py",
        "import app.db",
        {"two/app/db.py"},
    ),
    "the own project's src before another's": (
        packages("one/src/app", "two/src/app"),
        "one/tests/test_a.py",
        "import app",
        {"one/src/app/__init__.py"},
    ),
    "two equally likely packages": (
        packages("one/app", "two/app"),
        "tools/x.py",
        "import app",
        {"one/app/__init__.py?", "two/app/__init__.py?"},
    ),
    "namespace package": ({"ns/deep/b.py": ""}, "main.py", "from ns.deep import b", {"ns/deep/b.py"}),
    "namespace package over two roots": (
        {"one/src/ns/a.py": "", "two/src/ns/b.py": ""},
        "one/src/ns/c.py",
        "from ns import a, b",
        {"one/src/ns/a.py", "two/src/ns/b.py"},
    ),
    "folder without __init__ in a package": (
        {**packages("a"), "a/b/c.py": ""},
        "main.py",
        "import a.b.c",
        {"a/b/c.py"},
    ),
    "root named in pytest's settings": (
        {"pytest.ini": "[pytest]\npythonpath = tools\n", "tools/b.py": ""},
        "tests/t.py",
        "import b",
        {"tools/b.py"},
    ),
    "root named in pyproject": (
        {"pyproject.toml": '[tool.setuptools]\npackage-dir = {"" = "code"}\n', "code/b.py": ""},
        "tests/t.py",
        "import b",
        {"code/b.py"},
    ),
    "script beside its module": ({"tools/b.py": "", "b.py": ""}, "tools/run.py", "import b", {"tools/b.py"}),
    "module that only sys.path could reach": ({"tools/b.py": ""}, "tests/t.py", "import b", {"tools/b.py?"}),
    "package before a module of the same name": (
        {**packages("a"), "a.py": ""},
        "main.py",
        "import a",
        {"a/__init__.py"},
    ),
    "source before its stub": ({"a.py": "", "a.pyi": ""}, "main.py", "import a", {"a.py"}),
    "the repository is itself the package": (
        {"__init__.py": "", "b.py": ""},
        "c.py",
        "from repo.b import f",
        {"b.py"},
    ),
    "sibling by relative import": ({**packages("a"), "a/b.py": ""}, "a/c.py", "from . import b", {"a/b.py"}),
    "name from the own package": ({"a/__init__.py": "X = 1"}, "a/c.py", "from . import X", {"a/__init__.py"}),
    "relative import in an __init__": (
        {"a/b/c.py": "", "a/c.py": ""},
        "a/b/__init__.py",
        "from .c import f",
        {"a/b/c.py"},
    ),
    "relative import past the top": ({"b.py": ""}, "a/c.py", "from ...b import f", set()),
    "function that hides its module": (
        {"a/__init__.py": "from .b import b", "a/b.py": "def b(): ..."},
        "main.py",
        "from a import b",
        {"a/__init__.py"},
    ),
    "outside module with a local last name": (
        {**packages("a"), "a/parse.py": ""},
        "a/c.py",
        "import urllib.parse",
        set(),
    ),
    "standard module beside a namesake in a package": (
        {**packages("a"), "a/json.py": ""},
        "a/c.py",
        "import json",
        set(),
    ),
    "library beside a namesake in a package": ({**packages("a"), "a/yaml.py": ""}, "a/c.py", "import yaml", set()),
    "library in a file of its own name": ({}, "adapters/redis.py", "import redis", set()),
    "standard module and a script elsewhere": ({"tools/queue.py": ""}, "main.py", "import queue", set()),
    "standard module and a bare folder": ({"email/send.py": ""}, "main.py", "import email.message", set()),
    "standard module beside a namesake in a bare folder": ({"a/json.py": ""}, "a/c.py", "import json", set()),
    "standard module hidden at the top": ({"queue.py": ""}, "main.py", "import queue", {"queue.py"}),
    "declared dependency and a script elsewhere": (
        {"requirements.txt": "Redis>=5\n", "tools/redis.py": ""},
        "main.py",
        "import redis",
        set(),
    ),
    "library and a test's stand-in": (packages("tests/fakes/requests"), "app/main.py", "import requests", set()),
    "folders called build, env and vendor": (
        {"build/a.py": "", "env/b.py": "", "vendor/c.py": ""},
        "main.py",
        "import build.a, env.b, vendor.c",
        {"build/a.py", "env/b.py", "vendor/c.py"},
    ),
    "import_module": ({"b.py": ""}, "main.py", "importlib.import_module('b')", {"b.py"}),
    "relative import_module": ({"a/b.py": ""}, "a/c.py", "import_module('.b', __package__)", {"a/b.py"}),
    "import_module with a package": ({"a/b.py": ""}, "main.py", "import_module('.b', package='a')", {"a/b.py"}),
    "computed import_module": (
        {"p/a.py": "", "p/b.py": "", "q/c.py": ""},
        "main.py",
        "import_module(f'p.{name}')",
        {"p/a.py?", "p/b.py?"},
    ),
    "settings": (
        {**packages("blog"), "a/m.py": "class M: ..."},
        "settings.py",
        "INSTALLED_APPS = ['blog']\nMIDDLEWARE = ['a.m.M']",
        {"blog/__init__.py", "a/m.py"},
    ),
    "a file's name is no module": ({"setup.py": ""}, "main.py", "open('setup.py')", set()),
    "a logger's name is no module": ({"a/b.py": ""}, "main.py", "logging.getLogger('a.b')", set()),
    "docstrings and comments": ({"a/b.py": ""}, "main.py", '"a.b"\n# import a.b\nx = "import a.b"', set()),
}


@pytest.mark.parametrize(("files", "importer", "source", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_an_import_finds_the_file_that_python_would(tmp_path, files, importer, source, expected):
    codebase = indexed(tmp_path / "repo", {**files, importer: source})
    found = {each.target + "?" * (each.certainty == "possible") for each in codebase.imports(importer)}
    assert found == expected


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("import b", "eager"),
        ("class C:\n    import b", "eager"),
        ("try:\n    import b\nexcept ImportError:\n    pass", "eager"),
        ("def f():\n    import b", "deferred"),
        ("class C:\n    async def f(self):\n        from b import x", "deferred"),
        ("if __name__ == '__main__':\n    import b", "deferred"),
        ("if TYPE_CHECKING:\n    import b", "typing"),
        ("import typing as t\nif t.TYPE_CHECKING:\n    import b", "typing"),
        ("from typing import TYPE_CHECKING as CHECKING\nif CHECKING:\n    import b", "typing"),
        ("if TYPE_CHECKING:\n    pass\nelse:\n    import b", "eager"),
        ("if not TYPE_CHECKING:\n    import b", "eager"),
        ("if not TYPE_CHECKING:\n    pass\nelse:\n    import b", "typing"),
        ("__import__('b')", "dynamic"),
    ],
)
def test_an_import_says_when_it_runs(tmp_path, source, kind):
    assert [found.kind for found in indexed(tmp_path, {"a.py": source, "b.py": ""}).importers("b.py")] == [kind]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("src/a/b.py", "a.b"),
        ("src/a/__init__.py", "a"),
        ("src/a/new/c.py", "a.new.c"),
        ("libs/x/src/ns/m/__init__.py", "ns.m"),
        ("server/jobs/n.py", "jobs.n"),
        ("tools/run.py", "tools.run"),
    ],
)
def test_a_path_has_the_name_that_imports_it(tmp_path, path, name):
    files = {**packages("src/a", "libs/x/src/ns/m", "server/jobs"), "src/a/b.py": "", "server/jobs/n.py": ""}
    codebase = indexed(tmp_path, {**files, "tools/run.py": "", "pyproject.toml": PROJECT})
    assert codebase.module_name(path) == name
    assert codebase.module_paths(name) == [path] * (path in codebase.files)


@pytest.mark.parametrize("name", ["m{}", "m{:03}"])
@pytest.mark.parametrize("imported", ["f", "*"])
def test_past_the_limit_of_a_chain_of_re_exports_the_users_are_possible(tmp_path, name, imported):
    modules = [name.format(number) for number in range(130)]
    files = {f"{module}.py": f"from {before} import {imported}\nf()" for before, module in pairwise(modules)}
    codebase = indexed(tmp_path, {f"{modules[0]}.py": "def f(): ...", **files})
    uses = {use.path: use.certainty for use in codebase.uses(f"{modules[0]}.py", "f")}
    assert uses.keys() == files.keys()
    assert (uses[f"{modules[30]}.py"], uses[f"{modules[-1]}.py"]) == ("certain", "possible")


@pytest.mark.slow
def test_a_chain_of_star_imports_may_be_deeper_than_the_stack(tmp_path):
    files = {f"m{number + 1}.py": f"from m{number} import *" for number in range(1100)}
    codebase = indexed(tmp_path, {"m0.py": "def f(): ...", "a.py": "from m1100 import *\nf()", **files})
    assert [(use.path, use.certainty) for use in codebase.uses("m0.py", "f")] == [("a.py", "possible")]
