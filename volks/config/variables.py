"""Settings from `VOLKS_*` variables. Importing pydantic-settings for this took a twentieth of a question's time."""

import json
import os
from collections.abc import Mapping
from typing import Any, get_origin

from pydantic import BaseModel

from orchestrator.errors import InputError

PREFIX = "VOLKS_"


def read_variables(model: type[BaseModel]) -> dict[str, Any]:
    """The fields that have a variable which is not empty, in any letter case."""
    variables = {name.upper(): text for name, text in os.environ.items() if text}
    values: dict[str, Any] = {}
    for name, field in model.model_fields.items():
        if text := variables.get(PREFIX + name.upper()):
            values[name] = _from_json(name, text) if _is_structured(field.annotation) else text
    return {name: value for name, value in values.items() if value is not None}


def overruled(values: Mapping[str, Any], stronger: Mapping[str, Any]) -> dict[str, Any]:
    """Two tables are merged."""
    merged = dict(values)
    for name, value in stronger.items():
        are_tables = isinstance(value, dict) and isinstance(merged.get(name), dict)
        merged[name] = overruled(merged[name], value) if are_tables else value
    return merged


def _is_structured(annotation: Any) -> bool:
    kind = get_origin(annotation) or annotation
    return isinstance(kind, type) and issubclass(kind, list | dict | BaseModel)


def _from_json(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise InputError(f"{PREFIX}{name.upper()} holds a list or table, so it must be JSON") from None
