"""Which project on which forge a git remote or an issue's address means."""

import os
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from orchestrator.errors import InputError

ForgeKind = Literal["github", "gitlab"]

PUBLIC_HOSTS: dict[str, ForgeKind] = {"github.com": "github", "gitlab.com": "gitlab"}
_HOST_VARIABLES: dict[ForgeKind, tuple[str, ...]] = {
    "github": ("GH_HOST", "GITHUB_SERVER_URL"),
    "gitlab": ("GITLAB_HOST", "GITLAB_URI", "GL_HOST", "CI_SERVER_URL"),
}
_SCP_STYLE = re.compile(r"(?:[^@/]+@)?([^:/]{2,}):(?!//)(.+)")
_PATH = re.compile(r"(?!.*(^|/)\.\.?(/|$))[\w.-]+(/[\w.-]+)+", re.ASCII)
_ISSUE_PATH = re.compile(r"(.+?)(?:/-)?/(?:issues|work_items)/([0-9]{1,12})/?")


@dataclass(frozen=True)
class Hosting:
    """What the user's settings say about a forge of their own."""

    kind: ForgeKind | None = None
    url: str | None = None


@dataclass(frozen=True)
class Project:
    kind: ForgeKind
    server: str
    """As a browser reaches it, without a slash at the end."""
    path: str
    is_named: bool
    """The user named this server in a setting or a variable, so that their token may be sent to it."""

    @property
    def host(self) -> str:
        return urlsplit(self.server).netloc

    def __str__(self) -> str:
        return f"{self.host}/{self.path}"


def project_at(address: str, hosting: Hosting) -> Project:
    """`address` is a git remote's URL, or the project's page."""
    scheme, host, path = _split(address)
    name = _hostname(host)
    # Both offer SSH on port 443 under another name.
    name = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}.get(name, name.removeprefix("www."))
    is_web = scheme in ("http", "https")
    kind, server = _named_server(name, hosting, is_web=is_web)
    is_named = server is not None
    if not server:
        server = f"{scheme}://{host}" if is_web and name not in PUBLIC_HOSTS else f"https://{name}"
    kind = kind or PUBLIC_HOSTS.get(name) or hosting.kind or _kind_by_name(_hostname(urlsplit(server).netloc))
    path = path.removeprefix(urlsplit(server).path) if is_web else path
    path = path.strip("/").removesuffix(".git")
    if not name or not _PATH.fullmatch(path):
        raise InputError(f"{host}/{path} is not the address of a project on GitHub or GitLab")
    if not kind:
        raise InputError(f"Cannot tell what runs at {name}; set VOLKS_FORGE to github or gitlab, and VOLKS_FORGE_URL")
    return Project(kind, server, path, is_named)


def split_issue(reference: str) -> tuple[str | None, int]:
    """The project's address, if `reference` is a URL, and the issue's number."""
    reference = reference.strip()
    if re.fullmatch(r"#?[0-9]{1,12}", reference):
        return None, int(reference.lstrip("#"))
    scheme, host, path = _split(reference)
    found = _ISSUE_PATH.fullmatch(path)
    if scheme not in ("http", "https") or not found:
        raise InputError(f"{reference[:200]!r} is neither the number nor the address of an issue")
    return f"{scheme}://{host}{found[1]}", int(found[2])


def is_issue_address(text: str) -> bool:
    scheme, _, path = _split(text.strip())
    return len(text.split()) == 1 and scheme in ("http", "https") and bool(_ISSUE_PATH.fullmatch(path))


def _split(address: str) -> tuple[str, str, str]:
    """The scheme, the host with its port and without a password, and the path."""
    if found := _SCP_STYLE.fullmatch(address):
        return "ssh", found[1].lower(), found[2]
    try:
        parts = urlsplit(address)
    except ValueError:
        return "", "", ""
    return parts.scheme, parts.netloc.rpartition("@")[2].lower(), parts.path


def _hostname(host: str) -> str:
    return re.sub(r":[0-9]*$", "", host)


def _named_server(name: str, hosting: Hosting, *, is_web: bool) -> tuple[ForgeKind | None, str | None]:
    named: list[tuple[ForgeKind | None, str]] = [(hosting.kind, hosting.url)] if hosting.url else []
    for kind, variables in _HOST_VARIABLES.items():
        named += [(kind, os.environ[variable]) for variable in variables if os.environ.get(variable)]
    servers = [(kind, (url if "://" in url else f"https://{url}").rstrip("/")) for kind, url in named]
    for server in servers:
        if _hostname(_split(server[1])[1]) == name:
            return server
    # An SSH host may be an alias, or differ from that of the pages.
    return servers[0] if hosting.url and not is_web and name not in PUBLIC_HOSTS else (None, None)


def _kind_by_name(name: str) -> ForgeKind | None:
    if name in PUBLIC_HOSTS:
        return PUBLIC_HOSTS[name]
    if name.endswith(".ghe.com") or name.startswith("github."):
        return "github"
    return "gitlab" if name.startswith("gitlab.") else None
