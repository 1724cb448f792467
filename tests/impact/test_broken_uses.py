"""What a change breaks without changing the definition that is concerned."""

import pytest

from tests.support.breaks import compare, named, sites

LIB = """
    import abc, dataclasses, functools
    def mean(xs, *, weights=None): ...
    def twisted(function): return function
    @twisted
    def wrapped(a): ...
    @dataclasses.dataclass
    class Box:
        size: int
        def open(self, how): ...
    class Pair(typing.NamedTuple("Pair", [("left", int)])): ...
    class Proxy:
        def __getattr__(self, name): return sys.modules[name]
    class Store(abc.ABC):
        @abc.abstractmethod
        def read(self): ...
    """
FILES = {"p/__init__.py": "", "p/lib.py": LIB, "p/lazy.py": "def __getattr__(name): ...\n", "p/use.py": ""}
FILES["p/attached.py"] = "import lazy_loader\n__getattr__, __dir__, __all__ = lazy_loader.attach(__name__)\n"


def after_adding(tmp_path, code, before=""):
    files = FILES | {"p/use.py": f"from p.lib import *\n{before}"}
    return compare(tmp_path, files, {"p/use.py": f"from p.lib import *\n{code}\n{before}"})


@pytest.mark.parametrize(
    ("code", "detail"),
    [
        ("mean([], 1)", "the call `mean(_, _)` does not fit `mean(xs, weights=)`"),
        ("mean([], weight=1)", "does not fit"),
        ("Box()", "does not fit `Box(size)`"),
        ("Box(1).open()", "does not fit `Box.open(how)`"),
        ("Store()", "`Store` cannot be instantiated while `read` is abstract"),
        ("from p.lib import median", "p/lib.py has no `median`"),
        ("from . import lib; lib.median()", "p/lib.py has no `median`"),
        ("from p.stats import median", "p/__init__.py has no `stats`"),
    ],
)
def test_a_new_use_that_cannot_work_is_a_break(tmp_path, code, detail):
    report = after_adding(tmp_path, code)
    (change,) = report.breaking_changes
    assert f"A new use of {change.entity} cannot work." in [warning.message for warning in report.warnings]
    assert (change.type, sites(change)) == ("BROKEN_USE", ["p/use.py:2"])
    assert detail in change.detail


@pytest.mark.parametrize(
    "code",
    [
        "mean(*[], **{}); Box(size=1).open(1); Box.open(Box(1), 1)",
        "wrapped()",
        "Pair(left=1)",
        "from p.lazy import anything",
        "from p.attached import anything",
        "from p import _speedups, lib",
        "try:\n    from p.lib import median\nexcept ImportError:\n    pass",
        "with pytest.raises(TypeError):\n    mean()",
    ],
)
def test_a_use_that_may_work_or_is_meant_to_fail_is_none(tmp_path, code):
    assert after_adding(tmp_path, code).breaking_changes == []


def test_a_use_that_was_wrong_before_is_not_blamed_on_the_change(tmp_path):
    assert after_adding(tmp_path, "X = 1", before="mean()").breaking_changes == []


@pytest.mark.parametrize(("heir", "breaks"), [("", True), ("    def wipe(self): ...\n", False)])
def test_a_new_abstract_method_breaks_a_subclass_that_lacks_it(tmp_path, heir, breaks):
    memory = "from p.lib import Store\nclass Memory(Store):\n    def read(self): ...\n"
    grown = LIB + "    @abc.abstractmethod\n        def wipe(self): ...\n"
    report = compare(tmp_path, FILES | {"p/use.py": memory}, {"p/lib.py": grown, "p/use.py": memory + heir})
    assert [sites(change) for change in report.breaking_changes] == [["p/use.py:2"]] * breaks


SCRIPTS = {
    "a.ts": "export class Cart {}\nexport interface Line {}\n",
    "index.ts": 'export { Cart, Line } from "./a";\n',
    "use.ts": 'import { Cart } from "./index";\nnew Cart();\n',
}


