import json
import os
import pty
import re
import shutil
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from tests.support.command import VOLKS, in_background, started_by_this_test, volks, volks_json
from tests.support.parts import missing, program
from tests.support.processes import eventually, written_pid
from tests.support.repos import git
from tests.support.team import coder_script
from volks.config.settings import load_settings

RENAME = ("run", "Rename the function old to new", "--in-process")


@pytest.fixture
def repo(make_repo, monkeypatch):
    root = make_repo({"a.py": "def old():\n    return 1\n", "b.py": "from a import old\n"})
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def stalling(repo, tmp_path):
    """A run whose coder, the first time, writes its pid and stalls."""
    program("redis-server")
    body = f"""
    mark = Path("{tmp_path}/pid")
    if not mark.exists():
        mark.write_text(str(os.getpid()))
        time.sleep(200)
    if "a.py" in files:
        Path("a.py").write_text("def old():\\n    return 2\\n")
    """
    return ("run", "Make old in a.py return 2", "--coder-command", coder_script(tmp_path, body), "--json")


@pytest.mark.parametrize(
    ("arguments", "variables", "words"),
    [
        (["run", "  "], {}, "Intent text is required"),
        (["run", "x", "--repo", "absent"], {}, "does not exist"),
        (["run", "x", "--repo", ".."], {}, "not a git repository"),
        (["run", "x"], {"VOLKS_REDIS_URL": "unix://:hunter2@/absent/redis.sock"}, "Redis"),
        (["run", "x", "--test-command", "a | b"], {}, "without a shell"),
        (["run", "x"], {"VOLKS_MODEL": "gpt"}, "openai:NAME"),
        (["status", "absent"], {}, "no run absent"),
        (["log", "../x"], {}, "not a run id"),
        (["submit", "x"], {}, "volks up"),
    ],
)
def test_bad_input_gets_one_clear_line(repo, volks_home, arguments, variables, words):
    done = volks(*arguments, env=os.environ | variables)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout, words in line, "hunter2" in line) == (2, "", True, False)
    assert not (volks_home / "runs").exists()


@pytest.mark.parametrize("with_redis", [True, False])
def test_a_waiting_run_is_shown_and_approved_later_with_no_server(repo, tmp_path, monkeypatch, with_redis):
    if with_redis:
        program("redis-server")
    else:
        (tmp_path / "git").symlink_to(shutil.which("git"))
        monkeypatch.setenv("PATH", str(tmp_path))
    run = volks_json(*RENAME, status=3)
    assert ("NO_REDIS" in [warning["code"] for warning in run["warnings"]]) != with_redis
    assert started_by_this_test() == []

    monkeypatch.chdir(tmp_path)
    assert f"approve {run['run_id']} --deprecate" in volks("status", run["run_id"]).stdout
    assert "def new():" in volks("diff", run["run_id"][:4]).stdout
    done = volks("approve", run["run_id"])
    assert done.returncode == 0
    assert f"merge volks/{run['run_id']}" in done.stdout
    assert git(repo, "show", f"volks/{run['run_id']}:b.py") == "from a import new"
    assert " unverified " in volks("status").stdout
    escalations = volks_json("log", run["run_id"], "--escalations")
    assert [message["subject"] for message in escalations] == ["scope_review", "approval_required"]
    assert "not waiting" in volks("approve", run["run_id"]).stderr


def test_on_a_terminal_a_breaking_change_is_asked_about_there_and_then(repo):
    keyboard, terminal = pty.openpty()
    with in_background(*RENAME, stdin=terminal, stderr=terminal) as process:
        screen = b""
        while b"[y/N]" not in screen:
            screen += os.read(keyboard, 4096)
        assert (b"is renamed" in screen, b"ERR-007" in screen) == (True, False)
        os.write(keyboard, b"y\n")
        os.close(terminal)
        with suppress(OSError):
            while os.read(keyboard, 4096):
                pass
        assert process.wait() == 0
    os.close(keyboard)
    assert b"architect" in screen


def test_the_reason_for_waiting_is_said_once(repo):
    (repo / "b.py").write_text("def old(): ...")
    shown = volks(*RENAME, "--include-uncommitted", "--target", "absent.py::old").stdout
    assert (shown.count("could be"), shown.count("is not in the repository")) == (1, 1)


def test_two_runs_at_once_both_work_and_are_listed_newest_first(repo):
    arguments = (*RENAME, "--allow-breaking", "--json")
    with in_background(*arguments) as first, in_background(*arguments) as second:
        runs = [json.loads(process.communicate()[0]) for process in (first, second)]
    assert [run["status"] for run in runs] == ["succeeded", "succeeded"]
    newest_first = sorted(runs, key=lambda run: run["created_at"], reverse=True)
    assert [run["run_id"] for run in volks_json("status")] == [run["run_id"] for run in newest_first]


