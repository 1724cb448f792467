import json
import signal
import subprocess

import httpx2
import pytest

from orchestrator.errors import InputError
from tests.support.command import in_background, started_by_this_test
from tests.support.processes import eventually
from volks.service import serve
from volks.settings import settings_for_serving
from volks.studio.office import Office
from volks.studio.server import listen, team_for

pytestmark = pytest.mark.xdist_group("studio")


def workers(started):
    headers = {"Authorization": f"Bearer {started['token']}"}
    (team,) = httpx2.get(f"{started['address']}api/health", headers=headers, timeout=60, trust_env=False).json()
    return sum(volk["consumers"] for volk in team["volks"])


def test_studio_keeps_a_team_logs_no_token_and_leaves_nothing_running(repos):
    arguments = ("studio", "--repo", repos[0], "--port", 0, "--in-process", "--json")
    with in_background(*arguments, stderr=subprocess.PIPE) as process:
        started = json.loads(process.stdout.readline())
        assert started["url"].startswith("http://127.0.0.1:")
        assert started["url"].endswith(f"/#token={started['token']}")
        eventually(lambda: workers(started) == 6)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 0
    assert started["token"] not in errors
    eventually(lambda: not started_by_this_test())


async def test_studio_uses_the_team_that_is_running_and_cannot_give_it_commands(repos):
    settings = settings_for_serving(repos)
    async with serve(settings, on_ray=False):
        async with team_for(Office(settings), {"test_command": None}, on_ray=False) as own_team:
            assert own_team is None
        with pytest.raises(InputError, match="commands of its own"):
            await team_for(Office(settings), {"test_command": "true"}, on_ray=False).__aenter__()


def test_a_port_in_use_is_named():
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port}: Address already in use"):
            listen("127.0.0.1", port)
