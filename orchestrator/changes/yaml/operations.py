"""What can be done to a YAML document. A path is its keys and list indexes, from the top."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer

from orchestrator.errors import ChangeError

Steps = tuple[str | int, ...]

# JSON has no dates, but a site that sorts by date needs them to stay different from text.
_DATE_KEY = "!date"


def _to_json(value: object) -> object:
    if isinstance(value, dict):
        return {key: _to_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_to_json(item) for item in value]
    return {_DATE_KEY: value.isoformat()} if isinstance(value, date) else value


def _from_json(value: object) -> object:
    if isinstance(value, dict):
        if list(value) == [_DATE_KEY]:
            return date.fromisoformat(value[_DATE_KEY])
        return {str(key): _from_json(item) for key, item in value.items()}
    return [_from_json(item) for item in value] if isinstance(value, list | tuple) else value


Value = Annotated[Any, BeforeValidator(_from_json), PlainSerializer(_to_json, when_used="json")]


class Set(BaseModel, frozen=True, defer_build=True):
    """Gives `path` this value. Missing keys on the way are created."""

    op: Literal["set"] = "set"
    path: Steps
    value: Value


class Append(BaseModel, frozen=True, defer_build=True):
    """Adds an item to the list at `path`, which is created if it is missing or empty."""

    op: Literal["append"] = "append"
    path: Steps = ()
    value: Value


class Remove(BaseModel, frozen=True, defer_build=True):
    """Removes the key or list item at `path`."""

    op: Literal["remove"] = "remove"
    path: Steps = Field(min_length=1)


YamlOperation = Annotated[Set | Append | Remove, Field(discriminator="op")]


def outcome(data: Any, operation: YamlOperation, depth: int = 0) -> Any:
    """What `data` should be after the operation. `data` itself is not changed."""
    path = operation.path
    if depth == len(path) and not isinstance(operation, Remove):
        if isinstance(operation, Set):
            return operation.value
        if not isinstance(data, list | None):
            raise ChangeError(f"{dotted(path)} is not a list")
        return [*(data or []), operation.value]
    step = path[depth]
    changed: Any = {} if data is None else data.copy() if isinstance(data, dict | list) else None
    in_list = isinstance(changed, list) and isinstance(step, int) and 0 <= step < len(changed)
    in_mapping = isinstance(changed, dict) and isinstance(step, str)
    if not (in_list or (in_mapping and (step in changed or not isinstance(operation, Remove)))):
        raise ChangeError(f"there is no {dotted(path[: depth + 1])}")
    if isinstance(operation, Remove) and depth == len(path) - 1:
        del changed[step]
    else:
        changed[step] = outcome(changed[step] if in_list else changed.get(step), operation, depth + 1)
    return changed


def smallest_steps(old: object, operation: YamlOperation) -> list[YamlOperation]:
    """Splits the replacement of a list or mapping `old` into steps that leave its unchanged entries alone."""
    if not isinstance(operation, Set):
        return [operation]
    path, new = operation.path, operation.value
    steps: list[YamlOperation] = []
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in new.items():
            steps += smallest_steps(old.get(key), Set(path=(*path, key), value=value))
        return steps + [Remove(path=(*path, key)) for key in old if key not in new]
    if isinstance(old, list) and isinstance(new, list):
        kept = 0
        for index, item in enumerate(old):
            if kept < len(new) and same(item, new[kept]):
                kept += 1
            else:
                steps.insert(0, Remove(path=(*path, index)))
        return [*(Append(path=path, value=item) for item in new[kept:]), *steps]
    return [operation]


def same(left: Any, right: Any) -> bool:
    """Equality that tells 1 from true, and overlooks the final line ends that `|` and `>` add to text."""
    if type(left) is not type(right):
        return False
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left.rstrip("\n") == right.rstrip("\n") if isinstance(left, str) else left == right)


def dotted(path: Sequence[str | int]) -> str:
    return ".".join(map(str, path)) or "the document"
