import pytest

from orchestrator.errors import ChangeError
from tests.support.refactorings import change

LIB = "import re\nimport os\n\n\ndef kept():\n    return os.sep\n\n\n@staticmethod\ndef gone():\n    return re, gone\n"


def test_a_removal_takes_imports_reexports_and_export_entries_along(project):
    files = {
        "app/lib.py": LIB,
        "app/__init__.py": 'from .lib import gone, kept\n\n__all__ = ("kept", "gone")\n',
        "main.py": "from app import gone\nfrom app import *\nprint(kept())\n",
    }
    assert project(files).refactor(change("remove", "app/lib.py:gone")).changed == {
        "app/lib.py": b"import os\n\n\ndef kept():\n    return os.sep\n",
        "app/__init__.py": b'from .lib import kept\n\n__all__ = ("kept",)\n',
        "main.py": b"from app import *\nprint(kept())\n",
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from lib import kept, gone  # why\n", "from lib import kept  # why\n"),
        ("from lib import (kept,\n                 gone)\n", "from lib import (kept,\n                 )\n"),
        ("from lib import kept, \\\n    gone\n", "from lib import kept\n"),
        ("from lib import (\n    gone as g,\n    kept,\n)\n", "from lib import (\n    kept,\n)\n"),
        ("try:\n    from lib import gone\nfinally:\n    pass\n", "try:\n    pass\nfinally:\n    pass\n"),
        ("x = 1; from lib import gone\n", "x = 1; pass\n"),
    ],
)
def test_an_import_is_dropped_in_any_layout(project, before, after):
    assert (
        project({"lib.py": LIB, "main.py": before}).refactor(change("remove", "lib.py:gone")).text("main.py") == after
    )


def test_a_removal_is_refused_with_the_callers_listed(project):
    files = {"lib.py": LIB + "X = gone\n", "user.py": "from lib import gone as g\ng()\n\ng()\n"}
    with pytest.raises(ChangeError, match=r"still used at lib\.py:12; user\.py:2,4"):
        project(files).refactor(change("remove", "lib.py:gone"))


def test_a_caller_that_is_removed_too_does_not_count(project):
    files = {"lib.py": "def helper(): pass\ndef caller(): helper()\nX = 1\n"}
    done = project(files).refactor(change("remove", "lib.py:helper"), change("remove", "lib.py:caller"))
    assert done.text("lib.py") == "X = 1\n"


def test_the_last_method_leaves_a_valid_class(project):
    done = project({"lib.py": "class A:\n    def gone(self): pass\n"}).refactor(change("remove", "lib.py:A.gone"))
    assert done.text("lib.py") == "class A:\n    pass\n"


def test_an_import_that_others_rely_on_stays(project):
    files = {
        "lib.py": "from b import B\ndef gone(): return B\n",
        "b.py": "B = 1",
        "main.py": "from lib import B\nprint(B)",
    }
    assert project(files).refactor(change("remove", "lib.py:gone")).text("lib.py") == "from b import B\n"


def test_a_module_goes_only_when_nothing_imports_it(project):
    files = project({"a.py": "import b", "b.py": "X = 1"})
    with pytest.raises(ChangeError, match=r"still imported at a\.py:1"):
        files.refactor(change("remove", "b.py"))
    assert files.refactor(change("remove", "b.py"), change("remove", "a.py")).changed == {"a.py": None, "b.py": None}


def test_no_blank_lines_are_left_at_the_top(project):
    files = {"lib.py": "import re\n\n\ndef gone():\n    return re\n\n\nX = 1\n"}
    assert project(files).refactor(change("remove", "lib.py:gone")).text("lib.py") == "X = 1\n"
