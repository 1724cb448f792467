"""Changes of signature, and replacements, from the words to the edited calls."""

import re

import pytest

from orchestrator.changes.rehearsal import refusal
from orchestrator.errors import ChangeError
from orchestrator.impact import ImpactAnalyzer


def carried_out(project, intent, files):
    done = project(files)
    report = ImpactAnalyzer(done.root).analyze_intent(intent)
    assert report.refactorings, report.unsure
    return done.refactor(*report.refactorings)


REQUIRED = "Add a required parameter c to f, and pass 9 at every call"


@pytest.mark.parametrize(
    ("intent", "before", "after"),
    [
        (REQUIRED, "a: 1 | a=1", "a, c: 1, 9 | c=9, a=1"),
        (REQUIRED, ": ", "c: 9"),
        (REQUIRED, "a, b=0: 1 | 1, 2 | (1), b=2", "a, c, b=0: 1, 9 | 1, 9, 2 | (1), 9, b=2"),
        (REQUIRED, "*a: 1, 2", "*a, c: 1, 2, c=9"),
        (REQUIRED, "a: x for x in 'a' | f(f(1))", "a, c: (x for x in 'a'), 9 | f(f(1, 9), 9), 9"),
        ("add a keyword-only argument c to f, passing 'x, y'", "a, **k: 1", "a, *, c, **k: 1, c='x, y'"),
        ("Add a parameter `c=None` to f", "a: 1", "a, c=None: 1"),
        ("Add a c parameter to f that defaults to -1.5", "a: 1", "a, c=-1.5: 1"),
        ("add a c=False param to f", "a: 1", "a, c=False: 1"),
        ("Make b and c in f keyword-only", "a, b, c: 1, 2, 3", "a, *, b, c: 1, b=2, c=3"),
        ("Remove the b parameter of f", "a, b, c=0: 1, 2, 3 | 1, b=2", "a, c=0: 1, 3 | 1"),
        ("Remove the b parameter of f", "a, *, b: lambda x, y: 0, b=2", "a: lambda x, y: 0"),
        ("Remove the b parameter of f", "a, b: \n 1,  # one\n 2,  # two\n", "a: \n 1,  # one\n"),
        ("Swap the parameters a and b of f", "a, b: 1, 2 | 1, b=2", "b, a: 2, 1 | a=1, b=2"),
        ("Reorder the parameters of f to (c, a, b)", "a, b, c: 1, 2, 3", "c, a, b: 3, 1, 2"),
        ("Make b in f keyword-only", "a, b, c: 1, 2, 3", "a, c, *, b: 1, 3, b=2"),
        ("Make the parameters of f keyword-only", "a, /, b=0: 1 | 1, 2", "*, a, b=0: a=1 | a=1, b=2"),
    ],
)
def test_the_definition_and_every_call_change(project, intent, before, after):
    def files(text):
        parameters, _, calls = text.partition(": ")
        used = "".join(f"print(f({arguments}))\n" for arguments in calls.split(" | "))
        return {"lib.py": f"def f({parameters}): return 1\n", "main.py": f"from lib import f\n{used}"}

    done = carried_out(project, intent, files(before))
    assert {path: done.text(path) for path in done.after} == files(after)


def test_overrides_follow_and_pass_a_new_parameter_on(project):
    lib = """
        class A:
            def f(self, a): return a
        class B(A):
            def f(self, a): return super().f(a)
        def use(x): return x.f(1), A.f(x, 2)
        """
    done = carried_out(project, REQUIRED, {"lib.py": lib, "main.py": "from lib import *\nprint(use(B()))"})
    assert "def f(self, a, c): return super().f(a, c)" in done.text("lib.py")
    assert "x.f(1, 9), A.f(x, 2, 9)" in done.text("lib.py")


def test_a_new_option_goes_only_to_the_overrides_below_that_would_not_take_it(project):
    lib = """
        class A:
            def f(self): ...
        class B(A):
            def f(self): ...
        class C(B):
            def f(self): ...
        class D(B):
            def f(self, *args, **kwargs): return super().f(*args, **kwargs)
        """
    done = carried_out(project, "Add a parameter c=2 to B.f", {"lib.py": lib})
    parameters = re.findall(r"def f\((.*?)\)", done.text("lib.py"))
    assert parameters == [
        "self",
        "self, c=2",
        "self, c=2",
        "self, *args, **kwargs",
    ]


WIDER_OVERRIDE = {
    "lib.py": """
        class A:
            def f(self, a, salt=0): return a, salt
        class B(A):
            def f(self, a, age=0, salt=0): return a, age, salt
        def either(x): return x.f(1, 2)
        """,
    "main.py": "from lib import *\nprint(A().f(1, 2), B().f(1, 2), B().f(1, 2, 3))\n",
}


def test_a_call_is_rewritten_for_the_override_that_it_reaches(project):
    done = carried_out(project, "Make salt in A.f keyword-only", WIDER_OVERRIDE)
    assert "A().f(1, salt=2), B().f(1, 2), B().f(1, 2, salt=3)" in done.text("main.py")
    assert done.notice("UNCERTAIN_USE").endswith("lib.py:5")


