import asyncio
import contextlib

import pytest

from bus import BusError, Consumer, Counters, Outcome, RejectedError, RunState
from tests.support.bus_messages import Recorder, age_holds, emptied, holds_renewed, message, status, subjects, xadd
from tests.support.redis import consuming, eventually


async def reject(_):
    raise RejectedError("never")


async def test_an_idle_consumer_is_woken_without_waiting_for_its_heartbeat(make_bus):
    bus = await make_bus(heartbeat=100, reclaim_after=200)

    async def count_down(received):
        left = received.payload["left"]
        following = received.follow_up("B" if received.recipient == "A" else "A", "go", {"left": left - 1})
        return Outcome(delayed=[(0.01, following)]) if left == 5 else Outcome([following] if left else [])

    async with consuming(bus, "A", count_down), consuming(bus, "B", count_down):
        await asyncio.sleep(0.05)
        await bus.send(message(run="r", payload={"left": 10}))
        assert await bus.log("r", after=10, wait=20)


async def test_concurrent_handlers_lose_no_update_of_the_state_and_spend_no_attempt(bus):
    attempts = []

    async def increment(received):
        state = await bus.state("r") or RunState(0, b"")
        attempts.append(received.attempt)
        await eventually(lambda: len(attempts) > 1)  # So the first two have read the same version.
        return Outcome([received.follow_up("B", "done", {})], state=RunState(state.version, state.data + b"\xff"))

    for _ in range(8):
        await bus.send(message(run="r"))
    async with consuming(bus, "A", increment, concurrency=3), consuming(bus, "A", increment):
        await emptied(bus)
    assert await bus.state("r") == RunState(8, b"\xff" * 8)
    assert (await subjects(bus, "r")).count("done") == 8
    assert len(attempts) > 8
    assert set(attempts) == {1}


async def test_a_delayed_message_waits_for_its_time(bus):
    async def postpone(received):
        later = [(0.05, received.follow_up("B", "soon", {})), (3600, received.follow_up("B", "late", {}))]
        return Outcome([received.follow_up("B", "now", {})], delayed=later)

    await bus.send(message(run="r"))
    async with consuming(bus, "A", postpone):
        await bus.log("r", after=2, wait=20)
    assert await subjects(bus, "r") == ["go", "now", "soon"]


@pytest.mark.parametrize(("first", "expected"), [(1, [1, 2, 3, 4]), (3, [3, 4])])
async def test_a_failing_handler_is_retried_within_one_budget_and_then_reported(bus, first, expected):
    attempts = []

    async def fail(received):
        attempts.append(received.attempt)
        raise OSError("disk \udcff on fire")

    await bus.send(sent := message(run="r", attempt=first, payload={"task_id": "T1"}))
    async with consuming(bus, "A", fail):
        [letter] = await eventually(lambda: bus.dead_letters("r"))
    _, notice = await bus.log("r")
    assert attempts == expected
    assert (notice.recipient, notice.subject) == ("U:PM", "delivery_failed")
    assert notice.payload == {
        "message_id": sent.id,
        "recipient": "A",
        "subject": "go",
        "reason": "OSError: disk ? on fire",
        "attempts": 4,
        "task_id": "T1",
    }
    assert letter.reason == notice.payload["reason"]
    assert await bus.counters() == Counters(retries=len(expected) - 1, dead_letters=1)
    assert await bus.dead_letters("another") == []


async def test_a_stray_cancellation_inside_a_handler_is_a_failure_like_any_other(bus):
    async def stray(_):
        raise asyncio.CancelledError

    await bus.send(message(attempt=4))
    async with consuming(bus, "A", stray):
        [letter] = await eventually(bus.dead_letters)
    assert "CancelledError" in letter.reason


async def test_a_rejected_failure_notice_does_not_cause_another(bus):
    await bus.send(message(run="r"))
    async with consuming(bus, "A", reject), consuming(bus, "U:PM", reject):
        await emptied(bus)
        await emptied(bus, "U:PM")
    assert await subjects(bus, "r") == ["go", "delivery_failed"]
    assert await bus.counters() == Counters(retries=0, dead_letters=2)


async def test_an_outcome_with_one_oversized_message_has_no_effect_at_all(make_bus):
    bus = await make_bus(max_message_bytes=1000)

    async def overflow(received):
        sent = [received.follow_up("B", "small", {}), received.follow_up("B", "large", {"text": "x" * 1000})]
        return Outcome(sent, state=RunState(0, b"x"))

    await bus.send(message(run="r"))
    async with consuming(bus, "A", overflow):
        await emptied(bus)
    assert await subjects(bus, "r") == ["go", "delivery_failed"]
    assert await bus.state("r") is None


async def test_a_replayed_dead_letter_reaches_its_recipient_with_a_fresh_budget(bus):
    await bus.send(sent := message(attempt=4))
    await xadd(bus, (stray := message()).model_dump_json(), inbox="C")
    await xadd(bus, "{broken")
    async with consuming(bus, "A", reject), consuming(bus, "C", reject):
        await emptied(bus)
        await emptied(bus, "C")
    for letter in await bus.dead_letters():
        with pytest.raises(BusError, match="JSON") if letter.data == b"{broken" else contextlib.nullcontext():
            await bus.replay(letter.id)
    async with consuming(bus, "A", handler := Recorder()):
        await emptied(bus)
    assert sorted((each.id, each.attempt) for each in handler.seen) == sorted([(sent.id, 1), (stray.id, 1)])
    assert [letter.data for letter in await bus.dead_letters()] == [b"{broken"]
    with pytest.raises(BusError, match="no dead letter"):
        await bus.replay("+")


