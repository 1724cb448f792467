"""A session with Ray, and the one thin actor class that hosts any Volk."""

import asyncio
import logging
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import psutil
import structlog

from orchestrator.errors import InputError
from volks.config.settings import Settings
from volks.runtime import private_ray
from volks.runtime.connection import connect_bus
from volks.runtime.garbage import collect_rarely
from volks.runtime.host import Host
from volks.runtime.logs import LogRelay, configure_logging

_CONNECT_TIMEOUT = 5
_STOP_TIMEOUT = 5
_RESTART_PAUSE = 1

log = structlog.get_logger()


@contextmanager
def ray_session(settings: Settings, *, actors: int, forward_logs: bool) -> Iterator[None]:
    """Joins the configured cluster, or starts a private one. Ray's processes die with the thread that calls this."""
    if settings.ray_address:
        _require_listener(settings.ray_address)
        os.environ.update(private_ray.VARIABLES)
    else:
        private_ray.confine_ray_to_this_machine()
    import ray

    # Ray would print a worker's death on standard output, in the middle of a command's JSON.
    patch.object(ray._private.worker, "print_to_stdstream", partial(_forward_output, LogRelay())).start()
    with ExitStack() as stack:
        # Short, because Ray's sockets go inside it.
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True))
        stack.callback(_shut_down, None if settings.ray_address else folder)
        options: dict[str, Any] = {"address": settings.ray_address}
        if not settings.ray_address:
            options = private_ray.cluster_options(folder, actors)
            stack.enter_context(private_ray.quick_start(forward_logs=forward_logs))
        # Or Ray puts the current folder first on its workers' path, where a user's own `bus` package would hide ours.
        job = ray.job_config.JobConfig(_client_job=True)
        with _own_signal_handler():
            try:
                ray.init(**options, job_config=job, log_to_driver=forward_logs, logging_level=logging.ERROR)
            except Exception as error:  # Ray raises a plain one when its start times out.
                where = f"at {settings.ray_address}" if settings.ray_address else "here (--in-process needs none)"
                raise InputError(f"Cannot use Ray {where}: {' '.join(str(error).split())[:300]}") from None
        yield


@contextmanager
def ray_in_background(settings: Settings, *, actors: int) -> Iterator["asyncio.Future[None]"]:
    """A session with a thread of its own, so that the event loop works on. The future is done once it can be used."""
    with ThreadPoolExecutor(1, "ray") as thread:
        stack = ExitStack()
        session = ray_session(settings, actors=actors, forward_logs=False)
        ready = asyncio.wrap_future(thread.submit(stack.enter_context, session))
        thread.submit(import_module, "ray.dag")  # Shutting down needs it, and now the run is only waiting.
        try:
            yield ready
        finally:
            ready.cancel()
            thread.submit(stack.close).result()


def count_nodes() -> int:
    import ray

    return sum(node["Alive"] for node in ray.nodes())  # type: ignore[no-untyped-call]


def _require_listener(address: str) -> None:
    """Ray itself keeps trying a dead address, and cannot be stopped by SIGTERM meanwhile."""
    try:
        parts = urlsplit(address if "//" in address else f"//{address}")
        if parts.port:  # Ray also takes words, such as "auto".
            socket.create_connection((parts.hostname, parts.port), _CONNECT_TIMEOUT).close()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach Ray at {address}: {error}") from None


def _forward_output(relay: LogRelay, data: dict[str, Any], **_: object) -> None:
    for line in data["lines"]:
        relay.pass_on(f"{data.get('ip')} {data.get('pid')}", line)


@contextmanager
def _own_signal_handler() -> Iterator[None]:
    """Ray takes over SIGTERM, and would exit without draining."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


def _shut_down(private_folder: str | None) -> None:
    import ray

    # Workers and agents would notice only seconds later that their parent has gone.
    family = []
    for child in psutil.Process().children() if private_folder else ():
        with suppress(psutil.Error):
            if any(str(private_folder) in word for word in child.cmdline()):
                family += child.children(recursive=True)
    ray.shutdown()
    for process in family:
        with suppress(psutil.Error):
            process.kill()


class VolkActor:
    def __init__(self, alias: str, settings: Settings, url: str, log_file: Path | None) -> None:
        self._alias, self._settings, self._url = alias, settings, url
        self._host: Host | None = None
        self._serving: asyncio.Task[None] | None = None
        self._wanted = True
        configure_logging(settings, log_file)
        collect_rarely()

    async def serve(self) -> None:
        """Ray calls this again after it restarts the actor."""
        import ray

        structlog.contextvars.bind_contextvars(pid=os.getpid(), node=ray.get_runtime_context().get_node_id()[:8])
        log.info("replica started", volk=self._alias)
        self._serving = asyncio.create_task(self._supervise())
        await asyncio.wait([self._serving])
        if not self._serving.cancelled():
            self._serving.result()

    async def drain(self) -> None:
        self._wanted = False
        if self._host:
            self._host.drain()

    async def stop(self) -> None:
        self._wanted = False
        if self._serving:
            self._serving.cancel()
            await asyncio.wait([self._serving])

    async def _supervise(self) -> None:
        while self._wanted:
            try:
                async with connect_bus(self._url, self._settings) as bus:
                    self._host = Host(self._alias, self._settings, bus)
                    if self._wanted:
                        await self._host.run()
            except ImportError:
                raise
            except Exception:
                log.exception("replica failed; starting it again", volk=self._alias)
                await asyncio.sleep(_RESTART_PAUSE)


class ActorReplica:
    def __init__(self, alias: str, settings: Settings, url: str, log_file: Path | None) -> None:
        import ray

        # With no CPU reserved, any number of actors fit on a small machine.
        actor_class: Any = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1, scheduling_strategy="SPREAD")(
            type(alias.replace(":", "_"), (VolkActor,), {})
        )
        self._actor = actor_class.remote(alias, settings, url, log_file)
        self.ended: asyncio.Future[None] = asyncio.ensure_future(self._actor.serve.remote())

    def drain(self) -> None:
        self._actor.drain.remote()

    async def stop(self) -> None:
        import ray

        with suppress(TimeoutError, ray.exceptions.RayError):
            await asyncio.wait_for(self._actor.stop.remote(), _STOP_TIMEOUT)
        self.ended.cancel()
        ray.kill(self._actor)
