"""What a rename must also do in Rust."""

import re

from orchestrator.changes.refactorings.renaming import Occurrence, ParsedFile, Rename, RenamingDraft
from orchestrator.errors import ChangeError
from orchestrator.index import Location, Symbol
from orchestrator.index.resolution import chains
from orchestrator.languages.rust.standard import COMMON_MEMBERS

_BINDING_MODE = re.compile(r"\b(?:ref\s+mut|ref|mut)\s+\Z")


class RustDraft(RenamingDraft):
    language = "rust"

    def family(self, symbol: Symbol) -> list[Symbol]:
        """With the definitions among which `cfg` chooses, since one use means each of them in turn."""
        choices = [
            {each.location for each in occurrence.meaning.candidates if each.state == "definition"}
            for occurrence in self.occurrences(symbol.short_name)
            if occurrence.meaning.state == "ambiguous"
        ]
        family = [symbol]
        for member in family:
            twins = {twin for choice in choices if Location(member.path, member.name) in choice for twin in choice}
            defined = (self.codebase.definition(path, name or "") for path, name in sorted(twins))
            for other in (*super().family(member), *defined):
                if other and other.short_name == symbol.short_name and other not in family:
                    family.append(other)
        return family

    def check(self, rename: Rename) -> None:
        super().check(rename)
        target = rename.family[0]
        if target.name == "main" or any("no_mangle" in mark for mark in target.decorators):
            raise ChangeError(f"{rename.old} cannot be renamed: the linker finds it by that name")

    def may_mean(self, occurrence: Occurrence, rename: Rename) -> bool:
        token = occurrence.token
        if occurrence.meaning.state == "unknown":
            if token.kind == "string":
                return False
            counts = {len(member.parameters) for member in rename.family}
            is_method_call = token.call and token.call.bound and rename.sort == chains.METHOD
            if is_method_call and token.call and token.call.positional + 1 not in counts:
                return False
        return super().may_mean(occurrence, rename)

    def has_namesakes(self, rename: Rename, found: list[Occurrence]) -> bool:
        is_common = rename.sort == chains.METHOD and rename.old in COMMON_MEMBERS
        return is_common or super().has_namesakes(rename, found)

    def is_taken(self, occurrence: Occurrence, rename: Rename) -> bool:
        token = occurrence.token
        entry = occurrence.meaning.entry
        if token.kind == "definition" and (entry.kind != "attribute" or "variant" in entry.modifiers):
            occurrence = occurrence._replace(token=token._replace(chain=(*token.chain[:-1], _path_step(rename))))
        return token.kind != "string" and super().is_taken(occurrence, rename)

    def edit(self, occurrence: Occurrence, rename: Rename) -> None:
        """The pattern `Cart { ref old }` becomes `Cart { new: ref old }`."""
        file, token = self.file(occurrence.path), occurrence.token
        offset = file.record.syntax.offset(token.start)
        mode = _BINDING_MODE.search(file.text, file.line_start(token.line), offset)
        if mode and token.spelling == "{new}: {old}":
            file.insert(mode.start(), f"{rename.new}: ")
        else:
            super().edit(occurrence, rename)

    def _load(self, path: str) -> ParsedFile:
        from orchestrator.languages.rust.names.items import read

        return ParsedFile(path, read(self.codebase.read(path), with_documentation=True))


def _path_step(rename: Rename) -> chains.Step:
    return chains.TYPE if rename.sort == chains.TYPE else chains.VALUE, rename.old, ()


REFACTORINGS = RustDraft
