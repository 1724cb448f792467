"""Settings come from flags, then `VOLKS_*` variables, then the repository's `volks.toml`."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator

from orchestrator.changes.governance import GovernancePolicy
from orchestrator.errors import InputError
from orchestrator.home import volks_home
from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.text import decode_text
from orchestrator.vcs.repository import Repository

SETTINGS_FILE = "volks.toml"
TEAM = ("U:BA", "U:PM", "U:Ar", "U:Cd", "U:Qa")
MAX_REPLICAS = 256

_ADDRESSES = ("model_url", "redis_url", "neo4j_url", "ray_address", "metrics_host", "forge_url")
_NEVER_IN_THE_FILE = (
    "home",
    "repositories",
    "model_key",
    "neo4j_password",
    "search_model",
    "sandbox_paths",
    "sandbox_agent_paths",
)


class Settings(BaseModel, frozen=True, extra="forbid", validate_default=True):
    """Every setting is described in docs/reference/settings.md. Times are in seconds."""

    home: Path = Field(default_factory=volks_home)
    repositories: dict[str, Path] = {}
    """The repositories that the team may work on, by name. The first is the default."""

    redis_url: SecretStr | None = None
    namespace: str = Field("volks", pattern=r"^[A-Za-z0-9_.-]{1,64}$")
    ray_address: str | None = None
    neo4j_url: SecretStr | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: SecretStr | None = None

    model: str = "rules"
    model_url: SecretStr | None = None
    model_key: SecretStr | None = None
    model_timeout: PositiveFloat = 120
    context_tokens: PositiveInt = 24_000
    reply_tokens: PositiveInt = 4_096
    search_model: Path | None = None
    site_patterns: dict[str, list[str]] = {}
    analyzer: str | None = None
    analyzer_timeout: PositiveFloat = 240
    forge: Literal["github", "gitlab"] | None = None
    forge_url: str | None = None

    test_command: str | None = None
    junit_xml: str | None = None
    format_command: str | None = None
    check_commands: list[str] = []
    coder_command: str | None = None
    setup_command: str | None = None
    copy_paths: list[str] = []
    link_paths: list[str] = []
    sandbox: str = "off"
    sandbox_paths: list[Path] = []
    sandbox_agent_paths: list[Path] = []
    governance: GovernancePolicy = GovernancePolicy()
    check: BreakPolicy = DEFAULT_POLICY

    max_tasks: PositiveInt = 16
    attempts: PositiveInt = 4
    retry_delay: PositiveFloat = 1
    repair_rounds: int = Field(2, ge=0)
    task_timeout: PositiveFloat = 900
    test_timeout: PositiveFloat = 1_800
    run_timeout: PositiveFloat = 7_200
    # A coding agent reads its whole conversation from a cache at every step, and those tokens count too.
    token_budget: PositiveInt = Field(default_factory=lambda known: 10**8 if known.get("coder_command") else 10**6)
    cost_budget: float | None = Field(None, gt=0, allow_inf_nan=False)
    limit_wait: float = Field(604_800, ge=0)

    replicas: dict[str, int] = {"U:Cd": 2}
    slots: PositiveInt = 2
    reclaim_after: float = Field(20, ge=1)
    keep_runs_for: PositiveFloat = 86_400
    queue_limit: PositiveInt = 1_000
    metrics_port: int | None = Field(None, ge=1, le=65_535)
    metrics_host: str = "127.0.0.1"

    def __init__(self, /, **values: Any) -> None:
        """What is not given is taken from its `VOLKS_` variable, and so are the other keys of a table."""
        for name, value in _read_variables().items():
            given = values.setdefault(name, value)
            if isinstance(given, dict) and isinstance(value, dict):
                values[name] = value | given
        super().__init__(**values)

    @field_validator("model")
    @classmethod
    def _names_a_provider(cls, model: str) -> str:
        provider, _, name = model.partition(":")
        if model.lower() == "rules":
            return "rules"
        if provider.lower() not in ("openai", "anthropic") or not name:
            raise ValueError("write rules, openai:NAME or anthropic:NAME")
        return f"{provider.lower()}:{name}"

    @field_validator("sandbox")
    @classmethod
    def _names_a_sandbox(cls, sandbox: str) -> str:
        name = sandbox.strip().lower()
        if name in ("", "on", "true", "false", "yes", "no", "none", "bwrap", "docker", "podman"):
            raise ValueError("write off, bubblewrap, or a whole command line to wrap commands in")
        return name if name in ("off", "bubblewrap") else sandbox

    @field_validator("junit_xml")
    @classmethod
    def _stays_in_the_checkout(cls, pattern: str | None) -> str | None:
        if pattern and (Path(pattern).is_absolute() or ".." in Path(pattern).parts or not Path(pattern).name):
            raise ValueError("write a path or a glob inside the repository, such as build/*.xml")
        if pattern and any("**" in part and part != "**" for part in Path(pattern).parts):
            raise ValueError("** must stand alone between slashes, as in build/**/*.xml")
        return pattern

    @field_validator("replicas")
    @classmethod
    def _counts_volks(cls, replicas: dict[str, int]) -> dict[str, int]:
        return checked_replicas(replicas)

    @property
    def has_agent(self) -> bool:
        return bool(self.coder_command) or self.model != "rules"

    @property
    def repo(self) -> Path:
        return next(iter(self.repositories.values()))

    @property
    def workers(self) -> int:
        """How many coding tasks can run at once."""
        return max(1, self.replicas.get("U:Cd", 1) * self.slots)

    def local_repository(self, name: str | None) -> Path | None:
        """The folder of a repository (None: the default one), unless it is on another machine."""
        folder = self.repositories.get(name) if name else next(iter(self.repositories.values()), None)
        return folder if folder and folder.is_dir() else None


def checked_replicas(replicas: dict[str, int]) -> dict[str, int]:
    """Accepts aliases in any letter case. Raises ValueError."""
    aliases = {alias.lower(): alias for alias in TEAM}
    for alias, count in replicas.items():
        if alias.lower() not in aliases:
            raise ValueError(f"{alias} is not one of {', '.join(TEAM)}")
        if not 0 <= count <= MAX_REPLICAS:
            raise ValueError(f"{alias} can have 0 to {MAX_REPLICAS} replicas")
    return {aliases[alias.lower()]: count for alias, count in replicas.items()}


def analysis_context(settings: Settings) -> dict[str, object]:
    """What the settings say in the context of `ImpactAnalyzer.analyze_intent`."""
    return {
        "max_tasks": settings.max_tasks,
        "workers": settings.workers,
        "has_agent": settings.has_agent,
        "check": settings.check,
    }


def load_settings(repo: Path | None = None, **flags: Any) -> Settings:
    """The settings for work on `repo`. A flag that is None was not given."""
    if repo and not repo.is_dir():
        raise InputError(f"{repo} is not a folder" if repo.exists() else f"The folder {repo} does not exist")
    stored = _read_file(repo / SETTINGS_FILE) if repo else {}
    served = {"repositories": {repo.resolve().name: repo.resolve()}} if repo else {}
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**stored | _read_variables() | served | given)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = "there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        name = ".".join(map(str, fault["loc"]))
        raise InputError(f"Bad setting {name}: {reason.removeprefix('Value error, ')}") from None


def settings_for_serving(folders: list[Path], **flags: Any) -> Settings:
    """One team has one set of settings: those of its first repository."""
    roots = list(dict.fromkeys(Repository(folder).root for folder in folders))
    repositories = {root.name: root for root in roots}
    if len(repositories) < len(roots):
        raise InputError("A repository is known by its folder's name, so two that share a name need two teams")
    return load_settings(roots[0], repositories=repositories, **flags)


def _read_variables() -> dict[str, Any]:
    """Not through pydantic-settings, whose import is a twentieth of a whole question."""
    variables = {name.upper(): text for name, text in os.environ.items() if text}
    values: dict[str, Any] = {}
    for name, field in Settings.model_fields.items():
        variable = f"VOLKS_{name.upper()}"
        if variable not in variables:
            continue
        is_json = isinstance(field.default, list | dict | BaseModel)
        try:
            values[name] = json.loads(variables[variable]) if is_json else variables[variable]
        except (ValueError, RecursionError) as error:
            raise InputError(f"{variable} holds a list or table, so it must be JSON: {error}") from None
    return {name: value for name, value in values.items() if value is not None}


def _read_file(path: Path) -> dict[str, Any]:
    try:
        stored = {key.lower().replace("-", "_"): value for key, value in _parse(path).items()}
    except FileNotFoundError:
        return {}
    if stored.pop("version", 1) not in (1, "1"):
        raise InputError(f"{path} is not of format version 1; a newer Volks may read it")
    # The file comes with the repository, so it must not be able to send the user's code or keys elsewhere.
    for name, value in stored.items():
        if name.startswith("_") or name in _NEVER_IN_THE_FILE or (name in _ADDRESSES and not _is_loopback(str(value))):
            raise InputError(f"{SETTINGS_FILE} may not set this {name}; use the variable VOLKS_{name.upper()}")
    return stored


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode_text(path.read_bytes()))
    except (tomllib.TOMLDecodeError, RecursionError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def _is_loopback(address: str) -> bool:
    try:
        parts = urlsplit(address if "//" in address else f"//{address}")
        return parts.scheme == "unix" or parts.hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError:
        return False
