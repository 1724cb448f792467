import asyncio
import hashlib

import pytest

from bus import Bus, BusError, Outcome, QueueFullError, RejectedError, RunState
from tests.support.bus_messages import Recorder, emptied, message, status, subjects, xadd
from tests.support.redis import consuming, eventually


async def finish(received):
    return Outcome([received.follow_up("U:Ox", "run_finished", {})], state=RunState(0, b"over"), finished=True)


async def end_run(bus, run):
    await bus.send(message("end", to="U:PM", run=run))
    async with consuming(bus, "U:PM", finish, cancellable=False):
        await emptied(bus, "U:PM")


async def keys(bus):
    found = await bus.link.command("KEYS", bus.link.key("*"))
    return {key.decode().removeprefix(bus.link.key("")) for key in found}


async def seconds_left(bus, key):
    """-1 if it never expires."""
    return await bus.link.command("TTL", bus.link.key(key))


async def test_the_log_can_be_read_in_parts_and_waited_for(bus):
    await bus.send(first := message(run="r"))
    waiting = asyncio.create_task(bus.log("r", after=1, wait=20))
    assert await bus.log("r", after=1, wait=0.02) == await bus.log("unknown") == []
    await bus.send(second := message(run="r"))
    assert await waiting == [second]
    assert await bus.log("r") == [first, second]


async def test_runs_are_listed_newest_first(bus):
    for run in ["b", "c", "a", "b"]:
        await bus.send(message(run=run))
    assert await bus.runs() == ["a", "c", "b"]


async def test_finishing_a_run_stops_its_handlers_and_drops_its_later_messages(bus):
    await bus.send(message(run="r"))
    await bus.send(message(run="r"))
    async with consuming(bus, "A", worker := Recorder(held=True)):
        await worker.has_seen(1)
        await end_run(bus, "r")
        await xadd(bus, message(run="r").model_dump_json())
        await emptied(bus)
        assert worker.cancelled == worker.seen
    assert not await bus.send(message(run="r"))
    assert await subjects(bus, "r") == ["go", "go", "end", "run_finished"]
    assert await bus.state("r") == RunState(1, b"over")


async def test_a_finished_run_leaves_a_marker_and_then_nothing(make_bus):
    bus = await make_bus(keep_for=0.3, marker_for=3600)

    async def set_deadline(received):
        return Outcome(delayed=[(3600, received.follow_up("A", "deadline", {}))])

    await bus.send(first := message(run="r"))
    await bus.put_blob("r", b"during")
    await bus.put_blob("never-sent", b"orphan")
    await bus.cancel("unknown")
    await bus.remember("r", "key", "text")
    async with consuming(bus, "A", set_deadline):
        await emptied(bus)
    await end_run(bus, "r")
    await bus.put_blob("r", b"late")
    await asyncio.sleep(0.35)  # Longer than keep_for.
    assert (await bus.runs(), await bus.log("r"), await bus.state("r"), await bus.blobs("r")) == ([], [], None, {})
    assert not await bus.send(first)
    await asyncio.sleep(0.35)
    [marker] = await keys(bus) - {"format", "counters", "inbox:A", "inbox:U:PM", "inbox:U:Ox"}
    assert 0 < await seconds_left(bus, marker) <= 3601


async def test_an_unfinished_run_never_expires(bus):
    digest = await bus.put_blob("r", data := bytes(range(256)))
    await bus.send(message(run="r"))
    of_the_run = [key for key in await keys(bus) if key.startswith("run:r:")]
    assert {await seconds_left(bus, key) for key in of_the_run} == {-1}
    assert digest == hashlib.sha256(data).hexdigest()
    assert await bus.blob("r", digest) == data
    assert await bus.blobs("r") == {digest: data}
    with pytest.raises(BusError, match="no blob"):
        await bus.blob("other", digest)


async def test_a_dead_letter_of_a_finished_run_is_kept_and_not_replayed(bus):
    async def reject(_):
        raise RejectedError("no")

    await bus.send(message(run="r"))
    async with consuming(bus, "A", reject):
        [letter] = await eventually(bus.dead_letters)
    await end_run(bus, "r")
    with pytest.raises(BusError, match="has finished"):
        await bus.replay(letter.id)
    assert await bus.dead_letters() == [letter]


