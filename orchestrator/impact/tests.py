"""The tests that a change may affect."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from orchestrator.impact.models import ChosenTest, Target
from orchestrator.index import Codebase
from orchestrator.index.collector import paused_collector
from orchestrator.index.language import location, node
from orchestrator.index.reach import Reach

MAX_LINKS = 12_000
"""For each walk. Code that is used more widely than this is taken to matter to every test."""
_NAMES_SHOWN = 3
_WORD = re.compile(r"[a-z]{3,}")


def choose_tests(codebase: Codebase, targets: Sequence[Target], *, vanish: bool = False) -> list[ChosenTest]:
    """Most relevant first. `vanish`: the targets are renamed, moved or removed, so importing them is enough to fail."""
    own = [*dict.fromkeys(target.path for target in targets)]
    tests = [path for path, file in codebase.files.items() if file.is_test]
    chosen = {path: _chosen(path, "is a target") for path in own if path in tests}
    with paused_collector():
        resolved, guessed, is_complete = _walk(codebase, targets)
    words = {word for path in own for word in _WORD.findall(PurePosixPath(path).stem)}

    def relevance(path: str) -> tuple[bool, float, str]:
        weight = resolved.weights.get(path, 0) + guessed[0].weights.get(path, 0)
        is_namesake = not words.isdisjoint(_WORD.findall(PurePosixPath(path).stem))
        return path not in resolved.hits, -weight * (4 if is_namesake else 1), path

    likely = [path for path in tests if all(path in reach.hits for reach in guessed if reach.complete)]
    for path in sorted({*resolved.hits, *likely}, key=relevance):
        reach = next((reach for reach in (resolved, *guessed) if path in reach.hits), None)
        reason = _reason(reach, path) if reach else "the target is used too widely to rule any test out"
        chosen.setdefault(path, _chosen(path, reason, certain=reach is resolved))
    modules = [target.path for target in targets if not target.symbol]
    for found in codebase.importers(*modules):
        if codebase.files[found.path].is_test:
            reason = f"line {found.line} imports {found.target}"
            chosen.setdefault(found.path, _chosen(found.path, reason, certain=found.certainty == "certain"))
    if vanish and modules:
        for path, via in _importing_tests(codebase, modules).items():
            chosen.setdefault(path, _chosen(path, f"needs {via}, which imports what is gone", certain=False))
    if not chosen:
        for path, via in _importing_tests(codebase, own).items():
            chosen[path] = _chosen(
                path, f"no use reaches a test, so imports were followed: it needs {via}", certain=False
            )
    return [*chosen.values()]


def _chosen(path: str, reason: str, *, certain: bool = True) -> ChosenTest:
    return ChosenTest(path=path, certainty="certain" if certain else "possible", reason=reason)


def _walk(codebase: Codebase, targets: Sequence[Target]) -> tuple[Reach, list[Reach], bool]:
    starts = {node(target.path, target.symbol) for target in targets if target.symbol}
    for target in targets:
        names = (symbol.name for symbol in codebase.definitions(target.path))
        starts.update(
            node(target.path, name) for name in names if not target.symbol or name.startswith(f"{target.symbol}.")
        )
    resolved = Reach(codebase, starts, "resolved", MAX_LINKS)
    if not resolved.complete:
        return resolved, [resolved], False
    return resolved, [Reach(codebase, starts, rule, MAX_LINKS) for rule in ("by_name", "by_class")], True


def _reason(reach: Reach, path: str) -> str:
    """Such as `line 12 uses batch -> loaves`."""
    hit = reach.hits[path]
    names: list[str] = []
    step: str | None = hit.target
    while step:
        names.append(location(step).symbol or step)
        step = reach.next_step[step]
    shown = names if len(names) <= _NAMES_SHOWN + 1 else [*names[: _NAMES_SHOWN - 1], "...", names[-1]]
    return f"line {hit.line} uses {' -> '.join(shown)}"


def _importing_tests(codebase: Codebase, paths: Sequence[str]) -> dict[str, str]:
    """Each test that imports the files, however indirectly, nearest first -> the file that it needs on the way."""
    needs = {path: path for path in paths}
    latest = [*paths]
    while latest:
        steps = [(link.path, link.target) for link in codebase.graph.links_to(codebase.id, latest)]
        for conftest in (path for path in latest if PurePosixPath(path).name == "conftest.py"):
            folder = conftest.removesuffix("conftest.py")
            steps += [
                (path, conftest) for path, file in codebase.files.items() if file.is_test and path.startswith(folder)
            ]
        found = {path: target for path, target in sorted(steps) if path not in needs}
        needs |= found
        latest = [*found]
    return {path: via for path, via in needs.items() if path in codebase.files and codebase.files[path].is_test}
