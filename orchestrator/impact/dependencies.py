"""The files that depend on a change, within three hops."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from orchestrator.impact.models import AffectedFile, ChosenTest, ImpactScope, ImpactSeverity, Place, Target
from orchestrator.index import Codebase
from orchestrator.index.codebase import edges_of
from orchestrator.index.language import location, node
from orchestrator.index.languages import conventions_of, package_folder, reader_of
from orchestrator.index.records import IMPORT_KINDS, USE_KINDS, Edge, certainty_of, visible_owner

MAX_HOPS = 3
_SEVERITIES = (ImpactSeverity.CRITICAL, ImpactSeverity.HIGH, ImpactSeverity.MEDIUM, ImpactSeverity.LOW)
_VERBS = {
    "eager": "imports",
    "deferred": "imports on demand",
    "typing": "imports for type checking",
    "dynamic": "names in a string",
    "import": "imports",
    "export": "exports",
    "call": "calls",
    "inherit": "inherits from",
    "override": "overrides",
    "annotation": "is annotated with",
    "string": "names in a string",
    "fixture": "requests the fixture",
    "implicit": "needs",
    "package": "cannot be imported without",
}


class Trail(NamedTuple):
    """How a file or definition depends on a target."""

    hops: int = 0
    certain: bool = True
    edge: Edge | None = None
    """The first step, which is None for a target itself."""
    rest: "Trail | Place | None" = None
    steps: int = 0

    def after(self, edge: Edge) -> "Trail":
        """Steps within a file are free."""
        hops = self.hops + (edge.path != location(edge.target).path)
        return Trail(hops, self.certain and edge.certain, edge, self, self.steps + 1)

    @property
    def cost(self) -> tuple[bool, int]:
        return not self.certain, self.hops

    def places(self) -> list[Place]:
        places, trail = [], self
        while trail.edge and isinstance(trail.rest, Trail):
            places.append(Place(path=trail.edge.path, line=trail.edge.line, symbol=visible_owner(trail.edge.owner)))
            trail = trail.rest
        return [*places, trail.rest] if isinstance(trail.rest, Place) else places


def affected_files(codebase: Codebase, targets: Sequence[Target], *, vanish: bool = False) -> list[AffectedFile]:
    """The targets' own files (hop 0) and their dependents, nearest first. `vanish`: renamed, moved or removed."""
    starts = {node(target.path, target.symbol): Trail(rest=_place(codebase, target)) for target in targets}
    modules = {name: trail for name, trail in starts.items() if not location(name).symbol}
    symbols = {name: trail for name, trail in starts.items() if name not in modules}
    trails = [*_users(codebase, symbols, vanish), *_importers(codebase, modules)]
    if vanish:
        trails += _package_members(codebase, modules, trails)
    for package in filter(package_folder, modules):  # Importing any module of a package runs its `__init__.py`.
        trails += map(modules[package].after, _package_edges(codebase, package))
    best = {location(name).path: trail for name, trail in starts.items()}
    for trail in sorted(trails, key=_preference):
        if trail.edge and trail.hops <= MAX_HOPS:
            best.setdefault(trail.edge.path, trail)
    return [
        AffectedFile(
            path=path,
            hops=trail.hops,
            severity=_SEVERITIES[trail.hops],
            certainty=certainty_of(trail.certain),
            via=trail.places(),
            reason=describe(trail.edge) if trail.edge else "is the target",
        )
        for path, trail in sorted(best.items(), key=lambda item: (item[1].hops, not item[1].certain, item[0]))
    ]


def never_low(scope: ImpactScope) -> ImpactScope:
    """For a scope of which a part is not known."""
    return (
        scope.model_copy(update={"severity": ImpactSeverity.MEDIUM}) if scope.severity is ImpactSeverity.LOW else scope
    )


def impact_scope(
    codebase: Codebase,
    targets: Sequence[Target],
    files: Sequence[AffectedFile],
    tests: Sequence[ChosenTest] = (),
    cycles: Sequence[Sequence[str]] = (),
) -> ImpactScope:
    """`downstream_dependencies` are the files that the targets' files import, within three hops, nearest first."""
    own = [*dict.fromkeys(target.path for target in targets)]
    sources = [file.path for file in files if file.path not in codebase.files or codebase.files[file.path].language]
    modules = {path: codebase.module_name(path) for path in [*own[:1], *sources]}
    packages = {path: conventions_of(path).package_of(path, name) for path, name in modules.items()}
    downstream, latest = dict.fromkeys(own), own
    for _ in range(MAX_HOPS):
        latest = sorted({found.target for found in codebase.imports(*latest)} - downstream.keys())
        downstream |= dict.fromkeys(latest)
    dependents = [file for file in files if file.path not in own]
    return ImpactScope(
        target_package=packages[own[0]] if own else "",
        target_module=modules[own[0]] if own else "",
        affected_packages=sorted({packages[path] for path in sources} - {""}),
        affected_modules=[*dict.fromkeys(modules[path] for path in sources)],
        affected_files=[file.path for file in files],
        upstream_dependencies=[file.path for file in dependents],
        downstream_dependencies=[*downstream][len(own) :],
        test_files=[test.path for test in tests],
        severity=ImpactSeverity.CRITICAL if cycles else _severity(codebase, dependents),
    )


def describe(edge: Edge) -> str:
    """Such as `run calls fire`."""
    path, symbol = location(edge.target)
    verb = _VERBS.get(edge.kind, "uses")
    if not path:
        verb, symbol = "may use", f"{(symbol or '').rpartition('.')[2]}, on something of unknown type"
    return f"{visible_owner(edge.owner) or ''} {verb} {symbol or path}".lstrip()


