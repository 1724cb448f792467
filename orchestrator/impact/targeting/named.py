"""The places that an open-ended intent names outright, as opposed to those that the ranker infers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from orchestrator.errors import Notice
from orchestrator.impact.file_kinds import belongs_to_tests, is_package_file
from orchestrator.impact.models import Target
from orchestrator.impact.plan_file import is_inside_repository
from orchestrator.impact.requests.entities import extract_entities
from orchestrator.impact.requests.parser import FAULT_REPORT, parse_requests
from orchestrator.impact.requests.references import Reference
from orchestrator.impact.requests.words import ARTICLES, KINDS, Word, is_file_name, is_prose, split_words
from orchestrator.impact.targeting import lookup
from orchestrator.impact.targeting.titles import is_input, is_order, states_symptom
from orchestrator.impact.wording import headline
from orchestrator.index import Codebase

_MAX_INSTRUCTION_CHARACTERS = 500
_HOLDS = frozenset({"in", "of", "from", "inside"})
_ASIDES = frozenset({"like", "unlike", "see", "cf", "similar", "except", "without", "don't", "not", "never", "leave"})
_MEANS = re.compile(r"uses?|using|calls?|with|via|by|raises?|throws?|catch|returns?|accepts?|ignores?|as|than")
_CREATES = re.compile(r"\b(?:add|create|new|write|implement|introduce|generate|extract|split|build|put)\b", re.I)
_BARE_INSTRUCTION = re.compile(
    r"(?i)(?:make (\w+) \w+|(?:speed up|optimi[sz]e|refactor|simplify|document|fix) (\w+))\.?"
)


@dataclass
class NamedPlaces:
    is_report: bool = False
    creates: bool = False
    """It asks for something new, so the names in it need not exist."""
    names_missing_file: bool = False
    """The file to change is named and does not exist, so no other file should stand in for it."""
    targets: list[Target] = field(default_factory=list)
    new_files: list[str] = field(default_factory=list)
    choices: list[Target] = field(default_factory=list)
    """What an ambiguous path or qualified name could mean."""
    warnings: list[Notice] = field(default_factory=list)


def find_named_places(codebase: Codebase, intent: str) -> NamedPlaces:
    """Reads the first paragraph of a short intent, and the first line of a report. The rest is left to the ranker."""
    is_report = len(intent) > _MAX_INSTRUCTION_CHARACTERS or FAULT_REPORT.search(intent) is not None
    instruction = headline(intent) if is_report else re.split(r"(?<!:)\n\s*\n", intent)[0]
    places = NamedPlaces(is_report=is_report, creates=_CREATES.search(instruction) is not None)
    is_one_line = "\n" not in intent and not is_report
    title = headline(intent)
    # A report names where a fault shows, which need not be where it lies. The ranker weighs that with the rest.
    only_paths = states_symptom(title) or (is_report and not is_order(title))
    words = [word for word in _without_asides(split_words(instruction)) if not is_input(title, word.text)]
    for reference in dict.fromkeys(_references(words)):
        if any(target.symbol == reference.name for target in places.targets) or reference.name.endswith("/"):
            continue
        if only_paths and not any(map(_has_path, (reference.name, *reference.within))):
            continue
        if found := lookup.find(codebase, reference):
            # In a report, `settings.py` is likelier the reporter's own file than a file of that name among the tests.
            is_unrelated = is_report and belongs_to_tests(codebase, found[0].path)
            if is_one_line or (len(found) == 1 and not is_unrelated):
                _add(places, reference, found)
        elif not reference.within and is_file_name(reference.name) and not is_report:
            new_names = [request.to for request in parse_requests(instruction).requests]
            if places.creates or reference.name not in new_names:
                _add_missing(codebase, places, reference, words)
    if not (places.targets or places.choices or places.new_files) and is_one_line:
        defined = _defined_once(codebase, words, extract_entities(instruction)) or _sole_object(codebase, instruction)
        # One line has no other evidence, so its names count. But a package's own file mostly passes names on.
        places.targets = [target for target in defined if not (only_paths and is_package_file(target.path))]
    places.targets = narrow_to_definitions(codebase, places.targets, instruction)
    return places


def _has_path(name: str) -> bool:
    return lookup.is_path(name.partition("::")[0])


def _add(places: NamedPlaces, reference: Reference, found: Sequence[Target]) -> None:
    if len(found) == 1:
        places.targets.append(Target(path=found[0].path, symbol=found[0].symbol))
    elif not reference.within:
        places.choices += found
        places.warnings.append(lookup.ambiguous(reference, found))


def _add_missing(codebase: Codebase, places: NamedPlaces, reference: Reference, words: Sequence[Word]) -> None:
    if places.creates and is_inside_repository(reference.name):
        places.new_files.append(lookup.from_top(codebase, reference.name))
        return
    places.warnings.append(lookup.not_indexed(codebase, reference))
    at = [word.text for word in words].index(reference.name)
    places.names_missing_file |= at <= 1 or words[at - 1].key in _HOLDS


def _defined_once(codebase: Codebase, words: Sequence[Word], names: Sequence[str]) -> list[Target]:
    """The bare names that only one definition has, unless they are just the means: "use X", "raises X"."""
    nouns = [word for word in words if word.key not in ARTICLES]
    means = {word.text for before, word in pairwise(nouns) if _MEANS.fullmatch(before.key)}
    said = {word.text for word in words}
    matches = (lookup.find(codebase, Reference(name)) for name in names if name in said and name not in means)
    return [found[0] for found in matches if len(found) == 1 and not codebase.files[found[0].path].is_test]


def _sole_object(codebase: Codebase, instruction: str) -> list[Target]:
    """In "make echo faster" an ordinary word is a name, if one top-level definition has it."""
    said = _BARE_INSTRUCTION.fullmatch(instruction)
    found = lookup.find(codebase, Reference(said[1] or said[2])) if said else []
    if len(found) != 1 or "." in (found[0].symbol or ".") or belongs_to_tests(codebase, found[0].path):
        return []
    return found


def _without_asides(words: Sequence[Word]) -> list[Word]:
    """Drops "like in b.py" and "but don't touch b.py", up to the end of the clause."""
    kept, is_aside = [], False
    for at, word in enumerate(words):
        is_denial = word.key == "not" and words[at - 1].key not in ("do", "but", ",")
        is_aside = (is_aside or (word.key in _ASIDES and not is_denial)) and word.key not in (",", ".", ";", "\n")
        if not is_aside:
            kept.append(word)
    return kept


def _references(words: Sequence[Word]) -> Iterator[Reference]:
    """Paths, qualified names, "the total module", and "total in cart.py"."""
    keys = [word.key for word in words] + ["", ""]
    plain = [word for word in words if word.key not in KINDS and word.key != "the"]
    for name, preposition, holder in zip(plain, plain[1:], plain[2:], strict=False):
        if preposition.key in _HOLDS and name.is_name and not is_prose(name.key) and _is_qualified(holder):
            yield Reference(name.text, (holder.text,))
    for at, word in enumerate(words):
        if _is_qualified(word):
            yield Reference(word.text)
        elif keys[at + 1] == "module" and word.is_name and not is_prose(word.key):
            yield Reference(word.text, kind="module")


def _is_qualified(word: Word) -> bool:
    return "/" in word.text or (word.is_code and ("." in word.text or "::" in word.text or word.text.endswith("file")))


def narrow_to_definitions(codebase: Codebase, targets: Sequence[Target], text: str) -> list[Target]:
    """A file stands for those of its definitions that `text` names."""
    names = [name for name in extract_entities(text) if name.isidentifier()]
    kept = []
    for target in targets:
        if target.symbol:
            kept.append(target)
        elif not any(other.path == target.path and other.symbol for other in targets):
            inside = (lookup.find(codebase, Reference(name, (target.path,))) for name in names)
            kept += [found[0] for found in inside if len(found) == 1] or [target]
    return list(dict.fromkeys(kept))
