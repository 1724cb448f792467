"""References that are written as strings, or stand in notebooks, examples and documents."""

import json
import textwrap

import pytest

from tests.support.refactorings import change

FIELDS = {
    "slots": """
        class Box:
            __slots__ = ("size", "other")
            __match_args__ = ("size",)
            def __init__(self): self.size = 1
        print(Box().size)
        """,
    "dataclass": """
        import dataclasses
        @dataclasses.dataclass
        class Box:
            size: int
            @classmethod
            def empty(cls): return cls(size=0)
        def grown(box): return dataclasses.replace(box, size=box.size + 1)
        print(grown(Box.empty()).size)
        """,
    "named tuple": """
        from typing import NamedTuple
        class Box(NamedTuple):
            size: int
        print(Box(size=1)._replace(size=2).size)
        """,
    "typed dict": """
        from typing import TypedDict
        class Box(TypedDict):
            size: int
        def make() -> list[Box]: return [{"size": 1}, Box(size=2)]
        def read(box: Box): return box["size"], box.get("size"), "size" in box
        one: Box = {"size": 3}
        def loose(box): return box["size"]
        print([read(box) for box in make()], read({"size": 4}), loose(one))
        """,
    "validators": """
        def field_validator(*names): return lambda function: function
        class Box:
            size: int = 0
            @field_validator("other", "size")
            def check(cls, value): return value
        """,
}


@pytest.mark.parametrize("kind", FIELDS)
def test_a_field_is_renamed_wherever_it_is_named(project, kind):
    done = project({"main.py": FIELDS[kind]}).refactor(change("rename", "main.py:Box.size", "width"))
    assert done.after["main.py"] == done.before["main.py"].replace(b"size", b"width")


def test_an_attrs_field_is_renamed_in_its_validator(project):
    lib = """
        import attrs
        @attrs.define
        class Box:
            size: int = attrs.field()
            @size.validator
            def check(self, attribute, value): pass
        attrs.evolve(Box(size=1), size=2)
        """
    assert "size" not in project({"lib.py": lib}).refactor(change("rename", "lib.py:Box.size", "width")).text("lib.py")


def test_a_key_of_an_unknown_mapping_is_listed_and_left(project):
    done = project({"main.py": FIELDS["typed dict"], "other.py": 'def f(row): return row["size"]\n'})
    assert done.refactor(change("rename", "main.py:Box.size", "width")).notice("UNCERTAIN_USE").endswith("other.py:1")


@pytest.mark.parametrize("names", ['"txt, txt_size"', '["txt", "txt_size"]', 'argnames=("txt", "txt_size")'])
def test_a_parametrized_argument_is_renamed_in_its_mark(project, names):
    test = (
        f"import pytest\n@pytest.mark.parametrize({names}, argvalues=[('txt', 3)])\ndef test_a(txt, txt_size): pass\n"
    )
    done = project({"test_a.py": test}).refactor(change("rename", "test_a.py:test_a:txt", "word"))
    assert done.text("test_a.py") == test.replace('"txt,', '"word,').replace('"txt"', '"word"').replace(
        "(txt,", "(word,"
    )


def test_an_indirect_fixture_and_an_entry_point_follow(project):
    files = {
        "conftest.py": "import pytest\n@pytest.fixture\ndef old(request): return 1\n",
        "test_a.py": "import pytest\n@pytest.mark.parametrize('old', [1], indirect=['old'])\ndef test_a(old): pass\n",
        "tool.py": "def old(): pass\n",
        "pyproject.toml": '[project.scripts]\nold = "tool:old"\n',
    }
    done = project(files).refactor(change("rename", "conftest.py:old", "new"), change("rename", "tool.py:old", "new"))
    assert "old" not in done.text("test_a.py")
    assert done.text("pyproject.toml").endswith('old = "tool:new"\n')


def notebook(*cells, newline="\n"):
    listed = [{"cell_type": kind, "metadata": {"source": "x"}, "source": source} for kind, source in cells]
    return (
        (json.dumps({"cells": listed, "nbformat": 4}, indent=1, ensure_ascii=False) + "\n")
        .replace("\n", newline)
        .encode()
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("refactoring", "imports", "name"),
    [
        (change("rename", "lib.py:old", "new"), "from lib import new\n", "new"),
        (change("move", "lib.py:old", "other.py"), "from other import old\n", "old"),
    ],
)
def test_a_notebook_follows_and_keeps_its_layout(project, refactoring, imports, name, newline):
    def cells(first, used):
        code = [("code", ["%matplotlib inline\n", first, "!ls"]), ("code", f'print("é")\n{used}()'), ("code", [])]
        return notebook(("markdown", ["The old way"]), *code, ("code", ["%%bash\n", "echo ("]), newline=newline)

    done = project({"lib.py": "def old(): pass\n", "a.ipynb": cells("from lib import old\n", "old")})
    assert done.refactor(refactoring).after["a.ipynb"] == cells(imports, name)


