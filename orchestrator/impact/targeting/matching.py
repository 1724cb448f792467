"""Matches an intent's renames, moves, removals and changes of signature to the code that they name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import PurePosixPath

from orchestrator.errors import ChangeError, Notice
from orchestrator.impact.file_kinds import is_package_file, is_unread_code
from orchestrator.impact.models import Refactoring, SignatureChange, Target
from orchestrator.impact.requests.parser import ParsedIntent, Request
from orchestrator.impact.requests.references import Reference
from orchestrator.impact.requests.values import Values
from orchestrator.impact.targeting import destinations, lookup, replacements
from orchestrator.impact.targeting.patterns import spelled_out
from orchestrator.impact.targeting.signatures import exact_change, insert_in_order
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of


@dataclass
class MatchedRequests:
    refactorings: list[Refactoring] = field(default_factory=list)
    signatures: list[SignatureChange] = field(default_factory=list)
    needs_model: bool = False
    """The refactorings are not all that is asked for."""
    exact_part: list[Refactoring] = field(default_factory=list)
    """If a model is needed, the renames and moves that can be made before it starts."""
    choices: list[Target] = field(default_factory=list)
    """What an ambiguous name could mean, or the target of a request whose new name will not do."""
    close_matches: list[Target] = field(default_factory=list)
    """What a name that does not exist may be a slip for."""
    needs_other_words: bool = False
    unsure: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    @property
    def targets(self) -> list[Target]:
        changes: list[Refactoring | SignatureChange] = [*self.refactorings, *self.signatures]
        return list(dict.fromkeys(change.target for change in changes))


class RequestMatcher:
    """`chosen` is what the user gave as the target, and settles ambiguity. `likely` gives the ranker's files."""

    def __init__(self, codebase: Codebase, chosen: Sequence[Target], likely: Callable[[], Sequence[str]]) -> None:
        self._codebase = codebase
        self._chosen = chosen
        self._likely = likely
        self._matched = MatchedRequests()
        self._is_only_request = False
        self._values = Values()

    def match(self, parsed: ParsedIntent, *, has_agent: bool = False) -> MatchedRequests:
        matched = self._matched
        matched.needs_model = parsed.asks_more or not parsed.requests
        self._is_only_request = len(set(parsed.requests)) == 1
        self._values = parsed.values if self._is_only_request else Values()
        for request in dict.fromkeys(parsed.requests):
            try:
                understood = [self._match(each) for each in spelled_out(self._codebase, request)]
            except ChangeError as error:
                matched.unsure.append(str(error))
            else:
                matched.needs_model |= not all(understood)
        if parsed.docs:
            matched.refactorings = [each.model_copy(update={"docs": True}) for each in matched.refactorings]
            # No rule says what a document should say of something that is gone.
            matched.needs_model |= any(each.kind == "remove" for each in matched.refactorings)
        if self._chosen and matched.refactorings and not self._among_chosen(matched.targets):
            matched.unsure.append(f"The intent names {matched.targets[0]}, but the target is {self._chosen[0]}")
        if not (parsed.requests or parsed.asks_more or self._chosen):
            refused = (request.subject for request in parsed.refused if not _is_described(request.subject))
            matched.unsure += [f"The intent only says what not to do to {it}" for it in refused if self._find(it)]
        matched.unsure += _clashes(matched.refactorings)
        asked = {(each.kind, each.target) for each in matched.refactorings}
        changes = [each.change for each in matched.refactorings if each.change]
        adds_option = any(change.kind == "add_optional" for change in changes)
        is_contradictory = len(asked) < len(matched.refactorings)
        matched.needs_model |= len(changes) < len(matched.signatures) or is_contradictory
        matched.needs_model |= has_agent and adds_option
        if matched.needs_model:
            matched.refactorings = [each for each in matched.refactorings if not each.change]
            is_separable = not (parsed.is_qualified or parsed.refused or is_contradictory)
            matched.exact_part = [each for each in matched.refactorings if is_separable and _can_go_first(each)]
        return matched

    def _match(self, request: Request) -> bool:
        """False when the words turn out to mean something else, which is then a model's to do."""
        action, subject = request.action, request.subject
        is_just_made = subject.name in (earlier.to for earlier in self._matched.refactorings)
        if is_just_made and (action != "rename" or not self._find(subject)):
            return False
        if action == "replace" or action == "change":
            return self._replace(request)
        if action == "make_private" or action == "make_public":
            found = self._find(subject) if subject.is_code else []
            to = len(found) == 1 and destinations.with_visibility(self._codebase, found[0], action == "make_private")
            return self._match(replace(request, action="rename", to=to)) if to else False
        if action != "rename" and action != "move" and action != "remove":
            is_new = action in ("add_required", "add_optional")
            found = self._find(Reference(subject.within[0], subject.within[1:]) if is_new else subject)
            if is_single := len(found) == 1 and found[0].symbol is not None:
                changed = self._parameter_of(found[0], subject.name) if is_new else found[0]
                self._change_signature(SignatureChange(kind=action, target=changed), request)
            return is_single
        target = self._single(request)
        if target is None:
            return False
        if action == "remove" and target.parameter and not request.deprecate:
            self._change_signature(SignatureChange(kind="remove_parameter", target=target), request)
            return True
        try:
            refactoring = self._refactoring(request, target)
        except ChangeError:
            self._matched.choices.append(target)
            self._matched.needs_other_words = True
            raise
        if not refactoring:
            return False
        self._matched.refactorings.append(refactoring)
        return conventions_of(target.path).is_mechanical(action, refactoring.target.symbol, target.parameter)

    def _change_signature(self, asked: SignatureChange, request: Request) -> None:
        exact = None if request.deprecate else exact_change(self._codebase, asked, request, self._values)
        if exact and exact.change:
            insert_in_order(self._codebase, self._matched.refactorings, exact)
            asked = SignatureChange(kind=exact.change.kind, target=asked.target)
        self._matched.signatures.append(asked)

    def _replace(self, request: Request) -> bool:
        """These words have many other meanings, so they count only if both names are clear."""
        codebase, to = self._codebase, request.to or ""
        found, others = self._find(request.subject), lookup.find(codebase, Reference(to))
        if len(found) != 1 or len(others) > 1 or found[0].parameter:
            return False
        if not others:
            is_rename = request.action == "change" and replacements.is_new_name(codebase, found[0], to)
            return is_rename and self._match(replace(request, action="rename"))
        if is_possible := replacements.can_replace(codebase, found[0], others[0]):
            self._matched.refactorings.append(Refactoring(kind="replace", target=found[0], to=str(others[0])))
        return is_possible

    def _parameter_of(self, target: Target, parameter: str) -> Target:
        """A class takes its parameters through its constructor."""
        constructor = f"{target.symbol}.{conventions_of(target.path).constructors[0]}"
        symbol = constructor if self._codebase.definition(target.path, constructor) else target.symbol
        return Target(path=target.path, symbol=symbol, parameter=parameter)

    def _find(self, subject: Reference) -> list[Target]:
        if subject.kind == "parameter" and not subject.within and self._chosen:
            subject = replace(subject, within=(str(self._chosen[0]),))
        exact = [t for t in self._chosen if t.symbol and subject.name in (t.symbol, lookup.last_part(t.symbol))]
        found = lookup.find(self._codebase, subject)
        return exact or self._among_chosen(found) or found

    def _among_chosen(self, targets: Sequence[Target]) -> list[Target]:
        return [
            target
            for target in targets
            for chosen in self._chosen
            if target.path == chosen.path
            and f"{target.symbol}.".startswith(f"{chosen.symbol}." if chosen.symbol else "")
        ]

    def _single(self, request: Request) -> Target | None:
        subject = request.subject
        is_described = _is_described(subject)
        if is_described and not subject.is_code and request.action != "rename":
            return None  # "Remove items from the cart" is a feature, even where `Cart.items` exists.
        found = self._find(subject) or self._reexported(request) or self._in_other_case(subject)
        if len(found) > 1:
            self._matched.choices += found
            notice = lookup.ambiguous(subject, found)
        elif found:
            return found[0]
        elif is_described or self._means_something_else(request):
            return None
        elif (
            self._is_only_request and len(self._chosen) == 1 and self._chosen[0].symbol and subject.kind != "parameter"
        ):
            # The name was mistyped, and the user has said what was meant.
            return self._chosen[0]
        else:
            notice = lookup.not_indexed(self._codebase, subject)
            self._matched.close_matches += lookup.definitions_like(self._codebase, subject)
        self._matched.warnings.append(notice)
        raise ChangeError(notice.message)

    def _reexported(self, request: Request) -> list[Target]:
        """A package's name for a definition can be renamed. Removing it "from" the package is another matter."""
        holders = lookup.find_holders(self._codebase, request.subject) if request.action == "rename" else []
        packages = (holder.path for holder in holders if is_package_file(holder.path) and not holder.symbol)
        reached = filter(None, (self._codebase.resolve(request.subject.name, within=path) for path in packages))
        return [Target(path=place.path, symbol=place.symbol) for place in reached if place.symbol]

    def _in_other_case(self, subject: Reference) -> list[Target]:
        """Only for an intent typed in capitals, or a name capitalised like a word."""
        if not (subject.name.isupper() or subject.name.istitle()):
            return []
        within = tuple(holder.lower() if holder.isupper() else holder for holder in subject.within)
        found = self._find(replace(subject, name=subject.name.lower(), within=within))
        if len(found) == 1:
            self._matched.warnings.append(Notice(code="CASE", message=f"{subject.name} is read as {found[0]}"))
        return found

    def _means_something_else(self, request: Request) -> bool:
        """For a name that nothing defines: is it an ordinary word, a local variable, an import, a folder?"""
        subject, codebase = request.subject, self._codebase
        if subject.kind == "parameter":
            return not subject.within
        if not subject.within and lookup.files_in_folder(codebase, subject.name):
            return True
        holders = [holder.path for holder in lookup.find_holders(codebase, subject)]
        unread = [path for path in self._likely() if is_unread_code(codebase.files[path])]
        if not lookup.is_path(subject.name) and lookup.is_written_in(codebase, subject.name, holders or unread):
            return True
        is_word = not subject.is_code and request.action != "rename" and bool(subject.within or request.to)
        return is_word and not lookup.close_matches(codebase, subject.name)

    def _refactoring(self, request: Request, target: Target) -> Refactoring | None:
        codebase, to, deprecate = self._codebase, request.to, request.deprecate
        if to and to.isupper() and request.subject.name.isupper() and request.subject.name not in str(target):
            to = to.lower()
        is_package = target.symbol is None and is_package_file(target.path)
        names_file = PurePosixPath(target.path).stem in request.subject.name
        if codebase.files[target.path].language is None or (is_package and names_file != (request.action == "remove")):
            return None  # A package is renamed whole, and removed file by file.
        if request.action == "remove":
            if not (to and target.symbol) or self._exists(target, to):
                return Refactoring(kind="remove", target=target, to=to, deprecate=deprecate)
        elif to is None:
            raise ChangeError(f"The intent gives no new name for {target}")
        if target.symbol is None:
            to = destinations.new_path(codebase, target.path, to, moving=request.action == "move")
            target, to = destinations.as_renamed_type(codebase, target.path, to) or (target, to)
        elif request.action != "move":
            to = destinations.new_name(codebase, target, to)
        elif target.parameter or "." in target.symbol or self._is_definition(to):
            return None
        else:
            to = destinations.new_file_for(codebase, target, to)
            return Refactoring(kind="move", target=target, to=to, deprecate=deprecate)
        return Refactoring(kind="rename", target=target, to=to, deprecate=deprecate)

    def _exists(self, target: Target, name: str) -> bool:
        """Deprecating something in favour of a name that does not exist yet is a rename that keeps the old one."""
        within = (str(Target(path=target.path, symbol=target.symbol)),) if target.parameter else ()
        return "." in name or bool(lookup.find(self._codebase, Reference(name, within)))

    def _is_definition(self, name: str) -> bool:
        return not lookup.find_files(self._codebase, name) and bool(lookup.find(self._codebase, Reference(name)))


def _can_go_first(refactoring: Refactoring) -> bool:
    """A removal cannot: the rest of the job may need to see what goes."""
    target = refactoring.target
    is_mechanical = conventions_of(target.path).is_mechanical(refactoring.kind, target.symbol, target.parameter)
    return refactoring.kind in ("rename", "move") and is_mechanical


def _is_described(subject: Reference) -> bool:
    return any(holder.startswith("the ") for holder in subject.within)


def _clashes(refactorings: Sequence[Refactoring]) -> Iterator[str]:
    """Requests that each make sense alone."""
    for first, second in combinations(refactorings, 2):
        if first.target == second.target:
            if first.kind != second.kind and any(it.kind == "remove" and not it.deprecate for it in (first, second)):
                yield f"The intent both removes and keeps {first.target}"
        elif first.kind == second.kind == "rename" and _new_place(first) == _new_place(second):
            yield f"{first.target} and {second.target} cannot both become {first.to}"


def _new_place(rename: Refactoring) -> tuple[str | None, ...]:
    target = rename.target
    if target.symbol is None:
        return (rename.to,)
    return target.path, target.symbol if target.parameter else target.symbol.rpartition(".")[0], rename.to
