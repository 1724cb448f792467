"""What the index knows of a value from the code around it."""

import pytest

from tests.support.codebases import indexed

LIB = """
    class Cart:
        def total(self): ...
    class Shelf:
        def __call__(self) -> Cart: ...
        def __getitem__(self, key) -> Cart: ...
        def __iter__(self):
            yield Cart()
        def __getattr__(self, name) -> Cart: ...
    class Big(Cart):
        def total(self): ...
    """


def certainty(tmp_path, body):
    code = "import copy, dataclasses\nfrom lib import *\ndef f(x, shelf: Shelf, carts: dict[str, Cart]):\n"
    codebase = indexed(
        tmp_path, {"lib.py": LIB, "use.py": code + "".join(f"    {line}\n" for line in body.split("\n"))}
    )
    return [use.certainty for use in codebase.uses("lib.py", "Cart.total") if use.path == "use.py"]


@pytest.mark.parametrize(
    "body",
    [
        "if isinstance(x, Cart):\n    x.total()",
        "if not isinstance(x, Cart):\n    return\nfor _ in 'ab':\n    x.total()",
        "assert isinstance(x, Cart)\nx.total()",
        "return isinstance(x, Cart) and x.total()",
        "return x.total() if isinstance(x, Cart) else 0",
        "return [y.total() for y in x if isinstance(y, Cart)]",
        "shelf().total()",
        "shelf[0].total()",
        "shelf.anything.total()",
        "next(iter(shelf)).total()",
        "for _, cart in carts.items():\n    cart.total()",
        "for _, cart in enumerate(shelf):\n    cart.total()",
        "{'a': Cart()}['a'].total()",
        "dataclasses.replace(copy.copy(Cart()), a=1).total()",
    ],
)
def test_a_receiver_is_resolved(tmp_path, body):
    assert certainty(tmp_path, body) == ["certain"]


@pytest.mark.parametrize(
    "body",
    [
        "if isinstance(x, Cart):\n    pass\nx.total()",
        "if not isinstance(x, Cart):\n    x.total()",
        "if isinstance(x, Cart) or shelf:\n    x.total()",
        "if isinstance(x, Cart):\n    x = x.next\n    x.total()",
        "assert isinstance(x, Cart)\nwhile x:\n    x.total()\n    x = x.next",
    ],
)
def test_a_check_says_nothing_where_it_need_not_hold(tmp_path, body):
    assert certainty(tmp_path, body) == ["possible"]


def test_calling_an_instance_uses_its_call_method_and_a_call_of_the_base_may_use_an_override(tmp_path):
    codebase = indexed(tmp_path, {"lib.py": LIB, "use.py": "from lib import *\nshelf = Shelf()\nshelf().total()\n"})
    assert [(use.path, use.line) for use in codebase.uses("lib.py", "Shelf.__call__")] == [("use.py", 3)]
    assert [(use.line, use.certainty) for use in codebase.uses_through_bases("lib.py", "Big.total")] == [
        (3, "possible")
    ]
