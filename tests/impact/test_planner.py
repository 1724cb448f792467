from graphlib import TopologicalSorter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.impact import ImpactAnalyzer, ImpactScope, ParallelPlanner
from tests.support.repos import write_files
from tests.support.shop import SHOP, codes, steps


@pytest.fixture
def plan(tmp_path):
    def analyze(intent, files=SHOP, **context):
        return ImpactAnalyzer(write_files(tmp_path / "repo", files)).analyze_intent(intent, context)

    return analyze


def assert_sound(plan, to_edit, max_tasks):
    """Acyclic, within the cap, covering `to_edit`, and tasks that share a file are ordered."""
    waits = {
        task.task_id: {before for after, before in plan.dependencies if after == task.task_id} for task in plan.tasks
    }
    earlier = {}
    for task_id in TopologicalSorter(waits).static_order():
        earlier[task_id] = waits[task_id].union(*(earlier[before] for before in waits[task_id]))
    for one, other in combinations(plan.tasks, 2):
        if set(one.target_files) & set(other.target_files):
            assert one.task_id in earlier[other.task_id] or other.task_id in earlier[one.task_id]
    assert {path for task in plan.tasks for path in task.target_files} == set(to_edit)
    assert plan.total_tasks == len(plan.tasks) <= max_tasks
    assert 1 <= plan.estimated_speedup <= plan.total_tasks
    assert (plan.sequential_reason is not None) == (len(plan.critical_path) == plan.total_tasks)


def test_a_rename_adds_migrates_in_parallel_and_removes(plan):
    report = plan("Rename add_tax to with_tax")
    providers = ["shop/prices.py", "shop/__init__.py"]
    assert steps(report) == [
        ("U:Ar", "add", providers),
        ("U:Cd", "migrate", ["shop/cart.py"]),
        ("U:Cd", "migrate", ["shop/invoice.py"]),
        ("U:Qa", "migrate", ["tests/test_prices.py"]),
        ("U:Ar", "remove", providers),
    ]
    assert "shop/checkout.py" in report.scope.affected_files
    assert report.plan.critical_path == ["T1", "T2", "T5"]
    assert report.plan.estimated_speedup == 7 / 5
    assert len(report.plan.checkpoints) == 3


def test_a_deprecating_rename_removes_nothing_and_breaks_nobody(plan):
    report = plan("Rename add_tax to with_tax", deprecate=True)
    assert [step for _, step, _ in steps(report)] == ["add", "migrate", "migrate", "migrate"]
    assert report.compatibility.is_compatible


def test_a_private_name_needs_no_architect(plan):
    assert {agent for agent, _, _ in steps(plan("Rename _round_cents to _to_cents"))} == {"U:Cd"}


def test_a_parameter_rename_skips_callers_that_pass_it_by_position(plan):
    report = plan("Rename the rate parameter of add_tax to tax")
    assert [files for _, step, files in steps(report) if step == "migrate"] == [["shop/invoice.py"]]


def test_a_sequential_plan_says_why(plan):
    report = plan("Remove forgotten")
    assert steps(report) == [("U:Cd", "remove", ["shop/prices.py"])]
    assert report.plan.sequential_reason == "There is only one file to edit"
    assert "ERR-008" in codes(report)


def test_untested_code_gets_a_warning_and_a_new_test_file(plan):
    report = plan("Round the result of total", {"till.py": "def total(prices):\n    return sum(prices)\n"})
    assert steps(report) == [("U:Cd", None, ["till.py"]), ("U:Qa", None, ["tests/test_till.py"])]
    assert "ERR-012" in codes(report)


def test_three_hundred_callers_make_balanced_batches(plan):
    callers = {f"caller{n}.py": "from core import run\n" for n in range(300)}
    report = plan("Rename run to go", {"core.py": "def run(): pass\n", **callers})
    sizes = [len(files) for _, step, files in steps(report) if step == "migrate"]
    assert (report.plan.total_tasks, sum(sizes), max(sizes) - min(sizes)) == (16, 300, 1)
    assert report.plan.estimated_speedup > 10


