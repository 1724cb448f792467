"""Import cycles that run at import time."""

from collections import defaultdict
from collections.abc import Collection

from orchestrator.index import Codebase
from orchestrator.index.traversal import reachable, shortest_path


def import_cycles(codebase: Codebase, paths: Collection[str], limit: int | None = None) -> list[list[str]]:
    """A shortest cycle through each of `paths` that is on one, in import order; at most `limit` of them."""
    imports = _eager_imports(codebase, paths)
    cycles: list[list[str]] = []
    covered: set[str] = set()
    for path in paths:
        if len(cycles) == limit or path in covered:
            continue
        if cycle := shortest_path(path, path, lambda file: imports.get(file, ()))[:-1]:
            cycles.append(cycle)
            covered.update(cycle)
    return cycles


def strongly_connected(codebase: Codebase, paths: Collection[str]) -> list[set[str]]:
    """The groups of `paths` that import each other, however indirectly."""
    imports = _eager_imports(codebase, [path for path in paths if path in codebase.files])
    importers: dict[str, list[str]] = defaultdict(list)
    for path, targets in imports.items():
        for target in targets:
            importers[target].append(path)
    components, left = [], imports.keys() & paths
    while left:
        start = min(left)
        imported = reachable(start, lambda file: imports.get(file, ()))
        components.append(left.intersection(imported, reachable(start, importers.__getitem__)))
        left -= components[-1]
    return components


def _eager_imports(codebase: Codebase, paths: Collection[str]) -> dict[str, list[str]]:
    imports: dict[str, list[str]] = defaultdict(list)
    seen, latest = set(paths), set(paths)
    while latest:
        edges = [edge for edge in codebase.edges_from(latest, ["eager"]) if edge.certain]
        for edge in sorted(edges):
            imports[edge.path].append(edge.target)
        latest = {edge.target for edge in edges} - seen
        seen |= latest
    _drop_dead_ends(imports)
    return imports


def _drop_dead_ends(imports: dict[str, list[str]]) -> None:
    """Forgets the files that nothing imports, which spares a search from each of them."""
    while unused := imports.keys() - {target for targets in imports.values() for target in targets}:
        for path in unused:
            del imports[path]
