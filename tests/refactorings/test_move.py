import pytest

from orchestrator.errors import ChangeError
from tests.support.refactorings import change

UTIL = '''\
"""Tools."""

from __future__ import annotations

import math
import os
from typing import TYPE_CHECKING

from .base import ONE, TWO

if TYPE_CHECKING:
    from decimal import Decimal

__all__ = ["other", "root"]


# Rounds down.
def root(number: Decimal):
    from .base import TWO

    return math.isqrt(number) * ONE + TWO


def other():
    return os.sep, TWO
'''
APP = {"app/__init__.py": "", "app/base.py": "ONE, TWO = 1, 2\n", "app/util.py": UTIL}
USERS = [
    "from app.util import root\nprint(root(9))",
    "from app.util import other, root as r\nprint(r(9), other())",
    "from app.util import (\n    other,\n    root,  # why\n)\nprint(root(9), other())",
    "from app.util import *\nprint(root(9), other())",
    "import app.util\nprint(app.util.root(9))",
    "import app.util as u; print(u.root(9), u.other())",
    "from app import base, util\nprint(util.root(9), base.ONE)",
    "import app.util\nprint(app.util.root(9), app.__name__)",
    "def f():\n    from app import util\n    return util.root(9)\nprint(f())",
    "import pkgutil\nfrom unittest import mock\nwith mock.patch('app.util.root'):\n    print(1)",
]


def test_a_definition_moves_with_its_comment_and_the_imports_it_needs(project):
    done = project(APP).refactor(change("move", "app/util.py:root", "app/maths/roots.py"))
    assert done.after["app/maths/__init__.py"] == b""
    assert done.text("app/maths/roots.py") == (
        "from __future__ import annotations\n\nimport math\nfrom typing import TYPE_CHECKING\n\n"
        "from ..base import ONE\n\nif TYPE_CHECKING:\n    from decimal import Decimal\n\n\n# Rounds down.\n"
        "def root(number: Decimal):\n    from ..base import TWO\n\n    return math.isqrt(number) * ONE + TWO\n"
    )
    assert done.text("app/util.py") == (
        '"""Tools."""\n\nfrom __future__ import annotations\n\nimport os\n\nfrom .base import TWO\n\n'
        '__all__ = ["other"]\n\n\ndef other():\n    return os.sep, TWO\n'
    )


@pytest.mark.parametrize("main", USERS)
def test_users_follow_a_moved_definition(project, main):
    done = project(APP | {"main.py": main}).refactor(change("move", "app/util.py:root", "app/roots.py"))
    assert "root" not in done.text("app/util.py")


def test_users_of_a_reexport_are_left_alone(project):
    files = APP | {"app/__init__.py": "from .util import root\n", "main.py": "import app\nprint(app.root(4))"}
    done = project(files).refactor(change("move", "app/util.py:root", "app/base.py"))
    assert done.text("app/__init__.py") == "from .base import root\n"
    assert "main.py" not in done.changed


def test_the_source_imports_back_what_it_still_uses(project):
    files = {
        "a.py": b"def f():\r\n    return 1\r\n\r\n\r\nX = f()\r\n",
        "b.py": "Y = 2",
        "main.py": "import a\nprint(a.X)",
    }
    done = project(files).refactor(change("move", "a.py:f", "b.py"))
    assert done.changed == {
        "a.py": b"from b import f\r\n\r\n\r\nX = f()\r\n",
        "b.py": b"Y = 2\n\n\ndef f():\n    return 1",
    }


def test_a_definition_lands_before_its_first_use(project):
    files = {
        "a.py": "K = 3\ndef f():\n    return K\n",
        "b.py": "from a import f\n\nX = f()\n",
        "main.py": "import b\nprint(b.X)",
    }
    assert "from a import K" in project(files).refactor(change("move", "a.py:f", "b.py")).text("b.py")


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("K = 1\ndef f(): return K\nX = f() + K", "", "import cycle: a.py -> b.py -> a.py"),
        ("def f(): pass\nX = f()", "import c", "import cycle: a.py -> b.py -> c.py -> a.py"),
        ("def f(): pass", "f = 1", "f is already in use at b.py:1"),
        ("import json\ndef f(): return json", "json = 1", "json is already in use at b.py:1"),
        ("def f(): return len", "def len(): pass", "len is already in use at b.py:1"),
        ("def f(): pass", "import a\ndef g():\n    f = a.f()", "f is already in use at b.py:3"),
        ("n = 0\ndef f():\n    global n\n    n += 1", "", "reassigned with `global`"),
        ("if True:\n    def f(): pass", "", "under a condition"),
        ("f, g = 1, 2", "", "more than a plain definition"),
    ],
)
def test_an_unsafe_move_is_refused(project, a, b, message):
    with pytest.raises(ChangeError, match=message):
        project({"a.py": a, "b.py": b, "c.py": "import a"}).refactor(change("move", "a.py:f", "b.py"))


