import json

import structlog

from volks.runtime.logs import LogRelay


def test_a_line_that_ray_read_in_two_parts_stays_one_event(capsys):
    relay = LogRelay()
    parts = [("a", '{"event": "one", '), ("b", '{"event": "two"}'), ("a", '"pid": 1}'), ("b", "{cut"), ("b", "noise")]
    with structlog.testing.capture_logs() as warnings:
        for actor, line in parts:
            relay.pass_on(actor, line)
    assert [*map(json.loads, capsys.readouterr().err.splitlines())] == [{"event": "two"}, {"event": "one", "pid": 1}]
    assert [warning["text"] for warning in warnings] == ["{cut", "noise"]
