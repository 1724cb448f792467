"""What a Neo4j URL says. No message here repeats the URL, which may hold a password."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from orchestrator.errors import InputError

_SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
_DEFAULT_PORT = 7687
_DEFAULT_TIMEOUT = 30
_LONGEST_TIMEOUT = 86_400


@dataclass(frozen=True)
class Address:
    scheme: str
    server: str
    """Host and port."""
    database: str | None
    credentials: tuple[str, str] | None = field(repr=False)
    timeout: float
    """Seconds for one transaction."""
    ca_file: str | None

    @classmethod
    def parse(cls, url: str, user: str, password: str | None) -> "Address":
        """A user or password in the URL wins over the one given beside it."""
        try:
            parts = urlsplit(url.strip())
            host, port = parts.hostname, parts.port or _DEFAULT_PORT
            (host or "").encode("idna")
        except ValueError:
            raise _bad("its host or port cannot be read; percent-encode the password") from None
        if parts.scheme not in _SCHEMES or not host:
            raise _bad(f"write SCHEME://HOST, where SCHEME is one of {', '.join(_SCHEMES)}")
        if "@" in parts.path + parts.query + parts.fragment:
            raise _bad("percent-encode the password")
        options = dict(parse_qsl(parts.query, keep_blank_values=True))
        if options.keys() - {"timeout", "ca_file"}:
            raise _bad("its only options are timeout and ca_file")
        if "ca_file" in options and not parts.scheme.endswith("+s"):
            raise _bad("ca_file needs the scheme bolt+s or neo4j+s")
        password = unquote(parts.password) if parts.password else password
        return cls(
            scheme=parts.scheme,
            server=f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            database=unquote(parts.path.strip("/")) or None,
            credentials=(unquote(parts.username or "") or user, password) if password else None,
            timeout=_seconds(options["timeout"]) if "timeout" in options else _DEFAULT_TIMEOUT,
            ca_file=options.get("ca_file"),
        )


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _LONGEST_TIMEOUT:
        raise _bad(f"timeout is a number of seconds, above 0 and at most {_LONGEST_TIMEOUT}")
    return seconds


def _bad(reason: str) -> InputError:
    return InputError(f"Bad Neo4j URL: {reason}")
