"""What a class loses by a change of its bases, or by overriding what it used to inherit."""

from collections.abc import Iterator

from orchestrator.impact.interfaces import breaks
from orchestrator.impact.interfaces.callers import dangling_uses
from orchestrator.impact.interfaces.comparison import Comparison
from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.definitions import lost_bases
from orchestrator.impact.interfaces.signatures import ApiFault
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.impact.models import BreakingChange, BreakingType
from orchestrator.index.records import Symbol, Use


def inheritance_breaks(comparison: Comparison, old: Symbol, new: Symbol) -> Iterator[BreakingChange]:
    """A lost base is reported through the members that go with it, if there are any."""
    successors = comparison.successors
    found = list(_inherited_members(comparison, old, new))
    yield from found
    yield from _new_abstract_members(comparison, old, new)
    is_a_base_gone = not all(map(successors.symbol, comparison.before.lineage(old)))
    if is_a_base_gone or any(change.type is BreakingType.REMOVED for change in found):
        return
    if faults := lost_bases(successors, old, new):
        yield from comparison.report(breaks.changed(old.name, faults), old.path, old.line, comparison.is_public(old))


def abstract_members(surface: Surface, holder: Symbol) -> list[str]:
    """The names that keep the class from being instantiated."""
    names = [name for name, member in surface.members(holder).items() if _is_abstract(member)]
    is_enforced = names and compatibility_of(holder.path).enforces_abstract_members(surface, holder)
    return names if is_enforced and not surface.outside_bases(holder) else []


def _is_abstract(member: Symbol) -> bool:
    return compatibility_of(member.path).is_abstract(member)


def _new_abstract_members(comparison: Comparison, old: Symbol, new: Symbol) -> Iterator[BreakingChange]:
    """Those that a subclass in the repository lacks, although it could be instantiated before."""
    before, after = comparison.before, comparison.after
    known = {name for name, member in before.members(old).items() if _is_abstract(member)}
    for name, member in after.members(new).items():
        if name in known or not _is_abstract(member) or member.parent != new.name:
            continue
        heirs = [
            each for each in after.codebase.subclasses(new.path, new.name) if name in abstract_members(after, each)
        ]
        broken = [each for each in heirs if _was_concrete(before, each) and _is_meant_to_be_made(after, each)]
        if broken:
            advice = f"Give `{name}` a default body, or implement it in every subclass."
            fault = ApiFault(f"`{name}` is abstract now, and `{broken[0].name}` lacks it", advice)
            uses = [Use(each.path, each.line, "inherit", "certain", each.name) for each in broken]
            yield from comparison.report(
                breaks.changed(old.name, [fault]), old.path, old.line, comparison.is_public(old), uses
            )


def _was_concrete(before: Surface, holder: Symbol) -> bool:
    old = before.codebase.definition(holder.path, holder.name)
    return old is not None and not abstract_members(before, old)


def _is_meant_to_be_made(surface: Surface, holder: Symbol) -> bool:
    is_called = any(use.kind == "call" for use in surface.codebase.uses(holder.path, holder.name))
    return is_called or not surface.codebase.subclasses(holder.path, holder.name)


def _inherited_members(comparison: Comparison, old: Symbol, new: Symbol) -> Iterator[BreakingChange]:
    before, after, successors = comparison.before, comparison.after, comparison.successors
    for name, member in before.members(old).items():
        if (
            (member.path, member.parent) == (old.path, old.name)
            or before.holder(member) == old
            or compatibility_of(member.path).is_boilerplate(member)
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
    if successor:
        return successor.short_name == member.short_name
    return not (holder and comparison.successors.symbol(holder))
