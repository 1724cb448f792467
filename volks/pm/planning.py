"""From the analyst's review to a plan that may be carried out."""

from volks.pm import revision, schedule
from volks.pm.step import Step
from volks.protocol.messages import OPERATOR, Approve, Design, ScopeReview, SourceNeeded, SourcePinned, Submission
from volks.protocol.planning import AssessImpact, ImpactAssessed
from volks.protocol.state import Task

NO_ENGINE = (
    "This change needs a model or a coding agent, and neither is configured: "
    "set VOLKS_MODEL (openai:NAME or anthropic:NAME), or pass --coder-command"
)


def open_run(step: Step, request: Submission) -> None:
    run = step.run
    run.intent, run.options, run.source = request.requirements, request.options, request.source
    run.issues, run.batch_id = request.issues, request.batch_id
    run.warnings += request.warnings
    if request.revision:
        revision.begin(run, request.revision)
    step.start_clock()


def review_scope(step: Step, review: ScopeReview) -> None:
    run = step.run
    open_run(step, review)
    run.design = Design(**{name: getattr(review, name) for name in Design.model_fields})
    run.tokens += review.tokens
    if run.source:
        _ask_for_assessment(step)
    else:
        run.stage = "source"
        step.send(OPERATOR, SourceNeeded(repository=review.repository))


def take_source(step: Step, pinned: SourcePinned) -> None:
    if pinned.source:
        step.run.source = pinned.source
        _ask_for_assessment(step)
    else:
        step.finish("failed", pinned.error)


def plan_again(step: Step, approval: Approve) -> None:
    options = step.run.options
    chosen = {"target": approval.target or options.target, "deprecate": approval.deprecate or options.deprecate}
    step.run.options = options.model_copy(update=chosen)
    _ask_for_assessment(step)


def take_assessment(step: Step, assessed: ImpactAssessed) -> None:
    run = step.run
    run.assessment = assessed.model_copy(update={"tasks": [], "dependencies": []})
    run.tokens += assessed.tokens
    run.tasks = {}
    for spec in assessed.tasks:
        waits_for = [first for then, first in assessed.dependencies if then == spec.task_id]
        run.tasks[spec.task_id] = Task(spec=spec, waits_for=waits_for)
    revision.guide_lead(run)
    later = (spec for spec in assessed.tasks if assessed.later_engine and not (spec.step or spec.lead))
    run.settling_task = next((spec.task_id for spec in later), None)
    hold = assessed.hold
    if hold and hold.kind != "unsure" and (run.options.allow_breaking or not assessed.engine):
        hold = None
    if assessed.answer is not None:
        step.finish("succeeded")
    elif run.options.plan_only and assessed.report:
        step.finish("planned", assessed.refusal)
    elif hold:
        step.wait_for(hold)
    else:
        go_ahead(step)


def go_ahead(step: Step) -> None:
    run = step.run
    assert run.assessment
    if run.assessment.refusal:
        step.finish("failed", run.assessment.refusal)
    elif not run.assessment.engine:
        step.finish("planned", NO_ENGINE)
    elif not run.tasks:
        step.finish("failed", "Found no file to change; name one in the intent, or with --target")
    else:
        run.approved_names += [change.entity for change in run.assessment.breaks]
        if run.assessment.draft and run.assessment.hold and not run.assessment.later_engine:
            # A draft is the whole change, so accepting it accepts all that it breaks.
            run.approved_holds.append("breaking")
        schedule.dispatch(step)


def _ask_for_assessment(step: Step) -> None:
    run = step.run
    run.stage = "assessment"
    step.send("U:Ar", AssessImpact(intent=run.intent, design=run.design, source=step.source, options=run.options))
