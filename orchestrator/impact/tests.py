"""The tests that a change may affect."""

import re
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.impact.data_files import readers_of
from orchestrator.impact.models import ChosenTest, Target
from orchestrator.impact.single_tests import full_name, tests_reached
from orchestrator.impact.traces.choice import TracedChoice
from orchestrator.impact.traces.current import ask_trace
from orchestrator.index import Codebase
from orchestrator.index.garbage import paused_gc
from orchestrator.index.language import location, node
from orchestrator.index.languages import package_folder, reader_of
from orchestrator.index.reach import Reach
from orchestrator.index.records import certainty_of
from orchestrator.index.single_tests import is_in_test, single_test

MAX_LINKS = 6_000
"""For each walk. Code that is used more widely than this is taken to matter to every test."""
_SHARED_WORD_BONUS = 4
_NAMES_SHOWN = 3
_WORD = re.compile(r"[a-z]{3,}")
_EMPTY_WORDS = {"test", "tests", "init"}


def choose_tests(codebase: Codebase, targets: Sequence[Target], *, names_disappear: bool = False) -> list[ChosenTest]:
    """Most relevant first. If the targets' names disappear, importing them is enough to fail."""
    own = [*dict.fromkeys(target.path for target in targets)]
    modules = [target.path for target in targets if not target.symbol]
    chosen = [test for target in targets if (test := _as_test(codebase, target))]
    with paused_gc():
        traced = ask_trace(codebase, lambda it: TracedChoice(codebase, it, targets, names_disappear=names_disappear))
        chosen += _users_by_trace(codebase, traced) if traced else _users(codebase, targets)
    chosen += [
        _chosen(found.path, f"line {found.line} imports {found.target}", certain=found.certainty == "certain")
        for found in codebase.importers(*modules)
        if codebase.files[found.path].is_test
    ]
    if readers := readers_of(codebase, modules):
        chosen += _running_readers(codebase, readers)
    if names_disappear and modules:
        chosen += _importers(codebase, modules, "it may fail to import", in_packages=True)
    elif run_on_import := [path for path in modules if _works_on_import(codebase, path)]:
        chosen += _importers(codebase, run_on_import, "the target runs when it is imported", in_packages=True)
    if not chosen:
        why = "no use reaches a test, so imports were followed"
        chosen = _importers(codebase, own, why) or _importers(codebase, own, why, in_packages=True)
        if traced and not traced.unsettled:
            chosen = _only_importing(chosen, traced)
    return by_file(chosen)


def _as_test(codebase: Codebase, target: Target) -> ChosenTest | None:
    if target.path not in codebase.files:
        return None
    name = node(target.path, target.symbol)
    test = single_test(codebase, name)
    if test and test.kind != "class":
        return ChosenTest(path=target.path, certainty="certain", reason="is a target", tests=[full_name(test)])
    is_test = codebase.files[target.path].is_test or is_in_test(codebase, name)
    return _chosen(target.path, "is a target") if is_test else None


def by_file(tests: Iterable[ChosenTest]) -> list[ChosenTest]:
    """One entry for each file: the first, with the single tests of all."""
    distinct: dict[str, ChosenTest] = {}
    for test in tests:
        first = distinct.setdefault(test.path, test)
        if first.tests and first is not test:
            names = [*dict.fromkeys(first.tests + test.tests)] if test.tests else []
            distinct[test.path] = first.model_copy(update={"tests": names})
    return [*distinct.values()]


def _users_by_trace(codebase: Codebase, traced: TracedChoice) -> Iterator[ChosenTest]:
    yield from traced.chosen()
    if traced.unsettled:
        yield from _users(codebase, traced.unsettled)
    if traced.settled and traced.has_gaps:
        yield from traced.not_ruled_out(_users(codebase, traced.settled))


def _running_readers(codebase: Codebase, readers: Sequence[Target]) -> list[ChosenTest]:
    """`readers` name a data file. They count even with a trace, which does not see every way of reading one."""
    traced = ask_trace(codebase, lambda it: TracedChoice(codebase, it, readers, names_disappear=False))
    tests = _users_by_trace(codebase, traced) if traced and not traced.unsettled else choose_tests(codebase, readers)
    why = "it runs code that names the file"
    return [ChosenTest(path=test.path, certainty="possible", reason=why, tests=test.tests) for test in tests]


