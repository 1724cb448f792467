"""Finds what a name in an intent stands for. Every match is returned: the caller chooses."""

import difflib
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from orchestrator.errors import Notice
from orchestrator.impact.models import Target
from orchestrator.impact.requests.references import Reference
from orchestrator.impact.requests.words import Kind, is_file_name
from orchestrator.impact.wording import listed
from orchestrator.index import Codebase, Symbol
from orchestrator.index.languages import all_conventions, conventions_of, reader_of

# Among more definitions of one name than this, overrides are not looked for.
_MAX_SAME_NAME = 100
_MAX_CLOSE_MATCHES = 5
_SYMBOL_KINDS: dict[Kind, tuple[str, ...]] = {
    "function": ("function",),
    "method": ("method", "property"),
    "class": ("class",),
    "variable": ("variable", "attribute", "property"),
}


def find(codebase: Codebase, reference: Reference) -> list[Target]:
    """A method and its overrides count as one match, since they can only be renamed together."""
    if reference.within:
        found = [t for holder in find_holders(codebase, reference) for t in _inside(codebase, holder, reference)]
    elif reference.kind == "parameter":
        found = []
    else:
        found = _anywhere(codebase, reference.name, reference.kind)
    found = [target for target in found if target.path.startswith(codebase.folder)]
    if reference.language:
        found = [target for target in found if codebase.files[target.path].language in (reference.language, None)]
    found = _of_kind(codebase, list(dict.fromkeys(found)), reference.kind)
    return sorted(_one_per_family(codebase, found), key=lambda target: codebase.files[target.path].is_test)


def find_holders(codebase: Codebase, reference: Reference) -> list[Target]:
    """What `reference.within` names. A folder or a language stands for the files in it."""
    if not reference.within:
        return []
    name, *outer = reference.within
    if name.startswith("the "):
        return _described(codebase, name.removeprefix("the "))
    found = find(codebase, Reference(name, tuple(outer)))
    if not outer:
        found += [Target(path=path) for path in find_files(codebase, name) + files_in_folder(codebase, name)]
        found = found or [Target(path=path) for path, file in codebase.files.items() if file.language == name.lower()]
    return list(dict.fromkeys(found))


def find_files(codebase: Codebase, name: str) -> list[str]:
    """By path, by the end of a path, or by a module's dotted name or its end. An exact match hides the others."""
    name = name.removeprefix(f"{codebase.root.as_posix()}/")
    if codebase.folder + name in codebase.files:
        return [codebase.folder + name]
    return [path for path in _files_called(codebase, name) if path.startswith(codebase.folder)]


def from_top(codebase: Codebase, path: str) -> str:
    """For a path that may have been written from the codebase's folder."""
    return path if path.startswith(codebase.folder) else codebase.folder + path


def _files_called(codebase: Codebase, name: str) -> list[str]:
    if name in codebase.files:
        return [name]
    if not is_path(name) and (exact := codebase.module_paths(name)):
        return [path for path in exact if path in codebase.files]
    stem = name.rstrip("/") if "/" in name else name.replace(".", "/")
    if not is_file_name(name):
        return _ending_in(codebase, tuple(path for each in all_conventions() for path in each.module_files(stem)))
    return _ending_in(codebase, (name,)) or [p for p in codebase.files if f"/{p}".lower().endswith(f"/{name.lower()}")]


def files_in_folder(codebase: Codebase, name: str) -> list[str]:
    folder = (name.strip("/") if "/" in name else name.replace(".", "/")) + "/"
    inside = [path for path in codebase.files if path.startswith(codebase.folder)]
    at_root = [path for path in inside if path.startswith(from_top(codebase, folder))]
    return at_root or [path for path in inside if f"/{folder}" in f"/{path}"]


def is_path(name: str) -> bool:
    return "::" not in name and ("/" in name or is_file_name(name))


def last_part(name: str) -> str:
    """`total` of `cart.py::Cart.total`."""
    return re.split(r"::|\.", name)[-1]


def is_written_in(codebase: Codebase, name: str, paths: Iterable[str]) -> bool:
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    texts = map(codebase.read_text, paths)
    return any(name in text and word.search(text) for text in texts)


def close_matches(codebase: Codebase, name: str) -> list[str]:
    """Up to three existing names or paths, ignoring case and underscores."""
    if is_path(name):
        wanted, known = PurePosixPath(name).name, {path: path.rpartition("/")[2] for path in codebase.files}
    else:
        wanted, known = last_part(name), {defined: defined for defined in codebase.names()}
    spellings: dict[str, list[str]] = {}
    for shown, compared in known.items():
        spellings.setdefault(_normalized(compared), []).append(shown)
    nearest = difflib.get_close_matches(_normalized(wanted), spellings, n=3, cutoff=0.75)
    return [shown for spelling in nearest for shown in sorted(spellings[spelling])][:3]


def definitions_like(codebase: Codebase, reference: Reference) -> list[Target]:
    """The nearest first. The same name in another place counts as nearest."""
    if is_path(reference.name) or reference.kind == "parameter":
        return []
    found = [target for name in close_matches(codebase, reference.name) for target in find(codebase, Reference(name))]
    return [target for target in found if target.symbol][:_MAX_CLOSE_MATCHES]


def _ending_in(codebase: Codebase, endings: tuple[str, ...]) -> list[str]:
    below = tuple(f"/{ending}" for ending in endings)
    return [path for path in codebase.files if path in endings or path.endswith(below)]