@pytest.mark.parametrize("to", ["app/tools.py", "kit/deep/tools.py", "tools.py"])
@pytest.mark.parametrize("main", USERS)
def test_users_follow_a_renamed_module(project, main, to):
    done = project(APP | {"main.py": main}).refactor(change("rename", "app/util.py", to))
    assert done.changed["app/util.py"] is None
    assert to in done.after


@pytest.mark.parametrize("to", ["top/kit", "top/inner/kit/__init__.py"])
def test_a_package_moves_with_all_its_files(project, to):
    files = {
        "top/__init__.py": "from . import app\nfrom .app.util import root\n",
        "top/shared.py": "THREE = 3\n",
        **{f"top/{path}": text for path, text in APP.items()},
        "top/app/base.py": "from ..shared import THREE\nfrom .. import shared\nONE, TWO = 1, THREE\n",
        "top/app/data.bin": b"\0\xff",
        "main.py": "import top.app.base\nfrom top.app import util\nprint(top.root(4), top.app.base.TWO, util.other())",
    }
    done = project(files).refactor(change("rename", "top/app/__init__.py", to))
    assert not [path for path in done.after if path.startswith("top/app/")]
    assert done.after[to.removesuffix("/__init__.py") + "/data.bin"] == b"\0\xff"


@pytest.mark.parametrize(
    ("to", "message"),
    [
        ("app/base.py", "exists already"),
        ("app/BASE.py", "exists already"),
        ("app.py", "exists already"),
        ("app/my-tools.py", "could not import"),
        ("app/class.py", "could not import"),
        ("../tools.py", "inside the repository"),
        ("app/tools.py", "tools is already in use at main.py"),
    ],
)
def test_an_unsafe_module_rename_is_refused(project, to, message):
    with pytest.raises(ChangeError, match=message):
        project(APP | {"main.py": "from app import util\ntools = 1"}).refactor(change("rename", "app/util.py", to))


@pytest.mark.parametrize("refactoring", [("rename", "app/util.py", "kit.py"), ("move", "app/util.py:root", "kit.py")])
def test_a_cycle_through_a_packages_init_is_refused(project, refactoring):
    with pytest.raises(ChangeError, match=r"import cycle.*app/__init__\.py"):
        project(APP | {"app/__init__.py": "from .util import root"}).refactor(change(*refactoring))


@pytest.mark.parametrize("rest", ["def g(f=1): return f", 'def g(x: "f" = 1): return x'])
def test_a_namesake_or_an_annotation_in_the_source_makes_no_cycle(project, rest):
    files = {"a.py": f"K = 1\nclass f: k = K\n{rest}\n", "main.py": "import a\nprint(a.f.k, a.g())"}
    done = project(files).refactor(change("move", "a.py:f", "b.py"))
    assert ("if TYPE_CHECKING:\n    from b import f" in done.text("a.py")) == ('"f"' in rest)


@pytest.mark.parametrize("b", ["", "from a import *\nX = g()\n"])
def test_a_function_and_its_helper_move_together(project, b):
    files = {"a.py": "def f():\n    return g()\n\n\ndef g():\n    return 1\n", "b.py": b}
    done = project(files | {"main.py": "import b\nfrom a import f, g\nprint(f(), g())"})
    done.refactor(change("move", "a.py:f", "b.py"), change("move", "a.py:g", "b.py"))
    assert done.text("a.py") == ""


