"""Consume a message and forward it, beside FastStream and Dramatiq, on one private Redis.

    pip install -r benchmarks/bus_requirements.txt
    python benchmarks/bus_throughput.py

Each contender empties a queue filled in advance. CPU time counts the consumer and Redis together.
"""

import argparse
import asyncio
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import redis

from bus import Bus, Consumer, CXPMessage, Outcome, PrivateServer

PAYLOAD = {"task_id": "T1", "files": ["src/app/models.py", "src/app/views.py"], "description": "x" * 200}


@dataclass
class Trial:
    url: str
    messages: int
    client: float = 0
    server: float = 0
    wall: float = 0

    @contextmanager
    def timed(self) -> Iterator[None]:
        server, client, wall = self._server_time(), time.process_time(), time.perf_counter()
        yield
        self.client, self.wall = time.process_time() - client, time.perf_counter() - wall
        self.server = self._server_time() - server

    def expect_all_forwarded(self, command: str, key: str) -> None:
        forwarded = redis.Redis.from_url(self.url).execute_command(command, key)
        if forwarded != self.messages:
            raise SystemExit(f"{key} holds {forwarded} of {self.messages} messages")

    def _server_time(self) -> float:
        cpu = redis.Redis.from_url(self.url).info("cpu")
        return float(cpu["used_cpu_sys"] + cpu["used_cpu_user"])


async def volks(trial: Trial, concurrency: int) -> None:
    left = trial.messages

    async def forward(message: CXPMessage) -> Outcome:
        nonlocal left
        if not (left := left - 1):
            consumer.drain()
        return Outcome([message.follow_up("out", "work", message.payload)])

    async with await Bus.connect(trial.url) as bus:
        for _ in range(trial.messages):
            await bus.send(CXPMessage(sender="bench", recipient="in", subject="work", payload=PAYLOAD))
        consumer = Consumer(bus, "in", forward, concurrency)
        with trial.timed():
            await consumer.run()
    trial.expect_all_forwarded("XLEN", "{volks}:inbox:out")


async def faststream(trial: Trial) -> None:
    from faststream.redis import RedisBroker, StreamSub

    broker, done, left = RedisBroker(trial.url, logger=None), asyncio.Event(), trial.messages

    @broker.subscriber(stream=StreamSub("in", group="workers", consumer="one"))
    async def forward(body: dict[str, Any]) -> None:
        nonlocal left
        await broker.publish(body, stream="out")
        if not (left := left - 1):
            done.set()

    client = await broker.connect()
    await client.xgroup_create("in", "workers", mkstream=True)
    for _ in range(trial.messages):
        await broker.publish(PAYLOAD, stream="in")
    with trial.timed():
        await broker.start()
        await done.wait()
    await broker.stop()
    trial.expect_all_forwarded("XLEN", "out")


def dramatiq(trial: Trial) -> None:
    from dramatiq import Message, Worker, actor
    from dramatiq.brokers.redis import RedisBroker

    broker, done = RedisBroker(url=trial.url), threading.Semaphore(0)

    @actor(broker=broker, queue_name="in")
    def forward(body: dict[str, Any]) -> None:
        broker.enqueue(Message("out", "work", (body,), {}, {}))
        done.release()

    for _ in range(trial.messages):
        forward.send(PAYLOAD)
    worker = Worker(broker, queues={"in"})
    with trial.timed():
        worker.start()
        for _ in range(trial.messages):
            done.acquire()
    worker.stop()
    trial.expect_all_forwarded("LLEN", "dramatiq:out")


async def hop_time(url: str, hops: int) -> float:
    """Median seconds from one handler to the next, between two consumers that are otherwise idle."""
    arrivals, done = [], asyncio.Event()

    async def bounce(message: CXPMessage) -> Outcome:
        arrivals.append(time.perf_counter())
        if len(arrivals) > hops:
            done.set()
            return Outcome()
        return Outcome([message.follow_up(message.sender, "work", PAYLOAD)])

    async with await Bus.connect(url) as bus, asyncio.TaskGroup() as group:
        tasks = [group.create_task(Consumer(bus, alias, bounce).run()) for alias in ("ping", "pong")]
        await bus.send(CXPMessage(sender="ping", recipient="pong", subject="work"))
        await done.wait()
        for task in tasks:
            task.cancel()
    return statistics.median(later - earlier for earlier, later in pairwise(arrivals))


CONTENDERS: dict[str, Callable[[Trial], Any]] = {
    "Volks, concurrency 1": partial(volks, concurrency=1),
    "Volks, concurrency 8": partial(volks, concurrency=8),
    "FastStream, default": faststream,
    "Dramatiq, default (8 threads)": dramatiq,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    trials: dict[str, list[Trial]] = {name: [] for name in CONTENDERS}
    with tempfile.TemporaryDirectory() as folder, PrivateServer(folder) as server:
        for _ in range(options.rounds):
            for name, contender in CONTENDERS.items():
                redis.Redis.from_url(server.url).flushall()
                trials[name].append(trial := Trial(server.url, options.messages))
                if work := contender(trial):
                    asyncio.run(work)
        hop = asyncio.run(hop_time(server.url, 500))
    print("| Median per message | Consumer µs | Redis µs | Per CPU second | Per second |\n|---|--:|--:|--:|--:|")
    for name, rounds in trials.items():
        client, server_time, wall = (
            statistics.median(getattr(trial, part) for trial in rounds) / options.messages
            for part in ("client", "server", "wall")
        )
        rates = f"{1 / (client + server_time):,.0f} | {1 / wall:,.0f}"
        print(f"| {name} | {client * 1e6:,.0f} | {server_time * 1e6:,.0f} | {rates} |")
    print(f"\nOne hop between idle consumers: {hop * 1000:.1f} ms")


if __name__ == "__main__":
    main()
