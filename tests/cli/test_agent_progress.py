"""A coding agent's activity and waits, as the terminal shows them."""

import asyncio
import io
import os
import signal
import subprocess

import pytest
from rich.console import Console

from bus import CXPMessage
from tests.support.bus_messages import emptied
from tests.support.command import in_background, started_by_this_test, volks_json
from tests.support.parts import program
from tests.support.processes import eventually
from tests.support.redis import eventually as eventually_async
from tests.support.repos import git
from tests.support.team import coder_script, working_team
from volks.cli.render import progress
from volks.client.sending import tell_manager
from volks.config.settings import TEAM
from volks.pm import backlog
from volks.protocol.messages import Deadline
from volks.protocol.tasks import LimitOver, TaskActivity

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
async def test_a_wait_does_not_count_against_the_run_timeout(make_repo, tmp_path, monkeypatch):
    monkeypatch.setattr(backlog, "_SHORTEST_EXTENSION", 600)  # So that a slow machine meets no second deadline.
    (tmp_path / "seen").touch()
    coder = coder_script(tmp_path, AGENT.replace("25 seconds", "900 seconds"))
    async with working_team(make_repo({"a.py": ""}), coder_command=coder, run_timeout=7200) as broker:
        bus, run_id = broker._bus, await broker.submit("Add two constants to a.py")

        async def only_waits():
            is_waiting = "waiting" in [task.status for task in (await broker.status(run_id)).tasks]
            return is_waiting and (await bus.activity(run_id, TEAM)).pending == 2  # The deadline, and the wait's end.

        await eventually_async(only_waits, 120)
        with_a_second_left = Deadline(clock=1, worked=(await bus.activity(run_id, TEAM)).worked + 1 - 7200)
        await asyncio.sleep(2)
        await tell_manager(bus, run_id, with_a_second_left)
        await emptied(bus, "U:PM")
        await tell_manager(bus, run_id, LimitOver(task_id="T1"))
        run = await broker.wait(run_id)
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