def test_a_change_of_behaviour_gets_one_coder_and_one_tester(plan):
    report = plan("Round the result of add_tax in prices.py to two decimals")
    assert steps(report) == [("U:Cd", None, ["shop/prices.py"]), ("U:Qa", None, ["tests/test_prices.py"])]
    assert report.plan.tasks[0].description == "Round the result of add_tax in prices.py to two decimals"
    assert report.plan.dependencies == [("T2", "T1")]


def test_a_one_file_project_gets_one_coder_who_owns_that_file(plan):
    files = {"till.py": "def total(prices): ...\n", "test_till.py": "from till import total\ndef test(): total([])\n"}
    report = plan("Round the result of total in till.py to two decimals", files)
    assert steps(report) == [("U:Cd", None, ["till.py"]), ("U:Qa", None, ["test_till.py"])]


def test_a_request_for_tests_needs_no_coder(plan):
    assert steps(plan("Add unit tests for add_tax")) == [("U:Qa", None, ["tests/test_prices.py"])]


def test_the_architect_settles_an_interface_that_parallel_tasks_share(plan):
    assert steps(plan("Add support for discount codes to invoice.py and checkout.py"))[:3] == [
        ("U:Ar", None, ["shop/invoice.py"]),
        ("U:Cd", None, ["shop/invoice.py"]),
        ("U:Cd", None, ["shop/checkout.py"]),
    ]


def test_callers_get_tasks_when_the_interface_changes(plan):
    assert steps(plan("Add a required currency parameter to add_tax")) == [
        ("U:Ar", None, ["shop/prices.py"]),
        ("U:Cd", None, ["shop/cart.py"]),
        ("U:Cd", None, ["shop/invoice.py"]),
        ("U:Qa", None, ["tests/test_prices.py"]),
    ]


@pytest.mark.parametrize(
    "intent", ["Add discounts in shop/coupons.py", "Create coupons.py", "Add a new module called coupons for discounts"]
)
def test_a_task_can_own_files_that_do_not_exist_yet(plan, intent):
    assert steps(plan(intent)) == [("U:Cd", None, ["shop/coupons.py"]), ("U:Qa", None, ["tests/test_coupons.py"])]


def test_tasks_come_from_the_requirements_and_link_to_them(plan):
    requirements = [
        {"id": "R1", "description": "checkout.py refuses a negative amount"},
        {"id": "R2", "description": "cart.py refuses a negative price"},
        {"id": "R3", "description": "Errors are logged"},
    ]
    report = plan("Fix negative amounts in checkout.py", requirements=requirements)
    assert {task.target_files[0]: task.requirements for task in report.plan.tasks} == {
        "shop/checkout.py": ["R1", "R3"],
        "shop/cart.py": ["R2", "R3"],
        "tests/test_checkout.py": ["R1", "R2", "R3"],
    }


def test_a_new_project_is_planned_from_the_stories(plan):
    report = plan(
        "Build a command-line tool called tally",
        {"README.md": ""},
        project_type="cli",
        technology={"language": "Python 3.12"},
        user_stories=[
            {"id": "US-001", "description": "As a user I want to count words so that I know the length"},
            {"id": "US-002", "description": "As a user I want to export totals"},
        ],
        requirements=[{"id": "REQ-001-US1-001"}, {"id": "REQ-001-US2-001"}],
    )
    assert [(agent, files) for agent, _, files in steps(report)] == [
        ("U:Ar", ["pyproject.toml", "tally/__init__.py", "README.md"]),
        ("U:Cd", ["tally/count_words.py"]),
        ("U:Cd", ["tally/export_totals.py"]),
        ("U:Cd", ["tally/__main__.py"]),
        ("U:Qa", ["tests/test_count_words.py"]),
        ("U:Qa", ["tests/test_export_totals.py"]),
    ]
    assert next(task for task in report.plan.tasks if task.task_id == "T3").requirements == ["REQ-001-US2-001"]


