"""Follows a chain step by step, from the longest beginning that is known."""

from abc import ABC, abstractmethod
from typing import Generic, Protocol, TypeVar

from orchestrator.index.facts import C
from orchestrator.index.language import Sources
from orchestrator.index.memo import Memo

S = TypeVar("S")
"""A root or a step."""
M = TypeVar("M")
"""What a chain leads to."""
K = TypeVar("K", contravariant=True)


class Known(Protocol[K, M]):
    """A dict will do for the chains of the file that is being linked. Any other needs a `memo.Table`."""

    def get(self, chain: K, /) -> M | None: ...

    def __setitem__(self, chain: K, result: M, /) -> None: ...


class Follower(ABC, Generic[C, S, M]):
    """`path` is always the file that the chain is written in."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.memo = Memo(sources)

    @abstractmethod
    def split(self, chain: C) -> tuple[C, S]:
        """Its beginning, which is empty for a root, and its last step."""

    @abstractmethod
    def start(self, path: str, root: S) -> M: ...

    @abstractmethod
    def step(self, path: str, before: M, step: S, /) -> M: ...

    def follow_with(self, known: Known[C, M], path: str, chain: C) -> M:
        """Adds the chain and its beginnings to `known`. Without recursion, since a chain may be very long."""
        pending = []
        while (result := known.get(chain)) is None:
            beginning, step = self.split(chain)
            if not beginning:
                result = known[chain] = self.start(path, step)
                break
            pending.append((chain, step))
            chain = beginning
        while pending:
            chain, step = pending.pop()
            result = known[chain] = self.step(path, result, step)
        return result
