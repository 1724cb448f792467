"""Reads a stored record, whose `version` says what format it has."""

import json
from typing import TypeVar

from pydantic import BaseModel

from orchestrator.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def load_versioned(model: type[Model], data: str | bytes, name: str) -> Model:
    """Raises `InputError`, which begins with `name`, for another format than the model's; `ValueError` for damage."""
    stored = json.loads(data)
    if not isinstance(stored, dict) or "version" not in stored:
        raise ValueError(f"{name} has no version")
    if stored["version"] != model.model_fields["version"].default:
        raise InputError(f"{name} is stored in format {stored['version']}; upgrade Volks")
    return model.model_validate(stored)
