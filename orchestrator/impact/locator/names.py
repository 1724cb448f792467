"""Signals from names in the intent: definitions spelled exactly, and dotted names resolved through the graph."""

import re
from collections.abc import Iterator
from itertools import islice

from orchestrator.impact.locator.clues import names_in
from orchestrator.impact.locator.findings import Finding
from orchestrator.impact.locator.inquiry import FILLER, Inquiry
from orchestrator.index import Location
from orchestrator.search.segment import Field
from orchestrator.search.terms import STOP_WORDS

_MAX_NAMES = 150
_MAX_DOTTED_NAMES = 25
_MAX_DEFINERS = 15
_MAX_OWNERS = 3
_FROM_IMPORT = re.compile(r"\bfrom ([\w.]{1,100}) import \(?([\w, ]{1,300})")
_IMPORT_AS = re.compile(r"\bimport ([\w.]{1,100}) as (\w+)")


def named_definitions(inquiry: Inquiry) -> Iterator[Finding]:
    """A name is shared out among the files that define it."""
    for part, text in inquiry.clues.parts.items():
        names = dict(islice(_simple_names(text).items(), _MAX_NAMES))
        inquiry.index.load(names, Field.EXACT)
        for name, is_code in names.items():
            may_be_name = part == "title" or name[0].isupper()
            if is_code or (may_be_name and not FILLER.issuperset(inquiry.tokenizer[name])):
                yield from _definitions_of(inquiry, part, name, is_code)


def resolved_names(inquiry: Inquiry) -> Iterator[Finding]:
    """Dotted names and imported names, followed through re-exports and base classes to their definitions."""
    imported = _imported_names(inquiry.clues.text)
    for part, text in inquiry.clues.parts.items():
        names = [name for name in names_in(text) if "." in name or (part == "code" and name in imported)]
        for name in names[:_MAX_DOTTED_NAMES]:
            head, dot, rest = name.partition(".")
            places = _resolve(inquiry, imported.get(head, head) + dot + rest)
            for path, symbol in places:
                reason = f"defines {name}" if symbol else f"is the module {name}"
                yield Finding(f"resolved_in_{part}", path, 1 / len(places), reason, symbol)


def _definitions_of(inquiry: Inquiry, part: str, name: str, is_code: bool) -> Iterator[Finding]:
    paths = _definers(inquiry, name)
    for path in paths:
        symbol = _symbol(inquiry, path, name)
        owner, _, short_name = (symbol or "").rpartition(".")
        if symbol == name and (is_code or name[0].isupper()):
            yield Finding(f"named_in_{part}", path, 1 / len(paths), f"defines {name}", symbol)
        elif part == "title":
            scarcity = max(map(inquiry.scarcity, inquiry.tokenizer[name]), default=0)
            yield Finding("word_is_defined", path, scarcity / len(paths), f"defines {name}", symbol)
        elif part == "code" and owner and short_name == name and owner in inquiry.clues.text:
            # An example enters through the public methods, and the fault tends to lie behind them.
            yield Finding("called_by_example", path, 1 / len(paths) ** 0.5)


def _simple_names(text: str) -> dict[str, bool]:
    names: dict[str, bool] = {}
    for dotted, is_code in names_in(text).items():
        for name in dotted.split("."):
            if len(name) > 1 and name.lower() not in STOP_WORDS:
                names[name] = names.get(name, False) or is_code
    return names


def _imported_names(text: str) -> dict[str, str]:
    """What each name that the intent's code imports stands for."""
    imported = {alias: module for module, alias in _IMPORT_AS.findall(text)}
    for module, listed in _FROM_IMPORT.findall(text):
        imported |= {parts[-1]: f"{module}.{parts[0]}" for item in listed.split(",") if (parts := item.split())}
    return imported


def _resolve(inquiry: Inquiry, dotted: str) -> list[Location]:
    """Tries it as an absolute name, then as `Class.member` or `module.name` from anywhere."""
    owner, name = f".{dotted}".split(".")[-2:]
    places = [inquiry.codebase.resolve(dotted)]
    if owner and not places[0]:
        places = [inquiry.codebase.resolve(f"{owner}.{name}", path) for path in _definers(inquiry, owner)[:_MAX_OWNERS]]
        in_module = [path for path in _definers(inquiry, name) if owner in re.split("[/.]", path)]
        places += [Location(path, _symbol(inquiry, path, name)) for path in in_module]
    return list(dict.fromkeys(place for place in places if place and place.path in inquiry.index.lengths))


def _definers(inquiry: Inquiry, name: str) -> list[str]:
    """The wanted files that define `name`; none if so many do that it tells nothing."""
    paths = inquiry.wanted.intersection(inquiry.index.counts(name, Field.EXACT))
    return sorted(paths) if len(paths) <= _MAX_DEFINERS else []


def _symbol(inquiry: Inquiry, path: str, name: str) -> str | None:
    """The definition at the top level of the file if there is one, else the first."""
    symbols = [passage.symbol for passage in inquiry.index.passages_with(path, name, Field.EXACT)]
    return name if name in symbols else symbols[0]