@pytest.mark.parametrize(
    "index",
    ['export type { Cart, Line } from "./a";', 'import type { Cart, Line } from "./a";\nexport { Cart, Line };'],
)
def test_a_value_that_is_exported_as_a_type_is_gone(tmp_path, index):
    changes = compare(tmp_path, SCRIPTS, {"index.ts": index}).breaking_changes
    assert (named(changes), sites(changes[0])) == (["REMOVED index.ts Cart"], ["use.ts:2"])


def test_a_script_cannot_import_what_is_not_exported(tmp_path):
    changes = compare(tmp_path, SCRIPTS, {"new.ts": 'import { Basket } from "./index";\n'}).breaking_changes
    assert named(changes) == ["BROKEN_USE new.ts Basket"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "no uses found here"),
        ({"use.py": "def f(x): x.total()\n"}, "1 possible use"),
        ({"cart.html": "{{ cart.total }}"}, "uses unknown: cart.html names it, and Volks cannot read that file"),
    ],
)
def test_uses_are_described_as_surely_as_they_are_known(tmp_path, files, words):
    before = files | {"lib.py": "class Cart:\n    def total(self): ...\n"}
    (change,) = compare(tmp_path, before, "class Cart: ...\n").breaking_changes
    assert change.uses_in_words() == words


@pytest.mark.parametrize(
    ("old", "new", "unharmed", "harmed"),
    [
        ("    size = 1", "    @property\n    def size(self): ...", "print(Cart().size)", "Cart().size, _ = 2, 3"),
        ("    @staticmethod\n    def make(): ...", "    def make(self): ...", "Cart().make()", "Cart.make()"),
        ("    ...\nclass Bag: ...", "    ...\ndef Bag(): ...", "Bag()", "isinstance(1, Bag)"),
    ],
)
def test_a_use_that_goes_on_working_is_no_broken_call_site(tmp_path, old, new, unharmed, harmed):
    before = {"lib.py": f"class Cart:\n{old}\n", "use.py": f"from lib import *\n{unharmed}\n{harmed}\n"}
    (change,) = compare(tmp_path, before, f"class Cart:\n{new}\n").breaking_changes
    assert sites(change) == ["use.py:3"]


HOOKED = "class A:\n    def __init__(self, hook):\n        self.kept{} = hook\n    def hook(self): ...\n"
GENERIC = "{0} = typing.TypeVar('{0}')\ndef f(x: {0}) -> list[{0}]: ...\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def f() -> type[int] | type[str]: ...", "def f() -> type[int | str]: ..."),
        ("class A:\n    n: typing.ClassVar[int] = 1", "class A:\n    n: typing.Final[int] = 1"),
        (GENERIC.format("Value"), GENERIC.format("_T_co") + "_U = typing.TypeVar('_U')"),
        (HOOKED.format(""), HOOKED.format(": object").replace("= hook", "= hook or None")),
    ],
)
def test_another_way_to_write_the_same_type_is_no_break(tmp_path, old, new):
    assert compare(tmp_path, {"lib.py": old}, new).breaking_changes == []


def test_the_uses_of_a_module_that_is_loaded_by_name_are_unknown(tmp_path):
    manage = 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "p.settings")\n'
    before = {"p/__init__.py": "", "p/settings.py": "EMAIL_HOST = 1\n", "manage.py": manage}
    (change,) = compare(tmp_path, before, {"p/settings.py": ""}).breaking_changes
    assert change.uses_in_words().startswith("uses unknown: manage.py names its module")


def test_the_users_of_a_deleted_file_that_volks_does_not_read_are_unknown(tmp_path):
    report = compare(tmp_path, {"tool.rb": "def run; end\n"}, {"tool.rb": None})
    assert "UNSUPPORTED" in [warning.code for warning in report.warnings]
