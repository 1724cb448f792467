"""Paths as people write them."""

from collections import defaultdict
from itertools import takewhile
from pathlib import PurePosixPath

from orchestrator.search.keywords import KeywordIndex
from orchestrator.search.segment import Field
from orchestrator.search.terms import tokenize

_MAX_SAME_NAME = 8
_ENTRY_POINTS = ("__init__", "__main__", "index", "mod")


def files_at(index: KeywordIndex, written: str) -> list[str]:
    """The files whose paths share the longest ending with `written`, which may be absolute, partial or a link."""
    parts = written.lower().lstrip("./").split("/")
    terms = tokenize(PurePosixPath(written).stem)
    by_overlap = defaultdict(list)
    for path in index.counts(terms[-1], Field.PATH) if terms else index.lengths:
        if parts[-1] not in path.lower():
            continue
        own = path.lower().lstrip(".").split("/")
        if "." not in parts[-1]:
            own[-1] = own[-1].partition(".")[0]
        overlap = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(parts[::-1], own[::-1], strict=False))))
        # If the folders differ, an equal file name is chance: another project has its `utils.py` too.
        if overlap >= min(2, len(parts), len(own)):
            by_overlap[overlap].append(path)
    paths = sorted(by_overlap[max(by_overlap, default=0)])
    return paths if len(paths) <= _MAX_SAME_NAME else []


def stem_of(path: str) -> str:
    """The name that people use for the file: that of its folder, if it is the folder's entry point."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    return folder.rpartition("/")[2] if stem in _ENTRY_POINTS else stem