@pytest.mark.parametrize(
    ("intent", "document"),
    [
        ("Write a spec for loyalty points", "docs/specs/loyalty-points.md"),
        ("req: totals in cents", "docs/specs/totals-cents.md"),
        ("New requirement: a gift card must expire after a year", "docs/specs/gift-cards.md"),
        ("Write a specification for refunds in docs/refunds.md", "docs/refunds.md"),
    ],
)
def test_a_spec_or_requirement_is_one_document_for_the_architect(plan, intent, document):
    assert steps(plan(intent)) == [("U:Ar", None, [document])]


def test_a_scope_alone_gives_independent_tasks_by_agent():
    scope = ImpactScope(
        affected_files=["a.py", "b.py", "user.py"], upstream_dependencies=["user.py"], test_files=["test_a.py"]
    )
    planner = ParallelPlanner()
    assert [task.target_files for task in planner.identify_independent_tasks(scope)] == [["a.py"], ["b.py"]]
    branches = planner.assign_agents(planner.create_plan(scope).tasks)
    assert [(branch.agent_type, len(branch.tasks)) for branch in branches] == [("U:Cd", 2), ("U:Qa", 1)]


FILES = st.sampled_from([f"m{n}.py" for n in range(30)])


@given(st.sets(FILES, min_size=1), st.lists(st.lists(FILES, min_size=2, max_size=4), max_size=5), st.integers(1, 20))
def test_any_scope_gives_a_sound_plan_that_keeps_cycles_whole(files, cycles, max_tasks):
    scope = ImpactScope(affected_files=sorted(files), test_files=["test_m.py"])
    plan = ParallelPlanner(max_tasks).create_plan(scope, cycles)
    assert_sound(plan, {*files, "test_m.py"}, max_tasks)
    for cycle in cycles:
        assert sum(bool(set(cycle) & set(task.target_files)) for task in plan.tasks) <= 1


NODES = st.integers(0, 9)


@settings(max_examples=30)
@given(
    imports=st.sets(st.tuples(NODES, NODES), max_size=14),
    users=st.sets(NODES),
    max_tasks=st.integers(1, 12),
    intent=st.sampled_from(["Rename work to toil", "Remove work", "Add a required size parameter to work"]),
)
def test_any_import_graph_gives_a_sound_plan(tmp_path_factory, imports, users, max_tasks, intent):
    names = [f"test_m{n}" if n > 6 else f"m{n}" for n in range(10)]
    files = {
        f"{name}.py": "".join(f"import {names[b]}\n" for a, b in imports if a == n) for n, name in enumerate(names)
    }
    files["m0.py"] += "def work(): pass\n"
    for n in {*users, 9} - {0}:
        files[f"{names[n]}.py"] += "import m0\ndef test_use(): m0.work()\n"
    root = write_files(tmp_path_factory.mktemp("graph"), files)
    report = ImpactAnalyzer(root).analyze_intent(intent, {"max_tasks": max_tasks})
    assert_sound(report.plan, {f"{names[n]}.py" for n in {0, 9, *users}}, max_tasks)
    for cycle in report.cycles:
        assert len({frozenset(t.target_files) for t in report.plan.tasks if set(cycle) & set(t.target_files)}) <= 1


def test_files_on_a_long_cycle_stay_together_though_each_is_on_a_shorter_one(tmp_path):
    files = {
        "a.py": "import a2, to_b\ndef work(): pass\n",
        "a2.py": "import a\n",
        "to_b.py": "import b\n",
        "b.py": "import b2, to_a\nto_a.a.work()\n",
        "b2.py": "import b\n",
        "to_a.py": "import a\n",
    }
    plan = ImpactAnalyzer(write_files(tmp_path, files)).analyze_intent("Rename work to toil").plan
    assert [task.target_files for task in plan.tasks] == [["a.py", "b.py"]]


def test_new_tests_go_to_the_file_that_is_named_after_the_code(tmp_path):
    files = {
        "gate.py": "def judge(): pass\n",
        "test_gate.py": "import gate\ndef test_it(): gate.judge()\n",
        "test_flow.py": "import gate\ndef test_it():\n" + "    gate.judge()\n" * 9,
    }
    plan = ImpactAnalyzer(write_files(tmp_path, files)).analyze_intent("Fix judge in gate.py").plan
    assert [task.target_files for task in plan.tasks] == [["gate.py"], ["test_gate.py"]]
