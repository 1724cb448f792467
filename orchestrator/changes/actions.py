"""Action plans: the one form in which every engine hands back a change.

`outcome` is the only code that gives a plan its meaning. Preview and apply both use it, so they cannot differ.
"""

import base64
import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, PlainSerializer, computed_field, field_validator, model_validator

from orchestrator.changes import yaml
from orchestrator.errors import ChangeError
from orchestrator.impact.models import Record
from orchestrator.index.files import Files, Folder
from orchestrator.index.languages import all_toolchains
from orchestrator.vcs.tree import File

_HIGH_RISK_NAMES = ("_config.yml", "_config.yaml", "gemfile", "gemfile.lock", ".gitignore", "dockerfile")
_MANY_FILES = 5
_PLAN_MILLISECONDS, _ACTION_MILLISECONDS = 500, 200


Reader = Callable[[str], File | None]
"""Gives the file at a path, or None where there is none."""


def _content_from_json(value: Any) -> Any:
    return base64.b64decode(value["base64"]) if isinstance(value, dict) and "base64" in value else value


def _content_to_json(content: bytes) -> str | dict[str, str]:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(content).decode()}


Content = Annotated[bytes, BeforeValidator(_content_from_json), PlainSerializer(_content_to_json, when_used="json")]


class ActionType(StrEnum):
    CREATE_FILE = "CREATE_FILE"
    EDIT_FILE = "EDIT_FILE"
    EDIT_YAML = "EDIT_YAML"
    DELETE_FILE = "DELETE_FILE"


class Write(Record):
    """The whole new content of a file."""

    content: Content
    executable: bool | None = None
    """None keeps the file's mode; a new file is then not executable."""


class YamlEdit(Record):
    steps: list[yaml.YamlOperation]


class Action(Record):
    id: str
    type: ActionType
    target: str
    operation: Write | YamlEdit | None = None
    dependencies: list[str] = []

    @model_validator(mode="after")
    def _operation_fits_type(self) -> Self:
        kinds: dict[ActionType, type] = {ActionType.EDIT_YAML: YamlEdit, ActionType.DELETE_FILE: type(None)}
        if not isinstance(self.operation, kinds.get(self.type, Write)):
            raise ValueError(f"the operation of {self.id} does not fit {self.type}")
        return self


class PlanImpact(Record):
    """Counts of files, however many actions touch each."""

    files_created: int
    files_modified: int
    files_deleted: int
    total_changes: int
    high_risk_files: list[str]
    """Those that are deleted, and those that configure the build."""
    risk: Literal["low", "medium", "high"]

    @classmethod
    def of(cls, *, created: list[str], modified: list[str], deleted: list[str]) -> Self:
        risky = sorted({*deleted, *filter(_configures_the_build, created + modified)})
        total = len(created) + len(modified) + len(deleted)
        return cls(
            files_created=len(created),
            files_modified=len(modified),
            files_deleted=len(deleted),
            total_changes=total,
            high_risk_files=risky,
            risk="high" if risky else "medium" if total > _MANY_FILES else "low",
        )


class ActionPlan(Record):
    """Its actions are always in an order in which they can run. Building one raises `ChangeError` if there is none."""

    version: Literal[1] = 1
    intent: str = ""
    actions: list[Action] = []

    @field_validator("actions")
    @classmethod
    def _in_order(cls, actions: list[Action]) -> list[Action]:
        return resolve_dependencies(actions)

    @classmethod
    def from_files(cls, files: Mapping[str, File | bytes | None], read: Reader, intent: str = "") -> Self:
        """The plan that gives these paths this content. None deletes; plain bytes keep the file's mode."""
        actions: list[Action] = []
        for path, new in sorted(files.items()):
            old = read(path)
            if new == old or (old and new == old.content):
                continue
            kind = ActionType.DELETE_FILE if new is None else ActionType.EDIT_FILE if old else ActionType.CREATE_FILE
            content, executable = new if isinstance(new, File) else (new, None)
            write = None if content is None else Write(content=content, executable=executable)
            actions.append(Action(id=f"act_{len(actions) + 1}", type=kind, target=path, operation=write))
        return cls(intent=intent, actions=actions)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        """Derived from the actions, so the same change always has the same id."""
        digest = hashlib.sha256(ascii([action.model_dump() for action in self.actions]).encode())
        return f"plan_{digest.hexdigest()[:12]}"

    @property
    def targets(self) -> list[str]:
        return sorted({action.target for action in self.actions})

    @property
    def estimated_duration(self) -> int:
        """A rule of thumb, in milliseconds."""
        return _PLAN_MILLISECONDS + _ACTION_MILLISECONDS * len(self.actions)