def test_helpers_that_only_it_needs_go_along_and_type_variables_are_copied(project):
    lib = """
        from typing import TypeVar
        T = TypeVar("T")
        _RATE = 2
        _SHARED = 3
        def _double(x): return x * _RATE
        def tax(x: T) -> T: return _double(x) + _SHARED
        def other(x: T): return _SHARED
        """
    done = project({"lib.py": lib, "main.py": "from lib import tax\nprint(tax(1))"})
    done.refactor(change("move", "lib.py:tax", "taxes.py"))
    assert "_RATE" not in done.text("lib.py")
    assert "from lib import _SHARED\n" in done.text("taxes.py")
    assert all("T = TypeVar" in done.text(path) for path in ("lib.py", "taxes.py"))
    assert done.notice("MOVED_TOO") == "Only tax needs _double, _RATE, which moved with it"


def test_a_helper_arrives_before_what_an_earlier_move_brought_and_needs_it(project):
    lib = "_RATE = 2\n_LOW = _RATE\n_HIGH = _RATE + 1\ndef low(): return _LOW\ndef high(): return _HIGH\n"
    done = project({"lib.py": lib, "main.py": "from lib import low, high\nprint(low(), high())"})
    done.refactor(change("move", "lib.py:low", "rates.py"), change("move", "lib.py:high", "rates.py"))
    assert done.text("lib.py") == ""


def test_a_refusal_names_what_makes_the_cycle(project):
    lib = "RATE = 2\ndef tax(): return RATE\ndef bill(): return tax() + RATE\n"
    with pytest.raises(ChangeError, match=r"\(lib\.py uses tax; tax needs RATE\)"):
        project({"lib.py": lib}).refactor(change("move", "lib.py:tax", "taxes.py"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from p import old\nold.A, old.B, old.C\n", "from p import old\nfrom p import new\nnew.A, new.B, old.C\n"),
        ("from p.old import A, B, C\nA, B, C\n", "from p.old import C\nfrom p.new import A, B\nA, B, C\n"),
    ],
)
def test_names_that_move_together_share_one_import(project, before, after):
    done = project({"p/__init__.py": "", "p/old.py": "A = 1\nB = 2\nC = 3\n", "main.py": before})
    done.refactor(change("move", "p/old.py:A", "p/new.py"), change("move", "p/old.py:B", "p/new.py"))
    assert done.text("main.py") == after


def test_a_file_that_was_sorted_and_formatted_stays_so_and_another_is_left_as_it_was(project):
    files = {
        "pyproject.toml": '[tool.ruff]\nline-length = 30\nlint.select = ["I"]\n',
        "zoo.py": "def cat(n):\n    return n\n\n\ndef dog():\n    pass\n",
        "main.py": "import os\n\nfrom zoo import cat, dog\n\nprint(cat(os.sep), dog())\n",
        "untidy.py": "from zoo import cat, dog\nimport os\nx=1\n",
    }
    done = project(files).refactor(
        change("move", "zoo.py:cat", "barn.py"), change("rename", "zoo.py:dog", "a_large_dog")
    )
    imports = "import os\n\nfrom barn import cat\nfrom zoo import a_large_dog\n\n"
    assert done.text("main.py") == imports + "print(\n    cat(os.sep), a_large_dog()\n)\n"
    assert done.text("untidy.py") == "from zoo import a_large_dog\nfrom barn import cat\nimport os\nx=1\n"


REGISTRY = {
    "app/__init__.py": "",
    "app/registry.py": "SEEN = {}\n\ndef note(it):\n    SEEN[it.__name__] = 1\n    return it\n",
    "app/wrap.py": """
        import functools
        def times(n): return lambda f: functools.wraps(f)(lambda: n * f())
        def into(table): return lambda f: table.setdefault("it", 1)
        def later(f):
            from app.registry import note
            return note(f)
        """,
}
ROOT = "\n\ndef root(number):\n    return number\n\n\ndef other():\n    pass\n"
REGISTERS = "from app.registry import SEEN\n\nSEEN['util'] = 1\n"
SHOWS = "\nfrom app.registry import SEEN\nprint(SEEN)\n"
MOVE_ROOT = change("move", "app/util.py:root", "app/roots.py")


