"""The files that depend on a change, within three hops."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from orchestrator.impact.models import AffectedFile, ChosenTest, ImpactScope, ImpactSeverity, Place, Target
from orchestrator.impact.traces.current import observed_calls
from orchestrator.index import Codebase
from orchestrator.index.codebase import edges_of
from orchestrator.index.language import location, node
from orchestrator.index.languages import conventions_of, package_folder, reader_of
from orchestrator.index.records import IMPORT_KINDS, USE_KINDS, Edge, certainty_of, visible_owner

MAX_HOPS = 3
_MANY_TESTS = 20
_SEVERITIES = (ImpactSeverity.CRITICAL, ImpactSeverity.HIGH, ImpactSeverity.MEDIUM, ImpactSeverity.LOW)
_VERBS = {
    "eager": "imports",
    "deferred": "depends on",
    "typing": "imports for type checking",
    "dynamic": "names in a string",
    "import": "imports",
    "export": "exports",
    "call": "calls",
    "observed": "was seen to call",
    "inherit": "inherits from",
    "override": "overrides",
    "annotation": "uses the type",
    "string": "names in a string",
    "fixture": "requests the fixture",
    "implicit": "needs",
    "package": "cannot be imported without",
}


class UseChain(NamedTuple):
    """How a file or definition depends on a target."""

    hops: int = 0
    certain: bool = True
    edge: Edge | None = None
    """The first step, which is None for a target itself."""
    rest: "UseChain | Place | None" = None
    steps: int = 0

    def after(self, edge: Edge) -> "UseChain":
        """The chain with `edge` as its new first step. A step within a file adds no hop."""
        hops = self.hops + (edge.path != location(edge.target).path)
        return UseChain(hops, self.certain and edge.certain, edge, self, self.steps + 1)

    @property
    def cost(self) -> tuple[bool, int]:
        return not self.certain, self.hops

    def places(self) -> list[Place]:
        places, chain = [], self
        while chain.edge and isinstance(chain.rest, UseChain):
            places.append(Place(path=chain.edge.path, line=chain.edge.line, symbol=visible_owner(chain.edge.owner)))
            chain = chain.rest
        return [*places, chain.rest] if isinstance(chain.rest, Place) else places


def affected_files(
    codebase: Codebase, targets: Sequence[Target], *, names_disappear: bool = False
) -> list[AffectedFile]:
    """The targets' own files (hop 0) and their dependents, nearest first. See `build_report` for the flag."""
    starts = {node(target.path, target.symbol): UseChain(rest=_place(codebase, target)) for target in targets}
    modules = {name: chain for name, chain in starts.items() if not location(name).symbol}
    symbols = {name: chain for name, chain in starts.items() if name not in modules}
    chains = [
        *_users(codebase, symbols, names_disappear),
        *_importers(codebase, modules),
        *_observed(codebase, symbols),
    ]
    if names_disappear:
        chains += _package_members(codebase, modules, chains)
    for package in filter(package_folder, modules):  # Importing any module of a package runs its `__init__.py`.
        chains += map(modules[package].after, _package_edges(codebase, package))
    best = {location(name).path: chain for name, chain in starts.items()}
    for chain in sorted(chains, key=_preference):
        if chain.edge and chain.hops <= MAX_HOPS:
            best.setdefault(chain.edge.path, chain)
    return [
        AffectedFile(
            path=path,
            hops=chain.hops,
            severity=_SEVERITIES[chain.hops],
            certainty=certainty_of(chain.certain),
            via=chain.places(),
            reason=describe(chain.edge) if chain.edge else "is the target",
            observed=chain.edge is not None and chain.edge.kind == "observed",
        )
        for path, chain in sorted(best.items(), key=lambda item: (item[1].hops, not item[1].certain, item[0]))
    ]


def never_low(scope: ImpactScope) -> ImpactScope:
    """Raises LOW to MEDIUM, for a scope of which a part is not known."""
    if scope.severity is not ImpactSeverity.LOW:
        return scope
    return scope.model_copy(update={"severity": ImpactSeverity.MEDIUM})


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
        severity=ImpactSeverity.CRITICAL if cycles else _severity(codebase, dependents, tests),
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


def _preference(chain: UseChain) -> tuple[object, ...]:
    """The shortest chain explains a file best, and a call says more than the import that makes it possible."""
    edge = chain.edge
    return (
        chain.cost,
        chain.steps,
        (edge.kind in ("package", "import"), edge.kind in IMPORT_KINDS, edge.kind == "observed", edge) if edge else (),
    )


