"""A scripted model on loopback, which speaks the four APIs that the coding agents use.

It keeps no state: the number of tool results in a request says which step of the script comes next.
"""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FRESH_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 10_000, 10
TOKENS_PER_REPLY = FRESH_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict | str


@dataclass(frozen=True)
class Refusal:
    status: int
    error: dict
    headers: dict = field(default_factory=dict)


@dataclass
class Served:
    url: str = ""
    requests: list = field(default_factory=list)
    pages: list = field(default_factory=list)
    """The GET requests for /page, which a prompt may mention."""
    replies: int = 0
    """Those that reported tokens. A request for a title reports none."""


@contextmanager
def agent_server(script):
    """`script(request_text)` gives the steps, each a text, a `Call` or a `Refusal`. The last one is repeated."""
    served = Served()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.pages += [self.path] if self.path.startswith("/page") else []
            self._answer(404, "application/json", "{}")

        def do_POST(self):
            text = self.rfile.read(int(self.headers["Content-Length"])).decode()
            api = next((api for route, api in _APIS.items() if route in self.path), None)
            if api is None:
                self._answer(404, "application/json", "{}")
                return
            body = json.loads(text)
            served.requests.append(body)
            steps = script(text)
            number = sum(text.replace(" ", "").count(mark) for mark in _TOOL_RESULTS)
            step = steps[min(number, len(steps) - 1)]
            if isinstance(step, Refusal):
                self._answer(step.status, "application/json", json.dumps({"error": step.error}), step.headers)
                return
            if "title generator" in text:
                self._answer(200, *_chat_completions("A title", number, body, with_usage=False))
                return
            served.replies += 1
            self._answer(200, *api(step, number, body))

        def _answer(self, status, content_type, text, headers=None):
            self.send_response(status)
            for name, value in {"Content-Type": content_type, **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        served.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield served
        finally:
            server.shutdown()


def _named_events(events):
    return "text/event-stream", "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)


def _messages(step, number, body):
    usage = {"input_tokens": FRESH_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": OUTPUT_TOKENS}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    else:
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    return _named_events(
        [
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def _responses(step, number, body):
    if isinstance(step, Call):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": step.tool, "input": step.arguments}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    usage = {
        "input_tokens": FRESH_TOKENS + CACHED_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": TOKENS_PER_REPLY,
    }
    return _named_events(
        [
            {"type": "response.created", "response": {"id": f"resp_{number}"}},
            {"type": "response.output_item.done", "item": item | {"id": f"item_{number}"}},
            {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
        ]
    )


def _chat_completions(step, number, body, with_usage=True):
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        message, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    else:
        message, reason = {"role": "assistant", "content": step}, "stop"
    usage = {
        "prompt_tokens": FRESH_TOKENS + CACHED_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": TOKENS_PER_REPLY,
    }
    reply = {"id": f"chat_{number}", "created": 1, "model": body["model"], "usage": usage if with_usage else None}
    if not body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return "application/json", json.dumps(reply | {"object": "chat.completion", "choices": [choice]})
    chunk = reply | {"choices": [{"index": 0, "delta": message, "finish_reason": reason}]}
    return "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def _generate_content(step, number, body):
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if isinstance(step, Call) else {"text": step}
    usage = {
        "promptTokenCount": FRESH_TOKENS + CACHED_TOKENS,
        "cachedContentTokenCount": CACHED_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": TOKENS_PER_REPLY,
    }
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return "text/event-stream", f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


_APIS = {
    "/v1/messages?": _messages,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat_completions,
    ":streamGenerateContent": _generate_content,
}
_TOOL_RESULTS = ('"type":"tool_result"', '"type":"custom_tool_call_output"', '"role":"tool"', '"functionResponse":')
