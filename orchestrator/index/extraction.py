"""Extracts many files at once, on all cores.

The workers are plain child processes. `multiprocessing` would fork a process that has threads, or else import the
caller's main script again.
"""

import gc
import marshal
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from orchestrator.errors import VolksError
from orchestrator.index.facts import encode_facts
from orchestrator.index.languages import reader_of
from orchestrator.index.projects import Read
from orchestrator.index.records import SourceFile
from orchestrator.index.scan import content_digest

_BYTES_PER_WORKER = 1_500_000
"""Starting a worker costs about as much as extracting a fifth of this."""
_MAX_WORKERS = 16
# -P keeps the current directory off the path, and Volks's own folder is on it just long enough to find the package.
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import orchestrator; del sys.path[0];"
    "from orchestrator.index.extraction import serve; serve()"
)


class Extracted(NamedTuple):
    path: str
    digest: str
    """Of what was really read."""
    parts: list[bytes]


def extract(path: str, data: bytes) -> Extracted:
    language = reader_of(path)
    assert language
    try:
        facts = language.extract(path, data)
    except (RecursionError, MemoryError):
        facts = language.extract(path, b"")._replace(
            problem="was skipped, so its uses are unknown: it nests too deeply"
        )
    return Extracted(path, content_digest(data), encode_facts(facts))


def extract_all(read: Read, files: Sequence[SourceFile]) -> Iterator[Extracted]:
    """In no particular order. What a worker fails to deliver is extracted in this process."""
    left = {file.path for file in files}
    workers = min(_cores(), _MAX_WORKERS, sum(file.size for file in files) // _BYTES_PER_WORKER)
    if workers > 1:
        by_size = [file.path for file in sorted(files, key=lambda file: -file.size)]
        for extracted in _in_parallel(read, [by_size[index::workers] for index in range(workers)]):
            left.remove(extracted.path)
            yield extracted
    yield from _one_by_one((path, read(path)) for path in sorted(left))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _one_by_one(files: Iterable[tuple[str, bytes]]) -> Iterator[Extracted]:
    for path, data in files:
        yield extract(path, data)
        gc.collect(0)  # The collector is paused, and each file leaves a few cycles.


def serve() -> None:
    """The worker's side: paths and contents in, one record for each out."""
    gc.disable()
    for extracted in _one_by_one(_received(sys.stdin.buffer)):
        _send(sys.stdout.buffer, tuple(extracted))
    sys.stdout.buffer.flush()


def _send(stream: IO[bytes], record: tuple[Any, ...]) -> None:
    data = marshal.dumps(record)
    stream.write(len(data).to_bytes(4) + data)


def _received(stream: IO[bytes]) -> Iterator[Any]:
    while size := stream.read(4):
        yield marshal.loads(stream.read(int.from_bytes(size)))


def _in_parallel(read: Read, shares: list[list[str]]) -> Iterator[Extracted]:
    """This process takes the first share."""
    results: queue.SimpleQueue[Extracted | None] = queue.SimpleQueue()
    command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2])]
    running = 0
    with ExitStack() as cleanup:
        for share in shares[1:]:
            with suppress(OSError):
                worker = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
                for job in (partial(_feed_worker, worker, read, share), partial(_read_worker, worker, results)):
                    thread = threading.Thread(target=job)
                    thread.start()
                    cleanup.callback(thread.join)
                cleanup.callback(worker.kill)
                running += 1
        yield from _one_by_one((path, read(path)) for path in shares[0])
        while running:
            if extracted := results.get():
                yield extracted
            else:
                running -= 1


def _feed_worker(worker: "subprocess.Popen[bytes]", read: Read, paths: Sequence[str]) -> None:
    assert worker.stdin
    with suppress(OSError, VolksError), worker.stdin:
        for path in paths:
            _send(worker.stdin, (path, read(path)))


def _read_worker(worker: "subprocess.Popen[bytes]", results: "queue.SimpleQueue[Extracted | None]") -> None:
    assert worker.stdout
    try:
        with suppress(OSError, EOFError, ValueError), worker.stdout:
            for record in _received(worker.stdout):
                results.put(Extracted(*record))
        worker.wait()
    finally:
        results.put(None)
