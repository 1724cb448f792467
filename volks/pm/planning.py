"""From the analyst's review to a plan that may be carried out."""

from volks.messages import (
    OPERATOR,
    Approve,
    AssessImpact,
    Design,
    ImpactAssessed,
    ScopeReview,
    SourceNeeded,
    SourcePinned,
)
from volks.pm import schedule
from volks.pm.turn import Turn
from volks.run import Task

NO_ENGINE = (
    "This change needs a model or a coding agent, and neither is configured: "
    "set VOLKS_MODEL (openai:NAME or anthropic:NAME), or pass --coder-command"
)


def review_scope(turn: Turn, review: ScopeReview) -> None:
    run = turn.run
    run.intent, run.options, run.source = review.requirements, review.options, review.source
    run.design = Design(**{name: getattr(review, name) for name in Design.model_fields})
    run.warnings += review.warnings
    run.tokens += review.tokens
    turn.start_clock()
    if run.source:
        _ask_for_assessment(turn)
    else:
        run.stage = "source"
        turn.send(OPERATOR, SourceNeeded(repository=review.repository))


def take_source(turn: Turn, pinned: SourcePinned) -> None:
    if pinned.source:
        turn.run.source = pinned.source
        _ask_for_assessment(turn)
    else:
        turn.finish("failed", pinned.error)


def plan_again(turn: Turn, approval: Approve) -> None:
    options = turn.run.options
    chosen = {"target": approval.target or options.target, "deprecate": approval.deprecate or options.deprecate}
    turn.run.options = options.model_copy(update=chosen)
    _ask_for_assessment(turn)


def take_assessment(turn: Turn, assessed: ImpactAssessed) -> None:
    run = turn.run
    run.assessment = assessed.model_copy(update={"tasks": [], "dependencies": []})
    run.tokens += assessed.tokens
    run.tasks = {
        spec.task_id: Task(
            spec=spec, waits_for=[first for then, first in assessed.dependencies if then == spec.task_id]
        )
        for spec in assessed.tasks
    }
    hold = assessed.hold
    if hold and hold.kind != "unsure" and (run.options.allow_breaking or not assessed.engine):
        hold = None
    if assessed.answer is not None:
        turn.finish("succeeded")
    elif run.options.plan_only and assessed.report:
        turn.finish("planned", assessed.refusal)
    elif hold:
        turn.wait_for(hold)
    else:
        go_ahead(turn)


def go_ahead(turn: Turn) -> None:
    run = turn.run
    assert run.assessment
    if run.assessment.refusal:
        turn.finish("failed", run.assessment.refusal)
    elif not run.assessment.engine:
        turn.finish("planned", NO_ENGINE)
    elif not run.tasks:
        turn.finish("failed", "Found no file to change; name one in the intent, or with --target")
    else:
        run.approved_names += [change.entity for change in run.assessment.breaks]
        if run.assessment.draft and run.assessment.hold:
            # A draft is the whole change, so accepting it accepts all that it breaks.
            run.approved_holds.append("breaking")
        schedule.dispatch(turn)


def _ask_for_assessment(turn: Turn) -> None:
    run = turn.run
    run.stage = "assessment"
    turn.send("U:Ar", AssessImpact(intent=run.intent, design=run.design, source=turn.source, options=run.options))
