"""Stand-ins for a model, the real one, and the messages that lead to one."""

import json
import os
import socket
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bus import CXPMessage
from orchestrator.impact.models import AgentTask
from tests.support.parts import missing
from volks.llm import Reply
from volks.protocol.messages import Design, Source
from volks.protocol.tasks import TaskOrder

GOOD_ANALYSIS = """\
PROJECT_TYPE: web_api
TECHNOLOGY:
language: Python
framework: FastAPI
packaging: uv
testing: pytest
deployment: Docker
SPEC_METADATA:
title: Rate limits
priority: high
USER_STORIES:
US-001: As an operator, I want requests limited so that nobody starves
AC: Request 101 in a minute gets HTTP 429
AC: The count starts again each minute
US-002: As a client, I want to see my quota
AC: Each response has a Remaining header
REQUIREMENTS:
REQ-001-US1-001: The system must count requests per client
REQ-001-US2-001: The system must report the quota
NON_FUNCTIONAL:
NFR-001 [performance]: The check adds under 5 ms
"""


class ScriptedModel:
    """Gives its replies in order, then the last one again. A reply is a text, a `Reply` or an exception."""

    name = "openai:scripted"

    def __init__(self, *replies):
        self._replies = replies
        self.calls = []

    async def complete(self, system, turns, max_tokens):
        reply = self._replies[min(len(self.calls), len(self._replies) - 1)]
        self.calls.append({"system": system, "turns": [turn.text for turn in turns], "max_tokens": max_tokens})
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, Reply) else Reply(reply, tokens=100)


def intent_message(text="Limit requests per client", subject="implement", **envelope):
    return CXPMessage(sender="U:Ox", recipient="U:BA", subject=subject, payload={"requirements": text}, **envelope)


def task_order(files, intent="Make the change", agent="U:Cd", requirements=(), **fields):
    task = AgentTask(
        task_id="T1", description=intent, target_files=files, agent_type=agent, priority=1, requirements=requirements
    )
    defaults = {"design": Design(), "engine": "model", "token_budget": 1_000_000}
    source = Source(repository="repo", commit="0" * 40)
    return TaskOrder(task_id="T1", task=task, intent=intent, source=source, **(defaults | fields))


def completion(text, **fields):
    """A body that both APIs' clients can read."""
    return {
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "content": [{"type": "text", "text": text}],
        "usage": {"total_tokens": 30, "input_tokens": 15, "cache_read_input_tokens": 5, "output_tokens": 10},
    } | fields


@contextmanager
def stub_server(*responses):
    """Answers with each (status, body[, headers]) in turn, then the last again; None never answers."""
    requests, closing = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            response = responses[min(len(requests), len(responses) - 1)]
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({"path": self.path, "headers": self.headers, "body": body, "at": time.monotonic()})
            if response is None:
                closing.wait()
                return
            status, content, headers = (*response, {})[:3]
            is_page = isinstance(content, str)
            self.send_response(status)
            for name, value in {"Content-Type": "text/html" if is_page else "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((content if is_page else json.dumps(content)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            closing.set()
            server.shutdown()


@contextmanager
def llama_server(log_file):
    """llama.cpp on loopback with one thread. `.ci/model-server` prepares it."""
    program, model = os.environ.get("TEST_LLAMA_SERVER"), os.environ.get("TEST_LLAMA_MODEL")
    if not (program and model):
        missing("llama-server (run .ci/model-server)")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = f"--host 127.0.0.1 --port {port} --ctx-size 2048 --parallel 1 --threads 1 --temp 0 --offline"
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    with log_file.open("wb") as log:
        server = subprocess.Popen([program, "--model", model, *options.split()], stdout=log, stderr=log, env=one_thread)
    try:
        while not _is_healthy(url):
            assert server.poll() is None, log_file.read_text()
            time.sleep(0.1)
        yield url
    finally:
        server.kill()
        server.wait()


def _is_healthy(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(f"{url}/health", timeout=5):
        return True
    return False
