"""Buses and Redis servers for tests. Import the fixtures you need into a conftest.py."""

import asyncio
import contextlib
import dataclasses
import inspect
import secrets
import socket
import subprocess
import time

import pytest

from bus import Bus, Consumer, Policy, PrivateServer
from tests.support.parts import missing, program

QUICK = Policy(backoff=0.01, heartbeat=0.02, reclaim_after=5)


def private_server(folder):
    if not PrivateServer.available():
        missing("redis-server")
    return PrivateServer(folder)


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """A real Redis for the whole session. Give each test a namespace of its own."""
    with private_server(tmp_path_factory.mktemp("redis")) as server:
        yield server.url


@pytest.fixture
def server(tmp_path):
    """A real Redis that the test may kill."""
    with private_server(tmp_path / "redis") as started:
        yield started


@pytest.fixture(params=["fakeredis", "redis"])
async def make_bus(request):
    """Makes an empty bus, once of each kind. Keywords change its policy."""
    async with contextlib.AsyncExitStack() as stack:

        async def make(**changes):
            namespace, policy = secrets.token_hex(4), dataclasses.replace(QUICK, **changes)
            if request.param == "fakeredis":
                return await stack.enter_async_context(Bus.in_memory(namespace, policy))
            url = request.getfixturevalue("redis_url")
            return await stack.enter_async_context(await Bus.connect(url, namespace, policy))

        yield make


@pytest.fixture
async def bus(make_bus):
    return await make_bus()


@contextlib.asynccontextmanager
async def consuming(bus, alias, handler, **options):
    """Runs a consumer during the block, and cancels it at the end."""
    consumer = Consumer(bus, alias, handler, **options)
    task = asyncio.create_task(consumer.run())
    try:
        yield consumer
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


async def eventually(probe, seconds=20):
    """Waits until `probe`, which may be async, gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while True:
        result = probe()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.01)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def custom_redis(folder, *options, **popen_options):
    """A real Redis on loopback, with options that a private server does not have."""
    command = [program("redis-server"), "--bind", "127.0.0.1", "--save", "", *map(str, options)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True, **popen_options) as process:
        try:
            assert any("ready to accept" in line.lower() for line in process.stdout), "Redis did not start"
            yield process
        finally:
            process.kill()
