"""What a class loses by a change of its bases, or by overriding what it used to inherit."""

from collections.abc import Iterator

from orchestrator.impact.interfaces import breaks
from orchestrator.impact.interfaces.callers import dangling_uses
from orchestrator.impact.interfaces.comparison import Comparison, is_boilerplate
from orchestrator.impact.interfaces.definitions import lost_bases
from orchestrator.impact.models import BreakingChange, BreakingType
from orchestrator.index.records import Symbol


def inheritance_breaks(comparison: Comparison, old: Symbol, new: Symbol) -> Iterator[BreakingChange]:
    """A lost base is reported through the members that go with it, if there are any."""
    successors = comparison.successors
    found = list(_inherited_members(comparison, old, new))
    yield from found
    is_a_base_gone = not all(map(successors.symbol, comparison.before.lineage(old)))
    if is_a_base_gone or any(change.type is BreakingType.REMOVED for change in found):
        return
    if faults := lost_bases(successors, old, new):
        yield from comparison.report(breaks.changed(old.name, faults), old.path, old.line, comparison.is_public(old))


def _inherited_members(comparison: Comparison, old: Symbol, new: Symbol) -> Iterator[BreakingChange]:
    before, after, successors = comparison.before, comparison.after, comparison.successors
    for name, member in before.members(old).items():
        if (
            (member.path, member.parent) == (old.path, old.name)
            or is_boilerplate(member)
            or comparison.is_reported(member)
        ):
            continue
        reported_as = old._replace(name=f"{old.name}.{name}", kind=member.kind)
        successor, now = successors.symbol(member), after.unaliased(after.members(new).get(name))
        if now and now != successor:
            yield from comparison.compare(before.unaliased(member) or member, now, reported_as)
        elif not successors.has_member(new, name) and _lost_with_base(comparison, member, successor):
            description = breaks.removed(reported_as.name, f"is no longer inherited from `{member.parent}`")
            uses = dangling_uses(successors, member, successor)
            yield from comparison.report(description, old.path, old.line, comparison.is_public(reported_as), uses)


def _lost_with_base(comparison: Comparison, member: Symbol, successor: Symbol | None) -> bool:
    """Whether the class lost the member by a change of bases, and not by what happened to the member itself."""
    holder, path = comparison.before.holder(member), comparison.successors.file(member.path)
    if path and not comparison.after.is_readable(path):
        return False
    return (
        successor.short_name == member.short_name
        if successor
        else not (holder and comparison.successors.symbol(holder))
    )
