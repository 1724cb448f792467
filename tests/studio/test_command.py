import json
import signal
import socket
import subprocess

import httpx2
import pytest

from tests.support.command import in_background, started_by_this_test, volks
from tests.support.processes import eventually
from tests.support.studio import running_studio

pytestmark = pytest.mark.xdist_group("studio")


def workers(started):
    headers = {"Authorization": f"Bearer {started['token']}"}
    (team,) = httpx2.get(f"{started['address']}api/health", headers=headers, timeout=60, trust_env=False).json()
    return sum(volk["consumers"] for volk in team["volks"])


def test_studio_keeps_a_team_logs_no_token_and_leaves_nothing_running(repos, volks_home):
    arguments = ("studio", "--repo", repos[0], "--port", 0, "--in-process", "--json")
    with in_background(*arguments, stderr=subprocess.PIPE) as process:
        started = json.loads(process.stdout.readline())
        assert started["url"].startswith("http://127.0.0.1:")
        assert started["url"].endswith(f"/#token={started['token']}")
        eventually(lambda: workers(started) == 6)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 0
    assert started["token"] not in errors + (volks_home / "studio.log").read_text()
    eventually(lambda: not started_by_this_test())


def test_studio_uses_the_team_that_is_running_and_cannot_give_it_commands(repos):
    with running_studio(*repos) as first:
        with in_background("studio", "--repo", repos[0], "--port", 0, "--json") as process:
            started = json.loads(process.stdout.readline())
            eventually(lambda: workers(started) == 6)
        assert first.api.get("/health").json()[0]["error"] is None
        refused = volks("studio", "--repo", repos[0], "--port", 0, "--test-command", "true")
    assert (refused.returncode, "commands of its own" in refused.stderr) == (2, True)


def test_a_port_in_use_is_named(repos):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = volks("studio", "--repo", repos[0], "--port", port)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: Cannot listen on 127.0.0.1 port {port}: Address already in use")