def test_a_killed_run_is_resumed_by_its_id_alone(stalling, tmp_path, volks_home):
    with in_background(*stalling, "--in-process") as process:
        written_pid(tmp_path / "pid")
        os.killpg(process.pid, signal.SIGKILL)
    eventually(lambda: not started_by_this_test(), 30)
    [listed] = volks_json("status")
    assert listed["warnings"][-1]["code"] == "INTERRUPTED"
    assert volks_json("resume", listed["run_id"])["status"] == "succeeded"
    assert [message["subject"] for message in volks_json("log", listed["run_id"])].count("scope_review") == 1
    assert list((volks_home / "work").iterdir()) == []


def test_a_run_is_cancelled_from_another_terminal(stalling, tmp_path):
    with in_background(*stalling, "--in-process") as process:
        written_pid(tmp_path / "pid")
        assert volks_json("cancel", volks_json("status")[0]["run_id"])["status"] == "cancelled"
        assert process.wait() == 1
    assert started_by_this_test() == []


def test_ctrl_c_cancels_a_run_on_ray_and_leaves_nothing(stalling, tmp_path, volks_home):
    with in_background(*stalling, stderr=subprocess.PIPE) as process:
        written_pid(tmp_path / "pid")
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate()
    assert (process.returncode, "Traceback" in errors) == (130, False)
    eventually(lambda: not started_by_this_test(), 2)
    assert volks_json("status")[0]["status"] == "cancelled"
    assert list((volks_home / "work").iterdir()) == []


@pytest.mark.slow
def test_a_killed_actor_is_restarted_and_its_task_done_again(stalling, tmp_path, monkeypatch):
    monkeypatch.setenv("VOLKS_RECLAIM_AFTER", "3")
    monkeypatch.setenv("VOLKS_REPLICAS", '{"U:Cd": 1}')
    with in_background(*stalling) as process:
        psutil.Process(written_pid(tmp_path / "pid")).parent().kill()
        run = json.loads(process.communicate()[0])
    assert (run["status"], run["runtime"], run["tasks"][0]["attempts"]) == ("succeeded", "ray", 2)


def test_a_task_that_kills_its_worker_every_time_ends_in_the_dead_letters(repo, tmp_path, monkeypatch):
    for name, value in {"RECLAIM_AFTER": "3", "ATTEMPTS": "2", "SLOTS": "1"}.items():
        monkeypatch.setenv(f"VOLKS_{name}", value)
    killer = coder_script(tmp_path, "os.kill(os.getppid(), 9)")
    run = volks_json("run", "Make old in a.py return 2", "--coder-command", killer, status=1)
    [letter] = volks_json("log", run["run_id"], "--dead")
    assert (letter["inbox"], "consumer died" in run["reason"]) == ("U:Cd", True)


@pytest.mark.parametrize("size", ["8k", "160k"])
def test_a_full_disk_gives_a_clear_error_and_harms_nothing(repo, volks_home, size):
    if subprocess.run([program("unshare"), "--mount", "true"], capture_output=True).returncode:
        missing("the right to mount a small disk")
    on_a_small_disk = f'mount -t tmpfs -o size={size} tmpfs "$VOLKS_HOME" && exec "$@"'
    done = volks(*RENAME, "--allow-breaking", program=["unshare", "--mount", "sh", "-c", on_a_small_disk, "sh", VOLKS])
    assert done.returncode in (1, 2)
    assert re.search("space|disk", done.stdout + done.stderr.splitlines()[-1], re.IGNORECASE)
    assert "Traceback" not in done.stderr
    assert [git(repo, *command.split()) for command in ("fsck", "status -s", "branch")] == ["", "", "* main"]


def test_init_writes_a_file_that_loads_and_never_replaces_one_unasked(repo):
    volks_json("init")
    assert str(repo) not in (repo / "volks.toml").read_text()
    assert load_settings(repo).max_tasks == 16
    assert volks("init").returncode == 2


def test_a_run_of_a_newer_format_is_refused_untouched(repo, volks_home):
    run = volks_json(*RENAME, status=3)
    state = volks_home / "runs" / run["run_id"] / "state.json"
    state.write_text(newer := json.dumps(json.loads(state.read_text()) | {"version": 2}))
    for command in ("status", "approve", "cancel"):
        assert "upgrade Volks" in volks(command, run["run_id"]).stderr
    assert state.read_text() == newer
