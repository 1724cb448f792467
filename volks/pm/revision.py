"""A revision is judged twice: all the work against the first base, and then the new step against what it built on."""

from pathlib import PurePosixPath

from orchestrator.errors import Notice
from orchestrator.impact.wording import listed
from orchestrator.testing.results import file_of
from volks.protocol.gate import TestsChecked, Verify
from volks.protocol.lineage import Revision
from volks.protocol.messages import Patch
from volks.protocol.state import Run

_EARLIER_WORK = "earlier"
_NAMES_SHOWN = 5
_FILES_FOR_LEAD = 8


def begin(run: Run, revision: Revision) -> None:
    run.revision = revision
    run.approved_names += revision.accepted.breaks
    run.approved_losses += revision.accepted.losses
    run.approved_edits += revision.accepted.edits


def guide_lead(run: Run) -> None:
    """Words such as "also handle None" say little about where to look. The earlier work does."""
    lead = run.lead
    if not (lead and run.revision) or run.options.target:
        return
    guessed = lead.spec.target_files
    if not any(PurePosixPath(path).name in run.intent for path in guessed):
        files = list(dict.fromkeys([*run.revision.files[:_FILES_FOR_LEAD], *guessed]))
        lead.spec = lead.spec.model_copy(update={"target_files": files})


def of_the_whole(run: Run, step: Verify) -> Verify:
    revision = run.revision
    if not revision or not revision.patch:
        return step
    whole = {
        "source": step.source.model_copy(update={"commit": revision.base}),
        "patches": [Patch(task_id=_EARLIER_WORK, digest=revision.patch, files=revision.files), *step.patches],
        "guard_tests": True,
        "keeps_behaviour": revision.keeps_behaviour and bool(step.keeps_behaviour or not step.guard_tests),
        "required_tests": [*revision.required_tests, *step.required_tests],
        "result": None,
    }
    return step.model_copy(update=whole)


def takes_over_callers(run: Run) -> bool:
    """A run that has failed or waits may not have got to the callers that it broke."""
    return bool(run.revision and run.revision.patch and not run.revision.has_succeeded)


def judged(run: Run, tests: TestsChecked) -> TestsChecked:
    """The run's verdict once `tests` have come, which are about the whole first, and then about the step."""
    if run.tests and step_is_unjudged(run):
        return _with_step(run, run.tests, tests)
    return _without_settled(run, tests)


def _without_settled(run: Run, tests: TestsChecked) -> TestsChecked:
    """Once a run has succeeded, what it did to the tests is settled, and so is what a person added to its branch."""
    if not (run.revision and run.revision.has_succeeded):
        return tests
    files = run.files_changed_since(0)
    settled = set(run.revision.files) - files
    changed = [edit for edit in tests.changed if edit.path not in settled]
    lost = [test for test in tests.lost if file_of(test) not in settled]
    return tests.model_copy(update={"changed": changed, "lost": lost})


def step_is_unjudged(run: Run) -> bool:
    return bool(run.revision and run.revision.patch and run.tests and run.tests.proof and not run.tests.step_proof)


def _with_step(run: Run, whole: TestsChecked, step: TestsChecked) -> TestsChecked:
    """The earlier work's test must not pass for proof of the new step."""
    assert run.revision
    assert whole.proof
    step_proof = step.proof or whole.proof.withheld("the tests could not run")
    warnings = list(whole.warnings)
    if edited := [test for edit in step.changed for test in edit.tests]:
        message = f"This step changed what tests expected before it: {listed(edited, _NAMES_SHOWN)}"
        warnings.append(Notice(code="TESTS_EDITED", message=message))
    found = {"step_proof": step_proof, "lost": sorted({*whole.lost, *step.lost}), "warnings": warnings}
    if not (whole.verified and run.revision.is_verified) or step.verified:
        return whole.model_copy(update=found)
    why = step_proof.reason.removeprefix("Not proven: ").removesuffix(".")
    proof = whole.proof.withheld(f"the earlier work is, but for the new step, {why}")
    unproven = {"verified": False, "proof": proof, "files_for_proof": step.files_for_proof}
    return whole.model_copy(update=found | unproven)
