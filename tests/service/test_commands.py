import json
import os
import signal
import subprocess

from tests.support.command import in_background, started_by_this_test, volks, volks_json
from tests.support.parts import program
from tests.support.processes import eventually, written_pid
from tests.support.team import coder_script


def test_a_service_takes_runs_scales_and_drains_on_sigterm(make_repo, tmp_path, monkeypatch):
    program("redis-server")
    monkeypatch.chdir(make_repo({"a.py": "def _old():\n    return 1\n"}))
    body = f"""
    Path("{tmp_path}/pid").write_text(str(os.getpid()))
    while not Path("{tmp_path}/go").exists():
        time.sleep(0.05)
    if "a.py" in files:
        Path("a.py").write_text("def _old():\\n    return 2\\n")
    """
    up = ("up", "--in-process", "--coder-command", coder_script(tmp_path, body), "--json")
    with (tmp_path / "log").open("w") as log, in_background(*up, stderr=log) as service:
        service.stdout.readline()
        # Without --in-process, a team of its own would have run on Ray.
        assert volks_json("run", "Rename _old to _new")["runtime"] == "in-process"
        volks_json("scale", "u:cd=3")
        eventually(lambda: volks_json("scale")["U:Cd"]["consumers"] == 3)
        run_id = volks("submit", "Make _old in a.py return 2").stdout.strip()
        written_pid(tmp_path / "pid")
        service.send_signal(signal.SIGTERM)
        eventually(lambda: not volks_json("scale")["U:PM"]["consumers"])
        assert service.poll() is None
        (tmp_path / "go").touch()
        assert service.wait() == 0
    assert started_by_this_test() == []
    assert run_id in {json.loads(line).get("run_id") for line in (tmp_path / "log").read_text().splitlines()}

    with in_background(*up, stderr=subprocess.DEVNULL) as service:
        service.stdout.readline()
        assert volks_json("log", run_id, "--follow")[-1]["subject"] == "run_finished"
        run = volks_json("status", run_id)
    assert (run["status"], run["tasks"][0]["attempts"]) == ("succeeded", 1)


def test_doctor_names_what_is_wrong_and_how_to_mend_it_without_the_password(make_repo):
    wrong = {"VOLKS_REDIS_URL": "unix://:hunter2@/absent/redis.sock", "VOLKS_CODER_COMMAND": "no-such-agent"}
    wrong["VOLKS_FORMAT_COMMAND"] = "no-such-formatter"
    findings = volks_json("doctor", "--repo", make_repo({"a.py": ""}), status=2, env=os.environ | wrong)
    health = {finding["part"]: finding["health"] for finding in findings}
    assert [health[part] for part in ("git", "graph", "ray")] == ["ok"] * 3
    assert [health[part] for part in ("redis", "coder", "tools")] == ["failed"] * 3
    assert all(finding["remedy"] for finding in findings if finding["health"] == "failed")
    assert "hunter2" not in json.dumps(findings)
