"""What is public but has no public name. It is found by its role, so that its module is free to move."""

import importlib
import typing

import typer.main
from pydantic import BaseModel

from volks.broker import Broker


def settings_class():
    return typing.get_type_hints(Broker.__init__)["settings"]


def payload_classes():
    """By subject. The broker reads a run's messages, so importing it has defined them all."""
    found, pending = {}, [BaseModel]
    while pending:
        model = pending.pop()
        pending += model.__subclasses__()
        if model.__module__.startswith("volks.") and isinstance(vars(model).get("subject"), str):
            found[model.subject] = model
    return found


def root_command():
    return typer.main.get_command(importlib.import_module("volks.cli").app)