def _users(codebase: Codebase, starts: dict[str, UseChain], names_disappear: bool) -> list[UseChain]:
    """Guesses are reported for the targets only, and not followed further: each would bring in hundreds more."""
    found = []
    best = dict(starts)
    for name, chain in starts.items():
        path, symbol = location(name)
        guesses = codebase.loose_edges(path, symbol or "")
        guesses += edges_of(link for _, link in codebase.links.dispatching_to([name]))
        found += [UseChain(1, False, edge, chain, 1) for edge in guesses]
        found += map(chain.after, codebase.keyword_edges(path, symbol or ""))
        holder, _, short = (symbol or "").rpartition(".")
        if holder and _is_called_implicitly(path, short):
            best[node(path, holder)] = UseChain(0, False, rest=chain.rest)
        if not names_disappear:
            members = (each for each in codebase.definitions(path) if each.name.startswith(f"{symbol}."))
            best |= {node(path, member.name): chain for member in members}
    latest = [*best]
    while latest:
        edges, latest = sorted(codebase.edges_to(latest)), []
        for edge in edges:
            is_implied = edge.kind == "implicit" and edge.target in starts and (edge.certain or not names_disappear)
            chain = best[edge.target].after(edge)
            if chain.hops > MAX_HOPS or not (edge.kind in USE_KINDS or is_implied):
                continue
            if edge.kind == "override" and edge.target not in starts:
                continue
            found.append(chain)
            owner = node(edge.path, edge.owner)
            if edge.owner and (owner not in best or chain.cost < best[owner].cost):
                best[owner] = chain
                latest.append(owner)
    return found


def _is_called_implicitly(path: str, method: str) -> bool:
    """By the language or a runner, so that any user of its class may reach it."""
    language = reader_of(path)
    return language is not None and language.is_hook(method) and method != conventions_of(path).constructors[0]


def _observed(codebase: Codebase, starts: dict[str, UseChain]) -> list[UseChain]:
    """Not followed further: the caller may be a dispatcher, whose own callers mostly mean other functions."""
    calls = observed_calls(codebase, [*map(location, starts)])
    edges = (Edge(call.path, call.owner, call.line, "observed", True, node(*call.callee)) for call in calls)
    return [starts[edge.target].after(edge) for edge in edges]


def _importers(codebase: Codebase, starts: dict[str, UseChain]) -> list[UseChain]:
    # Whoever reaches a definition through a re-export depends on its file as directly as an importer does.
    defined = {node(path, symbol.name): starts[path] for path in starts for symbol in codebase.definitions(path)}
    found = [defined[edge.target].after(edge) for edge in codebase.edges_to(defined) if edge.kind in USE_KINDS]
    best, latest = dict(starts), [*starts]
    for _ in range(MAX_HOPS):
        chains = [best[edge.target].after(edge) for edge in codebase.edges_to(latest)] + found
        found, latest = chains, []
        for chain in sorted(chains, key=_preference):
            if chain.edge and (chain.edge.path not in best or chain.cost < best[chain.edge.path].cost):
                best[chain.edge.path] = chain
                latest.append(chain.edge.path)
    return [*best.values()]


def _package_members(codebase: Codebase, modules: dict[str, UseChain], chains: list[UseChain]) -> list[UseChain]:
    """Importing a module runs its packages' `__init__.py`, so one that fails takes all of them with it."""
    broken = dict(modules)
    latest: Collection[str] = [*modules]
    for chain in chains:
        if chain.edge and chain.steps == 1 and _fails_package(codebase, chain.edge):
            broken.setdefault(chain.edge.path, chain)
    found: list[UseChain] = []
    packages = [path for path in broken if path not in modules]
    while latest or packages:
        steps = [edge for edge in codebase.edges_to(latest) if edge.kind == "eager"]
        steps += [edge for package in packages for edge in _package_edges(codebase, package)]
        chains = [chain for edge in sorted(steps) if (chain := broken[edge.target].after(edge)).hops <= MAX_HOPS]
        found += chains
        fresh = {chain.edge.path: chain for chain in chains if chain.edge and chain.edge.kind != "package"}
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


def _severity(codebase: Codebase, dependents: Sequence[AffectedFile], tests: Sequence[ChosenTest]) -> ImpactSeverity:
    """By how much code depends directly on the change. An unresolved use, or many tests, make it more than low."""
    direct = [file for file in dependents if file.hops == 1 and not codebase.files[file.path].is_test]
    certain = sum(file.certainty == "certain" for file in direct)
    if certain >= 20:
        return ImpactSeverity.CRITICAL
    if certain >= 5:
        return ImpactSeverity.HIGH
    is_unsure = any(file.certainty == "possible" for file in dependents)
    return ImpactSeverity.MEDIUM if direct or is_unsure or len(tests) >= _MANY_TESTS else ImpactSeverity.LOW