def _place(codebase: Codebase, target: Target) -> Place:
    symbol = codebase.definition(target.path, target.symbol) if target.symbol else None
    return Place(path=target.path, line=symbol.line if symbol else 1, symbol=target.symbol)


def _preference(trail: Trail) -> tuple[object, ...]:
    """The shortest chain explains a file best, and a call says more than the import that makes it possible."""
    edge = trail.edge
    return (
        trail.cost,
        trail.steps,
        (edge.kind in ("package", "import"), edge.kind in IMPORT_KINDS, edge) if edge else (),
    )


def _users(codebase: Codebase, starts: dict[str, Trail], vanish: bool) -> list[Trail]:
    """Guesses are reported for the targets only, and not followed further: each would bring in hundreds more."""
    found = []
    best = dict(starts)
    for name, trail in starts.items():
        path, symbol = location(name)
        guesses = codebase.loose_edges(path, symbol or "") + edges_of(
            link for _, link in codebase.links.dispatching_to([name])
        )
        found += [Trail(1, False, edge, trail, 1) for edge in guesses]
        found += map(trail.after, codebase.keyword_edges(path, symbol or ""))
        holder, _, short = (symbol or "").rpartition(".")
        if (
            holder
            and short != conventions_of(path).constructors[0]
            and (language := reader_of(path))
            and language.is_hook(short)
        ):
            best[node(path, holder)] = Trail(0, False, rest=trail.rest)
        if not vanish:
            members = (each for each in codebase.definitions(path) if each.name.startswith(f"{symbol}."))
            best |= {node(path, member.name): trail for member in members}
    latest = [*best]
    while latest:
        edges, latest = sorted(codebase.edges_to(latest)), []
        for edge in edges:
            is_implied = edge.kind == "implicit" and edge.target in starts and (edge.certain or not vanish)
            trail = best[edge.target].after(edge)
            if trail.hops > MAX_HOPS or not (edge.kind in USE_KINDS or is_implied):
                continue
            if edge.kind == "override" and edge.target not in starts:
                continue
            found.append(trail)
            owner = node(edge.path, edge.owner)
            if edge.owner and (owner not in best or trail.cost < best[owner].cost):
                best[owner] = trail
                latest.append(owner)
    return found


def _importers(codebase: Codebase, starts: dict[str, Trail]) -> list[Trail]:
    # Whoever reaches a definition through a re-export depends on its file as directly as an importer does.
    defined = {node(path, symbol.name): starts[path] for path in starts for symbol in codebase.definitions(path)}
    found = [defined[edge.target].after(edge) for edge in codebase.edges_to(defined) if edge.kind in USE_KINDS]
    best, latest = dict(starts), [*starts]
    for _ in range(MAX_HOPS):
        trails = [best[edge.target].after(edge) for edge in codebase.edges_to(latest)] + found
        found, latest = trails, []
        for trail in sorted(trails, key=_preference):
            if trail.edge and (trail.edge.path not in best or trail.cost < best[trail.edge.path].cost):
                best[trail.edge.path] = trail
                latest.append(trail.edge.path)
    return [*best.values()]


def _package_members(codebase: Codebase, modules: dict[str, Trail], trails: list[Trail]) -> list[Trail]:
    """Importing a module runs its packages' `__init__.py`, so one that fails takes all of them with it."""
    broken = dict(modules)
    latest: Collection[str] = [*modules]
    for trail in trails:
        if trail.edge and trail.steps == 1 and _fails_package(codebase, trail.edge):
            broken.setdefault(trail.edge.path, trail)
    found: list[Trail] = []
    packages = [path for path in broken if path not in modules]
    while latest or packages:
        steps = [edge for edge in codebase.edges_to(latest) if edge.kind == "eager"]
        steps += [edge for package in packages for edge in _package_edges(codebase, package)]
        trails = [trail for edge in sorted(steps) if (trail := broken[edge.target].after(edge)).hops <= MAX_HOPS]
        found += trails
        fresh = {trail.edge.path: trail for trail in trails if trail.edge and trail.edge.kind != "package"}
        latest = fresh.keys() - broken.keys()
        broken = fresh | broken
        packages = [path for path in latest if package_folder(path)]
    return found


def _fails_package(codebase: Codebase, edge: Edge) -> bool:
    if edge.kind != "import" or not package_folder(edge.path):
        return False
    return any(found.line == edge.line and found.kind == "eager" for found in codebase.imports(edge.path))


def _package_edges(codebase: Codebase, package: str) -> Iterable[Edge]:
    folder, language = package_folder(package) or "", codebase.files[package].language
    inside = [path for path, file in codebase.files.items() if path.startswith(folder) and file.language == language]
    yield from (Edge(path, "", 1, "package", True, package) for path in inside if path != package)
    for edge in codebase.edges_to(inside):
        if edge.kind in IMPORT_KINDS:
            yield edge._replace(kind="package", target=package)


def _severity(codebase: Codebase, dependents: Sequence[AffectedFile]) -> ImpactSeverity:
    """By how much code depends directly on the change. A use that is not resolved is never low."""
    direct = [file for file in dependents if file.hops == 1 and not codebase.files[file.path].is_test]
    certain = sum(file.certainty == "certain" for file in direct)
    if certain >= 20:
        return ImpactSeverity.CRITICAL
    if certain >= 5:
        return ImpactSeverity.HIGH
    is_unsure = any(file.certainty == "possible" for file in dependents)
    return ImpactSeverity.MEDIUM if direct or is_unsure else ImpactSeverity.LOW
