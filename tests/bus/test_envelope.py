import json
import pickle
import re

import pytest
from pydantic import ValidationError

from bus import CXPMessage, InvalidMessageError, Policy, backoff, new_run_id
from tests.support.bus_messages import Recorder, emptied, message, subjects, xadd
from tests.support.redis import consuming

BARE = {"sender": "U:Ox", "recipient": "A", "subject": "go"}


def bare(**fields):
    return json.dumps(BARE | fields).encode()


def test_a_follow_up_stays_in_the_session_run_and_trace():
    first = message(session_id="s")
    second = first.follow_up("B", "next", {"n": 1})
    assert (second.sender, second.recipient, second.causation_id) == ("A", "B", first.id)
    assert (second.session_id, second.correlation_id) == ("s", first.correlation_id)
    assert second.traceparent == first.traceparent
    assert second.id != first.id


@pytest.mark.parametrize("run", ["../up", "a/b", "a.lock", "-flag", "a b", "a\n", "x" * 65, "{tag}"])
def test_a_run_id_is_safe_as_a_folder_and_a_branch(run):
    with pytest.raises(ValidationError):
        message(run=run)


def test_new_run_ids_are_short_and_distinct():
    ids = {new_run_id() for _ in range(1000)}
    assert len(ids) == 1000
    assert all(re.fullmatch("[a-z2-7]{10}", run) for run in ids)


def test_backoff_doubles_with_jitter_up_to_a_ceiling():
    for attempt, ceiling in [(1, 1), (2, 2), (3, 4), (10_000, 60)]:
        waits = {backoff(attempt, 1) for _ in range(20)}
        assert len(waits) > 1
        assert all(ceiling / 2 <= wait <= ceiling for wait in waits)


def test_a_policy_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(Policy(attempts=2))) == Policy(attempts=2)


def test_a_policy_under_which_live_consumers_look_dead_is_refused():
    with pytest.raises(ValueError, match="reclaim_after"):
        Policy(heartbeat=10, reclaim_after=10)


@pytest.mark.parametrize("body", [bare(), b"\xef\xbb\xbf" + bare() + b"\r\n", bare(id=None, unknown=1)])
async def test_a_bare_xadd_starts_a_logged_run(bus, body):
    await xadd(bus, body)
    async with consuming(bus, "A", handler := Recorder()):
        await emptied(bus)
    [received] = handler.seen
    assert (received.version, received.attempt, received.session_id) == (1, 1, received.correlation_id)
    assert await bus.runs() == [received.correlation_id]
    assert await subjects(bus, received.correlation_id) == ["go", "done"]
    assert (await bus.log(received.correlation_id))[0] == received


async def test_the_same_id_twice_is_one_message_however_it_is_sent(bus):
    assert await bus.send(message(id="once"))
    assert not await bus.send(message(id="once"))
    assert not await bus.send(message(id="once", run="another"))
    for body in [bare(id="once"), bare(id="twice"), bare(id="twice"), bare(), bare()]:
        await xadd(bus, body)
    async with consuming(bus, "A", handler := Recorder()):
        await emptied(bus)
    assert [received.id for received in handler.seen[:2]] == ["once", "twice"]
    assert len(handler.seen) == len(await bus.runs()) == 4


BAD_ENTRIES = {
    b"": "JSON",
    b"{not json": "JSON",
    b"[1]": "JSON object",
    b'{"subject": "caf\xe9"}': "UTF-8",
    bare().decode().encode("utf-16"): "UTF-8",
    b'{"payload": {"n": NaN}}': "JSON",
    b'{"payload": {"text": "\\ud800"}}': "JSON",
    b'{"payload":' + b"[" * 20_000 + b"]" * 20_000 + b"}": "recursion limit",
    bare(payload={"text": "x" * 60_000}): "limit is 50,000",
    bare(payload=[]): "payload",
    bare(version=2): "newer",
    bare(version="1"): "version",
    bare(id="a b"): "id",
    bare(correlation_id="../../up"): "correlation_id",
    bare(subject="\x1b[2J"): "subject",
    bare(recipient="B"): "addressed to B",
    b'{"sender": "U:Ox", "recipient": "A"}': "subject: Field required",
}


async def test_bad_entries_become_dead_letters_and_the_consumer_carries_on(make_bus):
    bus = await make_bus(max_message_bytes=50_000)
    for body in BAD_ENTRIES:
        await xadd(bus, body)
    await xadd(bus, b"value", field="other")
    await xadd(bus, bare())
    async with consuming(bus, "A", handler := Recorder()):
        await emptied(bus)
    *letters, fieldless = await bus.dead_letters()
    assert [letter.data for letter in letters] == list(BAD_ENTRIES)
    for letter in letters:
        assert BAD_ENTRIES[letter.data] in letter.reason
        assert letter.reason.isprintable()
        assert (letter.inbox, letter.run_id) == ("A", None)
    assert fieldless.data == b"other value"
    assert len(handler.seen) == len(await bus.runs()) == 1


def nested(depth):
    return {"in": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize("payload", [{"text": "x" * 50_000}, {"text": "\ud800"}, {"thing": object()}, nested(220)])
async def test_a_message_that_could_not_be_read_back_is_not_sent(make_bus, payload):
    bus = await make_bus(max_message_bytes=50_000)
    with pytest.raises(InvalidMessageError):
        await bus.send(message(payload=payload))
    assert await bus.runs() == []


async def test_a_payload_arrives_exactly_as_it_was_sent(bus):
    payload = {"text": 'é 😀 \0 "\\\r\n/', "big": 2**70, "fraction": 0.1, "empty": [[], {}], "none": None}
    sent = [message(run="r", payload=payload) for _ in range(2)]
    for each in sent:
        await bus.send(each)
    async with consuming(bus, "A", handler := Recorder()):
        await handler.has_seen(2)
    assert handler.seen == sent
    assert CXPMessage.model_validate_json(sent[0].model_dump_json()) == sent[0]
