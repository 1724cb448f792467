import os
import shlex
import subprocess
import sys
import threading

import psutil
import pytest

from orchestrator.errors import InputError
from orchestrator.execution.commands import Command, run_command
from orchestrator.execution.output import MAX_OUTPUT_BYTES
from orchestrator.execution.preparation import Preparation
from orchestrator.testing.checkouts import for_commands
from tests.support.processes import eventually, is_alive, no_timeout_before_sleep, written_pid
from tests.support.repos import write_files

WITH_A_CHILD = "sh -c 'sleep 200 & echo $! > pid; sleep 100'"


def run(line, folder, timeout=60, stop=None, **more):
    return run_command(Command.parse(line), folder, os.environ, timeout=timeout, stop=stop or threading.Event(), **more)


def test_words_stay_text_and_leading_assignments_become_variables(tmp_path):
    finished = run("""A='b c' sh -c 'cat; echo "$A $0"; exit 3' '$(id)'""", tmp_path, stdin=b"in ")
    assert (finished.status, finished.output) == (3, "in b c $(id)\n")


@pytest.mark.parametrize(("line", "words"), [("a && b", "sh -c"), ("a 'b", "quotation"), ("A=1", "no program")])
def test_a_line_that_cannot_run_says_why(line, words):
    with pytest.raises(InputError, match=words):
        Command.parse(line)


def test_variables_that_are_set_through_env_are_the_commands_own():
    assert Command.parse("env PYTHONPATH=src pytest") == Command(("pytest",), {"PYTHONPATH": "src"})
    assert Command.parse("env -i A=b pytest").arguments[0] == "env"


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(InputError, match="Cannot start no-such-program"):
        run("no-such-program", tmp_path)


def test_endless_output_takes_no_disk_and_only_its_end_is_kept(tmp_path):
    finished = run("sh -c 'test -p /dev/stdout && yes some words | head -c 50000000; echo end'", tmp_path)
    assert finished.output.endswith("end\n")
    assert 0.99 * MAX_OUTPUT_BYTES < len(finished.output) <= MAX_OUTPUT_BYTES


def test_lines_are_passed_on_while_the_command_runs(tmp_path):
    lines = []

    def answer(line):
        lines.append(line)
        (tmp_path / "seen").touch()

    run("sh -c 'echo one; until test -e seen; do sleep 0.01; done; printf two'", tmp_path, on_line=answer)
    assert lines == ["one", "two"]


def test_a_timeout_ends_the_whole_process_group(tmp_path, monkeypatch):
    no_timeout_before_sleep(monkeypatch)
    assert run(WITH_A_CHILD, tmp_path, timeout=0.2).status is None
    eventually(lambda: not is_alive(written_pid(tmp_path / "pid")), 10)


def test_a_command_that_ends_leaves_no_background_process(tmp_path):
    assert run("sh -c 'sleep 100 & echo $! > pid'", tmp_path).status == 0
    eventually(lambda: not is_alive(written_pid(tmp_path / "pid")), 10)


def test_a_daemon_that_left_the_group_ends_with_the_command(tmp_path):
    script = "import subprocess; print(subprocess.Popen(['sleep', '100'], start_new_session=True).pid)"
    daemon = int(run(shlex.join([sys.executable, "-c", script]), tmp_path).output)
    eventually(lambda: not is_alive(daemon), 10)


def test_a_command_does_not_outlive_a_killed_worker(tmp_path):
    script = (
        "import os, pathlib, sys, threading, orchestrator.execution.commands as p\n"
        "p.run_command(p.Command.parse(sys.argv[1]), pathlib.Path(), os.environ, timeout=99, stop=threading.Event())"
    )
    with subprocess.Popen([sys.executable, "-c", script, WITH_A_CHILD], cwd=tmp_path) as worker:
        child = written_pid(tmp_path / "pid")
        eventually(lambda: len(psutil.Process(worker.pid).children()) == 2)
        worker.kill()
    eventually(lambda: not is_alive(child), 10)


def prepare(tmp_path, copy=(), link=(), setup=None):
    repo = write_files(tmp_path / "repo", {".env": "A=1", "node_modules/x.js": "", "tracked": ""})
    checkout = write_files(tmp_path / "checkout", {"tracked": ""})
    preparation = Preparation(repo, copy, link, setup and Command.parse(setup), os.environ, 60)
    for_commands(preparation, [], checkout).apply(checkout, threading.Event())
    return checkout


def test_a_checkout_gets_its_copies_and_links_before_the_setup_command(tmp_path):
    checkout = prepare(tmp_path, [".env"], ["node_modules"], "cp .env made")
    assert (checkout / "made").read_text() == "A=1"
    assert not (checkout / ".env").is_symlink()
    assert [entry.is_symlink() for entry in (checkout / "node_modules").iterdir()] == [True]


@pytest.mark.parametrize(
    ("given", "words"),
    [({"copy": ["../x"]}, "outside"), ({"link": ["tracked"]}, "tracked"), ({"setup": "false"}, "status 1")],
)
def test_a_preparation_that_fails_says_why(tmp_path, given, words):
    with pytest.raises(InputError, match=words):
        prepare(tmp_path, **given)