def test_a_parameter_that_only_the_override_has_can_change(project):
    lib = "class A:\n    def f(self, a): return a\nclass B(A):\n    def f(self, a, age=0): return a, age\n"
    files = {"lib.py": lib, "main.py": "from lib import *\nprint(A().f(1), B().f(1, 2))\n"}
    assert "A().f(1), B().f(1, age=2)" in carried_out(project, "Make age in B.f keyword-only", files).text("main.py")


@pytest.mark.parametrize(
    ("intent", "to"),
    [
        ("make add_up private", "_add_up"),
        ("prefix add_up with an underscore", "_add_up"),
        ("_sum_of should be public", "sum_of"),
        ("drop the underscore from _sum_of", "sum_of"),
        ("make add_up public", None),
        ("make posts private", None),
        ("make is_shown private", None),
        ("make addUp private", None),
    ],
)
def test_private_and_public_are_a_rename_where_the_underscore_is_all_that_changes(project, intent, to):
    lib = "__all__ = ['is_shown']\ndef add_up(): ...\ndef _sum_of(): ...\ndef posts(): ...\ndef is_shown(): ...\n"
    root = project({"lib.py": lib, "a.ts": "export function addUp() {}\n"}).root
    assert [each.to for each in ImpactAnalyzer(root).analyze_intent(intent).refactorings] == ([to] if to else [])


def test_a_call_that_cannot_be_updated_is_listed(project):
    lib = "def f(a): pass\ndef g(xs): return f(*xs)\ndef h(xs): return map(f, xs)\n"
    assert carried_out(project, REQUIRED, {"lib.py": lib}).notice("UNTESTED_USE").endswith("lib.py:2,3")


@pytest.mark.parametrize(
    ("intent", "context"),
    [
        ("Remove the a parameter of f", {}),
        ("Add a required parameter c to f", {}),
        ("Add a parameter c to f with default 2, and round the result", {}),
        ("Add a parameter c=2 to f", {"has_agent": True}),
        ("Replace f with a_cache", {}),
        ("Change LIMIT to NO_LIMIT", {}),
        ("Change `f` to NamedTuple", {}),
        ("`f` should be thread_safe", {}),
    ],
)
def test_what_takes_judgement_is_left_to_an_agent(project, intent, context):
    root = project({"lib.py": "LIMIT = 1\ndef f(a): return a\n"}).root
    report = ImpactAnalyzer(root).analyze_intent(intent, context)
    assert (report.refactorings, report.unsure) == ([], None)


OLD_AND_NEW = {
    "old.py": "def add_up(xs): return sum(xs)\ndef other(): pass\n",
    "new.py": "def sum_of(xs, start=0): return sum(xs)\ndef pair_sum(a, b): pass\n",
    "main.py": "import old\nfrom old import add_up, other\nprint(add_up([1]), old.add_up([2]))\nother()\n",
}


@pytest.mark.parametrize(
    "intent", ["Replace add_up with sum_of", "use sum_of instead of add_up", "Change all calls to add_up to sum_of"]
)
def test_the_uses_of_one_function_go_to_another(project, intent):
    done = carried_out(project, intent, OLD_AND_NEW)
    assert done.changed == {
        "main.py": b"from old import other\nfrom new import sum_of\nprint(sum_of([1]), sum_of([2]))\nother()\n"
    }


def test_a_replacement_of_another_shape_is_refused(project):
    with pytest.raises(ChangeError, match=r"the call at main\.py:3 does not fit"):
        carried_out(project, "Replace add_up with pair_sum", OLD_AND_NEW)


@pytest.mark.parametrize(
    "intent",
    ["Rename `get_*` to `fetch_*`", "rename all get_* functions to fetch_*", "change the get_ prefix to fetch_"],
)
def test_a_pattern_renames_what_matches_in_its_place(project, intent):
    files = {"a.py": "def get_x(): return get_y()\ndef get_y(): pass\ndef get(): pass\n", "b.py": "def get_z(): pass\n"}
    done = carried_out(project, f"{intent} in a.py", files)
    assert done.changed == {"a.py": b"def fetch_x(): return fetch_y()\ndef fetch_y(): pass\ndef get(): pass\n"}


@pytest.mark.parametrize(
    "intent",
    [
        "add_up should really be called total_of",
        "s/add_up/total_of/g",
        "change add_up to total_of",
        "replace all occurrences of add_up with total_of",
        "add_up is a bad name, call it total_of",
        "total_of would be a better name for add_up",
        "a better name for add_up is total_of",
        "How about renaming add_up to total_of?",
        "I'd rather add_up was called total_of",
        "can add_up be renamed to total_of?",
        "add_up is a typo, should be total_of",
        "rename add_up total_of",
        "add_up needs a better name: total_of",
        "let's call add_up total_of",
        "sed -i 's/add_up/total_of/g'",
        "The name add_up is misleading. Rename it to total_of (it's clearer), and fix whatever breaks",
        "I want add_up renamed to total_of, including the docs",
    ],
)
def test_a_rename_is_read_as_people_type_it(project, intent):
    (found,) = ImpactAnalyzer(project(OLD_AND_NEW).root).analyze_intent(intent).refactorings
    assert (found.kind, found.target.symbol, found.to, found.docs) == ("rename", "add_up", "total_of", "docs" in intent)