async def test_an_archived_run_is_restored_without_resending_anything(bus):
    log = [message(run="r"), message(run="r")]
    assert await bus.restore("r", b"blocked", log)
    assert not await bus.restore("r", b"stale", log)
    assert not await bus.send(log[0])
    assert (await bus.state("r"), await bus.log("r"), await bus.runs()) == (RunState(1, b"blocked"), log, ["r"])
    assert (await status(bus)).waiting == 0


async def test_a_restored_run_is_active_again_where_it_had_finished(bus):
    await end_run(bus, "r")
    assert await bus.restore("r", b"blocked", await bus.log("r"))
    assert await bus.send(message("approve", run="r"))
    assert await subjects(bus, "r") == ["end", "run_finished", "approve"]


async def test_submissions_are_refused_at_the_limit_of_waiting_messages(make_bus):
    bus = await make_bus(queue_limit=2)
    await bus.send(first := message(run="r"), limited=True)
    await bus.send(message(run="r"), limited=True)
    with pytest.raises(QueueFullError, match="limit of 2"):
        await bus.send(refused := message(), limited=True)
    assert not await bus.send(first, limited=True)
    assert await bus.send(refused)


async def test_submissions_are_refused_while_too_many_runs_are_unfinished(make_bus):
    bus = await make_bus(queue_limit=2)
    await bus.send(message(to="B", run="one"))
    await bus.send(message(to="C", run="two"))
    with pytest.raises(QueueFullError):
        await bus.send(message(), limited=True)
    await end_run(bus, "one")
    assert await bus.send(message(), limited=True)


async def test_a_capped_inbox_keeps_its_newest_entries_for_every_reader(make_bus):
    bus = await make_bus(inbox_cap=3)
    for number in range(5):
        await bus.send(message(f"s{number}", to="U:Ox"))
    await xadd(bus, "{broken", inbox="U:Ox")
    reader = bus.tail("U:Ox")
    assert [(await anext(reader)).subject for _ in range(3)] == ["s2", "s3", "s4"]
    assert (await anext(bus.tail("U:Ox"))).subject == "s2"
    following = asyncio.ensure_future(anext(reader))
    await bus.send(message("s5", to="U:Ox"))
    assert (await following).subject == "s5"


async def test_history_is_ordered_capped_and_not_doubled_by_a_repeat(make_bus):
    bus = await make_bus(history_limit=2)
    for key in "abbc":
        await bus.remember("session", key, f"é {key}")
    assert await bus.history("session") == ["é b", "é c"]
    assert await bus.history("other") == []


async def test_values_are_kept_until_the_namespace_is_destroyed(bus):
    await bus.put_value("replicas", "8")
    await bus.send(message())
    assert (await bus.value("replicas"), await bus.value("other")) == ("8", None)
    await bus.destroy()
    assert await keys(bus) == set()


async def test_namespaces_on_one_redis_are_independent(redis_url):
    async with await Bus.connect(redis_url, "one") as one, await Bus.connect(redis_url, "one:two") as two:
        assert await one.send(message(id="same", run="r"))
        assert await two.send(message(id="same", run="r"))
        await one.destroy()
        assert (await one.runs(), await two.runs()) == ([], ["r"])


async def test_a_blob_that_redis_would_hang_up_on_is_refused(bus):
    with pytest.raises(BusError, match="over the limit"):
        await bus.put_blob("r", bytes(512 * 2**20))


async def test_queued_lists_a_runs_messages_that_no_consumer_holds(bus):
    for subject, run in [("first", "r"), ("second", "r"), ("third", "r"), ("other", "s")]:
        await bus.send(message(subject, run=run))
    assert [waiting.subject for waiting in await bus.queued("r", "A")] == ["first", "second", "third"]
    async with consuming(bus, "A", handler := Recorder(held=True)):
        await handler.has_seen(1)
        assert [waiting.subject for waiting in await bus.queued("r", "A")] == ["second", "third"]
        handler.go.set()
