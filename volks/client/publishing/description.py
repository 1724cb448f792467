"""The text of a pull request: what and why, the proof, the impact and the breaks."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.forge.quoting import code_span, inert, inert_title
from orchestrator.impact.wording import headline
from orchestrator.text import counted
from volks.client.landing.work import Work
from volks.protocol.state import Run

_START, _END = "<!-- volks: start. Publishing again replaces all up to the end mark. -->", "<!-- volks: end -->"
_OWN_PART = re.compile(r"<!-- volks: start.*?<!-- volks: end -->", re.DOTALL)
_ITEMS_SHOWN = 20
_LONGEST_PASSAGE = 600
_LONGEST_TITLE = 100


def title_of(work: Work) -> str:
    run = work.chain[0].run
    intents = _intents(run)
    more = f", and {counted(len(intents) - 1, 'more change')}" if len(intents) > 1 else ""
    title = textwrap.shorten(inert_title(headline(intents[0])), _LONGEST_TITLE, placeholder="…")
    return (title if title != "…" else f"Run {run.run_id}") + more


def description_of(work: Work, commit: str) -> str:
    run = work.run
    subjects = work.history.subjects(work.first_base, commit)
    sections = {
        "Why": list(_why(work)),
        "What": _bullets([inert(subject) for subject in subjects]),
        "Proof": list(_proof(run, is_amended=commit != work.own_commit)),
        "Impact": list(_impact(work, commit)),
        "Breaking changes": _breaks(run),
    }
    parts = [f"## {title}\n\n" + "\n".join(lines).strip() for title, lines in sections.items() if lines]
    closing = [f"Closes {issue.url}" for issue in run.issues]
    return "\n\n".join([_START, *parts, *closing, f"Made by Volks, in the run {' → '.join(work.run_ids)}.", _END])


def with_description(body: str, description: str) -> str:
    """What a person wrote around Volks's part stays."""
    replaced, count = _OWN_PART.subn(lambda _: description, body, count=1)
    return replaced if count else f"{body}\n\n{description}".strip()


def _intents(run: Run) -> list[str]:
    return [queued.intent for queued in run.landing.queue] if run.landing else [run.intent]


def _why(work: Work) -> Iterator[str]:
    for each in work.chain:
        for intent in _intents(each.run):
            # An issue or a review is quoted in the intent, and is on the forge already.
            own_words = intent.partition("\n\n")[0] if "\n> " in intent else intent
            yield f"- {inert(textwrap.shorten(own_words, _LONGEST_PASSAGE, placeholder='…'))}"


def _proof(run: Run, *, is_amended: bool) -> Iterator[str]:
    if is_amended:
        yield "**The branch has commits that were made after this was judged.**\n"
    if not run.proof:
        yield "Verified by the affected tests." if run.verified else "**Not verified.**"
        return
    yield f"{'' if run.verified else '**Not verified.** '}{inert(run.proof.reason)}\n"
    if len(run.proof.tests) > 1:
        yield from [*_bullets([code_span(test) for test in run.proof.tests]), ""]
    if run.tests and run.tests.step_proof:
        yield f"The latest revision by itself: {inert(run.tests.step_proof.reason)}\n"
    if run.proof.unrun:
        yield from _code_list("Changed lines that no test ran:", map(str, run.proof.unrun))
    if run.tests and (run.tests.changed or run.tests.lost):
        edited = {test for edit in run.tests.changed for test in edit.tests}.union(run.tests.lost)
        yield from _code_list("Tests whose expectation was changed, or that are gone:", sorted(edited))


def _impact(work: Work, commit: str) -> Iterator[str]:
    changed = work.history.changed(work.first_base, commit)
    yield from _code_list(f"{counted(len(changed), 'file')} changed:", changed)
    reports = [each.report for each in work.chain if each.report]
    users = {path for report in reports for path in report.scope.upstream_dependencies}.difference(changed)
    if users:
        yield from _code_list("Unchanged code that is expected to use them:", sorted(users))
    tests = work.run.tests
    if tests and tests.passed:
        scope = counted(len(tests.test_files), "affected file") if tests.test_files else "the whole suite"
        yield f"{counted(tests.passed, 'test')} passed, in {scope}."


def _breaks(run: Run) -> list[str]:
    if not run.interfaces:
        return []
    lines = [
        f"{code_span(change.entity)} in {code_span(change.path)}: {inert(f'{change.detail} {change.migration}')}"
        for change in run.interfaces.breaks
        if change.public
    ]
    return _bullets(lines) or ["None found."]


def _code_list(heading: str, items: Iterable[str]) -> list[str]:
    return [heading, "", *_bullets([code_span(item) for item in items]), ""]


def _bullets(items: Sequence[str]) -> list[str]:
    more = [f"- and {len(items) - _ITEMS_SHOWN} more"] if len(items) > _ITEMS_SHOWN else []
    return [*(f"- {item}" for item in items[:_ITEMS_SHOWN]), *more]
