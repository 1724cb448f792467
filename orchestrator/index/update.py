"""Brings the graph up to date with a folder.

Only new contents are parsed. Only those files are linked again that changed, or that looked up something in another
file's surface that changed. Each step is stored as it ends, and the snapshot last, so a kill loses little and harms
nothing.
"""

import marshal
import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, TypeVar

from orchestrator.graph.interface import Snapshot, Unit
from orchestrator.graph.packing import pack, unpack
from orchestrator.index.facts import FORMAT, PARTS, fact_key
from orchestrator.index.language import Language, lookup_key
from orchestrator.index.languages import all_languages, reader_of
from orchestrator.index.scan import content_digest
from orchestrator.index.sources import StoredSources

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
"""Called with a stage ("parsing", "linking"), the files done and the files in all."""

_BATCH = 200
_UNITS_PER_WRITE = 1000
"""The more a batch holds, the fewer rows its links are packed into."""
_MARK = b"%d:" % FORMAT
"""Starts the notes, so that those of another format are never decoded."""


class FileChangedError(Exception):
    """A file was saved between being hashed and being parsed."""


class Notes(NamedTuple):
    """What a snapshot keeps beside its units."""

    layouts: dict[str, str]
    surroundings: str
    """A digest of all but the contents of source files."""
    digests: dict[str, str]
    problems: dict[str, str]


def update(sources: StoredSources, repository: str, progress: Progress) -> tuple[str, dict[str, str]]:
    """Returns the snapshot's key, and what is wrong with each faulty file."""
    graph = sources.graph
    is_root_named = any(language.names_modules_after_root(sources.files) for language in all_languages())
    state = [FORMAT, repository, sources.root.name if is_root_named else "", *sources.aliases.items()]
    others = [file.digest for file in sources.files.values() if not file.language]
    surroundings = _digest(repr(state), *sources.files, *others)
    key = _digest(surroundings, *(file.digest for file in sources.files.values() if file.language))
    base = graph.snapshot(repository, key)
    before = Notes(*unpack(base.notes[len(_MARK) :])) if base and base.notes.startswith(_MARK) else None
    if base and before and base.key == key:
        return key, before.problems
    if not base or not before:
        base, before = Snapshot("", repository, {}, b""), Notes({}, "", {}, {})

    changed = [path for path, digest in sources.indexed.items() if before.digests.get(path) != digest]
    _parse(sources, changed, progress)
    readers = {path: reader for path in sources.indexed if (reader := reader_of(path))}
    used = [language for language in all_languages() if language in readers.values()]
    layouts = dict(before.layouts) if surroundings == before.surroundings else {}
    # An edit to one language's source does not load the resolvers of the others.
    edited = {reader_of(path) for path in [*changed, *(before.digests.keys() - readers.keys())]}
    for language in used:
        if language in edited or language.name not in layouts:
            layouts[language.name] = _digest(sources.resolver(language).layout())
    stale = {path for path, reader in readers.items() if layouts[reader.name] != before.layouts.get(reader.name)}
    if len(stale) < len(readers):
        stale.update(changed, readers.keys() & _readers_of_changes(sources, base, before, changed))

    units = {path: base.units[path] for path in readers.keys() - stale}
    problems = {path: problem for path, problem in before.problems.items() if path in units}
    for language in used:
        problems |= language.faulty_manifests(sources)
    sources.prefetch(stale, ["surface", "references"])
    linked: list[Unit] = []
    for done, batch in _batches(sorted(stale)):
        linked += [_link(sources, readers[path], path, problems) for path in batch]
        if len(linked) >= _UNITS_PER_WRITE or done == len(stale):
            graph.put_units(linked)
            units.update((unit.path, unit.key) for unit in linked)
            linked = []
        progress("linking", done, len(stale))
    notes = Notes(layouts, surroundings, sources.indexed, problems)
    graph.put_snapshot(Snapshot(key, repository, units, _MARK + pack(tuple(notes))))
    graph.prune(time.time())
    if len(stale) > _BATCH:
        sources.forget()  # Or the garbage collector would visit all of it again and again.
    return key, problems


def _digest(*texts: str) -> str:
    return content_digest("\0".join(texts).encode(errors="replace"))


def _parse(sources: StoredSources, paths: list[str], progress: Progress) -> None:
    from orchestrator.index.extraction import extract_all

    wanted = {fact_key(part, path, sources.indexed[path]): path for path in paths for part in PARTS}
    files = [sources.files[path] for path in {wanted[key] for key in sources.graph.missing_facts(wanted)}]
    is_current = True
    for done, batch in _batches(extract_all(sources.read, files)):
        sources.put_facts(
            {
                fact_key(part, path, digest): data
                for path, digest, parts in batch
                for part, data in zip(PARTS, parts, strict=True)
            }
        )
        is_current = is_current and all(digest == sources.indexed[path] for path, digest, _ in batch)
        progress("parsing", done, len(files))
    if not is_current:
        raise FileChangedError


def _readers_of_changes(sources: StoredSources, base: Snapshot, before: Notes, changed: list[str]) -> set[str]:
    paths = [*changed, *(before.digests.keys() - sources.indexed.keys())]
    old_keys = {path: fact_key("surface", path, before.digests[path]) for path in paths if path in before.digests}
    stored = sources.graph.facts(old_keys.values())
    if not stored.keys() >= set(old_keys.values()):
        return set(sources.indexed)
    sources.prefetch(changed)
    differences: set[int] = set()
    for path in paths:
        old, new = unpack(stored[old_keys[path]]) if path in old_keys else {}, sources.surface(path)
        for key in old.keys() | new.keys():
            if old.get(key) != new.get(key):
                differences.add(lookup_key(path, key))
                if "." in key and (key not in old or key not in new or old[key][:1] != new[key][:1]):
                    differences.add(lookup_key("", key.rpartition(".")[2]))
        if path not in old_keys or path not in sources.indexed:
            folder, _, name = path.rpartition("/")
            differences.update((lookup_key("", name.partition(".")[0]), lookup_key(folder, "/")))
            differences.update(lookup_key(path.rsplit("/", up + 1)[0], "**") for up in range(path.count("/")))
            differences.add(lookup_key("", "**"))
    reads = sources.graph.reads(base.key) if differences else {}
    return {path for path, read in reads.items() if not differences.isdisjoint(array("I", read))}


def _link(sources: StoredSources, language: Language, path: str, problems: dict[str, str]) -> Unit:
    resolver, digest = sources.resolver(language), sources.indexed[path]
    references, definitions, problem = sources.references(path)
    if problem:
        problems[path] = problem
    links, looked_up = resolver.link(path, references, definitions)
    module, reads = resolver.module_name(path), array("I", sorted(looked_up)).tobytes()
    targets = [(link.target, link.kind, link.certain, link.virtual, link.places) for link in links]
    # Version 2 of marshal writes equal values as equal bytes.
    key = content_digest(marshal.dumps((FORMAT, path, module, digest, reads, targets), 2))
    return Unit(key, path, module, [fact_key(part, path, digest) for part in PARTS], definitions, links, reads)


def _batches(items: Iterable[T]) -> Iterator[tuple[int, list[T]]]:
    """Each with the number of items so far."""
    remaining, done = iter(items), 0
    while batch := [*islice(remaining, _BATCH)]:
        done += len(batch)
        yield done, batch
