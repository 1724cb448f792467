"""The messages between U:PM and U:Ar that make a plan."""

from orchestrator.errors import Notice
from orchestrator.impact.models import AgentTask, BreakingChange, FanOut, IntentType, ParallelPlan
from volks.protocol.messages import Design, Digest, EngineName, Hold, Options, Patch, Payload, Source


class AssessImpact(Payload):
    subject = "assess_impact"
    intent: str
    design: Design
    source: Source
    options: Options


class ImpactAssessed(Payload):
    subject = "impact_assessed"
    report: Digest | None = None
    tasks: list[AgentTask] = []
    dependencies: list[tuple[str, str]] = []
    test_files: list[str] = []
    kind: IntentType = IntentType.FEATURE
    fan_out: FanOut | None = None
    """Without its places, which are in the tasks."""
    engine: EngineName | None = None
    """None when nothing is configured that could carry the tasks out."""
    later_engine: EngineName | None = None
    """Where a draft is only a part of the work, this takes the tasks that follow its steps."""
    draft: Digest | None = None
    """The whole change as a patch, where it can be computed without a model."""
    interim_draft: Digest | None = None
    """The same change with the old names kept, for the step that adds the new ones."""
    changes: Digest | None = None
    """The draft as a `ChangeSet`, for previews."""
    breaks: list[BreakingChange] = []
    hold: Hold | None = None
    answer: str | None = None
    """The intent was a question, and this answers it."""
    keeps_behaviour: bool | None = None
    """No change of behaviour was asked for. Runs of the first release do not say."""
    refusal: str | None = None
    warnings: list[Notice] = []
    tokens: int = 0


class CheckPlan(Payload):
    subject = "check_plan"
    source: Source
    patches: list[Patch]
    plan: str


class PlanChecked(Payload):
    subject = "plan_checked"
    plan: ParallelPlan | None = None
    error: str | None = None
