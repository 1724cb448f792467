"""What a rename must also do in Rust."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from orchestrator.changes.refactorings.renaming import CHANGES_STORED_KEY, Occurrence, Rename, RenamingDraft
from orchestrator.index import Symbol
from orchestrator.index.language import Sources
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import UNKNOWN
from orchestrator.index.resolution.record import KEY_ONLY, Record
from orchestrator.index.resolution.syntax import descendants
from orchestrator.languages.rust.names.items import read_markdown
from orchestrator.languages.rust.names.library import is_listed, kind_of
from orchestrator.languages.rust.names.resolver import RustResolver
from orchestrator.languages.rust.standard import COMMON_MEMBERS

_INCLUDED_PAGE = re.compile(r'\b(?:include_str|doctest)!\(\s*"([^"]+\.md)"')
_SERDE = re.compile(r"\b(?:Serialize|Deserialize)\b")
_SERDE_KEY = re.compile(r"\brename\s*=|\bskip\b")
_BINDING_MODE = re.compile(r"\b(?:ref\s+mut|ref|mut)\s+\Z")


class RustDraft(RenamingDraft):
    language = "rust"
    resolver: RustResolver

    def family(self, symbol: Symbol) -> list[Symbol]:
        """With the definitions among which `cfg` chooses, since one use means each of them in turn."""
        return self.family_by_uses(symbol)

    def check(self, rename: Rename) -> None:
        super().check(rename)
        target = rename.family[0]
        is_foreign = target.kind == "function" and any(
            node.type == "function_signature_item" and node.start_point[0] < target.line <= node.end_point[0] + 1
            for node in descendants(self.file(target.path).record.syntax.root)
        )
        if target.name == "main" or is_foreign or any("no_mangle" in mark for mark in target.decorators):
            raise rename.refusal("the linker finds it by that name")
        if rename.old[:1].isupper() and target.kind in ("variable", "attribute") and rename.new[:1].islower():
            raise rename.refusal(f"in a pattern, {rename.new} reads as a new variable")

    def unchecked_effect(self, symbol: Symbol, rename: Rename) -> str | None:
        owner = self.codebase.definition(symbol.path, symbol.name.partition(".")[0]) if symbol.parent else None
        is_stored = owner is not None and _SERDE.search(" ".join(owner.decorators))
        has_key = any(_SERDE_KEY.search(mark) for mark in symbol.decorators)
        if symbol.kind == "attribute" and is_stored and not has_key:
            return CHANGES_STORED_KEY
        return super().unchecked_effect(symbol, rename)

    def may_mean(self, occurrence: Occurrence, rename: Rename) -> bool:
        token = occurrence.token
        if occurrence.meaning.state == "unknown":
            if token.kind == "string":
                return False
            counts = {len(member.parameters) - 1 for member in rename.family}
            if token.call and token.call.bound and token.call.positional not in counts:
                return False
        return super().may_mean(occurrence, rename)

    def has_namesakes(self, rename: Rename, found: list[Occurrence]) -> bool:
        doubtful = [each for each in found if each.meaning.state == "unknown" and self.may_mean(each, rename)]
        if all(each.token.chain[-1][0] in (chains.METHOD, chains.FIELD) for each in doubtful):
            # What follows a dot is no free function, such as a test that is named after the method.
            found = [each for each in found if each.meaning.entry.kind != "function"]
        if (rename.sort == chains.METHOD and rename.old in COMMON_MEMBERS) or super().has_namesakes(rename, found):
            return True
        return not self.resolver.evaluator.may_extend_libraries(rename.old) and any(
            map(self._comes_from_a_crate, doubtful)
        )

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
        if mode and token.spelling == KEY_ONLY:
            file.insert(mode.start(), f"{rename.new}: ")
        else:
            super().edit(occurrence, rename)

    def finish(self, rename: Rename) -> None:
        """`cargo test` also runs the examples of a page that is included as documentation."""
        pages = {
            posixpath.normpath(posixpath.join(posixpath.dirname(path), page)): path
            for path in self.codebase.files_holding('.md"')
            if path.endswith(".rs")
            for page in _INCLUDED_PAGE.findall(self.codebase.read_text(path))
        }
        for page in sorted(pages.keys() & self.codebase.files_holding(rename.old)):
            record, path = read_markdown(self.codebase.read(page)), f"{pages[page]}.md"
            resolver = RustResolver(_WithPage(self.resolver.sources, path, record))
            for token, meaning in resolver.occurrences(path, record, rename.old):
                if rename.covers(meaning):
                    spelling = rename.spelled(token.spelling)
                    self.document(page).replace_word(record.syntax.offset(token.start), rename.old, spelling)

    def _comes_from_a_crate(self, occurrence: Occurrence) -> bool:
        """Whether the last type that is known on the way to a member is a dependency's, as in a builder's calls."""
        chain = occurrence.token.chain
        types = (self.resolver.evaluator.type_at(occurrence.path, chain[:end]) for end in range(len(chain) - 1, 0, -1))
        known = next((each for each in types if each.state != "unknown" and each.name != chains.FUNCTION), UNKNOWN)
        is_unlisted = known.state == "outside" and not is_listed(kind_of(known))
        return is_unlisted and all(each.state in ("outside", "unknown") for each in known.arguments)


class _WithPage:
    """The sources, with the imports and definitions of a page's examples under one more path."""

    def __init__(self, sources: Sources, path: str, record: Record) -> None:
        self.root, self.files, self.aliases = sources.root, sources.files, sources.aliases
        self.read, self.prefetch = sources.read, sources.prefetch
        self._sources, self._path, self._surface = sources, path, record.facts().surface

    def surface(self, path: str) -> Mapping[str, Any]:
        return self._surface if path == self._path else self._sources.surface(path)


def _path_step(rename: Rename) -> chains.Step:
    return chains.TYPE if rename.sort == chains.TYPE else chains.VALUE, rename.old, ()


REFACTORINGS = RustDraft