@pytest.mark.parametrize(
    "effect",
    [
        REGISTERS,
        "from app import registry\n\nif True:\n    registry.SEEN.update(util=1)\n",
        "from app.registry import note\n\n@note\nclass Plugin: ...\n",
        "import app.plugin\n",
        "from app import registry\n\nseen = registry.SEEN\nseen['util'] = 1\n",
        "from app import registry, wrap\n\n@wrap.into(registry.SEEN)\ndef f(): ...\n",
        "from app.wrap import later\n\n@later\ndef f(): ...\n",
    ],
)
def test_a_user_still_runs_what_importing_the_old_module_did(project, effect):
    files = {"app/util.py": effect + ROOT, "app/plugin.py": REGISTERS, "main.py": f"from app.util import root{SHOWS}"}
    done = project(REGISTRY | files).refactor(MOVE_ROOT)
    assert done.run() != "{}\n"
    assert "from app import util as _util  # noqa: F401\nfrom app.roots import root\n" in done.text("main.py")
    assert done.notice("IMPORT_KEPT").endswith("import app.util for that alone: main.py:1")


@pytest.mark.parametrize(
    "user",
    [
        "import app.util as u; print(u.root(9))",
        "from app import registry, util\nprint(util.root(9))",
        "import app.util\nprint(app.util.root(9))",
        "def f():\n    from app.util import root\n    return root(9)\nprint(f())",
        "_util = 1\nfrom app.util import (\n    root,\n)\nprint(_util)",
    ],
)
def test_the_old_module_is_still_imported_however_it_was(project, user):
    files = {"app/util.py": REGISTERS + ROOT, "main.py": user + SHOWS}
    assert "{'util': 1}" in project(REGISTRY | files).refactor(MOVE_ROOT).run()


@pytest.mark.parametrize(
    "user",
    [
        "from app.util import root\nprint(root())",
        "import os; from app.util import root; print(root())",
        "from app import util\nprint(util.root())",
        "import app.util as u\nprint(u.root())",
        "def f():\n    from app import util\n    return util.root()\nprint(f())",
    ],
)
def test_the_old_module_still_runs_before_what_the_definition_imports(project, user):
    files = {
        "app/util.py": "import app.plugin\nfrom app.late import COUNT\n\ndef root(): return COUNT\n",
        "app/plugin.py": REGISTERS,
        "app/late.py": "from app.registry import SEEN\nCOUNT = len(SEEN)",
        "main.py": user,
    }
    assert project(REGISTRY | files).refactor(MOVE_ROOT).run() == "1\n"


def test_a_package_is_not_imported_again_beside_a_module_of_it(project):
    files = {"app/__init__.py": REGISTERS + ROOT, "main.py": f"from app import root{SHOWS}"}
    done = project(REGISTRY | files).refactor(change("move", "app/__init__.py:root", "app/roots.py"))
    assert done.text("main.py") == f"from app.roots import root{SHOWS}"


def test_a_destination_that_imported_the_old_module_still_does(project):
    roots = "from .util import root\n\nX = root(1)\n"
    files = {"app/util.py": REGISTERS + ROOT, "app/roots.py": roots, "main.py": f"import app.roots{SHOWS}"}
    assert project(REGISTRY | files).refactor(MOVE_ROOT).run() == "{'util': 1}\n"


@pytest.mark.parametrize(
    ("util", "main"),
    [
        ("import functools, os\nTABLE = {}\nTABLE['a'] = 1\nTABLE.clear()\n@functools.cache\ndef f(): ...", ""),
        ("if __name__ == '__main__':\n    print(1)", ""),
        ("def twice(f):\n    return lambda n: abs(f(f(n)))\n@twice\ndef f(n): ...", ""),
        ("from app.wrap import times\n@times(2)\ndef f(): ...", ""),
        ("from app.registry import note as note", ""),
        (REGISTERS, "from app.util import other\n"),
    ],
)
def test_no_import_is_kept_where_no_effect_would_be_lost(project, util, main):
    files = {"app/util.py": util + ROOT, "main.py": f"{main}from app.util import root{SHOWS}"}
    done = project(REGISTRY | files).refactor(MOVE_ROOT)
    assert ("_util" in done.text("main.py"), done.notice("IMPORT_KEPT")) == (False, "")


def test_importing_the_old_module_still_registers_the_moved_definition(project):
    util = "from app.registry import note\n\n\n@note\ndef root(): ...\n\n\ndef other(): ...\n"
    done = project(REGISTRY | {"app/util.py": util, "main.py": f"import app.util{SHOWS}"}).refactor(MOVE_ROOT)
    assert done.run() == "{'root': 1}\n"
    assert done.text("app/util.py") == "from app import roots as _roots  # noqa: F401\n\n\ndef other(): ...\n"
