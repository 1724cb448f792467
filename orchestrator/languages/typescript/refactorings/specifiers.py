"""Spells a file's new path in the style in which an import spelled the old one."""

import posixpath
import re
from collections.abc import Iterator

_SUFFIX = re.compile(r"(?:\.d(?=\.[cm]?ts$))?\.\w+$")
_COMPILED = {".mts": ".mjs", ".mjs": ".mjs", ".cts": ".cjs", ".cjs": ".cjs"}


def split_suffix(path: str) -> tuple[str, str]:
    """`.d.ts` is one suffix."""
    stem = _SUFFIX.sub("", path)
    return stem, path[len(stem) :]


def is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


def relative(importer: str, place: str) -> str:
    path = posixpath.relpath(f"/{place}", posixpath.dirname(f"/{importer}"))
    return path if is_relative(path) else f"./{path}"


def spellings(written: str, old: str, new: str, importer: str) -> Iterator[str]:
    """The likeliest first, and those through the same alias before relative ones. Not each leads to `new`."""
    old_place, new_places = _places(written, old, new)
    words, folders = written.split("/"), old_place.split("/")
    while words and not is_relative(written):
        start = "".join(f"{folder}/" for folder in folders)
        inside = (f"{place}/".removeprefix(start) for place in new_places if f"{place}/".startswith(start))
        yield from ("/".join([*words, rest]).rstrip("/") for rest in inside)
        if not folders or words.pop() != folders.pop():
            break
    if not is_relative(written) and f"/{old_place}".endswith(f"/{written}"):
        # It is spelled from `baseUrl`.
        yield from (place.removeprefix(old_place.removesuffix(written)) for place in new_places)
    yield from (relative(importer, place) for place in new_places)


def _places(written: str, old: str, new: str) -> tuple[str, list[str]]:
    """The old path with as much of its suffix and of `index` as was written, and the new one likewise."""
    (old_stem, old_suffix), (new_stem, new_suffix) = split_suffix(old), split_suffix(new)
    last, name = written.rpartition("/")[2], posixpath.basename(old_stem)
    if last == name + old_suffix:
        return old, [new]
    if last.startswith(f"{name}."):
        suffix = last.removeprefix(name)
        compiled = suffix if old_suffix == new_suffix else _COMPILED.get(new_suffix, ".js")
        return old_stem + suffix, [new_stem + compiled]
    may_be_folder = posixpath.basename(new_stem) == "index" and last != "index"
    folder = [posixpath.dirname(new)] if may_be_folder else []
    return old_stem if last == name else posixpath.dirname(old), [*folder, new_stem, new]
