"""What requests have in common. None has a field for a command or a folder, and unknown fields are refused."""

from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field

from orchestrator.impact.models import Record
from orchestrator.impact.plan_file import Plan
from volks.protocol.messages import MAX_SUBMITTED_CHARACTERS, Options

RUN_ID = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"

RunId = Annotated[str, Path(pattern=RUN_ID)]
Name = Annotated[str, Field(min_length=1, max_length=1_000, pattern=r"^[^\x00-\x1f]+$")]
Target = Annotated[str, Field(max_length=1_000, pattern=r"^[^\x00-\x1f]+$", description="PATH or PATH::NAME")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Accepted(Record):
    """The answer to a request that the team carries out later."""

    run_id: str


class GateBody(Body):
    allow_breaking: bool = False
    review: bool = False
    full_tests: bool = False
    require_proof: bool = False

    def options(self) -> Options:
        return Options(**self.model_dump(include=set(Options.model_fields)))


class IntentBody(Body):
    intent: str = Field(min_length=1, max_length=MAX_SUBMITTED_CHARACTERS)
    repository: str | None = Field(None, max_length=255)
    """The name of a configured repository; by default the first."""
    target: Target | None = None
    deprecate: bool = False
    """Keep the old name as an alias that warns."""
    each: Target | None = None
    plan: Plan | None = Field(None, strict=False)
