import codecs

import pytest

from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.changes.refactorings import first_step, refactor
from orchestrator.errors import ChangeError
from tests.support.refactorings import change

RENAME = change("rename", "lib.py:old", "new")
LIB = "def old():\n    return 1\n"
SHOP = {
    "shop/__init__.py": 'from .till import total as total, Till\n\n__all__ = [\n    "Till",\n    "total",\n]\n',
    "shop/till.py": """
        RATE = 2


        def total(prices):
            return prices[0] * RATE + total(prices[1:]) if prices else 0


        class Till:
            def copy(self) -> "Till":
                return Till()
        """,
    "shop/report.py": """
        from . import till
        from .till import total as add_up

        X = add_up([1]) + till.total([till.RATE])
        """,
    "main.py": """
        import shop.report
        from shop import *

        print(total([1]), shop.total([2]), f"é {shop.till.total([3])}", shop.report.X, bool(Till().copy()))
        """,
}


@pytest.mark.parametrize(("old", "new"), [("total", "amount"), ("Till", "Register"), ("RATE", "FACTOR")])
def test_a_rename_reaches_imports_aliases_reexports_and_attributes_and_changes_nothing_else(project, old, new):
    done = project(SHOP).refactor(change("rename", f"shop/till.py:{old}", new))
    assert done.after == {path: data.replace(old.encode(), new.encode()) for path, data in done.before.items()}


def test_other_things_of_the_same_name_are_left_alone(project):
    main = """
        import lib

        class Backend:
            def old(self):
                return 2

        def call(backend, old=3):
            return backend.old() + old

        print(lib.old(), call(Backend(), old=4), [old for old in "a"])
        """
    done = project({"lib.py": LIB, "main.py": main}).refactor(RENAME)
    assert done.after["main.py"] == done.before["main.py"].replace(b"lib.old", b"lib.new")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
        lambda text: ("\f\n" + text.replace("    ", "\t").rstrip()).encode(),
    ],
    ids=["crlf", "cr", "mixed", "bom", "latin-1", "tabs and no final newline"],
)
@pytest.mark.parametrize("deprecate", [False, True])
def test_a_file_stays_as_it_was_saved(project, saved, deprecate):
    text = "def old():\n    return 'é'\nX = 'éé', old()\n"
    done = project({"lib.py": saved(text), "main.py": "import lib\nprint(ascii(lib.X), ascii(lib.old()))"})
    done.refactor(change("rename", "lib.py:old", "new", deprecate=deprecate))
    first, second = saved(text.replace("old", "new")).split(b"X = ")
    added = done.after["lib.py"].removeprefix(first).removesuffix(b"X = " + second)
    assert added.strip().startswith(b"def old") if deprecate else added == b""


def test_an_executable_stays_executable(project):
    root = project({"lib.py": LIB}).root
    (root / "lib.py").chmod(0o755)
    for refactoring, path in [(RENAME, "lib.py"), (change("rename", "lib.py", "tool.py"), "tool.py")]:
        assert outcome(refactor(root, [refactoring])[0], folder_reader(root))[path].executable


@pytest.mark.parametrize(
    "files",
    [
        {
            "lib.py": "old = 1\ndef bump():\n    global old\n    old += 1\n    return old",
            "main.py": "import lib\nprint(lib.bump())",
        },
        {"main.py": "import lib\nclass A:\n    old = lib.old\n    kept = old\nprint(A.old(), A.kept())"},
        {"main.py": "from lib import old\nclass A:\n    old = old\nprint(A.old())"},
        {"main.py": "def f():\n    from lib import old\n    return old()\nprint(f())"},
        {"main.py": "from lib import old\nprint(old())\nold = 5\nprint(old)\ndel old"},
        {"via.py": "import lib\nold = lib.old", "main.py": "from via import old\nprint(old())"},
        {
            "via.py": "try:\n    from lib import old\nexcept ImportError:\n    old = None",
            "main.py": "import via\nprint(via.old())",
        },
        {
            "lib.py": "try:\n    from fast import old\nexcept ImportError:\n    def old(): return 1",
            "main.py": "import lib\nprint(lib.old())",
        },
        {"lib.py": "if True: old = 1; y = 2", "main.py": "from lib import old\nprint(old)"},
        {"main.py": "from lib import old\nprint(f'''\n{1}\n  {old()!r:>{old()}}''')"},
    ],
)
def test_awkward_bindings_keep_working(project, files):
    assert b"new" in project({"lib.py": LIB} | files).refactor(RENAME).after["lib.py"]


@pytest.mark.parametrize(
    "line",
    [
        'def f(x: """old | old""", y: "Literal[\'old\']"): ...',
        "def f(x: Literal[old.__name__]): ...",
        "Kind: TypeAlias = 'list[old]'",
    ],
    ids=["triple quotes", "value of a Literal", "quoted alias"],
)
def test_a_name_in_an_annotation_counts_as_a_use_of_the_variable(project, line):
    main = f"from typing import Literal, TypeAlias\nfrom lib import old\n{line}\n"
    done = project({"lib.py": LIB, "main.py": main}).refactor(RENAME)
    assert done.text("main.py") == main.replace("old", "new").replace("['new']", "['old']")
    with pytest.raises(ChangeError, match=r"in use at main\.py"):
        project({"lib.py": "def a(): ...", "main.py": f"from lib import a\n{line}"}).refactor(
            change("rename", "lib.py:a", "old")
        )


