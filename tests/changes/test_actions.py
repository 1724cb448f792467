import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from orchestrator.changes.actions import (
    Action,
    ActionPlan,
    File,
    Write,
    YamlEdit,
    estimate_impact,
    folder_reader,
    outcome,
)
from orchestrator.changes.yaml import Append
from orchestrator.errors import ChangeError


def action(name, kind="EDIT_FILE", target="a.txt", after=(), content=b"new"):
    operation = None if kind == "DELETE_FILE" else Write(content=content)
    return Action(id=name, type=kind, target=target, operation=operation, dependencies=list(after))


def test_an_action_runs_after_its_dependencies_and_otherwise_in_the_order_given():
    plan = ActionPlan(actions=[action("page", after=["data"]), action("data"), action("last")])
    assert [each.id for each in plan.actions] == ["data", "page", "last"]


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([action("a", after=["ghost"])], "depends on ghost"),
        ([action("a", after=["b"]), action("b", after=["a"]), action("c")], "a -> b -> a"),
        ([action("a"), action("a")], "Two actions"),
    ],
)
def test_a_plan_that_cannot_be_ordered_names_the_culprits(actions, message):
    with pytest.raises(ChangeError, match=message):
        ActionPlan(actions=actions)


def test_actions_on_one_file_compose():
    append = Action(id="2", type="EDIT_YAML", target="d.yml", operation=YamlEdit(steps=[Append(value="b")]))
    plan = ActionPlan(actions=[action("1", "CREATE_FILE", "d.yml", content=b"- a  # kept\n"), append])
    assert outcome(plan, {}.get) == {"d.yml": File(b"- a  # kept\n- b\n")}
    assert ActionPlan.model_validate_json(plan.model_dump_json()) == plan


@pytest.mark.parametrize(
    ("kind", "files"), [("CREATE_FILE", {"a.txt": File(b"")}), ("EDIT_FILE", {}), ("DELETE_FILE", {})]
)
def test_an_action_that_does_not_fit_the_file_is_refused(kind, files):
    with pytest.raises(ChangeError, match=r"a\.txt"):
        outcome(ActionPlan(actions=[action("1", kind)]), files.get)


def test_an_operation_must_fit_its_type():
    with pytest.raises(ValidationError):
        Action(id="1", type="EDIT_FILE", target="a")


def test_an_edit_keeps_the_executable_bit():
    read = {"run": File(b"old", executable=True)}.get
    assert outcome(ActionPlan.from_files({"run": b"new"}, read), read) == {"run": File(b"new", executable=True)}


trees = st.dictionaries(st.sampled_from("abcd"), st.builds(File, st.binary(max_size=4), st.booleans()))


@given(trees, trees)
def test_a_plan_between_any_two_trees_survives_json_and_gives_the_second(before, after):
    plan = ActionPlan.from_files(dict.fromkeys(before) | after, before.get)
    received = ActionPlan.model_validate(plan.model_dump(mode="json"))
    assert received.id == plan.id
    assert {path: file for path, file in (before | outcome(received, before.get)).items() if file} == after


@pytest.mark.parametrize(
    ("actions", "total", "risk", "risky"),
    [
        ([action("1"), action("2")], 1, "low", []),
        ([action("1", target="my_config.yml")], 1, "low", []),
        ([action("1", target="Gemfile.lock")], 1, "high", ["Gemfile.lock"]),
        ([action("1", "DELETE_FILE", "Gemfile")], 1, "high", ["Gemfile"]),
        ([action(name, target=name) for name in "abcdef"], 6, "medium", []),
    ],
)
def test_impact_counts_files_not_actions(actions, total, risk, risky):
    impact = estimate_impact(actions)
    assert (impact.total_changes, impact.risk, impact.high_risk_files) == (total, risk, risky)


@pytest.mark.parametrize("path", ["../outside", "link/outside", "folder"])
def test_a_folder_reader_does_not_take_an_unreadable_path_for_a_new_file(tmp_path, path):
    (tmp_path / "repo/folder").mkdir(parents=True)
    (tmp_path / "repo/link").symlink_to(tmp_path)
    with pytest.raises(ChangeError):
        folder_reader(tmp_path / "repo")(path)
