"""Renames a method, property or attribute, with every member that has to keep the same name."""

import ast
from functools import cache

from orchestrator.changes.refactorings.draft import OldName
from orchestrator.errors import ChangeError, Notice, NoticeKind
from orchestrator.index import Mention, Symbol
from orchestrator.languages.python.language import Python
from orchestrator.languages.python.refactorings.aliases import alias_member
from orchestrator.languages.python.refactorings.definitions import bindings_of, certain_by_file
from orchestrator.languages.python.refactorings.dict_keys import DictKeys
from orchestrator.languages.python.refactorings.fields import Fields
from orchestrator.languages.python.refactorings.file import PythonFileDraft
from orchestrator.languages.python.refactorings.keywords import stand_ins
from orchestrator.languages.python.refactorings.namesakes.evidence import Evidence, Settlement
from orchestrator.languages.python.refactorings.namesakes.owners import Family, Owners, first_of
from orchestrator.languages.python.refactorings.namesakes.tokens import ACCESSED, Tokens
from orchestrator.languages.python.refactorings.rename import files_patching, rename_tokens
from orchestrator.languages.python.refactorings.strings import naming_member


class MemberRename:
    def __init__(self, draft: PythonFileDraft, symbol: Symbol, new: str) -> None:
        self._draft, self._codebase = draft, draft.codebase
        self._symbol, self._old, self._new = symbol, symbol.short_name, new
        self._tokens = Tokens(draft, self._old)

    def apply(self) -> list[Symbol]:
        """Returns all that was renamed."""
        draft, symbol = self._draft, self._symbol
        family = frozenset([symbol, *self._codebase.overrides(symbol.path, symbol.name)])
        if taken := self._taken(family):
            raise ChangeError(f"The name {self._new} is already in use at {taken.path}:{taken.line}, as {taken.name}")
        self._check_outside_bases(family)
        settlement = self._settle(family)
        members = sorted(member for each in settlement.renamed for member in each)
        mentions = [mention for each in members for mention in self._codebase.mentions(each.path, each.name)]
        self._require_visible(members, mentions)
        for file, offsets in certain_by_file(draft, mentions, self._old).items():
            rename_tokens(file, offsets, self._old, self._new)
        for evidence, accesses in settlement.edits.items():
            self._tokens.rename(accesses, self._new, evidence)
        self._rename_strings(members)
        draft.providers.update((member.path for member in members), files_patching(mentions))
        if draft.old_name is not OldName.GOES:
            self._keep_old_name(settlement)
        self._report(settlement)
        return members

    def _settle(self, family: Family) -> Settlement:
        tokens = self._tokens
        evidence = Evidence(self._old, Owners(tokens.evaluator, self._old), tokens.libraries, cache(self._obstacle))
        in_examples = [access for examples in tokens.examples for access in examples.accesses()]
        return evidence.settle(family, tokens.accesses(tokens.code_files(ACCESSED)), in_examples)

    def _obstacle(self, sibling: Family) -> str | None:
        if taken := self._taken(sibling):
            return f"cannot follow, since {taken.name} exists"
        for member in sibling:
            overridden, _ = self._tokens.libraries.overridden_by(member, self._tokens.evaluator)
            if overridden:
                return f"may override a member of {overridden[0]}"
        return None

    def _taken(self, family: Family) -> Symbol | None:
        members = (self._codebase.members(*holder).get(self._new) for holder in self._classes(sorted(family)))
        return next(filter(None, members), None)

    def _classes(self, members: list[Symbol]) -> list[tuple[str, str]]:
        """Those that have one of the members, by inheritance too."""
        holders = [(member.path, member.parent or "") for member in members]
        heirs = [(heir.path, heir.name) for holder in holders for heir in self._codebase.subclasses(*holder)]
        return [*dict.fromkeys(holders + heirs)]

    def _require_visible(self, members: list[Symbol], mentions: list[Mention]) -> None:
        users = {(each.path, (each.owner or "").rpartition(".")[0]) for each in mentions if each.kind != "definition"}
        if self._new.startswith("__") and (len(members) > 1 or users - {(self._symbol.path, self._symbol.parent)}):
            name = self._symbol.name
            raise ChangeError(f"Python hides {self._new} from all code outside its class, and {name} is used there")

    def _check_outside_bases(self, family: Family) -> None:
        """A library's base class may call the member by its old name."""
        for member in self._roots(family):
            if any(name.rpartition(".")[2] == "override" for name in member.decorators):
                raise ChangeError(f"{member.name} overrides a member of a class outside the repository")
            known, unread = self._tokens.libraries.overridden_by(member, self._tokens.evaluator)
            if bases := ", ".join(dict.fromkeys(known + unread)):
                message = f"{member.name} may override a member of {bases}, from outside the repository"
                self._draft.notices.append(Notice(code="UNCERTAIN_USE", message=message))
            if known:
                self._draft.left.append((member.path, member.line))

    def _roots(self, family: Family) -> list[Symbol]:
        """The members that override no other."""
        holders = {(member.path, member.parent) for member in family}
        roots = []
        for member in sorted(family):
            ancestors = self._codebase.ancestors(member.path, member.parent or "")
            if holders.isdisjoint((each.path, each.name) for each in ancestors):
                roots.append(member)
        return roots

    def _rename_strings(self, members: list[Symbol]) -> None:
        draft = self._draft
        for path, name in self._classes(members):
            if path in draft.codebase.files_holding(self._old):
                file, symbol = draft.file(path), self._codebase.definition(path, name)
                for node in ast.walk(file.tree):
                    if isinstance(node, ast.ClassDef) and symbol and node.lineno == symbol.line:
                        for offset in naming_member(file, node, self._old):
                            file.replace_word(offset, self._old, self._new)
        DictKeys(self._tokens, members).rename(self._new)
        declared = [
            each for each in members if each.kind == "attribute" and bindings_of(draft.file(each.path), each.name)
        ]
        if declared:
            fields = Fields(self._tokens, declared)
            fields.rename(self._new)
            if draft.old_name is not OldName.GOES and (fields.keywords or any(map(self._is_field, declared))):
                raise ChangeError(
                    f"{declared[0].name} is a field of a generated constructor, which cannot keep two names"
                )

    def _is_field(self, member: Symbol) -> bool:
        """Whether a constructor is generated from it, as for a dataclass, a named tuple or a model."""
        owner = self._codebase.definition(member.path, member.parent or "")
        if not (owner and member.returns and "ClassVar" not in member.returns and (owner.decorators or owner.bases)):
            return False
        return "__init__" not in self._codebase.members(owner.path, owner.name)

    def _keep_old_name(self, settlement: Settlement) -> None:
        for family in sorted(settlement.renamed, key=first_of):
            # A forwarding method serves the overrides too, but each class needs its own copy of a value.
            forwards = all(member.kind in ("method", "property") for member in family)
            for member in self._roots(family) if forwards else sorted(family):
                alias_member(self._draft, member, self._new)

    def _report(self, settlement: Settlement) -> None:
        draft, name = self._draft, self._symbol.name
        by_reason: dict[str, list[str]] = {}
        for family in sorted(settlement.siblings, key=first_of):
            by_reason.setdefault(settlement.siblings[family], []).extend(each.name for each in self._roots(family))
        for reason, names in by_reason.items():
            message = f"{', '.join(names)} had to be renamed with {name}: {reason}"
            draft.notices.append(Notice(code="RENAMED_TOO", message=message, kind=NoticeKind.RENAMED_TOO))
        for obstacle, accesses in settlement.left.items():
            what = f"These may use {name}, and were left because {obstacle}"
            draft.report_left(what, self._tokens.unedited(accesses), NoticeKind.UNSETTLED_USE)
        if Python().is_duck_typed(self._old):
            message = f"A library that is given such an object may call {self._old} on it"
            draft.notices.append(Notice(code="UNCERTAIN_USE", message=message))
        what = f"These are taken to mean something else that is called {self._old}"
        draft.report("NAMESAKE", what, self._tokens.unedited(settlement.namesakes), NoticeKind.UNSETTLED_USE)
        if self._symbol.kind != "attribute":
            draft.report("NAMESAKE", f"These make stand-ins that keep the name {self._old}", stand_ins(self._tokens))
