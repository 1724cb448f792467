import resource
import shlex
import subprocess
import traceback

import pytest

from bus import Bus, BusError, BusFullError, BusUnavailableError
from tests.support.bus_messages import Recorder, emptied, message
from tests.support.parts import missing, program
from tests.support.redis import QUICK, consuming, custom_redis, eventually, free_port

PASSWORD = "hunter2"


async def refusal(url):
    with pytest.raises(BusUnavailableError) as caught:
        await Bus.connect(url)
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("redis://user:{password}@127.0.0.1:{port}/0", "Cannot reach Redis at redis://127.0.0.1:"),
        ("redis://127.0.0.1:{port}?password={password}", "Cannot reach"),
        ("unix://:{password}@{folder}/none.sock", "Cannot reach"),
        ("redis://127.0.0.1:{password}/x@127.0.0.1:{port}", "malformed"),
        ("redis://127.0.0.1:{port}#{password}@127.0.0.1:{port}", "malformed"),
        ("redis://127.0.0.1:{password}", "malformed"),
        ("redis://127.0.0.1:{port}?nonsense={password}", "malformed"),
        ("http://:{password}@127.0.0.1:{port}", "malformed"),
        ("", "malformed"),
    ],
)
async def test_a_bad_url_is_one_line_without_the_password(url, expected, tmp_path):
    assert expected in await refusal(url.format(password=PASSWORD, port=free_port(), folder=tmp_path))


async def test_tls_with_a_password_works_and_both_are_checked(tmp_path):
    certificate, key, port = tmp_path / "cert.pem", tmp_path / "key.pem", free_port()
    request = shlex.split("req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1")
    command = [program("openssl"), *request, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with custom_redis(tmp_path, "--port", 0, *tls, "--requirepass", f"{PASSWORD}/@"):
        url = f"rediss://:{PASSWORD}%2F%40@127.0.0.1:{port}"
        trusted = f"{url}?ssl_ca_certs={certificate}"
        async with await Bus.connect(trusted) as bus, consuming(bus, "A", handler := Recorder()):
            await bus.send(message())
            await handler.has_seen(1)
        assert "certificate" in await refusal(url)
        assert "refused the user name or password" in await refusal(trusted.replace("%2F", "wrong"))


async def test_a_newer_stored_format_is_refused_untouched(redis_url):
    async with await Bus.connect(redis_url, "future") as bus:
        await bus.link.command("SET", "{future}:format", 2)
        with pytest.raises(BusError, match="newer format"):
            await Bus.connect(redis_url, "future")
        assert await bus.link.command("GET", "{future}:format") == b"2"


def test_a_namespace_cannot_reach_into_another():
    with pytest.raises(BusError, match="namespace"):
        Bus.in_memory("*")


async def fill(bus):
    """Sends until the bus refuses. Returns the ids that it accepted, and the refusal."""
    accepted = []
    for _ in range(200):
        try:
            await bus.send(sent := message(payload={"text": "x" * 20_000}))
        except BusFullError as error:
            return accepted, str(error)
        accepted.append(sent.id)
    pytest.fail("the bus never filled up")


async def test_a_redis_out_of_memory_refuses_new_work_and_finishes_the_old(server):
    async with await Bus.connect(server.url, policy=QUICK) as bus:
        used = (await bus.link.command("INFO", "memory"))["used_memory"]
        await bus.link.command("CONFIG", "SET", "maxmemory", used + 1_000_000)
        accepted, error = await fill(bus)
        await bus.link.command("CONFIG", "SET", "maxmemory", 1)
        async with consuming(bus, "A", handler := Recorder()):
            await emptied(bus)
    assert "out of memory" in error
    assert [each.id for each in handler.seen] == accepted != []


async def test_a_full_disk_is_a_clear_error_and_no_damage(tmp_path):
    if not hasattr(resource, "prlimit"):
        missing("prlimit")
    options = ["--port", 0, "--unixsocket", "r.sock", "--appendonly", "yes", "--appendfsync", "no"]
    url = f"unix://{tmp_path}/r.sock"
    # Python ignores SIGXFSZ. A child that inherits this sees writes past the limit fail, as on a full disk.
    with custom_redis(tmp_path, *options, restore_signals=False) as process:
        async with await Bus.connect(url, policy=QUICK) as bus:
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))
            accepted, error = await fill(bus)
            async with consuming(bus, "A", handler := Recorder()):
                assert len(await bus.log(message(id=accepted[0]).correlation_id)) == 1
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
                await eventually(lambda: len(handler.seen) == len(accepted))
    with custom_redis(tmp_path, *options):
        async with await Bus.connect(url) as bus:
            assert len(await bus.runs()) == len(accepted)
    assert "disk" in error
    assert [each.id for each in handler.seen] == accepted