def _only_importing(importers: Sequence[ChosenTest], traced: TracedChoice) -> list[ChosenTest]:
    """No test was seen to run the targets. One that imports them is enough to show that this still works."""
    reason = "no traced test runs the target; this one only imports it"
    return [*traced.not_ruled_out(importers)] or [_chosen(each.path, reason, certain=False) for each in importers[:1]]


def _works_on_import(codebase: Codebase, path: str) -> bool:
    """A package's `__init__.py`, or a module that offers nothing to call."""
    return bool(package_folder(path) or (codebase.files[path].language and not codebase.definitions(path)))


def _chosen(path: str, reason: str, *, certain: bool = True) -> ChosenTest:
    return ChosenTest(path=path, certainty="certain" if certain else "possible", reason=reason)


def _users(codebase: Codebase, targets: Sequence[Target]) -> Iterator[ChosenTest]:
    starts = _starts(codebase, targets)
    reaches = [resolved := Reach(codebase, starts, "resolved", MAX_LINKS)]
    if resolved.complete:
        reaches.append(by_name := Reach(codebase, starts, "by_name", MAX_LINKS))
        in_doubt = by_name.hits.keys() - resolved.hits.keys() if by_name.complete else None
        reaches.append(Reach(codebase, starts, "by_class", MAX_LINKS, until=in_doubt))
    words = {word for target in targets for word in _words(target.path)}
    folder_words = {word for target in targets for word in _WORD.findall(target.path)} - _EMPTY_WORDS

    def relevance(path: str) -> tuple[bool, float, int, str]:
        """Where the walks gave up, many tests have no weight, and only their paths can tell them apart."""
        weight = sum(reach.weights.get(path, 0) for reach in reaches[:2])
        weight *= _SHARED_WORD_BONUS if words & _words(path) else 1
        return path not in resolved.hits, -weight, -len(folder_words.intersection(_WORD.findall(path))), path

    readers = {reader_of(target.path) for target in targets}
    tests = {path for path, file in codebase.files.items() if file.is_test and reader_of(path) in readers}
    tests.update(path for reach in reaches for path in reach.hits if not codebase.files[path].is_test)
    names = tests_reached(codebase, reaches[:2])
    likely = [path for path in tests if all(path in reach.hits for reach in reaches[1:] if reach.complete)]
    only_helpers = {path for path, own in names.items() if not own}
    for path in sorted({*resolved.hits, *likely} - only_helpers, key=relevance):
        reach = next((reach for reach in reaches if path in reach.hits), None)
        reason = _reason(reach, path) if reach else "the target may be reached in too many ways to rule any test out"
        yield ChosenTest(path=path, certainty=certainty_of(reach is resolved), reason=reason, tests=names.get(path, []))


def _starts(codebase: Codebase, targets: Sequence[Target]) -> set[str]:
    """The targets, all that is defined inside them, and the classes that are constructed with them."""
    named = [(target.path, target.symbol) for target in targets if target.symbol]
    named += [(path, name.rpartition(".")[0]) for path, name in named if codebase.keyword_edges(path, name)]
    return {node(*each) for each in named} | {
        node(target.path, symbol.name)
        for target in targets
        for symbol in codebase.definitions(target.path)
        if not target.symbol or symbol.name.startswith(f"{target.symbol}.")
    }


def _words(path: str) -> set[str]:
    return {*_WORD.findall(path.rpartition("/")[2].partition(".")[0])} - _EMPTY_WORDS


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


def _importers(codebase: Codebase, paths: Sequence[str], why: str, *, in_packages: bool = False) -> list[ChosenTest]:
    """The tests that import the files, however indirectly, nearest first."""
    needs = {path: path for path in paths}
    latest = [*paths]
    while latest:
        steps = [(link.path, link.target) for link in codebase.links.to(latest)]
        steps += [(other, path) for path in latest if in_packages for other in _package_members(codebase, path)]
        found = {path: target for path, target in sorted(steps) if path not in needs}
        needs |= found
        latest = [*found]
    tests = [path for path in needs if path in codebase.files and codebase.files[path].is_test]
    return [_chosen(path, f"{why}: it needs {needs[path]}", certain=False) for path in tests]


def _package_members(codebase: Codebase, path: str) -> list[str]:
    """The files that cannot be imported without `path`, although they do not name it."""
    folder = package_folder(path)
    return [other for other in codebase.files if other.startswith(folder)] if folder else []