def resolve_dependencies(actions: list[Action]) -> list[Action]:
    """Puts each action after those that it depends on, and otherwise keeps the order given."""
    ids = Counter(action.id for action in actions)
    for action in actions:
        if ids[action.id] > 1:
            raise ChangeError(f"Two actions have the id {action.id}")
        if unknown := [name for name in action.dependencies if name not in ids]:
            raise ChangeError(f"The action {action.id} depends on {unknown[0]}, which is not in the plan")
    sorter = TopologicalSorter({action.id: action.dependencies for action in actions})
    try:
        sorter.prepare()
    except CycleError as error:
        raise ChangeError(f"Circular dependency in the action plan: {' -> '.join(error.args[1])}") from None
    positions = {name: position for position, name in enumerate(ids)}
    ready: list[int] = []
    ordered = []
    while sorter.is_active():
        for name in sorter.get_ready():
            heappush(ready, positions[name])
        ordered.append(actions[heappop(ready)])
        sorter.done(ordered[-1].id)
    return ordered


def estimate_impact(actions: Iterable[Action]) -> PlanImpact:
    existed: dict[str, bool] = {}
    remains: dict[str, bool] = {}
    for action in actions:
        existed.setdefault(action.target, action.type != ActionType.CREATE_FILE)
        remains[action.target] = action.type != ActionType.DELETE_FILE
    return PlanImpact.of(
        created=[path for path in existed if not existed[path] and remains[path]],
        modified=[path for path in existed if existed[path] and remains[path]],
        deleted=[path for path in existed if existed[path] and not remains[path]],
    )


def outcome(plan: ActionPlan, read: Reader) -> dict[str, File | None]:
    """Every file that the plan changes, as it ends up; None is a deleted one. Writes nothing.

    Raises `ChangeError` if an action does not fit the file as the earlier actions left it.
    """
    before = {path: read(path) for path in plan.targets}
    after = dict(before)
    for action in plan.actions:
        after[action.target] = _after(action, after[action.target])
    return {path: file for path, file in after.items() if file != before[path]}


def folder_reader(root: Path) -> Reader:
    """Reads the files of a folder. A path that leaves it, or passes through a symlink, raises `ChangeError`."""
    return file_reader(Folder(root))


def file_reader(files: Files) -> Reader:
    """Like `folder_reader`, wherever the files are."""

    def read(path: str) -> File | None:
        try:
            real = files.real_path(path)
            if real is None or files.root / real != files.root / path:
                raise ChangeError(f"{path} is outside the repository or behind a symlink")
            return File(files.read(real), files.is_executable(real))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, RuntimeError) as error:
            raise ChangeError(f"Cannot read {path}: {getattr(error, 'strerror', error)}") from None

    return read


def _after(action: Action, file: File | None) -> File | None:
    executable = bool(file and file.executable)
    if isinstance(action.operation, YamlEdit):
        return File(yaml.edit_yaml(action.target, file.content if file else None, action.operation.steps), executable)
    if (action.type == ActionType.CREATE_FILE) == bool(file):
        raise ChangeError(f"Cannot {action.type} {action.target}: it {'exists already' if file else 'does not exist'}")
    if not (write := action.operation):
        return None
    return File(write.content, executable if write.executable is None else write.executable)


def _configures_the_build(path: str) -> bool:
    names = _HIGH_RISK_NAMES + all_toolchains().project_files
    return PurePosixPath(path).name.lower() in names or path.lower().startswith(".github/workflows/")
