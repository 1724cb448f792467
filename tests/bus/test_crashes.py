import asyncio
import contextlib
import dataclasses
import multiprocessing
import os
import random
import signal

import pytest

from bus import Bus, BusUnavailableError, Consumer, Outcome, RunState
from tests.support.bus_messages import Recorder, age_holds, emptied, holds_renewed, message, status, subjects
from tests.support.redis import QUICK, consuming, eventually

# A hold goes stale only where a test ages it, however slow the machine is.
PATIENT = dataclasses.replace(QUICK, reclaim_after=1000)
# It gives others time to renew for longer than any test lasts.
SLOW_BEAT = dataclasses.replace(PATIENT, heartbeat=100)


async def perform(received):
    """Sends its own process the signal that the message asks for."""
    await asyncio.sleep(0.01)
    if received.subject == "poison":
        os.kill(os.getpid(), signal.SIGKILL)
    if received.subject == "pause":
        os.kill(os.getpid(), signal.SIGSTOP)
    await asyncio.sleep(0.05)
    return Outcome([received.follow_up("B", "done", {})])


@contextlib.contextmanager
def worker(url, concurrency=1):
    async def work():
        await Consumer(await Bus.connect(url, policy=PATIENT), "A", perform, concurrency).run()

    process = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(work()))
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


@pytest.fixture
async def bus(server):
    async with await Bus.connect(server.url, policy=PATIENT) as connected:
        yield connected


@pytest.mark.parametrize("concurrency", [1, 4])
async def test_a_message_that_kills_its_consumer_is_buried_without_its_neighbours(server, bus, concurrency):
    await bus.send(message("poison", run="guilty"))
    for number in range(3):
        await bus.send(message(run=f"innocent{number}", attempt=4))

    async def dies():
        async def is_decided():
            inbox = await status(bus)
            return not process.is_alive() or inbox.waiting == inbox.in_progress == 0

        with worker(server.url, concurrency) as process:
            await eventually(is_decided)
            has_died = not process.is_alive()
        await age_holds(bus)
        return has_died

    assert [await dies() for _ in range(5)] == [True, True, True, True, False]
    assert [letter.run_id for letter in await bus.dead_letters()] == ["guilty"]
    assert (await bus.log("guilty"))[1].payload["attempts"] == 4
    for number in range(3):
        assert await subjects(bus, f"innocent{number}") == ["go", "done"]


async def test_a_paused_worker_that_wakes_after_the_reclaim_has_no_effect(server, bus):
    await bus.send(message("pause", run="r"))
    with worker(server.url) as process:
        await asyncio.to_thread(os.waitpid, process.pid, os.WUNTRACED)
        await age_holds(bus)
        async with consuming(bus, "A", rescuer := Recorder()):
            await emptied(bus)
        os.kill(process.pid, signal.SIGCONT)
        await bus.send(message(run="later"))
        await emptied(bus)
    assert [each.attempt for each in rescuer.seen] == [2]
    assert await subjects(bus, "r") == ["pause", "done"]
    assert await subjects(bus, "later") == ["go", "done"]


async def test_release_all_frees_a_dead_workers_message_at_no_cost(server, bus):
    await bus.send(sent := message("poison"))
    with worker(server.url) as process:
        await eventually(lambda: not process.is_alive())
    await bus.release_all(["A"])
    inbox = await status(bus)
    async with consuming(bus, "A", handler := Recorder()):
        await emptied(bus)
    assert (inbox.waiting, inbox.in_progress, inbox.consumers) == (1, 0, 0)
    assert handler.seen == [sent]


async def kill(server):
    os.kill(server.pid, signal.SIGKILL)
    await eventually(lambda: not server.pid)


