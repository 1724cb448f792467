"""The places that hold keys, sockets and logins."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from orchestrator.git import GitError, git

# A socket can be reached through a read-only mount, so the folders that hold sockets must go as well.
_PRIVATE_FOLDERS = ("/home", "/root", "/mnt", "/media", "/tmp", "/var/tmp", "/run", "/var/run")
_PRIVATE_VARIABLES = (
    *("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SSH_AUTH_SOCK", "GNUPGHOME", "KUBECONFIG"),
    *("DOCKER_CONFIG", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "RAY_TMPDIR"),
)
_KEY_FILE = re.compile(
    r"\.env.*|.*\.(env|pem|key|p12|pfx|tfvars|tfstate|sock)|\.(netrc|npmrc|pypirc|ssh|aws)|id_(rsa|ecdsa|ed25519)"
    r"|\.?(credentials?|secrets?)(\.(?!py).*)?",
    re.IGNORECASE,
)
_AGENTS = ("claude", "codex", "gemini", "opencode", "aider", "qoder", "qwen", "cursor", "copilot", "goose")


def private_places() -> list[Path]:
    """Those of the machine and of the user."""
    named = [os.environ.get(name, "") for name in [*_PRIVATE_VARIABLES, *_login_variables(_AGENTS)]]
    return [Path(name) for name in [*_PRIVATE_FOLDERS, tempfile.gettempdir(), *named] if name] + [Path.home()]


def key_files(repository: Path) -> list[Path]:
    """Those that git does not track, and so no checkout has. Git's own folder may hold a remote's password."""
    try:
        listed = os.fsdecode(git(repository, "ls-files", "-z", "--others", "--directory"))
    except GitError:
        listed = ""
    untracked = [repository / name for name in listed.split("\0") if name]
    keys = [path for path in untracked if _KEY_FILE.fullmatch(path.name) and not (path / "pyvenv.cfg").exists()]
    return [repository / ".git", *keys]


def agent_login(arguments: Sequence[str], environment: Mapping[str, str]) -> list[Path]:
    """Where the well-known agents that the command line starts keep their login and their sessions."""
    programs = {re.split(r"-|cli$", Path(word).name)[0] for word in " ".join(arguments).split()}
    agents = [name for name in _AGENTS if name in programs]
    home = Path.home()
    folders = [
        Path(environment.get("XDG_CONFIG_HOME") or home / ".config"),
        Path(environment.get("XDG_DATA_HOME") or home / ".local/share"),
        Path(environment.get("XDG_STATE_HOME") or home / ".local/state"),
        Path(environment.get("XDG_CACHE_HOME") or home / ".cache"),
    ]
    found = [Path(environment[name]) for name in _login_variables(agents) if environment.get(name)]
    for agent in agents:
        found += [home / f".{agent}", *home.glob(f".{agent}.*"), *(folder / agent for folder in folders)]
    return found


def _login_variables(agents: Sequence[str]) -> list[str]:
    return [f"{agent.upper()}_{suffix}" for agent in agents for suffix in ("HOME", "CONFIG_DIR")]
