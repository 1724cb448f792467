"""The places that hold keys, sockets and logins."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from orchestrator.git import GitError, git
from orchestrator.index.languages import all_toolchains

# A socket can be reached through a read-only mount, so the folders that hold sockets must go as well.
_PRIVATE_FOLDERS = ("/home", "/root", "/mnt", "/media", "/tmp", "/var/tmp", "/run", "/var/run")
_PRIVATE_VARIABLES = (
    *("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SSH_AUTH_SOCK", "GNUPGHOME", "KUBECONFIG"),
    *("DOCKER_CONFIG", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "RAY_TMPDIR"),
)
# Git's own folder may hold a remote's password.
_KEY_FILE = re.compile(
    r"\.env.*|.*\.(env|pem|key|p12|pfx|tfvars|tfstate|sock)|\.(git|netrc|npmrc|pypirc|ssh|aws)|id_(rsa|ecdsa|ed25519)"
    r"|\.?(credentials?|secrets?)(\.(?!py).*)?",
    re.IGNORECASE,
)
_FOLDERS_SEARCHED = 3
_MOST_KEYS = 100
_AGENTS = ("claude", "codex", "gemini", "opencode", "aider", "qoder", "qwen", "cursor", "copilot", "goose")
_AGENT_PROGRAM = re.compile(rf"({'|'.join(_AGENTS)})(-?(cli|code|agent|chat|ai))?(@.*)?")


def private_places() -> list[Path]:
    """Those of the machine and of the user."""
    named = [os.environ.get(name, "") for name in [*_PRIVATE_VARIABLES, *_login_variables(_AGENTS)]]
    return [Path(name) for name in [*_PRIVATE_FOLDERS, tempfile.gettempdir(), *named] if name] + [Path.home()]


def key_files(repository: Path, opened: Sequence[Path]) -> list[Path]:
    """Those that git does not track, and so no checkout has. What the user has `opened` is not searched."""
    try:
        listed = os.fsdecode(git(repository, "ls-files", "-z", "--others", "--directory"))
    except GitError:
        listed = ""
    keys = [repository / ".git"]
    for untracked in (repository / name for name in listed.split("\0") if name):
        found = list(_keys_at(untracked, opened, _FOLDERS_SEARCHED))
        # Each costs a mount, and bubblewrap takes only so many.
        keys += found if len(found) <= _MOST_KEYS else [untracked]
    return keys


def _keys_at(path: Path, opened: Sequence[Path], depth: int) -> Iterator[Path]:
    if path in opened or _holds_packages(path):
        return
    if _KEY_FILE.fullmatch(path.name):
        yield path
    elif depth and not path.is_symlink():
        with suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                if entry.is_dir() or _KEY_FILE.fullmatch(entry.name):
                    yield from _keys_at(Path(entry), opened, depth - 1)


def _holds_packages(path: Path) -> bool:
    """Packages bring certificates, and modules called `secrets`, that they need."""
    marks = (path / "pyvenv.cfg", path / "conda-meta")
    return path.name in all_toolchains().package_folders or any(map(os.path.exists, marks))


def agent_login(arguments: Sequence[str], environment: Mapping[str, str]) -> list[Path]:
    """Where the well-known agent that the command line starts keeps its login and its sessions.

    Only the first that is named counts: a later word, such as a model, may bear another agent's name.
    """
    programs = (_AGENT_PROGRAM.fullmatch(Path(word).name) for word in " ".join(arguments).split())
    agents = [program[1] for program in programs if program][:1]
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