@pytest.mark.parametrize(
    ("files", "new", "message"),
    [
        ({"lib.py": LIB + "new = 1"}, "new", "in use at lib.py:3"),
        ({"main.py": "from lib import old\nimport os as new"}, "new", "in use at main.py:2"),
        ({"main.py": "from lib import old\ndef f(new):\n    return old()"}, "new", "in use at main.py:2"),
        ({"main.py": "from lib import old\nlen('')"}, "len", "in use at main.py:2"),
        ({"main.py": "from lib import *\nfrom b import *", "b.py": "new = 1"}, "new", "in use in main.py"),
        ({"main.py": "from lib import *\nold()"}, "_new", "leave out _new"),
        ({"lib.py": b"# coding: ascii\n" + LIB.encode()}, "größe", "saved as ascii"),
        ({"lib.py": LIB + "def (:"}, "new", "does not parse"),
        ({"lib.py": "x = 1"}, "new", "does not define old"),
        ({}, "class", "a keyword"),
        ({}, "new name", "not a valid name"),
        ({}, "old", "already"),
        ({}, "__getattr__", "special name"),
    ],
)
def test_an_unsafe_rename_is_refused(project, files, new, message):
    with pytest.raises(ChangeError, match=message):
        project({"lib.py": LIB} | files).refactor(change("rename", "lib.py:old", new))


def test_a_local_of_the_new_name_elsewhere_is_no_clash(project):
    project({"lib.py": LIB, "main.py": "from lib import old\ndef f(new): return new\nprint(f(old()))"}).refactor(RENAME)


def test_mentions_in_docs_and_comments_are_listed_and_left(project):
    files = {"lib.py": LIB + "# old is good\nbold = 'see old'\n", "README.md": "Title\n\nCall `old()`. Be bold.\n"}
    done = project(files).refactor(RENAME)
    assert done.notice("MENTION_LEFT").endswith("README.md:3; lib.py:3,4")
    assert list(done.changed) == ["lib.py"]


def test_a_module_that_was_renamed_in_a_dotted_string_is_not_listed_as_left(project):
    main = "from importlib import import_module\nprint(import_module('pkg.lib').old())"
    done = project({"pkg/__init__.py": "", "pkg/lib.py": LIB, "main.py": main})
    done.refactor(change("rename", "pkg/lib.py", "pkg/core.py"))
    assert ("pkg.core" in done.text("main.py"), done.notice("MENTION_LEFT")) == (True, "")


def test_a_file_of_another_language_is_refused(project):
    with pytest.raises(ChangeError, match="not in a language"):
        project({"a.rb": "def old; end"}).refactor(change("rename", "a.rb:old", "new"))


SHAPES = {
    "shapes.py": """
        class Shape:
            SIDES = 0

            def __init__(self):
                self.colour = "red"

            def area(self, scale=1):
                return scale * self.SIDES

            @property
            def label(self):
                return self.colour

            @label.setter
            def label(self, value):
                self.colour = value

            @classmethod
            def make(cls):
                return cls()
        """,
    "square.py": """
        from shapes import Shape

        class Square(Shape):
            SIDES = 4

            def area(self, scale=1):
                return super().area(scale=scale) + 1

            def corners(self):
                return 4
        """,
    "main.py": """
        from shapes import Shape
        from square import Square

        def show(shape: Shape):
            shape.label = "blue"
            print(shape.area(scale=2), shape.label, shape.colour, shape.SIDES)

        show(Square.make())
        print(Square().area())
        """,
}


@pytest.mark.parametrize(
    "target",
    [
        "shapes.py:Shape.area",
        "square.py:Square.area",
        "shapes.py:Shape.label",
        "shapes.py:Shape.make",
        "shapes.py:Shape.SIDES",
        "shapes.py:Shape.colour",
        "shapes.py:Shape.area:scale",
    ],
)
def test_a_member_or_parameter_is_renamed_with_its_overrides(project, target):
    old = target.replace(":", ".").rpartition(".")[2].encode()
    done = project(SHAPES).refactor(change("rename", target, "fresh"))
    assert done.after == {path: data.replace(old, b"fresh") for path, data in done.before.items()}


@pytest.mark.parametrize(
    ("target", "new", "message"),
    [
        ("shapes.py:Shape.area", "corners", "Square.corners"),
        ("shapes.py:Shape.area", "colour", "Shape.colour"),
        ("shapes.py:Shape.area", "__area", "hides __area"),
        ("shapes.py:Shape.__init__", "setup", "special name"),
        ("shapes.py:Shape.area:scale", "self", "in use"),
        ("shapes.py:Shape.area:scale", "super", "in use at square.py"),
        ("shapes.py:Shape.area:size", "fresh", "no parameter size"),
    ],
)
def test_an_unsafe_member_or_parameter_rename_is_refused(project, target, new, message):
    with pytest.raises(ChangeError, match=message):
        project(SHAPES).refactor(change("rename", target, new))


