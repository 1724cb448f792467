import pytest

from tests.support.breaks import compare, named, sites

BREAKING = [
    ("(a, b)", "(a)", "`b` is removed"),
    ("(a, *, b=1)", "(a)", "`b` is removed"),
    ("(a, b=1, **options)", "(a, **options)", "`b` is removed"),
    ("(a, b)", "(b, a)", "`a` moves from position 1 to 2"),
    ("(a, b=1)", "(a, c=0, b=1)", "`c` is inserted before `b`"),
    ("(a, *rest)", "(a, b=1, *rest)", "`b` takes the first variadic argument"),
    ("(a)", "(a, b)", "required parameter `b` is added"),
    ("(a)", "(a, *, b)", "required parameter `b` is added"),
    ("(a=1)", "(a)", "`a` becomes required"),
    ("(a, b)", "(a, *, b)", "`b` becomes keyword-only"),
    ("(a, b=1)", "(a, *rest, b=1)", "`b` becomes keyword-only"),
    ("(a)", "(a, /)", "`a` becomes positional-only"),
    ("(a)", "(b)", "`a` is renamed to `b`"),
    ("(a=1, **options)", "(b=1, **options)", "`a` is renamed to `b`"),
    ("(*rest)", "()", "`*rest` is removed"),
    ("(**options)", "()", "`**options` is removed"),
    ("() -> int", "() -> str", "return type changes from `int` to `str`"),
    ("() -> int", "() -> int | None", "return type"),
    ("() -> int", "() -> None", "return type"),
    ("() -> list[int]", "() -> list[str]", "return type"),
    ("() -> list[int]", "() -> Iterator[int]", "return type"),
    ("() -> tuple[int, int]", "() -> tuple[int, int, int]", "return type"),
]
COMPATIBLE = [
    ("(a)", "(a, b=1)"),
    ("(a)", "(a, *, b=1)"),
    ("(a)", "(a=1)"),
    ("(a=1)", "(a=2)"),
    ("(a, /)", "(b, /)"),
    ("(a, /)", "(a)"),
    ("(__a)", "(a, /)"),
    ("() -> t.ContextManager[int]", "() -> AbstractContextManager[int]"),
    ("(*, a, b)", "(b, a)"),
    ("(a, b)", "(*args, **kwargs)"),
    ("(*args, **kwargs)", "(*rest, **options)"),
    ("(a)", "(a: int) -> int"),
    ("() -> None", "() -> int"),
    ("() -> Optional[List[int]]", "() -> 'list[int] | None'"),
    ("() -> typing.Union[int, str]", "() -> str"),
    ("() -> Iterable[int]", "() -> list[int]"),
    ("() -> dict", "() -> dict[str, int]"),
    ("() -> str", "() -> Literal['a', 'b']"),
]


@pytest.mark.parametrize(("old", "new", "detail"), BREAKING)
def test_a_signature_that_refuses_or_misreads_an_old_call_breaks(tmp_path, old, new, detail):
    (change,) = compare(tmp_path, f"def f{old}: ...", f"def f{new}: ...").breaking_changes
    assert named([change]) == ["SIGNATURE_CHANGE lib.py f"]
    assert detail in change.detail
    assert change.migration


@pytest.mark.parametrize(("old", "new"), COMPATIBLE)
def test_a_signature_that_serves_every_old_call_is_compatible(tmp_path, old, new):
    assert compare(tmp_path, f"def f{old}: ...", f"def f{new}: ...").compatibility.is_compatible


@pytest.mark.parametrize(
    ("new", "broken_lines"),
    [
        ("def f(a, *, b=1)", [3]),
        ("def f(a, c=1)", [4]),
        ("def f(a, b)", [2]),
        ("def f(a, c=0, b=1)", [3]),
        ("def f(a)", [3, 4]),
        ("async def f(a, b=1)", [2, 3, 4, 5]),
    ],
)
def test_only_the_calls_that_break_are_listed(tmp_path, new, broken_lines):
    client = "from lib import f\nf(1)\nf(1, 2)\nf(1, b=2)\nf(*values)\n"
    report = compare(tmp_path, {"lib.py": "def f(a, b=1): ...", "client.py": client}, f"{new}: ...")
    assert sites(report.breaking_changes[0]) == [f"client.py:{line}" for line in broken_lines]


def test_a_receiver_passed_by_hand_is_not_an_argument(tmp_path):
    client = "from lib import A\nA.f(A(), 1)\nA().f(1)\nA().f(1, 2)\n"
    before = {"lib.py": "class A:\n def f(self, a, b=1): ...", "client.py": client}
    (change,) = compare(tmp_path, before, "class A:\n def f(self, a): ...").breaking_changes
    assert sites(change) == ["client.py:4"]
