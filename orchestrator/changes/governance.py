"""What a task may do. It judges plain data, so a worker needs no disk in common with the user."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Mapping
from enum import StrEnum
from fnmatch import fnmatchcase, translate
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from pydantic import ValidationError

from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from orchestrator.vcs.tree import Tree
from orchestrator.vcs.workspace import SUBMODULE, SYMLINK

PROTECTED_BY_DEFAULT = (
    *("/volks.toml", ".gitmodules", ".gitattributes"),
    *("/.github/workflows/", "/.github/actions/", "/.circleci/", "/.buildkite/"),
    *("/.gitlab-ci.yml", "/.travis.yml", "/azure-pipelines.yml", "/Jenkinsfile"),
    *(".env", ".env.*", ".netrc", ".npmrc", ".pypirc", ".ssh/"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "id_rsa", "id_ecdsa", "id_ed25519"),
)
_TEMPLATES = (".env.example", ".env.sample", ".env.template")
# NTFS also opens .git under its short name, with dots or spaces at the end, or with a stream name.
_GIT_FOLDER = re.compile(r"(\.git|git~1)[. ]*(:.*)?")
_ODD_PATH = re.compile(r"^[A-Za-z]:|[\x00-\x1f\\]")


class Verdict(StrEnum):
    ALLOWED = "allowed"
    NEEDS_OWNERSHIP = "needs_ownership"
    """The task may do it once it has been queued again owning the file."""
    REFUSED = "refused"


class Decision(Record):
    action: Literal["edit_file", "create_project", "execute_command"]
    target: str
    verdict: Verdict
    reason: str
    code: str | None = None

    @property
    def allowed(self) -> bool:
        return self.verdict == Verdict.ALLOWED

    def __str__(self) -> str:
        return f"{self.code + ' ' if self.code else ''}{self.target} {self.reason}"


def refusals(decisions: Iterable[Decision]) -> str:
    """Empty if all of them allow."""
    return "; ".join(str(decision) for decision in decisions if not decision.allowed)


class GovernancePolicy(Record, extra="forbid"):
    """The `[governance]` table of volks.toml; see docs/reference/safety.md."""

    protected: list[str] = []
    """Patterns that are protected besides the default ones."""
    unprotected: list[str] = []
    """Exceptions, which win over every protected pattern."""
    allow_more_files: bool = True
    allow_delete: bool = True
    allow_new_project: bool = True
    allowed_commands: list[str] | None = None
    """Patterns for the programs that may run. None allows all."""
    denied_commands: list[str] = ["sudo", "su", "doas"]


Policy = GovernancePolicy
"""Its released name."""


class SpecialPaths(Record):
    """The paths of a repository that are not plain files which may be written."""

    symlinks: frozenset[str] = frozenset()
    submodules: frozenset[str] = frozenset()
    lfs_files: frozenset[str] = frozenset()
    read_only: frozenset[str] = frozenset()
    """Files, and folders ending in a slash (`/` is the top), that the user cannot write."""

    @classmethod
    def of(cls, tree: Tree, paths: Iterable[str], read_only: Iterable[str]) -> Self:
        """Only `paths` are looked at for LFS pointers."""
        return cls(
            symlinks=tree.paths_of_mode(SYMLINK),
            submodules=tree.paths_of_mode(SUBMODULE),
            lfs_files=tree.lfs_pointers(paths),
            read_only=frozenset(read_only),
        )

    def is_read_only(self, path: str) -> bool:
        folders = (f"{parent}/" for parent in PurePosixPath(path).parents[:-1])
        return not self.read_only.isdisjoint([path, "/", *folders])


Terrain = SpecialPaths  # The released name. The parameters called `terrain` are released too.


class _CheckContext(SpecialPaths):
    """The context of `GovernanceEngine.check`."""

    path: str = ""
    delete: bool = False
    owned_files: list[str] | None = None
    command: list[str] | str = []


class GovernanceEngine:
    def __init__(self, policy: GovernancePolicy | None = None) -> None:
        self.policy = policy or GovernancePolicy()

    async def check(self, action: str, context: dict[str, Any]) -> bool:
        """Whether the action may go ahead as it is. An unknown action may not.

        `edit_file` reads `path`, `delete` and `owned_files`, `create_project` reads `path`, and `execute_command` reads
        `command`. No disk is read, so give the fields of `SpecialPaths` too.
        """
        try:
            request = _CheckContext.model_validate(context)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"Bad context for {action}: {fault['loc'][0]}: {fault['msg']}") from None
        match action:
            case "edit_file":
                return self.edit_file(request.path, request, request.owned_files, delete=request.delete).allowed
            case "create_project":
                return self.create_project(request.path or ".", request).allowed
            case "execute_command":
                return self.execute_command(request.command).allowed
        return False

    def review(
        self, changes: Mapping[str, object | None], terrain: SpecialPaths, owned: Iterable[str] | None = None
    ) -> list[Decision]:
        """One decision for each path of `changes`, in which None stands for a deletion."""
        files = None if owned is None else frozenset(owned)
        return [self.edit_file(path, terrain, files, delete=new is None) for path, new in changes.items()]

    def edit_file(
        self, path: str, terrain: SpecialPaths, owned: Iterable[str] | None = None, *, delete: bool = False
    ) -> Decision:
        """Judges creating, editing or deleting a file. With `owned` None, ownership is not asked for."""
        verdict, code = Verdict.REFUSED, None
        if obstacle := _obstacle(path, terrain) or self._protection(path):
            reason = obstacle
        elif terrain.is_read_only(path):
            reason, code = "cannot be written: insufficient permissions", "ERR-013"
        elif delete and not self.policy.allow_delete:
            reason = "may not be deleted: allow_delete is off"
        elif owned is None or path in owned:
            verdict, reason = Verdict.ALLOWED, f"may be {'deleted' if delete else 'written'}"
        elif delete:
            reason = "may not be deleted by a task that does not own it"
        elif self.policy.allow_more_files:
            verdict, reason = Verdict.NEEDS_OWNERSHIP, "is not yet one of the task's files"
        else:
            reason = "is not one of the task's files, and allow_more_files is off"
        return Decision(action="edit_file", target=path, verdict=verdict, reason=reason, code=code)

    def create_project(self, folder: str, terrain: SpecialPaths) -> Decision:
        """Judges starting a project in a folder; `.` is the top of the repository."""
        if not self.policy.allow_new_project:
            reason = "may not get a new project: allow_new_project is off"
            return Decision(action="create_project", target=folder, verdict=Verdict.REFUSED, reason=reason)
        first_file = self.edit_file("README" if folder == "." else f"{folder.rstrip('/')}/README", terrain)
        return first_file.model_copy(update={"action": "create_project", "target": folder})

    def execute_command(self, command: list[str] | str) -> Decision:
        """Judges the program that a command starts. What that program then does is not confined."""
        program = next(iter(command if isinstance(command, list) else _words(command)), "")
        name = re.split(r"[/\\]", program.lower())[-1].removesuffix(".exe")
        allowed = self.policy.allowed_commands
        verdict = Verdict.REFUSED
        if not program:
            reason = "is not a command"
        elif any(fnmatchcase(name, pattern.lower()) for pattern in self.policy.denied_commands):
            reason = "is one of the denied_commands"
        elif allowed is not None and not any(fnmatchcase(name, pattern.lower()) for pattern in allowed):
            reason = "is not one of the allowed_commands"
        else:
            verdict, reason = Verdict.ALLOWED, "may run"
        return Decision(action="execute_command", target=program, verdict=verdict, reason=reason)

    def _protection(self, path: str) -> str | None:
        defaults = () if PurePosixPath(path).name in _TEMPLATES else PROTECTED_BY_DEFAULT
        pattern = _first_match(path, [*self.policy.protected, *defaults])
        if not pattern or _first_match(path, self.policy.unprotected):
            return None
        return f"is protected by the pattern {pattern}; list it under [governance] unprotected to allow it"


def _obstacle(path: str, special: SpecialPaths) -> str | None:
    parts = _folded(path).split("/")
    if _ODD_PATH.search(path) or {"", ".", ".."} & set(parts):
        return "is not a plain path inside the repository"
    if any(map(_GIT_FOLDER.fullmatch, parts)):
        return "is in .git"
    prefixes = {"/".join(parts[:end]) for end in range(1, len(parts) + 1)}
    for paths, reason in (
        (special.symlinks, "is a symlink, or behind one"),
        (special.submodules, "is in a submodule"),
        (special.lfs_files, "is stored in Git LFS"),
    ):
        if not prefixes.isdisjoint(map(_folded, paths)):
            return reason
    return None


def _first_match(path: str, patterns: Iterable[str]) -> str | None:
    """As in .gitignore: a pattern with no inner slash matches at any depth, and a folder covers all it holds."""
    parts = _folded(path).split("/")
    prefixes = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
    names = {"part": parts, "prefix": prefixes, "rooted prefix": [f"/{prefix}" for prefix in prefixes]}
    for pattern in patterns:
        compared, expression = _compiled(pattern)
        if any(map(expression.match, names[compared])):
            return pattern
    return None


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> tuple[Literal["part", "prefix", "rooted prefix"], re.Pattern[str]]:
    """What of a path the pattern is compared with, and its expression."""
    glob = _folded(pattern).removeprefix("**/").rstrip("/")
    if "/" not in glob:
        return "part", _expression(glob)
    if pattern.startswith("**/"):
        return "rooted prefix", _expression(f"*/{glob}")
    return "prefix", _expression(glob.removeprefix("./").lstrip("/"))


def _expression(glob: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, {glob, glob.replace("/**/", "/")})))


def _folded(path: str) -> str:
    """As the most lenient file system reads it: without letter case, accent forms or invisible characters."""
    letters = unicodedata.normalize("NFC", path).casefold()
    return letters if letters.isascii() else "".join(c for c in letters if unicodedata.category(c) != "Cf")


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []
