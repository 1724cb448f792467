"""Signals from names in the intent: definitions spelled exactly, and dotted names resolved through the graph."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from orchestrator.impact.file_kinds import is_package_file
from orchestrator.impact.targeting.ranking.intent import names_in
from orchestrator.impact.targeting.ranking.scoring import Evidence
from orchestrator.impact.targeting.ranking.search import FILLER, Search
from orchestrator.index import Location
from orchestrator.index.languages import all_conventions
from orchestrator.search.segment import Field
from orchestrator.search.terms import STOP_WORDS

_MAX_NAMES = 150
_MAX_DOTTED_NAMES = 25
_MAX_DEFINERS = 15
_MAX_OWNERS = 3
_MAX_MEASURED = 3


def named_definitions(search: Search) -> Iterator[Evidence]:
    """A name is shared out among the files that define it."""
    for part, text in search.intent.sections.items():
        names = dict(islice(_simple_names(text).items(), _MAX_NAMES))
        search.index.load(names, Field.EXACT)
        for name, is_code in names.items():
            may_be_name = part == "title" or name[0].isupper()
            if is_code or (may_be_name and not FILLER.issuperset(search.tokenizer[name])):
                yield from _definitions_of(search, part, name, is_code)


def resolved_names(search: Search) -> Iterator[Evidence]:
    """Dotted names and imported names, followed through re-exports and base classes to their definitions."""
    imported: dict[str, str] = {}
    for conventions in all_conventions():
        imported |= conventions.imported_names(search.intent.text)
    for part, text in search.intent.sections.items():
        names = [name for name in names_in(text) if "." in name or (part == "code" and name in imported)]
        for name in names[:_MAX_DOTTED_NAMES]:
            head, dot, rest = name.partition(".")
            places = _resolve(search, imported.get(head, head) + dot + rest)
            for path, symbol in places:
                reason = f"defines {name}" if symbol else f"is the module {name}"
                is_package = not symbol and is_package_file(path)
                signal = "package_named" if is_package else f"resolved_in_{part}"
                yield Evidence(signal, path, 1 / len(places), reason, symbol)


def length_of_named(search: Search, evidence: Sequence[Evidence]) -> Iterator[Evidence]:
    """A long definition that the title names is likelier to hold the fault than a thin wrapper."""
    in_title = [(each.path, each.symbol) for each in evidence if each.signal.endswith("_in_title") and each.symbol]
    named = list(dict.fromkeys(in_title))[:_MAX_MEASURED]
    for path, symbol in named:
        passages = [each for each in search.index.outline(path) if f"{each.symbol}.".startswith(f"{symbol}.")]
        yield Evidence("length_of_named", path, math.log1p(sum(each.length for each in passages)) / 6 / len(named))


def _definitions_of(search: Search, part: str, name: str, is_code: bool) -> Iterator[Evidence]:
    paths = _definers(search, name)
    for path in paths:
        symbol = _symbol(search, path, name)
        owner, _, short_name = (symbol or "").rpartition(".")
        if symbol == name and (is_code or name[0].isupper()):
            place = _behind_alias(search, Location(path, symbol))
            yield Evidence(f"named_in_{part}", place.path, 1 / len(paths), f"defines {name}", place.symbol)
        elif part == "title":
            relative_rarity = max(map(search.relative_rarity, search.tokenizer[name]), default=0)
            yield Evidence("word_is_defined", path, relative_rarity / len(paths), f"defines {name}", symbol)
        elif part == "code" and owner and short_name == name and owner in search.intent.text:
            # An example enters through the public methods, and the fault tends to lie behind them.
            yield Evidence("called_by_example", path, 1 / len(paths) ** 0.5)


def _simple_names(text: str) -> dict[str, bool]:
    names: dict[str, bool] = {}
    for dotted, is_code in names_in(text).items():
        for name in dotted.split("."):
            if len(name) > 1 and name.lower() not in STOP_WORDS:
                names[name] = names.get(name, False) or is_code
    return names


def _resolve(search: Search, dotted: str) -> list[Location]:
    """Tries it as an absolute name, then as `Class.member` or `module.name` from anywhere."""
    owner, name = f".{dotted}".split(".")[-2:]
    places = [search.codebase.resolve(dotted)]
    if owner and not places[0]:
        places = [search.codebase.resolve(f"{owner}.{name}", path) for path in _definers(search, owner)[:_MAX_OWNERS]]
        in_module = [path for path in _definers(search, name) if owner in re.split("[/.]", path)]
        places += [Location(path, _symbol(search, path, name)) for path in in_module]
    found = (_behind_alias(search, place) for place in places if place)
    return list(dict.fromkeys(place for place in found if place.path in search.index.lengths))


def _behind_alias(search: Search, place: Location) -> Location:
    """In a package's own file, `Array = DenseArray` is a re-export by other means."""
    if not (place.symbol and is_package_file(place.path)):
        return place
    symbol = search.codebase.definition(place.path, place.symbol)
    if symbol and symbol.kind == "variable" and symbol.value and symbol.value.replace(".", "_").isidentifier():
        behind = search.codebase.resolve(symbol.value, place.path)
        if behind and behind.path in search.index.lengths:
            return behind
    return place


def _definers(search: Search, name: str) -> list[str]:
    """The wanted files that define `name`; none if so many do that it tells nothing."""
    paths = search.wanted.intersection(search.index.counts(name, Field.EXACT))
    return sorted(paths) if len(paths) <= _MAX_DEFINERS else []


def _symbol(search: Search, path: str, name: str) -> str | None:
    """The definition at the top level of the file if there is one, else the first."""
    symbols = [passage.symbol for passage in search.index.passages_with(path, name, Field.EXACT)]
    return name if name in symbols else symbols[0]
