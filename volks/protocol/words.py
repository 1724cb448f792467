"""The specification's codes and values, as a person would say them. The JSON keeps the originals."""

import re

from orchestrator.impact.models import ImpactSeverity, IntentType

DISTANCES = {
    ImpactSeverity.CRITICAL: "target",
    ImpactSeverity.HIGH: "direct",
    ImpactSeverity.MEDIUM: "2 steps",
    ImpactSeverity.LOW: "3 steps",
}
"""A file's severity says only how far it is from the change."""
KINDS = {
    IntentType.NEW_REQUIREMENT: "Requirement",
    IntentType.NEW_SPEC: "Specification",
    IntentType.FEATURE: "Feature",
    IntentType.BUGFIX: "Bug fix",
    IntentType.REFACTOR: "Refactoring",
}
BREAKS = {
    "REMOVED": "is removed",
    "RENAMED": "is renamed",
    "SIGNATURE_CHANGE": "changes its interface",
    "BROKEN_USE": "is used in a way that cannot work",
}

_BREAK = re.compile(rf"ERR-007 ({'|'.join(BREAKS)}) (\S+) \((.*?)\)\.(?: .*)?", re.DOTALL)
_DOUBT = re.compile(r"LOW_CONFIDENCE: \w+ is only \d+% likely\. Review it\.")


def plain(message: str) -> str:
    """For a warning, or for why a run waits. A break loses its advice, which would read as what approving does."""
    if found := _BREAK.fullmatch(message):
        return f"{found[2]} in {found[3]} {BREAKS[found[1]]}"
    message = _DOUBT.sub("Volks is not sure what kind of change this is.", message)
    message = message.replace("taken as a FEATURE", "taken as a feature")
    return message.replace("Module not indexed: nothing in ", "Nothing in ").replace("Module not indexed: ", "")
