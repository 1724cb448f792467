"""Prometheus metrics of a whole team. They are read off the bus, so one endpoint covers every node."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, start_http_server

from bus import Bus, CXPMessage
from orchestrator.errors import InputError
from volks.config.settings import TEAM
from volks.protocol.state import FINAL, Run

_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 15, 60, 180, 600, 1800, 7200)
# Anyone on the bus can invent a subject, and each label value costs memory for good.
_STEPS = ("implement", "assess_impact", "task", "integrate", "verify")


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def per_volk(name: str, meaning: str) -> Gauge:
            return Gauge(name, meaning, ["volk"], registry=registry)

        self._depth = per_volk("volks_queue_depth", "Messages that wait for a worker.")
        self._age = per_volk("volks_queue_oldest_age_seconds", "How long the oldest of them has waited.")
        self._in_progress = per_volk("volks_in_progress", "Messages that are being handled.")
        self._workers = per_volk("volks_workers", "Replicas that are alive.")
        self._retries = Counter("volks_retries", "Messages and tasks that were tried again.", registry=registry)
        self._dead = Counter("volks_dead_letters", "Messages that were given up.", registry=registry)
        self._tokens = Counter("volks_tokens", "Tokens spent by runs that have ended.", registry=registry)
        self._runs = Counter("volks_runs", "Runs that have ended.", ["status"], registry=registry)
        self._run_time = Histogram(
            "volks_run_duration_seconds", "From submission to the end.", buckets=_SECONDS, registry=registry
        )
        self._step_time = Histogram(
            "volks_step_duration_seconds",
            "From sending a message to its answer, time in the queue included.",
            ["volk", "subject"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._last_totals: tuple[int, int] | None = None
        for status in FINAL:
            self._runs.labels(status)

    @contextmanager
    def served(self, host: str, port: int) -> Iterator[None]:
        try:
            server, _ = start_http_server(port, host, self.registry)
        except OSError as error:
            raise InputError(f"Cannot serve metrics at {host}:{port}: {error.strerror}") from None
        try:
            yield
        finally:
            server.shutdown()
            server.server_close()

    async def read(self, bus: Bus) -> None:
        for alias, inbox in (await bus.inboxes(TEAM)).items():
            self._depth.labels(alias).set(inbox.waiting)
            self._age.labels(alias).set(inbox.oldest_age)
            self._in_progress.labels(alias).set(inbox.in_progress)
            self._workers.labels(alias).set(inbox.consumers)
        totals = await bus.counters()
        retries, dead = self._last_totals or (totals.retries, totals.dead_letters)
        self._retries.inc(max(0, totals.retries - retries))
        self._dead.inc(max(0, totals.dead_letters - dead))
        self._last_totals = totals.retries, totals.dead_letters

    def count_ended(self, run: Run, log: Sequence[CXPMessage]) -> None:
        self._runs.labels(run.status).inc()
        self._tokens.inc(run.tokens)
        self._retries.inc(sum(message.subject == "task" and message.attempt > 1 for message in log))
        self._run_time.observe((log[-1].created_at - run.created_at).total_seconds())
        steps = {message.id: message for message in log if message.subject in _STEPS and message.recipient in TEAM}
        for answer in log:
            if step := steps.pop(answer.causation_id or "", None):
                seconds = (answer.created_at - step.created_at).total_seconds()
                self._step_time.labels(step.recipient, step.subject).observe(seconds)
