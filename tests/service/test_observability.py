import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from bus import CXPMessage
from tests.support.command import volks_json
from tests.support.parts import program
from tests.support.redis import eventually, free_port
from volks.broker import Broker
from volks.config.settings import load_settings
from volks.service.serve import serve


@pytest.fixture
def repo(make_repo):
    program("redis-server")
    return make_repo({"a.py": "def _old(): ..."})


@pytest.fixture
def exported_spans(monkeypatch):
    """Pairs of a process id and a span, as an OTLP collector receives them."""
    spans = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            for batch in request.resource_spans:
                [pid] = [each.value.int_value for each in batch.resource.attributes if each.key == "process.pid"]
                spans.extend((pid, span) for scope in batch.scope_spans for span in scope.spans)
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield spans
        server.shutdown()


def test_a_run_is_one_trace_across_its_actors(repo, exported_spans):
    volks_json("run", "Rename _old to _new", "--repo", repo)
    spans = {span.name: span for _, span in exported_spans}
    assert len({span.trace_id for _, span in exported_spans}) == 1
    assert len({pid for pid, _ in exported_spans}) == 2  # The command's own, and U:Qa's.
    assert spans["U:PM scope_review"].parent_span_id == spans["U:BA implement"].span_id


async def test_metrics_count_runs_steps_workers_and_dead_letters(repo):
    settings = load_settings(repo, metrics_port=free_port())

    def value(name, **labels):
        with urlopen(f"http://127.0.0.1:{settings.metrics_port}/metrics") as page:
            samples = [
                each for family in text_string_to_metric_families(page.read().decode()) for each in family.samples
            ]
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())

    async with serve(settings, on_ray=False) as service, Broker.connect(repo) as broker:
        await broker.wait(await broker.submit("Rename _old to _new"))
        await eventually(lambda: value("volks_runs_total", status="succeeded") == 1)
        assert value("volks_step_duration_seconds_count", subject="verify") == 2
        assert value("volks_run_duration_seconds_sum") > 0
        await service.bus.send(CXPMessage(sender="U:Ox", recipient="U:Cd", subject="gossip"))
        await eventually(lambda: (value("volks_dead_letters_total"), value("volks_workers", volk="U:Cd")) == (1, 2))