def test_a_method_that_may_override_a_librarys_is_flagged(project):
    files = {"lib.py": "import threading\nclass Job(threading.Thread):\n    def run(self): pass"}
    assert "threading.Thread" in project(files).refactor(change("rename", "lib.py:Job.run", "go")).notice(
        "UNCERTAIN_USE"
    )


def test_a_dataclass_field_is_renamed_in_constructor_calls(project):
    lib = (
        "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int = 0\ndef make() -> P:\n    return P(x=1)\n"
    )
    done = project({"lib.py": lib, "main.py": "import lib\nprint(lib.make().x, lib.P(x=2).x)"})
    assert "P(left=1)" in done.refactor(change("rename", "lib.py:P.x", "left")).text("lib.py")


def test_a_parameter_is_renamed_in_its_own_scope_only(project):
    lib = """
        size = 7
        class Box:
            def __init__(self, size=size, *, unit="m"):
                '''Takes a size.'''
                self.size = [size for _ in unit], (lambda size: size)(1), (lambda: size)(), dict(size=size)
        """
    main = "from lib import Box\nprint(Box(size=2).size, Box(3).size)\nlater = lambda options: Box(**options)"
    done = project({"lib.py": lib, "main.py": main}).refactor(change("rename", "lib.py:Box.__init__:size", "width"))
    assert "width=size" in done.text("lib.py")
    assert "[width for _ in unit], (lambda size: size)(1), (lambda: width)(), dict(size=width)" in done.text("lib.py")
    assert done.notice("UNCERTAIN_USE").endswith("main.py:3")
    assert done.notice("MENTION_LEFT").endswith("lib.py:4")


def test_several_refactorings_name_their_targets_as_they_were(project):
    done = project(SHAPES).refactor(
        change("rename", "shapes.py", "figures.py"),
        change("rename", "shapes.py:Shape", "Figure"),
        change("rename", "shapes.py:Shape.area", "surface"),
        change("rename", "shapes.py:Shape.area:scale", "factor"),
    )
    assert "def surface(self, factor=1)" in done.text("figures.py")
    assert "from figures import Figure" in done.text("main.py")


@pytest.mark.parametrize(
    ("refactoring", "stub"),
    [
        (RENAME, "def new(a: int = ...) -> int: ...\n"),
        (change("rename", "lib.py:old:a", "b"), "def old(b: int = ...) -> int: ...\n"),
        (change("remove", "lib.py:old"), ""),
    ],
)
def test_a_stub_follows_its_module(project, refactoring, stub):
    files = {"lib.py": "def old(a=1): return a\n", "lib.pyi": "def old(a: int = ...) -> int: ...\n"}
    assert project(files).refactor(refactoring).text("lib.pyi") == stub


def test_a_fixture_is_renamed_in_the_tests_that_ask_for_it(project):
    files = {
        "conftest.py": "import pytest\n@pytest.fixture\ndef db(): return 1\n",
        "test_a.py": "def test_a(db):\n    assert db\n",
    }
    done = project(files).refactor(change("rename", "conftest.py:db", "store"))
    assert done.text("test_a.py") == "def test_a(store):\n    assert store\n"


def test_syntax_newer_than_the_running_python_is_kept(project):
    lib = "type Pair[T] = tuple[T, T]\ndef old[T](x: T) -> Pair[T]:\n    return old(x)\n"
    assert project({"lib.py": lib}).refactor(RENAME).text("lib.py") == lib.replace("old", "new")


def test_the_first_step_leaves_the_users_to_later_steps(project):
    root = project(SHOP | {"user.py": "from shop.till import total\ntotal([])\n"}).root
    plan = first_step(root, [change("rename", "shop/till.py:total", "amount")])
    assert plan.targets == ["shop/__init__.py", "shop/till.py"]


def test_the_first_step_of_several_renames_adapts_the_providers_to_each_other(project):
    root = project({"lib.py": LIB, "other.py": "from lib import old\ndef first():\n    return old()\n"}).root
    plan = first_step(root, [RENAME, change("rename", "other.py:first", "second")])
    assert b"old" not in outcome(plan, folder_reader(root))["other.py"].content


def test_a_patch_target_follows_and_takes_effect_at_every_step(project):
    main = "import lib\nfrom unittest import mock\nwith mock.patch('lib.old', lambda: 2):\n    print(lib.caller())"
    done = project({"lib.py": LIB + "def caller(): return old()", "main.py": main}).refactor(RENAME)
    assert "'lib.new'" in done.text("main.py")


def test_one_rename_can_free_a_name_for_another(project):
    files = {"lib.py": "a = 1\nb = 2\n", "main.py": "import lib\nprint(lib.a, lib.b)"}
    done = project(files).refactor(change("rename", "lib.py:a", "b"), change("rename", "lib.py:b", "c"))
    assert done.text("lib.py") == "b = 1\nc = 2\n"
