"""Writes stored.tar.xz: a repository and a `VOLKS_HOME` as the release left them, and what it printed about them.

Needs redis-server 7.0, whose files every later Redis reads. Run it as record_surface.py is run:

    RELEASE/.venv/bin/python tests/release/record_stored.py
"""

import json
import os
import re
import shutil
import signal
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

from record_surface import HERE, use_the_release

use_the_release()

from orchestrator.graph import KGDesignStore, open_graph  # noqa: E402
from tests.release.project import CODER, FILES, FREE_POSTAGE, RECORDED_IN, RENAME  # noqa: E402
from tests.support.command import in_background, started_by_this_test, volks_json  # noqa: E402
from tests.support.evidence import analysis_of  # noqa: E402
from tests.support.processes import eventually, written_pid  # noqa: E402
from tests.support.repos import commit_all, git, write_files  # noqa: E402

ROOT = Path(RECORDED_IN)
# A run's deadline is stored as a date, which must not pass while these runs are in use.
CENTURY = 100 * 365 * 86_400


def make_repository():
    repo = write_files(ROOT / "shop", FILES | {"tools/coder.py": CODER})
    git(repo, "init", "-q", "-b", "main", "--template=")
    git(repo, "config", "user.name", "Ada")
    git(repo, "config", "user.email", "ada@example.com")
    commit_all(repo)
    os.chdir(repo)
    volks_json("init")
    settings = Path("volks.toml").read_text()
    for name, value in {
        "test_command": "python3 -S -m unittest",
        "coder_command": "python3 -S tools/coder.py",
        "run_timeout": CENTURY,
        "protected": ["tools/"],
    }.items():
        settings = re.sub(rf"(?m)^(# )?{name} = .*$", f"{name} = {json.dumps(value)}", settings)
    Path("volks.toml").write_text(settings)
    commit_all(repo, "Set Volks up")


def finished_run():
    run_id = volks_json("run", RENAME, "--in-process", "--allow-breaking")["run_id"]
    analysis = analysis_of(volks_json("correlate", "packet", run_id))
    volks_json("correlate", "store", run_id, "-", input=json.dumps(analysis))
    volks_json("correlate", "review", run_id, "--confirm", "a")
    volks_json("correlate", "review", run_id, "--reject", "b", "--note", "It repeats the first")
    return run_id


@contextmanager
def killed_while_coding(*arguments):
    """Gives the command's process, and a function that waits until its coder is at work."""
    pid_file = ROOT / "coder.pid"
    with in_background(*arguments, env=os.environ | {"CODER_PID_FILE": str(pid_file)}) as process:
        yield process, lambda: written_pid(pid_file)
    os.kill(written_pid(pid_file), signal.SIGKILL)
    pid_file.unlink()
    eventually(lambda: not started_by_this_test())


def interrupted_run():
    with killed_while_coding("run", FREE_POSTAGE, "--in-process") as (_, until_coding):
        until_coding()
    return volks_json("status")[0]["run_id"]


def served_runs():
    with killed_while_coding("up", "--in-process", "--json") as (service, until_coding):
        service.stdout.readline()
        waiting = volks_json("run", RENAME, status=3)["run_id"]
        unfinished = volks_json("submit", FREE_POSTAGE)["run_id"]
        until_coding()
    return {"served, waiting": waiting, "served, unfinished": unfinished}


def printed_about(runs):
    commands = [("correlate", "review", runs["finished"])]
    for name in ("finished", "waiting refactoring", "waiting coded change"):
        commands += [(command, runs[name]) for command in ("status", "log", "diff")]
    return {" ".join(command): volks_json(*command) for command in commands}


def pack():
    # The checkout of the service that was killed, in a folder named after this machine.
    shutil.rmtree(ROOT / "home/work")
    private = [sys.base_prefix, str(Path(sys.prefix).parent), str(HERE.parents[1])]
    with tarfile.open(HERE / "stored.tar.xz", "w:xz") as archive:
        for path in sorted(ROOT.rglob("*")):
            if path.is_file() and (leaks := [text for text in private if text.encode() in path.read_bytes()]):
                sys.exit(f"{path} holds {leaks}")
            if not path.is_socket():
                archive.add(path, path.relative_to(ROOT), recursive=False, filter=without_owner)


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    ROOT.mkdir()
    os.environ |= {"VOLKS_HOME": str(ROOT / "home"), "LOGNAME": "ada"}
    make_repository()
    runs = {
        "finished": finished_run(),
        "waiting refactoring": volks_json("run", RENAME, "--in-process", status=3)["run_id"],
        "waiting coded change": volks_json("run", FREE_POSTAGE, "--in-process", "--review", status=3)["run_id"],
        "interrupted": interrupted_run(),
        **served_runs(),
    }
    graph = open_graph()
    design = [item._asdict() for item in KGDesignStore(graph, "shop").items()]
    graph.close()
    record = {"runs": runs, "printed": printed_about(runs), "design": design}
    (ROOT / "record.json").write_text(json.dumps(record, indent=1))
    pack()
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
