"""What the caller of `analyze_intent` may say besides the intent."""

from collections.abc import Mapping

from pydantic import PositiveInt, ValidationError

from orchestrator.errors import InputError
from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.models import Record
from orchestrator.impact.plan_file import Plan

DEFAULT_MAX_TASKS = 16


class Item(Record):
    """A requirement or user story of the analyst's."""

    id: str
    description: str = ""


class Context(Record):
    target: str | None = None
    folder: str = ""
    """Targets are looked for only here. It ends in a slash."""
    stored_name: str | None = None
    """The repository's name in the graph, for a copy that cannot tell it."""
    deprecate: bool = False
    check: BreakPolicy = DEFAULT_POLICY
    has_agent: bool = False
    """A model or coding agent is at hand, so a new option is left to it: it can also make the option work."""
    max_tasks: PositiveInt = DEFAULT_MAX_TASKS
    workers: PositiveInt = 4
    each: str | None = None
    plan: Plan | None = None
    lead: bool = False
    requirements: list[Item] = []
    user_stories: list[Item] = []
    project_type: str = ""
    technology: dict[str, str] = {}

    @classmethod
    def read(cls, values: Mapping[str, object] | None) -> "Context":
        """Unknown keys, and keys that are None, are ignored."""
        try:
            return cls.model_validate({key: value for key, value in (values or {}).items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"Bad context: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
