"""Remembers lookups across files, together with what each of them read."""

from collections.abc import Callable, Hashable, Iterable
from functools import cache, partial
from typing import Any, Generic, TypeVar

from orchestrator.index.language import Sources, lookup_key

A = TypeVar("A", bound=Hashable)
T = TypeVar("T")

_MAX_DEPTH = 40
_MAX_STEPS = 2000
_MAX_KNOWN = 100_000
_NO_CYCLE = _MAX_DEPTH + 1


class Memo:
    def __init__(self, sources: Sources) -> None:
        self.reads: set[int] = set()
        """Grows by whatever the lookups depend on."""
        self.surface = cache(sources.surface)
        """For a caller that adds to `reads` itself."""
        self._known: dict[Hashable, tuple[Any, tuple[int, ...]]] = {}
        self._cycles: dict[Hashable, tuple[Any, set[int], frozenset[Hashable]]] = {}
        """The lookups that began a cycle, each also with the others that took part in it."""
        self._unfinished: list[Hashable] = []
        self._under_way: dict[Hashable, int] = {}
        self._cycle_start = _NO_CYCLE
        self._steps = 0
        self._name_key = cache(partial(lookup_key, ""))

    def entry(self, path: str, key: str) -> Any:
        """One entry of a file's surface, or None."""
        self.reads.add(lookup_key(path, key))
        return self.surface(path).get(key)

    def take_reads(self) -> set[int]:
        """Ends the work on one file."""
        if len(self._known) > _MAX_KNOWN:
            self._known.clear()
            self._cycles.clear()
        reads, self.reads = self.reads, set()
        return reads

    def note_name(self, name: str) -> None:
        """The result depends on which modules, and which members of any class, have this name."""
        self.reads.add(self._name_key(name))

    def note_names(self, names: Iterable[str]) -> None:
        self.reads.update(map(self._name_key, names))

    @property
    def is_full(self) -> bool:
        """Whether lookups are nested so deeply that `recall` will start no other."""
        return len(self._under_way) >= _MAX_DEPTH

    def forget(self, compute: Callable[[A, str], Any], holder: A, key: str) -> None:
        self._known.pop((compute.__name__, holder, key), None)

    def table(self, compute: Callable[[A, str], T], key: str) -> "Table[A, T]":
        return Table(self, compute.__name__, key)

    def recall(self, compute: Callable[[A, str], T], holder: A, key: str, circular: T) -> T:
        """`compute(holder, key)`; or `circular` where that would depend on itself, or go on for too long."""
        call = (compute.__name__, holder, key)
        if known := self._known.get(call):
            remembered, reads = known
            self.reads.update(reads)
            return remembered  # type: ignore[no-any-return]
        # A cycle that is entered at another place is cut at another place, and may give another result.
        if self._cycles and (cycle := self._cycles.get(call)) and cycle[2].isdisjoint(self._under_way):
            self.reads |= cycle[1]
            return cycle[0]  # type: ignore[no-any-return]
        depth = len(self._under_way)
        self._steps = self._steps + 1 if depth else 0
        if call in self._under_way or depth >= _MAX_DEPTH or self._steps > _MAX_STEPS:
            self._cycle_start = min(self._cycle_start, self._under_way.get(call, 0))
            return circular
        outer_reads, outer_cycle, first = self.reads, self._cycle_start, len(self._unfinished)
        self.reads, self._cycle_start, self._under_way[call] = set(), _NO_CYCLE, depth
        result = compute(holder, key)
        del self._under_way[call]
        # A result from the middle of a cycle lacks the part that is still being computed.
        is_whole = self._cycle_start >= depth
        if not is_whole:
            self._unfinished.append(call)
        elif len(self._unfinished) == first:
            self._known[call] = result, tuple(self.reads)
        else:
            self._cycles[call] = result, self.reads, frozenset(self._unfinished[first:])
            del self._unfinished[first:]
        outer_reads |= self.reads
        self.reads, self._cycle_start = outer_reads, outer_cycle if is_whole else min(outer_cycle, self._cycle_start)
        return result


class Table(Generic[A, T]):
    """Lets a lookup that is under way use, and leave behind, the results of the same lookup for other holders."""

    def __init__(self, memo: Memo, name: str, key: str) -> None:
        self._memo, self._name, self._key = memo, name, key

    def get(self, holder: A) -> T | None:
        if not (known := self._memo._known.get((self._name, holder, self._key))):
            return None
        result, reads = known
        self._memo.reads.update(reads)
        return result  # type: ignore[no-any-return]

    def __setitem__(self, holder: A, result: T) -> None:
        """It depends on all that the lookup has read so far."""
        if self._memo._cycle_start == _NO_CYCLE:
            self._memo._known[self._name, holder, self._key] = result, tuple(self._memo.reads)
