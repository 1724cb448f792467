"""Decides who may ask, before any route sees the request or its body is read."""

import ipaddress
import os
import re
import secrets
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orchestrator.errors import InputError
from volks.studio.problems import RefusalError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")
_TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{16,512}")
_HEADERS = {
    "Cache-Control": "no-store",
    # Trusted Types makes the browser itself refuse to turn a string into markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    host: str
    """What Studio listens on."""
    token: str = field(repr=False)

    @property
    def is_loopback(self) -> bool:
        return self.host.lower() in _LOOPBACK

    def url(self, port: int) -> str:
        host = "localhost" if self.host in _EVERY_ADDRESS else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    def knows_host(self, header: str) -> bool:
        """Any port will do, so that a tunnel works. A stranger's name will not, whatever it resolves to."""
        if not (found := _HOST.fullmatch(header.lower())):
            return False
        name = found[1] or found[2]
        return name in (*_LOOPBACK, self.host.lower()) or (self.host in _EVERY_ADDRESS and _is_address(name))

    def accepts(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(token.strip().encode(), self.token.encode())


def choose_token() -> str:
    token = os.environ.get("VOLKS_STUDIO_TOKEN", "").strip() or secrets.token_urlsafe(24)
    if not _TOKEN.fullmatch(token):
        raise InputError("VOLKS_STUDIO_TOKEN needs 16 to 512 characters: letters, digits and ._~+/=-")
    return token


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope["path"], Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        if not self._access.knows_host(host):
            return RefusalError(403, "Studio does not answer to this host name; see --host").response
        foreign = headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
        public = path in ("/", "/openapi.json") or path.startswith("/page/")
        if foreign or (not public and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return RefusalError(403, "Studio does not answer pages of another origin").response
        if not public and not self._access.accepts(headers.get("authorization", "")):
            return RefusalError(401, "Send the token that `volks studio` printed, as a bearer token").response
        return None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
