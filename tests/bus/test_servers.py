import asyncio
import os
import random
import signal
import stat
import sys

import psutil
import pytest

from bus import Bus, BusError, BusUnavailableError, PrivateServer, StandInServer
from bus.sockets import socket_path
from tests.support.bus_messages import Recorder, message, subjects
from tests.support.redis import consuming, eventually, private_server

OWNER = """
import signal, sys
from bus import PrivateServer
signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
server = PrivateServer(sys.argv[1])
server.start()
print(server.pid, flush=True)
sys.stdin.read()
"""


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
async def owner(tmp_path):
    """Another process that has started a server in tmp_path, and that server's pid."""
    private_server(tmp_path)
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", OWNER, tmp_path, start_new_session=True, **pipes
    )
    yield process, int(await process.stdout.readline())
    process.stdin.close()
    await process.wait()


@pytest.mark.parametrize("make", [private_server, StandInServer])
@pytest.mark.parametrize("name", ["a b%#?é", "long" * 40])
async def test_a_server_carries_messages_and_large_blobs_whatever_its_folder(tmp_path, make, name):
    data = random.Random(0).randbytes(6 * 2**20)
    with make(tmp_path / name) as server:
        assert server.start() == server.url
        assert stat.S_IMODE(socket_path(server.folder).stat().st_mode) & 0o077 == 0
        with pytest.raises(BusError, match="in use"):
            make(server.folder).start()
        async with await Bus.connect(server.url) as bus, consuming(bus, "A", Recorder()):
            await bus.send(message(run="r"))
            await bus.log("r", after=1, wait=20)
            assert await subjects(bus, "r") == ["go", "done"]
            assert await bus.blob("r", await bus.put_blob("r", data)) == data
    with pytest.raises(BusUnavailableError):
        await Bus.connect(server.url)


async def test_data_survives_a_stop_and_the_server_has_no_port(server):
    async with await Bus.connect(server.url) as bus:
        await bus.send(message(run="r"))
        assert psutil.Process(server.pid).net_connections("inet") == []
        server.stop()
        server.start()
        assert await bus.runs() == ["r"]


def test_stopping_leaves_no_process(server):
    pids = [server.pid, *(child.pid for child in psutil.Process(server.pid).children())]
    server.stop()
    asyncio.run(eventually(lambda: all(map(has_ended, pids))))


async def test_the_server_ignores_ctrl_c_but_does_not_outlive_its_owner(owner, tmp_path):
    process, server_pid = owner
    os.killpg(process.pid, signal.SIGINT)
    assert await process.stdout.readline() == b"interrupted\n"
    async with await Bus.connect(PrivateServer(tmp_path).url) as bus:
        assert await bus.send(message())
    process.kill()
    await eventually(lambda: has_ended(server_pid))


async def test_a_server_left_running_is_replaced_and_its_data_kept(owner, tmp_path):
    process, server_pid = owner
    [tether] = psutil.Process(server_pid).children()
    tether.kill()
    process.kill()
    await eventually(lambda: has_ended(process.pid))
    async with await Bus.connect(PrivateServer(tmp_path).url) as bus:
        await bus.send(message(run="r"))
        with PrivateServer(tmp_path):
            await eventually(lambda: has_ended(server_pid))
            assert await bus.runs() == ["r"]


def test_a_folder_is_never_opened_by_the_other_program(tmp_path, monkeypatch):
    (tmp_path / "program").write_text("valkey-server")
    (tmp_path / "redis-server").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BusUnavailableError, match="needs valkey-server"):
        PrivateServer(tmp_path).start()


def test_without_a_program_no_server_is_available(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not PrivateServer.available()


def test_damaged_data_is_reported_and_left_alone(server):
    server.stop()
    [journal] = server.folder.rglob("*.incr.aof")
    journal.write_bytes(b"damaged\r\n")
    with pytest.raises(BusUnavailableError, match=r"did not start: .*append only file"):
        server.start()
    assert journal.read_bytes() == b"damaged\r\n"
