import pytest

from orchestrator.errors import ChangeError
from tests.support.refactorings import change

FILES = {
    "app/__init__.py": 'from .lib import LIMIT, Box, area\n\n__all__ = ["Box", "LIMIT", "area"]\n',
    "app/lib.py": '''
        LIMIT = 5


        def area(side, warnings=None):
            """Of a square."""
            return side * side


        class Box:
            def __init__(self):
                self.size = 2

            def grow(self, by=1):
                return self.size + by

            @staticmethod
            def unit(): return 1


        class Plain:
            pass
        ''',
    "main.py": "from app import LIMIT, Box, area\nprint(LIMIT, Box().grow(by=2), area(side=3), Box.unit(), Box().size)",
}


@pytest.mark.parametrize(
    ("kind", "target", "to", "outside_use", "result", "warning"),
    [
        ("rename", ":area", "surface", "from app import *\nprint(area(2))", "4", "area is deprecated; use surface"),
        (
            "rename",
            ":area",
            "surface",
            "from app.lib import area\nprint(area(2))",
            "4",
            "area is deprecated; use surface",
        ),
        ("rename", ":Box", "Crate", "import app\nprint(app.Box is app.Crate)", "True", "Box is deprecated; use Crate"),
        ("rename", ":LIMIT", "MOST", "from app.lib import LIMIT\nprint(LIMIT)", "5", "LIMIT is deprecated; use MOST"),
        (
            "rename",
            ":Box.grow",
            "plus",
            "import app\nprint(app.Box().grow(3))",
            "5",
            "Box.grow is deprecated; use plus",
        ),
        ("rename", ":Box.unit", "one", "import app\nprint(app.Box.unit())", "1", "Box.unit is deprecated; use one"),
        (
            "rename",
            ":Box.size",
            "side",
            "import app\nb = app.Box()\nb.size = 7\nprint(b.side)",
            "7",
            "Box.size is deprecated; use side",
        ),
        ("rename", ":area:side", "edge", "import app\nprint(app.area(side=2))", "4", "side is deprecated; use edge"),
        (
            "rename",
            ":Box.grow:by",
            "step",
            "import app\nprint(app.Box().grow(by=2))",
            "4",
            "by is deprecated; use step",
        ),
        (
            "rename",
            "",
            "app/core.py",
            "from app.lib import area\nprint(area(2))",
            "4",
            "app.lib is deprecated; use app.core",
        ),
        (
            "move",
            ":area",
            "app/flat.py",
            "from app.lib import area\nprint(area(2))",
            "4",
            "app.lib.area is deprecated; use app.flat.area",
        ),
    ],
)
def test_the_old_name_works_and_warns_only_those_who_use_it(project, kind, target, to, outside_use, result, warning):
    done = project(FILES).refactor(change(kind, f"app/lib.py{target}", to, deprecate=True))
    assert done.warnings_of(outside_use) == [result, warning]
    assert "deprecated" not in done.text("main.py")
    assert done.text("main.py").count("import") == 1


@pytest.mark.parametrize(
    ("target", "use", "name"),
    [
        (":area", "lib.area(1)", "area"),
        (":Box", "lib.Box()", "Box"),
        (":Box.unit", "lib.Box.unit()", "Box.unit"),
        (":Plain", "lib.Plain.__name__ == 'Plain'", "Plain"),
        (":LIMIT", "lib.LIMIT", "LIMIT"),
        ("", "lib", "lib"),
    ],
)
def test_a_deprecated_removal_only_adds_a_warning(project, target, use, name):
    done = project({"lib.py": FILES["app/lib.py"]}).refactor(
        change("remove", f"lib.py{target}", "other", deprecate=True)
    )
    assert done.warnings_of(f"import lib\nprint(bool({use}))") == ["True", f"{name} is deprecated; use other"]


def test_those_who_will_get_the_warning_are_listed(project):
    files = project({"lib.py": "def old(): ...\n", "user.py": "import lib\n\nlib.old()\n"})
    assert files.refactor(change("remove", "lib.py:old", deprecate=True)).notice("DEPRECATED_USE").endswith("user.py:3")


def test_two_aliases_share_the_modules_getattr(project):
    done = project(FILES).refactor(
        change("rename", "app/lib.py:Box", "Crate", deprecate=True),
        change("rename", "app/lib.py:LIMIT", "MOST", deprecate=True),
    )
    assert len(done.warnings_of("import app\napp.Box, app.LIMIT\nassert not hasattr(app, 'nothing')")) == 2


def test_a_moved_module_is_still_an_attribute_of_its_package(project):
    done = project(FILES).refactor(change("rename", "app/lib.py", "app/core.py", deprecate=True))
    assert done.run("import app\nprint(app.lib is app.core)", warnings="ignore") == "True\n"


def test_an_old_coroutine_is_still_one(project):
    done = project({"lib.py": "async def get():\n    return 1\n"})
    done.refactor(change("rename", "lib.py:get", "fetch", deprecate=True))
    script = "import asyncio, inspect, lib\nprint(inspect.iscoroutinefunction(lib.get), asyncio.run(lib.get()))"
    assert done.run(script, warnings="ignore") == "True 1\n"


def test_what_cannot_warn_says_so(project):
    files = project({"lib.py": "class A:\n    OLD = 1\n"})
    done = files.refactor(change("rename", "lib.py:A.OLD", "NEW", deprecate=True))
    assert done.run("from lib import A\nprint(A.OLD, A.NEW)") == "1 1\n"
    assert "A.OLD" in done.notice("SILENT_ALIAS")
    with pytest.raises(ChangeError, match="cannot warn"):
        files.refactor(change("remove", "lib.py:A.OLD", deprecate=True))
