"""One OpenTelemetry trace for each run, with a span for each message handled, in whichever process.

The trace's context travels in the envelope. Nothing is imported or exported unless an OTLP endpoint is configured.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from bus import CXPMessage

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


class Tracer:
    """Records nothing."""

    @contextmanager
    def handling(self, message: CXPMessage) -> Iterator[str]:
        """Gives the `traceparent` for the messages that follow."""
        yield message.traceparent

    def close(self) -> None:
        """Blocks until what was recorded is exported."""


class OtlpTracer(Tracer):
    def __init__(self) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        service = {"service.name": os.environ.get("OTEL_SERVICE_NAME", "volks"), "process.pid": os.getpid()}
        self._provider = TracerProvider(resource=Resource.create(service))  # type: ignore[arg-type]
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(timeout=3)))
        self._tracer = self._provider.get_tracer("volks")
        self._format = TraceContextTextMapPropagator()

    @contextmanager
    def handling(self, message: CXPMessage) -> Iterator[str]:
        from opentelemetry.trace import SpanKind, StatusCode

        with self._tracer.start_as_current_span(
            f"{message.recipient} {message.subject}",
            context=self._format.extract({"traceparent": message.traceparent}),
            kind=SpanKind.CONSUMER,
            attributes={
                "volks.run_id": message.correlation_id,
                "volks.attempt": message.attempt,
                "messaging.message.id": message.id,
            },
            # An error's text may quote the user's code or keys, so only its type leaves the process.
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            carrier: dict[str, str] = {}
            self._format.inject(carrier)
            try:
                yield carrier.get("traceparent", message.traceparent)
            except Exception as error:
                span.set_status(StatusCode.ERROR, type(error).__name__)
                raise

    def close(self) -> None:
        self._provider.shutdown()


def configured_tracer() -> Tracer:
    return OtlpTracer() if any(os.environ.get(name) for name in _ENDPOINTS) else Tracer()