def _anywhere(codebase: Codebase, name: str, kind: Kind | None) -> list[Target]:
    if "::" in name:
        file, _, symbol = name.partition("::")
        found = [t for path in find_files(codebase, file) for t in _in_file(codebase, path, symbol.replace("::", "."))]
        # Some languages qualify any name so.
        return found if found or is_path(file) else _anywhere(codebase, name.replace("::", "."), kind)
    files = [Target(path=path) for path in find_files(codebase, name)]
    if "/" in name and not (files or is_file_name(name)) and "." in name.rpartition("/")[2]:
        place = codebase.resolve(name)  # A module's name may have slashes.
        return [Target(path=place.path, symbol=place.symbol)] if place and place.symbol else []
    if kind == "module" or "/" in name or (files and is_file_name(name)):
        return files
    symbols = _dotted(codebase, name) if "." in name else _targets(codebase.named(name))
    # In `timesince.py` with `def timesince`, the function is what people mean.
    homes = {symbol.path for symbol in symbols}
    return symbols + [file for file in files if file.path not in homes]


def _dotted(codebase: Codebase, name: str) -> list[Target]:
    resolved = [Target(path=place.path, symbol=place.symbol) for place in codebase.resolve_all(name) if place.symbol]
    settled = {reader_of(target.path) for target in resolved}
    if found := resolved + _targets(each for each in codebase.named(name) if reader_of(each.path) not in settled):
        return found
    outer, _, inner = name.rpartition(".")
    holders = _anywhere(codebase, outer, None) if outer else []
    reached = (codebase.resolve(f"{h.symbol}.{inner}" if h.symbol else inner, within=h.path) for h in holders)
    return [Target(path=location.path, symbol=location.symbol) for location in reached if location and location.symbol]


def _inside(codebase: Codebase, holder: Target, reference: Reference) -> list[Target]:
    name = reference.name
    if holder.symbol is None:
        if reference.kind == "parameter":
            return [t for symbol in codebase.definitions(holder.path) for t in _parameter(symbol, name)]
        if reference.kind == "module" or is_path(name):
            return [holder] if holder.path in find_files(codebase, name) else []
        found = _in_file(codebase, holder.path, name.replace("::", "."))
        if found or last_part(name) == name:
            return found
        # The name may start with its module or package.
        return [target for target in _anywhere(codebase, name, None) if target.symbol and target.path == holder.path]
    symbol = codebase.definition(holder.path, holder.symbol)
    if symbol is None or symbol.kind != "class":
        return _parameter(symbol, name)
    members = codebase.members(holder.path, holder.symbol)
    if reference.kind == "parameter":
        return _parameter(members.get(conventions_of(holder.path).constructors[0]), name)
    return _targets([members[name]] if name in members else [])


def _in_file(codebase: Codebase, path: str, name: str) -> list[Target]:
    symbols = codebase.definitions(path)
    exact = [symbol for symbol in symbols if symbol.name == name]
    return _targets(exact or [symbol for symbol in symbols if symbol.name.endswith(f".{name}")])


def _parameter(function: Symbol | None, name: str) -> list[Target]:
    if function and any(parameter.name == name for parameter in function.parameters):
        return [Target(path=function.path, symbol=function.name, parameter=name)]
    return []


def _described(codebase: Codebase, description: str) -> list[Target]:
    """ "user service" is `UserService` or `user_service.py`."""
    classes = _targets(codebase.named(description.title().replace(" ", "")))
    return classes + [Target(path=path) for path in find_files(codebase, description.replace(" ", "_"))]


def _of_kind(codebase: Codebase, found: list[Target], kind: Kind | None) -> list[Target]:
    """People call a method a function, so the kind only narrows, and never rules out every match."""
    kinds = _SYMBOL_KINDS.get(kind, ()) if kind else ()
    symbols = (target.symbol and codebase.definition(target.path, target.symbol) for target in found)
    return [target for target, symbol in zip(found, symbols, strict=True) if symbol and symbol.kind in kinds] or found


def _one_per_family(codebase: Codebase, found: list[Target]) -> list[Target]:
    """The member in the highest class stands for its family."""
    if not 1 < len(found) <= _MAX_SAME_NAME:
        return found
    kept: list[Target] = []
    relatives: set[tuple[str, str | None]] = set()
    for target in sorted(found, key=lambda target: _depth(codebase, target)):
        if (target.path, target.symbol) not in relatives:
            kept.append(target)
            if target.symbol:
                relatives.update((each.path, each.name) for each in codebase.overrides(target.path, target.symbol))
    return kept


def _depth(codebase: Codebase, target: Target) -> int:
    holder = (target.symbol or "").rpartition(".")[0]
    return len(codebase.ancestors(target.path, holder)) if holder else 0


def _targets(symbols: Iterable[Symbol]) -> list[Target]:
    return [Target(path=symbol.path, symbol=symbol.name) for symbol in symbols]


def _normalized(name: str) -> str:
    return name.lower().replace("_", "")


def not_indexed(codebase: Codebase, reference: Reference) -> Notice:
    """Names the part that is missing: the holder, if that is what cannot be found."""
    if reference.within and not find_holders(codebase, reference):
        return not_indexed(codebase, Reference(reference.within[0], reference.within[1:]))
    elsewhere = find(codebase, Reference(last_part(reference.name)))
    near: Sequence[object] = close_matches(codebase, reference.name)
    if elsewhere and not is_path(reference.name):
        near = elsewhere
    hint = f" Close matches: {listed(near)}" if near else ""
    place = codebase.folder or "the repository"
    return Notice(code="ERR-003", message=f"Module not indexed: {reference} is not in {place}.{hint}")


def ambiguous(reference: Reference, choices: Sequence[Target]) -> Notice:
    message = f"{reference} could be {listed(choices, 5)}. Choose one with --target PATH::NAME."
    return Notice(code="AMBIGUOUS", message=message)
