"""Whether a person must agree before a plan is carried out."""

from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact.models import ImpactReport
from volks.protocol.messages import Hold

_DOUBTS = (NoticeKind.PROBABLE_BREAK, NoticeKind.EFFECT_LOST, NoticeKind.RENAMED_TOO)


def hold_for(report: ImpactReport) -> Hold | None:
    if report.unsure:
        return Hold(kind="unsure", reasons=[report.unsure])
    public = [change for change in report.breaking_changes if change.public]
    return Hold.for_breaks(public) if public else None


def with_doubts(hold: Hold | None, notices: list[Notice]) -> Hold | None:
    """A person decides on a refactoring that probably breaks something, or renames more than was asked."""
    doubts = [each.message for each in notices if each.kind in _DOUBTS]
    if not doubts:
        return hold
    return Hold(kind=hold.kind, reasons=hold.reasons + doubts) if hold else Hold(kind="risky", reasons=doubts)


def after_refusal(hold: Hold | None, report: ImpactReport, refusal: str) -> Hold | None:
    """A removal that callers forbid can still become a deprecation, so that run waits. Any other has no way on."""
    if hold and any(each.kind == "remove" for each in report.refactorings):
        return Hold(kind="refused", reasons=[*hold.reasons, refusal])
    return None