async def test_work_under_way_survives_a_long_outage_and_is_not_redone(server):
    policy = dataclasses.replace(QUICK, heartbeat=0.15, reclaim_after=0.3)
    handler = Recorder(held=True)
    async with await Bus.connect(server.url, policy=policy) as bus:
        await bus.send(message(run="r"))
        async with consuming(bus, "A", handler):
            await handler.has_seen(1)
            await kill(server)
            following = asyncio.ensure_future(anext(bus.tail("U:Ox")))
            sending = asyncio.create_task(bus.send(sent := message(to="U:Ox")))
            await asyncio.sleep(policy.reclaim_after + policy.heartbeat)
            server.start()
            await age_holds(bus)
            await bus.send(message(run="later"))
            async with (
                await Bus.connect(server.url, policy=SLOW_BEAT) as other,
                consuming(other, "A", rival := Recorder()),
            ):
                await rival.has_seen(1)
                await holds_renewed(bus)
                handler.go.set()
                await emptied(bus)
        assert await sending
        assert await following == sent
        assert await subjects(bus, "r") == ["go", "done"]
    assert handler.cancelled == []
    assert [each.correlation_id for each in rival.seen] == ["later"]


async def test_a_call_gives_up_when_redis_stays_away(server):
    async with await Bus.connect(server.url, policy=dataclasses.replace(QUICK, patience=0.1)) as bus:
        await kill(server)
        with pytest.raises(BusUnavailableError, match="Cannot reach"):
            await bus.send(message())


@contextlib.asynccontextmanager
async def cutting_proxy(url, chance):
    """Yields the URL of a proxy that drops the connection in place of some replies, after Redis has acted."""

    async def relay(reader, writer, cuts):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while (chunk := await reader.read(2**16)) and not cuts():
                writer.write(chunk)

    async def serve(from_client, to_client):
        with contextlib.suppress(OSError), contextlib.closing(to_client):
            from_redis, to_redis = await asyncio.open_unix_connection(url.removeprefix("unix://"))
            await asyncio.gather(relay(from_client, to_redis, lambda: False), relay(from_redis, to_client, chance))

    proxy = await asyncio.start_server(serve, "127.0.0.1", 0)
    with contextlib.closing(proxy):
        yield f"redis://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"


async def test_lost_replies_and_server_kills_lose_nothing_and_double_nothing(server, bus):
    dice, cuts, runs = random.Random(1), [], [f"r{number}" for number in range(20)]

    def chance():
        cuts.append(len(cuts) > 10 and dice.random() < 0.1)
        return cuts[-1]

    async def split_and_join(received):
        if received.subject == "go":
            return Outcome([received.follow_up("A", "part", {}) for _ in range(5)])
        state = await flaky.state(received.correlation_id) or RunState(0, b"")
        return Outcome(state=RunState(state.version, state.data + b"+"), finished=state.version == 4)

    async with (
        cutting_proxy(server.url, chance) as url,
        await Bus.connect(url, policy=PATIENT) as flaky,
        consuming(flaky, "A", split_and_join, concurrency=4),
        consuming(flaky, "A", split_and_join),
    ):
        for number, run in enumerate(runs):
            assert await flaky.send(message(run=run))
            if number % 7 == 6:
                await kill(server)
                server.start()
        await emptied(bus)
    assert sum(cuts) > 10
    for run in runs:
        assert await subjects(bus, run) == ["go"] + ["part"] * 5
        assert await bus.state(run) == RunState(5, b"+++++")
    assert (await bus.counters()).retries == 0


async def test_a_consumer_that_has_just_connected_gives_others_time_to_renew(server, monkeypatch):
    async with (
        await Bus.connect(server.url, policy=SLOW_BEAT) as bus,
        consuming(bus, "A", owner := Recorder(held=True)),
    ):
        await bus.send(message("stale"))
        await owner.has_seen(1)
        await age_holds(bus)
        for _ in range(3):
            await bus.send(message("new"))
        async with consuming(bus, "A", rival := Recorder()):
            await rival.has_seen(3)
            monkeypatch.setattr("bus.consumer._GRACE_BEATS", 0)
            await bus.send(message("wake"))
            await rival.has_seen(5)
    subjects_seen = [each.subject for each in rival.seen]
    assert (subjects_seen[:3], sorted(subjects_seen[3:])) == (["new"] * 3, ["stale", "wake"])
