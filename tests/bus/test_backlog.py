from tests.support.bus_messages import Recorder, emptied, message, status
from tests.support.redis import consuming, eventually


async def handled_runs(bus, sizes):
    for run, size in sizes.items():
        for _ in range(size):
            await bus.send(message(run=run))
    handler = Recorder()
    async with consuming(bus, "A", handler):
        await emptied(bus)
    return "".join(seen.correlation_id for seen in handler.seen)


async def test_runs_of_one_size_are_finished_one_after_another(bus):
    assert await handled_runs(bus, dict.fromkeys("abcd", 3)) == "aaabbbcccddd"


async def test_a_small_run_passes_the_wide_ones(bus):
    assert (await handled_runs(bus, {"a": 10, "b": 10, "c": 10, "s": 1})).index("s") <= 2


async def test_the_oldest_run_gets_every_other_turn_however_many_small_ones_follow(bus):
    order = await handled_runs(bus, {"W": 4} | dict.fromkeys("abcdefghij", 1))
    assert order.rindex("W") <= 7


async def test_an_express_message_does_not_wait_for_a_slot_of_the_others(bus):
    slow, quick = Recorder(held=True), Recorder(held=True)
    async with consuming(bus, "A", slow), consuming(bus, "A", quick, express=True):
        await eventually(lambda: bus.link.command("ZCARD", bus.link.key("consumers", "A+express")))
        for express in (False, False, True, True):
            await bus.send(message(run="r", express=express))
        await quick.has_seen(1)
        await slow.has_seen(1)
        inbox = await status(bus)
        assert (inbox.waiting, inbox.in_progress, inbox.consumers) == (2, 2, 1)
        assert len(await bus.queued("r", "A")) == 2
        assert (await bus.activity("r", ["A"])).pending == 4


async def test_without_an_express_consumer_the_others_handle_it(bus):
    handler = Recorder()
    await bus.send(message(express=True))
    async with consuming(bus, "A", handler):
        await handler.has_seen(1)


async def test_only_time_in_a_handler_counts_as_work(bus):
    handler = Recorder(held=True)
    for run in ("started", "queued"):
        await bus.send(message(run=run))
    async with consuming(bus, "A", handler):
        await handler.has_seen(1)

        async def has_worked():
            return (await bus.activity("started", ["A"])).worked >= 0.2

        await eventually(has_worked)
        queued = await bus.activity("queued", ["A"])
    assert (queued.worked, queued.pending) == (0, 1)


async def test_the_backlog_goes_on_if_someone_deletes_the_entry_whose_turn_it_is(bus):
    for run in "abc":
        await bus.send(message(run=run))
    await bus.link.command("XTRIM", bus.link.key("inbox", "A"), "MAXLEN", 0)
    assert await handled_runs(bus, {}) == "bc"
