"""Decides, token by token, whether an access means a member that is being renamed, and says on what evidence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from orchestrator.languages.python.names.flow.accesses import Access
from orchestrator.languages.python.refactorings.namesakes.libraries import Libraries
from orchestrator.languages.python.refactorings.namesakes.owners import Family, Owners, first_of, is_data

MAX_GUESSED_SIBLINGS = 8
"""When nothing is known of an object, and more members than this would fit, the name is too common to go by."""
_REACHED = "objects of its class were followed to these lines"
_OBSERVED = "a test was seen to reach it from these lines"


class Meant(NamedTuple):
    """What one access may mean."""

    families: set[Family]
    evidence: str
    obstacle: str | None = None
    """Why it cannot be edited, even if all of `families` are renamed."""


@dataclass
class Settlement:
    renamed: set[Family]
    siblings: dict[Family, str] = field(default_factory=dict)
    """Those that were not asked for, each with the reason."""
    edits: dict[str, list[Access]] = field(default_factory=lambda: defaultdict(list))
    """By their evidence."""
    left: dict[str, list[Access]] = field(default_factory=lambda: defaultdict(list))
    """By what stands in the way."""
    namesakes: list[Access] = field(default_factory=list)
    """Not resolved, but taken to mean another member."""


class Evidence:
    """`obstacle` says why a family cannot be renamed, if it cannot."""

    def __init__(self, name: str, owners: Owners, libraries: Libraries, obstacle: Callable[[Family], str | None]):
        self._name, self._owners, self._libraries, self._obstacle = name, owners, libraries, obstacle
        self._given_from_outside: str | None = None
        self._keeping_the_name: set[str] = set()
        """The classes whose objects are given the member on a line that has nothing to do with its owners."""

    def settle(self, target: Family, code: Sequence[Access], examples: Sequence[Access]) -> Settlement:
        """`examples` are edited along, but bring no sibling in."""
        stores = self._owners.given_from_outside(code)
        self._given_from_outside = min(stores[0].lacking) if stores else None
        self._keeping_the_name = {name for store in stores if not store.reached for name in store.lacking}
        seen = self._owners.of(place for access in code for place in access.reached)
        unseen = set(self._owners.families) - seen
        meant = {access: self._weigh(access, unseen) for access in [*code, *examples]}
        settlement = Settlement({target})
        while self._add_siblings(settlement, [(access, meant[access]) for access in code]):
            pass
        for access, (families, evidence, obstacle) in meant.items():
            if families.isdisjoint(settlement.renamed):
                is_unresolved = self._is_guess(access) or (access.is_standard and not obstacle)
                if is_unresolved and any(self._owners.takes(each, access.call) for each in settlement.renamed):
                    settlement.namesakes.append(access)
            elif not obstacle and families <= settlement.renamed:
                settlement.edits[evidence].append(access)
            elif access not in examples:
                settlement.left[obstacle or self._why_apart(families - settlement.renamed)].append(access)
        return settlement

    def _weigh(self, access: Access, unseen: set[Family]) -> Meant:
        """All evidence about one access comes together here, strongest first.

        A call that a test was observed to make is in `access.reached`, like any other value that arrives.
        """
        owners, seen = self._owners, self._owners.of(access.reached)
        arrival = _OBSERVED if access.is_observed else _REACHED
        if self._libraries.is_of_module(access):
            return Meant(set(), "")
        if library := self._libraries.arriving(access, self._name):
            unknown = owners.fitting(access) if self._is_guess(access) else set()
            return Meant(seen or unknown, "", f"objects of {library} reach them too")
        if access.is_standard:  # Its fields may be made in C or at run time, where they cannot be read.
            return Meant(set(), "")
        if access.reached and not seen:  # It is a module's.
            return Meant(set(), "")
        if seen and (others := access.lacking & self._keeping_the_name):
            return Meant(seen, "", f"objects of {min(others)} reach them too")
        if seen and not self._is_guess(access):
            return Meant(seen, arrival)
        fitting = owners.fitting(access)
        rival = self._rival(access, seen or fitting)
        if seen:
            # A member that no call is seen to reach has to be called from some place like this.
            unplaced = set() if rival else fitting & unseen
            return Meant(seen | (unplaced if len(unplaced) <= MAX_GUESSED_SIBLINGS else set()), arrival)
        if rival:
            return Meant(fitting, "", f"{rival} may have a member of that name too")
        if len(fitting) > MAX_GUESSED_SIBLINGS:
            return Meant(fitting, "", f"{len(fitting)} unrelated classes have a member of that name")
        if len(owners.families) == 1:
            return Meant(fitting, "nothing else in the repository or its libraries has that name")
        return Meant(fitting, "nothing else of that name, in the repository or its libraries, fits there")

    def _is_guess(self, access: Access) -> bool:
        return access.is_open and (access.path, access.line) not in self._owners.resolved_lines

    def _rival(self, access: Access, families: set[Family]) -> str | None:
        owner = self._libraries.owner(access, self._name, is_data=all(map(is_data, families)))
        for other in sorted(access.also_used) if owner else ():
            is_ours = any(self._owners.offers(family, [other]) for family in families)
            if is_ours and not self._libraries.has(access.path, other):
                return self._given_from_outside
        return owner or self._given_from_outside

    def _add_siblings(self, settlement: Settlement, meant: list[tuple[Access, Meant]]) -> bool:
        """Tells whether there were any."""
        found: dict[Family, str] = {}
        for family in settlement.renamed:
            for other, declared in self._owners.implementing(family):
                found.setdefault(other, f"the Protocol {declared.parent} ties them together")
        for access, (families, _, obstacle) in meant:
            if obstacle:
                continue
            place = f"{access.path}:{access.line}"
            sharing = families | self._proxies_around(access) if families else families
            if sharing.isdisjoint(settlement.renamed) or any(map(self._obstacle, sharing - settlement.renamed)):
                continue
            for other in sharing:
                found.setdefault(other, f"{place} may call either" if other in families else f"it stands in at {place}")
        new = {family: why for family, why in found.items() if family not in settlement.renamed}
        new = {family: why for family, why in new.items() if not self._obstacle(family)}
        settlement.renamed.update(new)
        settlement.siblings |= new
        return bool(new)

    def _proxies_around(self, access: Access) -> set[Family]:
        """A proxy's method that calls the same method of what it wraps stands in for that."""
        around = (each for each in self._owners.families if (access.path, access.owner) in _places(each))
        return {family for family in around if self._owners.forwards_to(family, access.receiver)}

    def _why_apart(self, others: set[Family]) -> str:
        first = min(others, key=lambda family: (not self._obstacle(family), first_of(family)))
        _, _, name = first_of(first)
        return f"they may also mean {name}, which {self._obstacle(first) or 'keeps its name'}"


def _places(family: Family) -> set[tuple[str, str | None]]:
    return {(member.path, member.name) for member in family}
