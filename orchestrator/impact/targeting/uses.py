"""Finds the places of a wide intent: the uses of a name, or the files of a glob."""

import re
from collections.abc import Iterator

from orchestrator.errors import InputError
from orchestrator.impact.models import FanOut, Place, Target
from orchestrator.impact.requests import Reference
from orchestrator.impact.targeting import lookup
from orchestrator.impact.wording import headline, listed
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of

_NAME = r"""(?:the |our )?[`'"“]?@?(?P<name>[A-Za-z_][\w./:-]*\w)(?:\(\))?[`'"”]?"""
_ALL_USES = r"(?:all|every|each|any)(?: the| remaining)? (?:use|usage|call|occurrence|reference)s? (?:of|to)"
_EVERYWHERE = re.compile(
    r"\b(?:everywhere|throughout|wherever|globally|(?:across|in all(?: of)?|in the (?:whole|entire)) "
    r"(?:the |our )?(?:code ?base|code|repo|repository|project|package|files|modules))\b",
    re.IGNORECASE,
)
_ALWAYS_WIDE = (
    rf"\b(?:stop|quit|no longer|never|don't|do not) (?:us|call|import)(?:e|ing)? {_NAME}",
    rf"\b(?:replace|convert|migrate|change|swap|update|remove|drop) {_ALL_USES} {_NAME}",
    rf"\b(?:migrate|move|switch) (?:away from|off(?: of)?) {_NAME}",
)
_WIDE_IF_EVERYWHERE = (
    rf"\b(?:replace|swap|convert) (?:(?:use|usage|call)s? (?:of|to) )?{_NAME}(?: \w+)? (?:with|by|for|to) ",
    rf"\b(?:instead of|in place of|rather than) {_NAME}",
    rf"\b(?:migrate|move|switch|port)(?: \w+)? from {_NAME} to ",
    rf"\bget rid of {_NAME}",
)
_NEEDS_SHARED_WORK = re.compile(r"\b(?:with|by|for|to|use) a new\b|^(?:add|create|write|introduce)\b", re.IGNORECASE)
_ONLY_IN = re.compile(r"\b(?:in|under|inside) [`'\"“]?([\w./-]*[\w/])")


def find_fan_out(codebase: Codebase, intent: str, each: str | None) -> FanOut | None:
    """None unless the intent is to be carried out in many places. Raises `InputError` if `each` matches nothing."""
    if each:
        return _given(codebase, each.strip())
    title = headline(intent)
    if _NEEDS_SHARED_WORK.search(title):
        return None
    patterns = _ALWAYS_WIDE + (_WIDE_IF_EVERYWHERE if _EVERYWHERE.search(title) else ())
    for pattern in patterns:
        if found := re.search(pattern, title, re.IGNORECASE):
            return _worded(codebase, found["name"], title[found.end() :])
    return None


def remaining_uses(codebase: Codebase, fan_out: FanOut) -> list[Place]:
    """In the code as it is now. The files of a glob have no uses to count."""
    if not fan_out.name:
        return []
    places = _uses_of_target(codebase, fan_out.target) if fan_out.target else _uses_in_text(codebase, fan_out.name)
    return [place for place in places if place.path.startswith(fan_out.within)]


def _given(codebase: Codebase, each: str) -> FanOut:
    if re.search(r"[*?\[]|/$", each) or ("/" in each and lookup.files_in_folder(codebase, each)):
        from pathspec import GitIgnoreSpec

        glob = GitIgnoreSpec.from_lines([each.removeprefix("./")])
        inside = [path for path in codebase.files if path.startswith(codebase.folder)]
        places = [Place(path=path, line=1) for path in inside if glob.match_file(path.removeprefix(codebase.folder))]
        if not places:
            raise InputError(f"No file matches {each}")
        return FanOut(places=places)
    targets = _definitions(codebase, each)
    if len(targets) > 1:
        raise InputError(f"{each} could be {listed(targets, 5)}; name one as PATH::NAME")
    fan_out = _with_uses(codebase, FanOut(name=each, target=next(iter(targets), None), within=codebase.folder))
    if not fan_out:
        raise InputError(f"Nothing in the repository uses {each}")
    return fan_out


def _worded(codebase: Codebase, name: str, rest: str) -> FanOut | None:
    """A name with several meanings is left to the lead task, which can read the code."""
    targets = _definitions(codebase, name)
    if len(targets) > 1:
        return None
    within = next((path for word in _ONLY_IN.findall(rest) for path in _paths_named(codebase, word)), codebase.folder)
    return _with_uses(codebase, FanOut(name=name, target=next(iter(targets), None), within=within))


def _paths_named(codebase: Codebase, word: str) -> list[str]:
    folder = lookup.from_top(codebase, f"{word.rstrip('/')}/")
    if any(path.startswith(folder) for path in codebase.files):
        return [folder]
    return lookup.find_files(codebase, word) if lookup.is_path(word) else []


def _definitions(codebase: Codebase, name: str) -> list[Target]:
    """A library's name wins over a method or file that happens to be called the same, such as `mock` or `open`."""
    targets = lookup.find(codebase, Reference(name))
    top_level = [target for target in targets if target.symbol == name or lookup.is_path(name)]
    if top_level or not targets:
        return top_level
    is_module = bool(codebase.module_paths(name) or codebase.resolve(name))
    is_member = "." in name and any(target.symbol for target in targets)
    return targets if is_module or is_member or not _uses_in_text(codebase, name) else []


def _with_uses(codebase: Codebase, fan_out: FanOut) -> FanOut | None:
    places = remaining_uses(codebase, fan_out)
    return fan_out.model_copy(update={"places": places}) if places else None


def _uses_of_target(codebase: Codebase, target: Target) -> list[Place]:
    if not target.symbol:
        return [Place(path=each.path, line=each.line) for each in codebase.importers(target.path)]
    uses = [use for use in codebase.uses(target.path, target.symbol) if use.kind in ("call", "reference", "inherit")]
    places = (Place(path=use.path, line=use.line, symbol=use.owner, certainty=use.certainty) for use in uses)
    return [place for place in places if (place.path, place.symbol) != (target.path, target.symbol)]


def _uses_in_text(codebase: Codebase, name: str) -> list[Place]:
    """For a name from outside the repository, which the graph does not hold."""
    return [Place(path=path, line=line) for path, line in _lines_using(codebase, name)]


def _lines_using(codebase: Codebase, name: str) -> Iterator[tuple[str, int]]:
    word = name.rpartition(".")[2]
    for path, file in codebase.files.items():
        if file.language and word.encode() in (data := codebase.read(path)):
            yield from ((path, line) for line in conventions_of(path).lines_using(path, data, name))
