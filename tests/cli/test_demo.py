import json
import re
import site
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.support.command import started_by_this_test, volks, volks_json
from tests.support.parts import program
from tests.support.processes import eventually
from tests.support.repos import write_files

PROJECT = Path(__file__).parents[2]
ADDRESS = re.compile(r'inet_addr\("([^"]+)"|inet_pton\(AF_INET6, "([^"]+)"')
LOOPBACK = {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def install_wheel(folder):
    """A new environment that has the wheel, and borrows only the dependencies from this one."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=PROJECT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    install = ["--python", folder / "env/bin/python", "install", "-q", "--no-deps", "--no-index", *folder.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    [packages] = folder.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return folder / "env/bin/volks"


def test_the_demo_runs_from_a_wheel_among_decoy_packages_and_stays_on_this_machine(tmp_path, monkeypatch, volks_home):
    program("redis-server")
    decoys = {f"{name}/__init__.py": "raise SystemExit('decoy')" for name in ("bus", "prompts", "orchestrator")}
    monkeypatch.chdir(write_files(tmp_path / "elsewhere", decoys))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", '{"runtime_env": {"env_vars": {"FOR": "another cluster"}}}')
    calls = "trace=connect,bind,sendto,sendmsg,sendmmsg"
    traced = [program("strace"), "-f", "--seccomp-bpf", "-qq", "-s0", "-e", calls, "-o", tmp_path / "trace"]

    run = volks_json("demo", program=[*traced, install_wheel(tmp_path)])

    assert (run["status"], run["verified"], run["runtime"]) == ("succeeded", True, "ray")
    eventually(lambda: not started_by_this_test(), 2)
    reached = [line for line in (tmp_path / "trace").read_text().splitlines() if " bind(" not in line]
    addresses = {first or second for line in reached for first, second in ADDRESS.findall(line)}
    assert "127.0.0.1" in "".join(addresses)
    assert addresses <= LOOPBACK
    sent_together = Counter(
        each["causation_id"] for each in volks_json("log", run["run_id"]) if each["subject"] == "task"
    )
    assert max(sent_together.values()) >= 3
    assert "U:BA -> U:PM scope_review" in volks("log", run["run_id"], "--escalations").stdout
    lines = (volks_home / "runs" / run["run_id"] / "volks.log").read_text().splitlines()
    assert {json.loads(line)["run_id"] for line in lines} == {run["run_id"]}
