"""What the tests were seen to reach from the accesses that the index could not follow."""

from collections import defaultdict
from collections.abc import Sequence

from orchestrator.impact.traces.current import observed_calls
from orchestrator.index import Codebase, Location
from orchestrator.languages.python.names.flow.accesses import Access


def add_observed(codebase: Codebase, name: str, accesses: Sequence[Access]) -> None:
    """A trace knows lines and not columns, so it says nothing of a line that has the name twice."""
    by_line: dict[tuple[str, int], list[Access]] = defaultdict(list)
    for access in accesses:
        by_line[access.path, access.line].append(access)
    members = [Location(member.path, member.name) for member in codebase.members_named(name)]
    for call in observed_calls(codebase, members):
        on_line = by_line.get((call.path, call.line), [])
        if len(on_line) == 1 and on_line[0].is_open and call.callee not in on_line[0].reached:
            on_line[0].reached.add(call.callee)
            on_line[0].is_observed = True
