"""The whole team in the test's own event loop, on an in-memory bus."""

import shlex
import sys
import textwrap
from contextlib import asynccontextmanager

from bus import Bus, Policy
from volks.broker import Broker, Options
from volks.client.archive import RunFolder
from volks.config.settings import load_settings
from volks.runtime.connection import Connection
from volks.runtime.team import full_team, start_team

PYTEST = shlex.join([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--disable-plugin-autoload"])
# Starts far faster than pytest.
UNITTEST = shlex.join([sys.executable, "-S", "-m", "unittest"])


@asynccontextmanager
async def working_team(repo, **settings):
    """Gives a broker. Keyword arguments are settings."""
    settings = load_settings(repo, **{"retry_delay": 0.01, **settings})
    bus = Bus.in_memory(policy=Policy(attempts=settings.attempts, backoff=0.01, heartbeat=1))
    async with bus, start_team(settings, Connection(bus, "memory"), full_team(settings), on_ray=False, log_file=None):
        yield Broker(bus, settings)


async def run_intent(repo, intent, options=None, **settings):
    """The run's summary, once it has ended or waits for approval. `options` is a dict."""
    async with working_team(repo, **settings) as broker:
        return await broker.wait(await broker.submit(intent, Options(**options or {})))


def log_of(summary):
    return RunFolder(load_settings().home, summary.run_id).log()


def coder_script(folder, body):
    """A coder command that runs `body` in the checkout, with `files`, `agent` and `prompt` set for it."""
    script = folder / "coder.py"
    preamble = (
        "import os, sys, time\nfrom pathlib import Path\nprompt = sys.stdin.read()\n"
        "files, agent = os.environ['VOLKS_TASK_FILES'].splitlines(), os.environ['VOLKS_TASK_AGENT']\n"
    )
    script.write_text(preamble + textwrap.dedent(body))
    return shlex.join([sys.executable, "-S", str(script)])
