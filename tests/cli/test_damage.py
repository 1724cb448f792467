"""Every file of a waiting run is torn in turn, and every command that reads a run is tried on it."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from bus import BusError
from orchestrator.errors import VolksError
from tests.support.repos import commit_all, write_files
from volks.cli import app

READERS = (["status"], ["log"], ["log", "--dead"], ["diff"], ["diff", "--patch"], ["correlate", "packet"])
DAMAGES = {"torn": lambda data: data[:-20], "zeroed": lambda data: bytes(len(data)), "deleted": None}


def command(*words):
    """Standard output and error; or else the message of an error that the command line would print."""
    result = CliRunner().invoke(app, list(words))
    if isinstance(result.exception, VolksError | BusError):
        return "", str(result.exception)
    assert isinstance(result.exception, SystemExit | None), (words, result.exc_info)
    assert result.exit_code != 2, result.stderr
    return result.stdout, result.stderr


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage")
    commit_all(write_files(folder / "repo", {"a.py": "def old():\n    pass\n", "b.py": "from a import old\n"}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOLKS_HOME", str(folder / "home"))
        command("run", "Rename old to new", "--repo", str(folder / "repo"), "--in-process")
    (run,) = folder.glob("home/runs/*")
    return run


@pytest.fixture
def run(original, volks_home):
    return shutil.copytree(original, volks_home / "runs" / original.name)


def damage(run, name, how):
    state = json.loads((run / "state.json").read_text())
    file = run / (f"blobs/{state['assessment'][name]}" if name in state["assessment"] else name)
    if DAMAGES[how]:
        file.write_bytes(DAMAGES[how](file.read_bytes()))
    else:
        file.unlink()
    return file


@pytest.mark.parametrize(
    ("name", "how"),
    [
        *(("log.jsonl", "torn"), ("log.jsonl", "zeroed"), ("state.json", "torn")),
        *(("report", "torn"), ("changes", "zeroed"), ("draft", "deleted")),
    ],
)
def test_what_is_whole_is_read_the_rest_is_named_and_the_run_can_be_cancelled(run, name, how):
    file = damage(run, name, how)
    for words in READERS:
        command(*words, run.name)
    warnings = json.loads(command("status", run.name, "--json")[0])["warnings"]
    assert any(f"{file} is damaged" in warning["message"] for warning in warnings)
    assert json.loads(command("cancel", run.name, "--json")[0])["status"] == "cancelled"


@pytest.mark.slow
def test_a_torn_log_keeps_its_whole_lines_and_the_run_goes_on(run):
    lines = len(command("log", run.name, "--json")[0].splitlines())
    damage(run, "log.jsonl", "torn")
    printed, said = command("log", run.name, "--json")
    assert (len(printed.splitlines()), "1 line cannot be read" in said) == (lines - 1, True)
    assert json.loads(command("approve", run.name, "--json")[0])["status"] == "succeeded"


def test_a_run_whose_state_is_damaged_still_shows_what_it_waits_for(run):
    before = json.loads(command("status", run.name, "--json")[0])
    damage(run, "state.json", "torn")
    after = json.loads(command("status", run.name, "--json")[0])
    assert (after["status"], after["hold"], after["holds"]) == ("blocked", before["hold"], 1)


def test_a_state_without_a_version_is_damaged_and_not_newer(run):
    (run / "state.json").write_text("{}")
    assert "state.json is damaged" in command("status", run.name)[0]


def test_a_copy_of_a_runs_folder_does_not_hide_the_runs(run):
    shutil.copytree(run, run.with_name(f"{run.name} copy"))
    assert [each["run_id"] for each in json.loads(command("status", "--json")[0])] == [run.name]


@pytest.mark.parametrize("name", ["draft", "state.json"])
def test_a_run_whose_draft_or_state_is_damaged_is_not_approved(run, name):
    damage(run, name, "torn")
    assert "cannot go on; cancel it" in command("approve", run.name, "--json")[1]


def test_a_run_whose_launch_is_damaged_is_named_in_the_list_and_can_be_removed(run):
    damage(run, "launch.json", "torn")
    assert f"volks clean {run.name}" in command("status")[1]
    command("clean", run.name, "--yes")
    assert not run.exists()
