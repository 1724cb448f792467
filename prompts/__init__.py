"""The texts that Volks sends to a model, one file each."""

from importlib.resources import files
from string import Template

__all__ = ["ANALYST_SYSTEM_PROMPT", "load_prompt"]


def load_prompt(name: str, /, **values: str) -> str:
    """The text of `name`.txt with each `$field` filled in. A value is inserted as it is, and never expanded."""
    text = files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()


ANALYST_SYSTEM_PROMPT = load_prompt("analyst")
