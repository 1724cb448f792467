"""What the index says about definitions, exports and classes."""

import pytest

from orchestrator.index import Location, Parameter
from tests.support.codebases import indexed

SHAPES = """
    from typing import overload
    LIMIT: int = 3
    class Shape(Base, metaclass=Meta):
        "A figure.\\n\\nMore."
        sides: int
        def __init__(self):
            self._area = 0
        @property
        def area(self): ...
        @area.setter
        def area(self, value): ...
    @cache(size=2)
    async def draw(a, /, b: "é" = 1, *rest, c, **more) -> None:
        def inner(): ...
        class Local: ...
"""


def test_a_file_lists_its_definitions_but_not_what_is_local(tmp_path):
    symbols = indexed(tmp_path, {"a.py": SHAPES}).definitions("a.py")
    assert [(symbol.name, symbol.kind, symbol.public) for symbol in symbols] == [
        ("LIMIT", "variable", True),
        ("Shape", "class", True),
        ("Shape.sides", "attribute", True),
        ("Shape.__init__", "method", True),
        ("Shape._area", "attribute", False),
        ("Shape.area", "property", True),
        ("Shape.area", "property", True),
        ("draw", "function", True),
    ]
    assert (symbols[0].returns, symbols[0].value, symbols[2].value) == ("int", "3", None)
    assert (symbols[1].bases, symbols[1].summary) == (("Base",), "A figure.")


def test_a_function_has_its_whole_signature(tmp_path):
    (draw,) = indexed(tmp_path, {"a.py": SHAPES}).named("draw")
    assert (draw.start_line, draw.line, draw.end_line) == (12, 13, 15)
    assert (draw.is_async, draw.returns, draw.decorators) == (True, "None", ("cache(size=2)",))
    assert draw.parameters == (
        Parameter("a", "positional_only"),
        Parameter("b", "positional", "1", '"é"'),
        Parameter("rest", "var_positional"),
        Parameter("c", "keyword_only"),
        Parameter("more", "var_keyword"),
    )


def test_definitions_are_found_by_the_end_of_their_name(tmp_path):
    codebase = indexed(tmp_path, {"a.py": SHAPES, "b.py": "def area(): ..."})
    assert [symbol.path for symbol in codebase.named("area")] == ["a.py", "b.py"]
    assert [symbol.line for symbol in codebase.named("Shape.area")] == [9]
    assert codebase.named("ape.area") == []
    assert {"area", "draw"} <= set(codebase.names())


@pytest.mark.parametrize(
    ("path", "source", "names"),
    [
        ("p/m.py", "import os\nfrom p.a import f\nfrom p.a import g as g\nX = _y = 1", {"g", "X"}),
        ("p/__init__.py", "import os\nfrom p.a import f", {"f"}),
        ("p/__init__.py", "from p.a import *", {"f", "g"}),
        ("p/__init__.py", "from os import path\n__all__ = ['path', 'a', 'gone']\nX = 1", {"path", "a"}),
        ("p/m.py", "__all__ = ['X']\n__all__ += ['Y']\n__all__.append('_z')\nX = Y = _z = W = 1", {"X", "Y", "_z"}),
    ],
)
def test_a_module_exports_what_it_offers_on_purpose(tmp_path, path, source, names):
    assert indexed(tmp_path, {"p/a.py": "def f(): ...\ndef g(): ...", path: source}).exports(path).keys() == names


FAMILY = {
    "p/__init__.py": "from p.base import Base as Root",
    "p/base.py": "class Base:\n    def run(self): ...\n    def stop(self): ...",
    "p/base.pyi": "class Base:\n    def run(self) -> None: ...",
    "p/kinds.py": """
        from p import Root
        class Left(Root): ...
        class Right(Root):
            def run(self): ...
        class Both(Left, Right): ...
        class Mixin:
            def run(self): ...
        class Mixed(Mixin, Left): ...
        class Stranger:
            def run(self): ...
    """,
}


def test_a_dotted_name_resolves_through_reexports_and_bases(tmp_path):
    codebase = indexed(tmp_path, FAMILY)
    assert codebase.resolve("p.Root.run") == Location("p/base.py", "Base.run")
    assert codebase.resolve("Both.run", within="p/kinds.py") == Location("p/kinds.py", "Right.run")
    assert codebase.resolve("p.kinds") == Location("p/kinds.py")
    assert {codebase.resolve(name) for name in ("p.gone", "p.Root.gone", "os.path", "", "p..x", "p ()")} == {None}


def test_a_class_knows_its_relatives(tmp_path):
    codebase = indexed(tmp_path, FAMILY)
    assert [symbol.name for symbol in codebase.ancestors("p/kinds.py", "Both")] == ["Left", "Right", "Base"]
    assert {symbol.name for symbol in codebase.members("p/kinds.py", "Both").values()} == {"Right.run", "Base.stop"}
    assert [symbol.name for symbol in codebase.subclasses("p/kinds.py", "Left")] == ["Both", "Mixed"]


def test_overrides_include_mixins_and_stubs_but_no_stranger(tmp_path):
    family = indexed(tmp_path, FAMILY).overrides("p/kinds.py", "Right.run")
    assert {symbol[:2] for symbol in family} == {
        ("p/base.py", "Base.run"),
        ("p/base.pyi", "Base.run"),
        ("p/kinds.py", "Mixin.run"),
    }
