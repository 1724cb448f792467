"""A forge on loopback: its API over a few records, and git over HTTP for its bare repositories."""

import base64
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.repos import git

TOKEN = "token-of-the-tests"
PROJECT, FORK = "acme/shop", "dana/shop"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: dict


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class StoredPull:
    number: int
    project: str
    branch: str
    base: str
    title: str
    body: str
    draft: bool = False
    is_open: bool = True


class LoopbackForge:
    """A subclass lists its `routes` as (method, pattern, name of the method that answers)."""

    page_size = 2

    def __init__(self, folder):
        self.folder = folder
        self.issues = {}
        """By number: title, text, labels, and comments as (author, text). The author "bot" is not a person."""
        self.pulls, self.threads, self.failed_checks = [], [], {}
        self.may_push = True
        self.requests, self.faults, self.violations = [], [], []
        """A fault is a function of a request and its proper answer's maker, and gives a `Reply` or None."""
        self.create_repository(PROJECT)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def repository(self, project=PROJECT):
        return self.folder / f"{project}.git"

    def create_repository(self, project):
        self.repository(project).mkdir(parents=True, exist_ok=True)
        git(self.repository(project), "init", "-q", "--bare", "-b", "main")

    def add_issue(self, number, title, text="", comments=(), labels=()):
        self.issues[number] = {"title": title, "text": text, "comments": list(comments), "labels": list(labels)}

    def add_thread(self, path, line, text, resolved=False):
        self.threads.append({"path": path, "line": line, "text": text, "resolved": resolved})

    def fail_once(self, method, reply, after_acting=False):
        def fault(request, act):
            if request.method != method:
                return None
            self.faults.remove(fault)
            if after_acting:
                act()
            return reply

        self.faults.append(fault)

    def page(self, request, items):
        number = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': number + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if number * self.page_size < len(items) else {}
        return Reply(items[(number - 1) * self.page_size : number * self.page_size], headers=headers)

    def open_pulls(self, branch):
        return [pull for pull in self.pulls if pull.is_open and pull.branch == branch]

    def answer(self, request, authorization):
        self.requests.append(request)
        if authorization and authorization.split()[-1] != TOKEN:
            return Reply({"message": "Bad credentials"}, 401)
        for fault in list(self.faults):
            if reply := fault(request, lambda: self._route(request)):
                return reply
        return self._route(request)

    def check(self, request, reply):
        """Adds to `violations`."""

    def _route(self, request):
        for method, pattern, name in self.routes:
            if method == request.method and (found := re.fullmatch(pattern, request.path)):
                reply = getattr(self, name)(request, *map(unquote, found.groups()))
                self.check(request, reply)
                return reply
        self.violations.append(f"no route for {request.method} {request.path}")
        return Reply({"message": "Not Found"}, 404)

    def serve_git(self, method, url, headers, data):
        credentials = base64.b64decode(headers.get("Authorization", "Basic ").split(" ")[1]).decode()
        if "git-receive-pack" in url.path + url.query:
            if not credentials.endswith(f":{TOKEN}"):
                return Reply(b"", 401, {"WWW-Authenticate": "Basic"})
            if not self.may_push and url.path.startswith(f"/{PROJECT}"):
                return Reply(b"", 403)
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "dana",
            "REQUEST_METHOD": method,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=data, env=variables, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        fields.pop("Content-Length", None)
        return Reply(body, int(fields.pop("Status", "200")[:3]), fields)


def _handler_for(forge):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, data = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if ".git/" in url.path:
                reply = forge.serve_git(self.command, url, self.headers, data)
            else:
                request = Request(self.command, url.path, dict(parse_qsl(url.query)), json.loads(data or "{}"))
                reply = forge.answer(request, self.headers.get("Authorization"))
            is_json = not isinstance(reply.body, bytes)
            body = json.dumps(reply.body).encode() if is_json else reply.body
            self.send_response(reply.status)
            kind = {"Content-Type": "application/json" if is_json else "text/plain"}
            for name, value in (kind | reply.headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = respond  # noqa: N815

        def log_message(self, *_):
            pass

    return Handler