@pytest.mark.parametrize(("target", "old"), [("lib.py:make", "make"), ("lib.py:Cart.total", "total")])
def test_doctests_follow(project, target, old):
    files = {
        "lib.py": """
            class Cart:
                def total(self):
                    \"\"\"
                    >>> for cart in [make()]:
                    ...     cart.total()
                    \"\"\"
            def make(): return Cart()
            """,
        "guide.rst": ">>> import lib\n>>> from lib import make\n>>> lib.make().total(), make\n",
    }
    done = project(files).refactor(change("rename", target, "fresh"))
    assert done.after == {path: data.replace(old.encode(), b"fresh") for path, data in done.before.items()}


GUIDE = """
    Call `{0}([1])`, ``shop.stats.{0}`` or :func:`~stats.{0}`, but not `numpy.mean`. We mean it.

    .. autofunction:: {0}

    ```python
    from shop.stats import {0}
    print({0}(prices))  # the mean price
    ```

    Like this::

        {0}(prices)
    """


@pytest.mark.parametrize("docs", [True, False])
def test_documents_follow_when_asked_but_not_the_changelog(project, docs):
    guide = textwrap.dedent(GUIDE).lstrip()
    files = {"shop/stats.py": "def mean(xs): pass\n", "guide.md": guide.format("mean"), "CHANGES.md": "Added `mean`.\n"}
    done = project(files).refactor(change("rename", "shop/stats.py:mean", "average", docs=docs))
    assert done.text("guide.md") == guide.format("average" if docs else "mean")
    assert "CHANGES.md:1" in done.notice("MENTION_LEFT")


def test_a_name_with_two_owners_changes_in_documents_only_after_its_class(project):
    lib = "class Cart:\n    def total(self): pass\nclass Bill:\n    def total(self): pass\n"
    done = project({"lib.py": lib, "a.md": "`Cart.total`, `Bill.total`, `total`"})
    done.refactor(change("rename", "lib.py:Cart.total", "sum", docs=True))
    assert done.text("a.md") == "`Cart.sum`, `Bill.total`, `total`"


def test_a_moved_module_is_respelled_in_documents(project):
    done = project({"shop/stats.py": "def mean(): pass\n", "a.md": "`shop.stats.mean` in `shop/stats.py`"})
    done.refactor(change("rename", "shop/stats.py", "shop/maths.py", docs=True))
    assert done.text("a.md") == "`shop.maths.mean` in `shop/maths.py`"


@pytest.mark.parametrize(
    "use",
    [
        '"size" in self.__dict__',
        'self.__dict__["size"]',
        'self.__dict__.pop("size", None)',
        '"size" not in vars(self)',
        "self.__dict__.update(size=2), self.size",
        'vars(self).update({"size": 2}), self.size',
    ],
)
def test_a_member_is_renamed_as_a_key_of_its_objects_namespace(project, use):
    main = f"""
        from functools import cached_property
        class Box:
            @cached_property
            def size(self): return 1
            def cached(self): return {use}
        class Other:
            def cached(self): return self.__dict__.get("size"), {{"size": 2}}["size"]
        box = Box()
        print(box.size, box.cached())
        """
    done = project({"main.py": main}).refactor(change("rename", "main.py:Box.size", "width"))
    assert use.replace("size", "width") in done.text("main.py")
    assert done.text("main.py").count('"size"') == 3


def test_a_key_of_an_unknown_objects_namespace_is_listed_and_left(project):
    files = {"lib.py": "class Box:\n    def size(self): pass\n", "other.py": 'def f(x): return x.__dict__["size"]\n'}
    done = project(files).refactor(change("rename", "lib.py:Box.size", "width"))
    assert done.notice("UNCERTAIN_USE").endswith("other.py:1")


def test_a_key_follows_where_a_base_class_looks_it_up(project):
    main = """
        from functools import cached_property
        class Base:
            def is_cached(self): return "size" in self.__dict__
        class Box(Base):
            @cached_property
            def size(self): return 1
        box = Box()
        print(box.size, box.is_cached())
        """
    done = project({"main.py": main}).refactor(change("rename", "main.py:Box.size", "width"))
    assert done.run() == "1 True\n"


def test_the_data_behind_a_property_keeps_its_key(project):
    main = """
        class Box:
            def __init__(self, data): self.__dict__.update(data)
            @property
            def size(self): return self.__dict__.get("size")
            @size.setter
            def size(self, value): self.__dict__["size"] = value
        print(Box({"size": 3}).size, "size" in vars(Box))
        """
    done = project({"main.py": main}).refactor(change("rename", "main.py:Box.size", "width"))
    assert done.run() == "3 True\n"


def test_a_key_of_a_copy_of_the_namespace_is_listed_and_left(project):
    lib = """
        class Box:
            def __init__(self, data): self.size = data["size"]
            def __getstate__(self):
                state = self.__dict__.copy()
                state.pop("size", None)
                return state
            def has_it(self): return "size" in vars(self).keys()
        """
    done = project({"lib.py": lib, "main.py": ""}).refactor(change("rename", "lib.py:Box.size", "width"))
    assert done.notice("UNCERTAIN_USE").endswith("in a __dict__, and were left: lib.py:5,7")
