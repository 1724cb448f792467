"""Breadth-first searches of any graph that is given as a function from a node to its neighbours."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(start: T, neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """`start` and all that it leads to, nearest first."""
    found, seen = [start], {start}
    for node in found:
        new = [other for other in dict.fromkeys(neighbours(node)) if other not in seen]
        seen.update(new)
        found += new
    return found


def shortest_path(start: T, end: T, neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """With both ends, and at least one step, so from a node to itself it is a cycle. Empty if there is none."""
    paths, seen = [[start]], {start}
    for path in paths:
        for node in neighbours(path[-1]):
            if node == end:
                return [*path, end]
            if node not in seen:
                seen.add(node)
                paths.append([*path, node])
    return []
