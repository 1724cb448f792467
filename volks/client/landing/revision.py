"""Prepares a run that builds on another."""

from orchestrator.errors import InputError, Notice, NoticeKind
from orchestrator.testing.required import named_in
from orchestrator.text import decode_text
from volks.client.landing.work import Work
from volks.client.preparation import prepare
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.engines.model.assignment import shortened
from volks.engines.model.excerpts import code_block
from volks.protocol.lineage import Revision
from volks.protocol.messages import Implement, Options
from volks.protocol.state import Run

_LONGEST_REQUEST = 6_000
_LONGEST_DIFF = 16_000
_LONGEST_OUTPUT = 4_000


def prepare_revision(
    settings: Settings, name: str, words: str, options: Options, *, start: str | None = None
) -> Implement:
    """`start` is a commit on top of the run's, such as one that a reviewer has pushed."""
    work = Work.of(name, settings)
    parent = work.run
    if parent.status == "running":
        raise InputError(f"Run {parent.run_id} is still running; wait for it, or cancel it")
    if not words.strip():
        raise InputError("Say what should be different", "ERR-001")
    tip = start or work.tip
    base = _first_base(work, tip)
    files = work.history.changed(base, tip)
    # With nothing to build on, the first request is still to be carried out.
    intent = words if files else f"{parent.intent}\n\n{words}"
    kept = {"folder": options.folder or parent.options.folder}
    request = prepare(settings, intent, options.model_copy(update=kept), base=tip)
    assert request.source
    revision = Revision(
        chain=work.run_ids,
        base=base,
        files=files,
        notes=redact(_notes(work, base, tip, has_work=bool(files)), provider_keys(settings)),
        accepted=work.accepted,
        has_succeeded=parent.status == "succeeded",
        is_verified=parent.verified,
        keeps_behaviour=work.keeps_behaviour,
        required_tests=_named_tests(work),
    )
    inherited = work.source.model_dump(include={"target", "uncommitted"})
    changes = {
        "revision": revision,
        "source": request.source.model_copy(update=inherited | {"other_commits": [base]}),
        "issues": parent.issues,
        "warnings": [*request.warnings, *_added_commits(work, tip), *(_lost_effects(parent) if files else ())],
    }
    return request.model_copy(update=changes)


def _first_base(work: Work, tip: str) -> str:
    """A person may have rebased the branch, or merged the target into it. The target's commits are not the run's."""
    history = work.history
    base = history.merge_base(work.first_base, tip)
    if not base:
        raise InputError(f"The branch of run {work.run.run_id} has nothing in common with the commit that it began at")
    target = history.resolve(work.source.target) if work.source.target else None
    shared = history.merge_base(target, tip) if target else None
    is_newer = shared and history.contains(shared, base) and history.runs_in(base, shared).isdisjoint(work.run_ids)
    return shared if shared and is_newer else base


def _named_tests(work: Work) -> list[str]:
    """A test that the first request named is still to pass, if that run did not get so far."""
    earlier = work.run.revision.required_tests if work.run.revision else []
    return [] if work.run.status == "succeeded" else [*earlier, *named_in(work.run.intent)]


def _notes(work: Work, base: str, tip: str, *, has_work: bool) -> dict[str, str]:
    failure = _last_failure(work.run)
    notes = {"Why the last run stopped": code_block(failure)} if failure else {}
    if not has_work:
        return notes
    diff = decode_text(work.history.patch(base, tip, binary=False))
    return {
        "The earlier requests, which the request above follows up": "\n\n".join(
            shortened(intent, _LONGEST_REQUEST) for intent in work.intents
        ),
        "The diff so far, which your checkout already has": code_block(shortened(diff, _LONGEST_DIFF)),
        **notes,
    }


def _last_failure(run: Run) -> str:
    reasons = [run.reason or "", *(run.hold.reasons if run.hold else ())] if run.status != "succeeded" else []
    if run.tests and (run.tests.new_failures or run.tests.error):
        reasons.append(run.tests.output[-_LONGEST_OUTPUT:])
    if run.proof and run.proof.level == "unproven" and not reasons:
        reasons.append(run.proof.reason)
    return "\n".join(filter(None, reasons))


def _lost_effects(parent: Run) -> list[Notice]:
    """The revision has the move too, and its tests can no more show what that lost."""
    return [warning for warning in parent.all_warnings() if warning.kind is NoticeKind.EFFECT_LOST]


def _added_commits(work: Work, tip: str) -> list[Notice]:
    own = work.own_commit or work.source.commit
    if tip == own:
        return []
    return [Notice(code="COMMITS_KEPT", message=f"It builds on {tip[:10]}, with what was added to the run's branch")]
