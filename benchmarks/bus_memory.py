"""Redis's memory over many runs, and what one run costs while it is kept.

    python benchmarks/bus_memory.py

A run here is 20 messages of about 1 KB between a manager and a worker, a 4 KB state and a 10 KB blob.
"""

import argparse
import asyncio
import tempfile

from bus import Bus, Consumer, CXPMessage, Outcome, Policy, PrivateServer, RunState

MESSAGES = 20
BATCH = 50


async def play(bus: Bus, runs: int) -> None:
    """Returns when that many new runs have finished."""
    finished = asyncio.Semaphore(0)

    async def manage(message: CXPMessage) -> Outcome:
        version = state.version if (state := await bus.state(message.correlation_id)) else 0
        state = RunState(version, bytes(4000))
        if version == 0:
            await bus.put_blob(message.correlation_id, bytes(10_000))
        if version == MESSAGES // 2 - 1:
            finished.release()
            return Outcome([message.follow_up("U:Ox", "run_finished", message.payload)], state=state, finished=True)
        deadline = (3600, message.follow_up("U:PM", "deadline", {}))
        return Outcome([message.follow_up("U:Cd", "task", message.payload)], [deadline], state)

    async def work(message: CXPMessage) -> Outcome:
        return Outcome([message.follow_up("U:PM", "result", message.payload)])

    consumers = [Consumer(bus, "U:PM", manage, BATCH), Consumer(bus, "U:Cd", work, BATCH)]
    async with asyncio.TaskGroup() as group:
        for consumer in consumers:
            group.create_task(consumer.run())
        for _ in range(runs // BATCH):
            for _ in range(BATCH):
                await bus.send(CXPMessage(sender="U:Ox", recipient="U:PM", subject="go", payload={"text": "x" * 650}))
            for _ in range(BATCH):
                await finished.acquire()
        for consumer in consumers:
            consumer.drain()


async def usage(bus: Bus) -> tuple[int, float]:
    """Bytes held, and CPU seconds spent."""
    info = await bus.link.command("INFO")
    return info["used_memory"], info["used_cpu_sys"] + info["used_cpu_user"]


async def measure(url: str, runs: int) -> None:
    async with await Bus.connect(url, policy=Policy(keep_for=0.5, marker_for=0.5)) as bus:
        print("| Runs | Redis MB | Keys |\n|--:|--:|--:|")
        for step in range(1, 6):
            await play(bus, runs // 5)
            await asyncio.sleep(3)
            memory, _ = await usage(bus)
            print(f"| {step * runs // 5:,} | {memory / 1e6:.2f} | {await bus.link.command('DBSIZE')} |", flush=True)
    async with await Bus.connect(url) as bus:
        memory_before, cpu_before = await usage(bus)
        await play(bus, kept := 500)
        memory, cpu = await usage(bus)
        print(f"\nA kept run: {(memory - memory_before) / kept / 1000:.0f} KB", end=", ")
        print(f"{(cpu - cpu_before) / kept * 1000:.1f} ms of Redis CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, PrivateServer(folder) as server:
        asyncio.run(measure(server.url, options.runs))
