"""Renames a top-level definition, and every name that leads to it without an alias on the way."""

from tree_sitter import Node

from orchestrator.changes.refactorings.draft import Draft, OldName
from orchestrator.errors import ChangeError
from orchestrator.index import Mention, Symbol
from orchestrator.languages.typescript.names.chains import OWN_MODULE
from orchestrator.languages.typescript.names.expressions import NAMES, space_of
from orchestrator.languages.typescript.names.record import Token
from orchestrator.languages.typescript.refactorings.file import ScriptFile
from orchestrator.languages.typescript.syntax import field, has_keyword, line_of

_TYPES = frozenset({"interface", "type"})


class Rename:
    def __init__(self, draft: Draft[ScriptFile], symbol: Symbol, new: str) -> None:
        self._draft = draft
        self._symbol = symbol
        self._old, self._new = symbol.name, new

    def apply(self) -> None:
        draft, old = self._draft, self._old
        if problem := draft.file(self._symbol.path).syntax.problem:
            raise ChangeError(f"{self._symbol.path} {problem}")
        mentions = draft.codebase.mentions(self._symbol.path, old)
        renamed = [
            mention
            for mention in mentions
            if mention.certainty == "certain" and {mention.text, *(step.symbol for step in mention.through)} == {old}
        ]
        passed = {step.path for mention in renamed for step in mention.through}
        self._check_exports({self._symbol.path, *passed, *(it.path for it in renamed if it.kind == "export")})
        self._check_globals(renamed)
        for mention in renamed:
            self._rename(draft.file(mention.path), mention)
        draft.report_uncertain(old, mentions)
        self._report_leftovers(mentions)

    def _report_leftovers(self, mentions: list[Mention]) -> None:
        """The tokens of the old name that lead to no definition in the repository."""
        draft, codebase, old = self._draft, self._draft.codebase, self._old
        uses = (use for symbol in codebase.named(old) for use in codebase.uses(symbol.path, symbol.name))
        resolved = {(use.path, use.line) for use in uses if use.certainty == "certain"}
        known = resolved | {(mention.path, mention.line) for mention in mentions}
        probable: list[tuple[str, int]] = []
        unlikely: list[tuple[str, int]] = []
        for path in draft.codebase.files_holding(old):
            if codebase.files[path].language != draft.language:
                continue
            file = draft.file(path)
            for token, chain in file.parsed.tokens():
                place = (path, line_of(token.node))
                if chain[-1] == old and token.kind != "definition" and place not in known:
                    # What a plain script defines, the other scripts of its page see as a global.
                    is_global = chain == (old,) and old not in file.parsed.record.entries and not self._symbol.public
                    (probable if is_global else unlikely).append(place)
        draft.report_left(f"These may use {old}, and were left", probable)
        draft.report("NAMESAKE", f"These are taken to mean something else that is called {old}", unlikely)

    def _rename(self, file: ScriptFile, mention: Mention) -> None:
        token = file.token(mention)
        self._check_place(token, mention)
        file.replace_word(file.offset(mention), self._old, self._spelling(token))
        if self._is_export(file, token):
            self._draft.providers.add(file.path)
            if self._draft.old_name is not OldName.GOES:
                self._keep_old_name(file, token.node)

    def _spelling(self, token: Token) -> str:
        """A shorthand is written out when only its key or only its value is renamed."""
        if not token.node.type.startswith("shorthand") or token.kind in ("import", "export"):
            return self._new
        return f"{self._new}: {self._old}" if token.kind == "string" else f"{self._old}: {self._new}"

    def _is_export(self, file: ScriptFile, token: Token) -> bool:
        """Whether this token is where the file gives the export its name."""
        export = file.parsed.record.exports.get(self._old)
        is_alias = token.kind == "export" and token.meaning == (*OWN_MODULE, self._old)
        return export is not None and (is_alias or export.node == token.node)

    def _keep_old_name(self, file: ScriptFile, name: Node) -> None:
        old, new, parent = self._old, self._new, name.parent or name
        note = f"/** @deprecated Use {new}. */ " if self._draft.old_name is OldName.WARNS else ""
        if parent.type == "export_specifier":
            local = file.edited(file.span(field(parent, "name") or name))
            keyword = "type " if has_keyword(parent, "type") else ""
            file.insert(file.span(parent).end, f", {note}{keyword}{local} as {old}")
        elif file.parsed.record.is_commonjs:
            file.add_after(name, f"{note}module.exports.{old} = module.exports.{new}")
        else:
            merged = (each for each in self._draft.codebase.definitions(file.path) if each.name == old)
            keyword = "type " if all(_TYPES.intersection(each.decorators) for each in merged) else ""
            file.add_after(name, f"export {keyword}{{ {note}{new} as {old} }}")

    def _check_exports(self, paths: set[str]) -> None:
        for path in sorted(paths):
            if self._new in self._draft.codebase.exports(path):
                raise ChangeError(f"{self._old} cannot be renamed: {path} already exports {self._new}")

    def _check_place(self, token: Token, mention: Mention) -> None:
        parent, place = token.node.parent or token.node, f"{mention.path}:{mention.line}"
        if _is_variable(token) and token.context.scope.find(self._new, space_of(token.node)):
            raise ChangeError(f"{self._old} cannot be renamed: at {place}, {self._new} means something else")
        if parent.type.endswith("_element") and parent.type.startswith("jsx") and self._new[0].islower():
            raise ChangeError(f"{self._old} cannot be renamed: at {place}, <{self._new}> would be an HTML element")

    def _check_globals(self, renamed: list[Mention]) -> None:
        """A file that gets the new name must not be using a global of that name, such as `fetch`."""
        for path in sorted({it.path for it in renamed if _is_variable(self._draft.file(it.path).token(it))}):
            file = self._draft.file(path)
            for token, chain in file.parsed.tokens():
                if chain == (self._new,) and _is_variable(token):
                    place = file.place(file.span(token.node).start)
                    raise ChangeError(f"{self._old} cannot be renamed: at {place}, {self._new} means something else")


def _is_variable(token: Token) -> bool:
    """Whether it is looked up in, or added to, the scope where it stands."""
    node, parent = token.node, token.node.parent or token.node
    is_foreign = parent.type == "import_specifier" and field(parent, "alias") not in (None, node)
    is_passed_on = token.kind == "export" and isinstance(token.meaning, tuple)
    is_member = parent.type == "nested_type_identifier" and field(parent, "name") == node
    return node.type in NAMES and token.kind != "string" and not (is_foreign or is_passed_on or is_member)
