import pytest

from bus import Bus, BusError, PrivateServer
from bus.link import RedisLink
from tests.support.redis import custom_redis
from tests.support.repos import write_files


@pytest.mark.parametrize(("version", "works"), [("5.0.14", False), ("6.0.16", False), ("6.2.0", True), ("10.0", True)])
async def test_a_server_that_is_too_old_is_refused_at_once_with_advice(redis_url, monkeypatch, version, works):
    command = RedisLink.command

    async def of_that_version(link, *words, **options):
        reply = await command(link, *words, **options)
        return reply | {"redis_version": version} if words[0] == "INFO" else reply

    monkeypatch.setattr(RedisLink, "command", of_that_version)
    if works:
        await (await Bus.connect(redis_url)).close()
        return
    with pytest.raises(BusError, match=rf"{version}, and 6.2 or later is needed.*conda-forge"):
        await Bus.connect(redis_url)


@pytest.mark.parametrize(("version", "works"), [("6.0.16", False), ("7.0.15", True)])
def test_a_program_that_is_too_old_is_not_used(tmp_path, monkeypatch, version, works):
    write_files(tmp_path, {"redis-server": f"#!/bin/sh\necho Redis server v={version} sha=0\n"})
    (tmp_path / "redis-server").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert PrivateServer.available() == works


async def test_each_risk_comes_with_a_command_that_ends_it(tmp_path):
    options = "--port", 0, "--unixsocket", "r.sock", "--maxmemory-policy", "allkeys-lru"
    with custom_redis(tmp_path, *options):
        async with await Bus.connect(f"unix://{tmp_path}/r.sock") as bus:
            risks = await bus.risks()
            assert len(risks) == 2
            for risk in risks:
                await bus.link.command(*risk.split("`")[1].split()[1:])
            assert await bus.risks() == []


async def test_a_user_who_may_not_ask_for_the_version_still_connects(tmp_path):
    user = "--user", "team", "on", ">secret", "~{volks}:*", "+@all", "-info"
    with custom_redis(tmp_path, "--port", 0, "--unixsocket", "r.sock", *user):
        async with await Bus.connect(f"unix://team:secret@{tmp_path}/r.sock") as bus:
            assert (await bus.risks(), await bus.runs()) == ([], [])