@pytest.mark.parametrize(
    ("intent", "why"),
    [
        ("Rename add_up to print", "in use at main.py:3"),
        ("Remove add_up", "still used"),
        ("Rename add_up to fresh", None),
    ],
)
def test_a_report_has_no_plan_that_a_run_would_refuse(project, intent, why):
    report = ImpactAnalyzer(project(OLD_AND_NEW).root, refusal=refusal).analyze_intent(intent)
    assert bool(report.plan.tasks) == (why is None)
    assert [why in each.message for each in report.warnings if each.code == "REFUSED"] == [True] * bool(why)


@pytest.mark.parametrize(
    ("intent", "is_split"),
    [
        ("Rename add_up to total_of and make it round to cents, with halves going up", True),
        ("Rename add_up to total_of. Also it should raise TypeError for None.", True),
        ("Rename add_up to total_of. It should only apply to old.py.", False),
        ("Add a discount, then rename add_up to total_of", True),
        ("Rename add_up to total_of, except in the tests", False),
        ("Add a discount and rename add_up to total_of, but only in old.py", False),
        ("Rename add_up to total_of and add a discount.\nOnly where that is safe.", False),
        ("Remove pair_sum and add its logic to sum_of", False),
    ],
)
def test_a_mixed_request_has_an_exact_part_unless_the_rest_may_limit_it(project, intent, is_split):
    report = ImpactAnalyzer(project(OLD_AND_NEW).root).analyze_intent(intent)
    assert (report.refactorings, [each.to for each in report.exact_part]) == ([], ["total_of"] * is_split)
    assert ("EXACT_PART" in [each.code for each in report.warnings]) == is_split


@pytest.mark.parametrize(
    ("intent", "arguments", "is_listed"),
    [
        ("Swap the parameters a and b of f", "next(xs), next(xs)", True),
        ("Remove the b parameter of f", "1, b=next(xs)", True),
        ("Swap the parameters a and b of f", "1, next(xs)", False),
        (REQUIRED, "next(xs), next(xs)", False),
    ],
)
def test_an_argument_whose_effect_is_dropped_or_moved_is_listed(project, intent, arguments, is_listed):
    done = carried_out(project, intent, {"lib.py": f"def f(a, b): return a\ndef g(xs): return f({arguments})\n"})
    assert done.notice("UNCERTAIN_USE").endswith("lib.py:2") == is_listed


def test_a_positional_only_parameter_is_never_passed_by_name(project):
    with pytest.raises(ChangeError, match=r"main\.py:2 would have to name a"):
        carried_out(project, "Swap the parameters a and b of f", {"main.py": "def f(a=1, b=2, /): pass\nf(5)\n"})


def test_an_override_that_forwards_everything_gets_a_required_parameter_that_way(project):
    main = """
        class A:
            def f(self, a): return a
        class B(A):
            def f(self, *args, **kwargs): return super().f(*args, **kwargs)
        print(A().f(1), B().f(2))
        """
    assert "A().f(1, 9), B().f(2, 9)" in carried_out(project, REQUIRED, {"main.py": main}).text("main.py")


OLD, NEW = "def add_up(x): return x\n", "def sum_of(x): return x\n"
HIDING = "def g(sum_of): return add_up(sum_of)\n"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"a.py": OLD + NEW + HIDING}, "sum_of is already in use at a.py:3"),
        ({"a.py": OLD + NEW, "b.py": f"from a import add_up, sum_of\n{HIDING}"}, "sum_of is already in use at b.py:2"),
        ({"a.py": f"{OLD}X = add_up(1)\n{NEW}"}, "sum_of is not defined yet at a.py:2"),
    ],
)
def test_a_replacement_that_a_use_could_not_reach_is_refused(project, files, why):
    with pytest.raises(ChangeError, match=why):
        carried_out(project, "Replace add_up with sum_of", files)


def test_what_the_replacement_calls_keeps_the_old_function(project):
    main = f"{OLD}def helper(x): return add_up(x)\ndef sum_of(x): return helper(x)\nprint(add_up(1))\n"
    done = carried_out(project, "Replace add_up with sum_of", {"main.py": main})
    assert done.text("main.py") == main.replace("print(add_up", "print(sum_of")
    assert done.notice("UNCERTAIN_USE").endswith("main.py:2")


def test_a_module_moves_into_a_folder_whose_parent_begins_with_the_same_letters(project):
    done = carried_out(project, "Move util.py into core", {"core_app/core/a.py": "", "util.py": "X = 1\n"})
    assert done.text("core_app/core/util.py") == "X = 1\n"
