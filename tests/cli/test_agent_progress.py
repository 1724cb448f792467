"""A coding agent's activity and waits, as the terminal shows them."""

import io
import os
import signal
import subprocess

import pytest
from rich.console import Console

from bus import CXPMessage
from tests.support.command import in_background, started_by_this_test, volks_json
from tests.support.parts import program
from tests.support.processes import eventually
from tests.support.repos import git
from tests.support.team import coder_script, run_intent
from volks.cli.render import progress
from volks.protocol.tasks import TaskActivity

AGENT = """
    import json
    if agent != "U:Cd":
        sys.exit()
    if "An earlier attempt at this task did not finish" in prompt:
        Path("a.py").write_text(Path("a.py").read_text() + "SECOND = 2\\n")
        print(json.dumps({"type": "result", "result": "Both are there", "usage": {}, "total_cost_usd": 0.5}))
        sys.exit()
    print("Reading the code", flush=True)
    while not Path(__file__).with_name("seen").exists():
        time.sleep(0.05)
    Path("a.py").write_text("FIRST = 1\\n")
    sys.exit("Usage limit reached. Try again in 25 seconds.")
"""


@pytest.mark.slow
def test_activity_and_a_limit_show_and_the_wait_outlives_a_kill(make_repo, tmp_path, monkeypatch):
    program("redis-server")
    monkeypatch.chdir(repo := make_repo({"a.py": ""}))
    arguments = ("run", "Add two constants to a.py", "--in-process", "--coder-command", coder_script(tmp_path, AGENT))
    with in_background(*arguments, stderr=subprocess.PIPE) as process:
        assert any("Reading the code" in line for line in process.stderr)
        (tmp_path / "seen").touch()
        assert any("waits until" in line for line in process.stderr)
        os.killpg(process.pid, signal.SIGKILL)
    eventually(lambda: not started_by_this_test(), 30)
    (waiting,) = volks_json("status")
    assert (waiting["tasks"][0]["status"], waiting["warnings"][-1]["code"]) == ("waiting", "LIMIT")
    run = volks_json("resume", waiting["run_id"])
    assert (run["tasks"][0]["attempts"], run["tasks"][0]["summary"], run["cost"]) == (1, "Both are there", 0.5)
    assert git(repo, "show", f"{run['branch']}:a.py") == "FIRST = 1\nSECOND = 2"


@pytest.mark.slow
async def test_a_wait_does_not_count_against_the_run_timeout(make_repo, tmp_path):
    (tmp_path / "seen").touch()
    settings = {"coder_command": coder_script(tmp_path, AGENT), "run_timeout": 22}
    run = await run_intent(make_repo({"a.py": ""}), "Add two constants to a.py", **settings)
    assert (run.status, run.tasks[0].summary) == ("succeeded", "Both are there")


def test_a_terminal_shows_the_latest_activity_under_its_task(monkeypatch):
    screen = io.StringIO()
    monkeypatch.setattr(progress, "console", lambda **_: Console(file=screen, force_terminal=True, width=100))
    payload = {"task_id": "T1", "task": {"description": "Fix total"}}
    order = CXPMessage(sender="U:PM", recipient="U:Cd", subject="task", payload=payload)
    with progress.Progress("run", 0) as shown:
        shown.add(order)
        for text in ("Read a.py", "Edit [b].py"):
            shown.add(TaskActivity(task_id="T1", text=text).following(order, "U:PM"))
    *_, task, activity = screen.getvalue().rpartition("quality")[0].splitlines()[:-1]
    assert ("T1 Fix total" in task, "T1 Edit [b].py" in activity) == (True, True)
