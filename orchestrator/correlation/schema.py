"""The field types that packets and analyses share, and the step from a pydantic model's errors to faults.

Rules that compare one field with another are field validators too, so a broken field does not hide the others' faults.
"""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, PlainValidator, ValidationError, ValidationInfo
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from orchestrator.correlation.digest import canonical, utf16_length
from orchestrator.correlation.faults import Document, Location, Problem, quoted
from orchestrator.correlation.paths import holds_absolute_path
from orchestrator.correlation.reading import TOO_DEEP, is_too_deep

CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")

_MESSAGES = {
    "missing": "is missing",
    "extra_forbidden": "is not a key of the format",
    "string_unicode": "holds half a surrogate pair where the format allows only its own words",
    "model_type": "must be an object",
    "list_type": "must be an array",
    "too_short": "must not be empty",
    "too_long": "has {actual_length:,} entries, and may have {max_length:,}",
    "value_error": "{error}",
}

Entities = dict[str, Document]
"""Entities and edges, by ref."""


@dataclass
class RuleState:
    """What the validators compare with. They fill the sets as they go, in the order of the models' fields."""

    digest: str
    entities: Entities
    declared: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    intents: set[str] = field(default_factory=set)
    subjects: set[str] = field(default_factory=set)


Info = ValidationInfo[RuleState]


class OpenObject(BaseModel, strict=True, alias_generator=to_camel, defer_build=True):
    """Other keys are tolerated."""


class ClosedObject(OpenObject, extra="forbid"):
    """Has exactly the keys that its fields name."""


def text(limit: int) -> PlainValidator:
    """`limit` counts UTF-16 code units."""

    def check(value: object) -> str:
        if not isinstance(value, str) or not value:
            raise ValueError("must be a string that is not empty")
        if (length := utf16_length(value)) > limit:
            raise ValueError(f"is {length:,} UTF-16 code units long, and may be {limit:,}")
        if control := CONTROL_CHARACTER.search(value):
            raise ValueError(f"holds the control character U+{ord(control[0]):04X}")
        return value

    return PlainValidator(check)


def once(name: str, seen: set[str], verb: str) -> str:
    if name in seen:
        raise ValueError(f"{quoted(name)} is {verb} twice")
    seen.add(name)
    return name


def _known(ref: str, info: Info) -> str:
    if ref not in info.context.entities:
        raise ValueError(f"{quoted(ref)} is not a ref of the packet")
    return ref


def _version_one(value: object) -> int:
    if value != 1 or value is True:
        raise ValueError("must be the number 1, the only version that this Volks reads")
    return 1


Text = Annotated[str, text(240)]
Sentence = Annotated[str, text(500)]
Ref = Annotated[Text, AfterValidator(_known)]
Refs = Annotated[list[Ref], Field(max_length=64)]
SchemaVersion = Annotated[int, PlainValidator(_version_one)]


def unreadable(document: object, max_bytes: int) -> str | None:
    """Why it is not an object that is safe to walk."""
    if is_too_deep(document):
        return TOO_DEEP
    # The rough size spares a huge document the slow exact one.
    rough_size = len(json.dumps(document, ensure_ascii=False, separators=(",", ":")))
    if rough_size > 2 * max_bytes or len(canonical(document).encode()) > max_bytes:
        return f"is larger than {max_bytes:,} bytes as compact JSON"
    return None if isinstance(document, dict) else "must be an object"


def model_problems(model: type[BaseModel], document: object, context: RuleState) -> list[Problem]:
    try:
        model.model_validate(document, context=context)
    except ValidationError as error:
        return [(each["loc"], _message(each)) for each in error.errors(include_url=False)]
    return []


def absolute_paths(value: object, exempt: Collection[Location] = (), at: Location = ()) -> Iterator[Problem]:
    if isinstance(value, str) and at not in exempt and holds_absolute_path(value):
        yield at, "holds an absolute path"
    elif isinstance(value, dict | list):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from absolute_paths(member, exempt, (*at, step))


def _message(error: ErrorDetails) -> str:
    if error["type"] == "literal_error":
        choices = re.findall("'(.*?)'", error["ctx"]["expected"])
        return f"must be {'one of ' if len(choices) > 1 else ''}{', '.join(choices)}"
    template = _MESSAGES.get(error["type"])
    return template.format_map(error.get("ctx", {})) if template else error["msg"]
