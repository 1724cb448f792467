"""Finds the stored segments that cover a snapshot, and indexes the files that they leave."""

import hashlib
from functools import lru_cache
from typing import NamedTuple

from orchestrator.index import Codebase, SourceFile
from orchestrator.index.facts import FORMAT as FACTS_FORMAT
from orchestrator.index.scan import content_digest
from orchestrator.search.segment import Segment
from orchestrator.search.store import SegmentStore, StoredSegment
from orchestrator.search.terms import STEMMER_VERSION
from orchestrator.text import decode_text, is_binary

MAX_FILE_BYTES = 1_000_000
"""A larger file is found by its path and its definitions' names alone."""

# For a file that was edited after the snapshot: its new text must not be stored under the old content's key.
_NO_KEY = 0
_RECIPE = f"{FACTS_FORMAT} {STEMMER_VERSION}"
_SEGMENT_WORDS = 8_000_000
_SMALL_SEGMENT_FILES = 500
_MAX_SMALL_SEGMENTS = 8
# Translations and generated text repeat the words of the source, and would double the index.
_BY_PATH_ONLY = (".po", ".pot", ".mo", ".svg", ".lock", "-lock.json", ".min.js", ".min.css", ".map")


class SnapshotSegment(NamedTuple):
    """A segment, and the snapshot's files that it serves."""

    stored: StoredSegment
    paths: list[str]
    """By file number. It is empty where the snapshot has no such file, or gets it from another segment."""


def segments_for(codebase: Codebase, store: SegmentStore) -> list[SnapshotSegment]:
    """Every readable file is in exactly one of the segments. Files that are in none yet are indexed now."""
    missing = {_key(file): path for path, file in codebase.files.items() if file.digest}
    chosen = _choose(store.segments(max_files=2 * len(missing)), set(missing))
    reserved = store.reserve(stored.segment for stored in chosen)
    parts = [SnapshotSegment(c, [missing.pop(key, "") for key in c.keys]) for c in chosen if c.segment in reserved]
    while missing:
        segment, paths = Segment(), []
        while missing and segment.length < _SEGMENT_WORDS:
            key, path = missing.popitem()
            _add(segment, key, codebase, codebase.files[path])
            paths.append(path)
        parts.append(SnapshotSegment(store.add(segment), paths))
    return parts


def _add(segment: Segment, key: int, codebase: Codebase, file: SourceFile) -> None:
    text = ""
    if file.size <= MAX_FILE_BYTES and not file.path.lower().endswith(_BY_PATH_ONLY):
        data = codebase.read(file.path)
        text = "" if is_binary(data) else decode_text(data)
        if content_digest(data) != file.digest:
            key = _NO_KEY
    definitions = codebase.definitions(file.path) if file.language else []
    segment.add(key, file.path, "" if "\0" in text else text, definitions)


@lru_cache(maxsize=100_000)
def _key(file: SourceFile) -> int:
    identity = f"{_RECIPE} {file.language} {file.digest} {file.path}".encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(identity, digest_size=8).digest(), signed=True)


def _choose(segments: list[StoredSegment], wanted: set[int]) -> list[StoredSegment]:
    """The segments that are at least half useful. Leaving some out is also how they get merged."""
    useful = {stored.segment: wanted.intersection(stored.keys) for stored in segments}
    chosen = []
    for stored in sorted(segments, key=lambda each: (len(useful[each.segment]), each.segment), reverse=True):
        if 2 * len(useful[stored.segment] & wanted) >= len(stored.keys):
            chosen.append(stored)
            wanted -= useful[stored.segment]
    small = [stored.segment for stored in chosen if len(stored.keys) < _SMALL_SEGMENT_FILES]
    to_merge = small[2:] if len(small) > _MAX_SMALL_SEGMENTS else []
    return [stored for stored in chosen if stored.segment not in to_merge]