async def test_a_large_run_does_not_starve_a_later_small_one(bus):
    for number in range(64):
        await bus.send(message(run="large", payload={"number": number}))
    await bus.send(message(run="small"))
    assert (await status(bus)).waiting == 65
    async with consuming(bus, "A", handler := Recorder()):
        await handler.has_seen(65)
    assert handler.seen.pop(1).correlation_id == "small"
    assert [each.payload["number"] for each in handler.seen] == list(range(64))


async def test_one_run_keeps_every_replica_busy_and_none_hoards(bus):
    handlers = [Recorder(held=True) for _ in range(4)]
    async with contextlib.AsyncExitStack() as stack:
        for handler in handlers:
            await stack.enter_async_context(consuming(bus, "A", handler))
        for _ in range(10):
            await bus.send(message(run="r"))
        await eventually(lambda: all(handler.seen for handler in handlers))
        await asyncio.sleep(0.02)
        inbox = await status(bus)
    assert (inbox.waiting, inbox.in_progress, inbox.consumers) == (6, 4, 4)
    assert inbox.oldest_age >= 0.02
    assert (await status(bus)).consumers == 0


async def test_the_heartbeat_keeps_slow_work_from_being_reclaimed(make_bus):
    bus = await make_bus(reclaim_after=1000)
    await bus.send(message(run="r"))
    handler = Recorder(held=True)
    async with consuming(bus, "A", handler), consuming(bus, "A", handler):
        await handler.has_seen(1)
        for _ in range(3):
            await age_holds(bus, 600)
            await holds_renewed(bus, 600)
        handler.go.set()
        await emptied(bus)
    assert len(handler.seen) == 1


async def test_draining_finishes_what_is_held_and_takes_no_more(bus):
    for _ in range(3):
        await bus.send(message(run="r"))
    consumer = Consumer(bus, "A", handler := Recorder(held=True), concurrency=2)
    running = asyncio.create_task(consumer.run())
    await handler.has_seen(2)
    consumer.drain()
    handler.go.set()
    await running
    assert (await subjects(bus, "r")).count("done") == 2
    assert (await status(bus)).waiting == 1


async def test_a_cancelled_consumer_hands_back_at_once_and_at_no_cost(make_bus):
    bus = await make_bus(reclaim_after=1000)
    await bus.send(sent := message())
    async with consuming(bus, "A", first := Recorder(held=True)):
        await first.has_seen(1)
    async with consuming(bus, "A", second := Recorder()):
        await emptied(bus)
    assert first.cancelled == second.seen == [sent]


async def test_a_handler_is_stopped_when_its_message_is_taken_back(bus):
    await bus.send(sent := message())
    async with consuming(bus, "A", handler := Recorder(held=True)):
        await handler.has_seen(1)
        await bus.release_all(["A", "unused"])
        await handler.has_seen(2)
        assert handler.cancelled == [sent]
    assert handler.seen == [sent, sent]


async def test_the_outcome_of_a_former_owner_is_discarded(make_bus):
    bus = await make_bus(heartbeat=100, reclaim_after=200)
    await bus.send(message(run="r"))
    async with consuming(bus, "A", slow := Recorder(held=True)) as former:
        await slow.has_seen(1)
        await bus.release_all(["A"])
        async with consuming(bus, "A", Recorder()):
            await emptied(bus)
        former.drain()
        slow.go.set()
        await asyncio.sleep(0.1)
    assert not slow.cancelled
    assert await subjects(bus, "r") == ["go", "done"]


async def test_cancelling_a_run_stops_its_work_but_not_other_runs_or_its_manager(bus):
    for _ in range(3):
        await bus.send(message(run="doomed"))
    async with consuming(bus, "A", worker := Recorder(held=True)):
        await worker.has_seen(1)
        await bus.send(message(run="other"))
        await bus.cancel("doomed")
        await worker.has_seen(2)
        worker.go.set()
        await emptied(bus)
    await bus.send(message("cancel", to="U:PM", run="doomed"))
    async with consuming(bus, "U:PM", manager := Recorder(), cancellable=False):
        await emptied(bus, "U:PM")
    assert [each.correlation_id for each in worker.seen] == ["doomed", "other"]
    assert worker.cancelled == worker.seen[:1]
    assert len(manager.seen) == 1
    assert await bus.is_cancelled("doomed")
    assert not await bus.is_cancelled("other")


async def test_a_consumer_can_be_cancelled_at_any_moment(bus):
    for turns in range(40):
        running = asyncio.create_task(Consumer(bus, "A", Recorder()).run())
        for _ in range(turns):
            await asyncio.sleep(0)
        running.cancel()
        await asyncio.wait([running], timeout=10)
        assert running.cancelled()


async def test_a_handler_that_ends_in_a_base_exception_does_not_hold_its_message_for_ever(make_bus):
    class Abort(BaseException):
        pass

    async def abort(_):
        raise Abort

    bus = await make_bus(reclaim_after=0.1)
    await bus.send(message(attempt=4))
    async with consuming(bus, "A", abort):
        [letter] = await eventually(bus.dead_letters)
    assert "died" in letter.reason
