"""What a rename must also do in Rust."""

import posixpath
import re
from typing import NamedTuple

from orchestrator.changes.refactorings.renaming import CHANGES_STORED_KEY, Occurrence, Rename, RenamingDraft
from orchestrator.index import Symbol
from orchestrator.index.facts import Surface
from orchestrator.index.language import Sources
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning
from orchestrator.index.resolution.record import KEY_ONLY, FileRecord
from orchestrator.index.resolution.syntax import line_of, of_type
from orchestrator.languages.rust.conventions import derived_traits
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.library import is_listed, kind_of
from orchestrator.languages.rust.names.reader import read
from orchestrator.languages.rust.names.resolver import RustResolver
from orchestrator.languages.rust.standard import COMMON_MEMBERS

_INCLUDED_PAGE = re.compile(r'\b(?:include_str|doctest)!\(\s*"([^"]+\.md)"')
_BINDING_MODE = re.compile(r"\b(?:ref\s+mut|ref|mut)\s+\Z")


class _Derive(NamedTuple):
    """Traits whose derived code shows the names of fields and variants to the outside."""

    traits: tuple[str, ...]
    own_name: str
    """A pattern for the attributes that give a member another name there, or none."""
    effect: str


_DERIVES = (
    _Derive(("Serialize", "Deserialize"), r"\brename\s*=|\bskip\b", CHANGES_STORED_KEY),
    _Derive(
        ("Parser", "Args", "Subcommand", "ValueEnum", "StructOpt"),
        r"\b(?:long|name|id)\s*=|\b(?:skip|flatten|subcommand)\b",
        "The command line takes the name of an option, a command or a value from this one, and changes too",
    ),
)


class RustDraft(RenamingDraft):
    language = "rust"
    resolver: RustResolver

    def family(self, symbol: Symbol) -> list[Symbol]:
        """With the definitions among which `cfg` chooses, since one use means each of them in turn."""
        return self.family_by_uses(symbol)

    def check(self, rename: Rename) -> None:
        super().check(rename)
        target = rename.family[0]
        if target.name == "main" or self._is_foreign(target) or any("no_mangle" in it for it in target.decorators):
            raise rename.refusal("the linker finds it by that name")
        if "proc_macro_attribute" in target.decorators:
            raise rename.refusal("Volks does not follow the uses of an attribute macro")
        if rename.old[:1].isupper() and target.kind in ("variable", "attribute") and rename.new[:1].islower():
            raise rename.refusal(f"in a pattern, {rename.new} reads as a new variable")

    def unchecked_effect(self, symbol: Symbol, rename: Rename) -> str | None:
        if symbol.kind == "attribute":
            derived = {trait for holder in self.enclosing(symbol) for trait in derived_traits(holder)}
            for derive in _DERIVES:
                if derived.intersection(derive.traits) and not re.search(derive.own_name, " ".join(symbol.decorators)):
                    return derive.effect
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
        if self.resolver.evaluator.may_extend_libraries(rename.old):
            return False
        return any(map(self._comes_from_a_crate, doubtful))

    def respelled(self, occurrence: Occurrence, name: str) -> Meaning:
        """Functions, constants and variants share one namespace. Only fields have their own."""
        token, entry = occurrence.token, occurrence.meaning.entry
        if token.kind == "definition" and (entry.kind != "attribute" or steps.VARIANT in entry.modifiers):
            chain = chains.extended(token.chain[:-1], chains.TYPE if entry.kind == "class" else chains.VALUE, name)
            occurrence = occurrence._replace(token=token._replace(chain=chain))
        return super().respelled(occurrence, name)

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
            record, path = read(self.codebase.read(page), is_markdown=True), f"{pages[page]}.md"
            resolver = RustResolver(_WithPage(self.resolver.sources, path, record))
            for token, meaning in resolver.occurrences(path, record, rename.old):
                if rename.covers(meaning):
                    spelling = rename.spelled(token.spelling)
                    self.document(page).replace_word(record.syntax.offset(token.start), rename.old, spelling)

    def _is_foreign(self, symbol: Symbol) -> bool:
        """Outside a trait, a function without a body stands in an `extern` block."""
        signatures = of_type(self.file(symbol.path).record.syntax.root, "function_signature_item")
        return symbol.kind == "function" and any(line_of(each) == symbol.line for each in signatures)

    def _comes_from_a_crate(self, occurrence: Occurrence) -> bool:
        """Whether the last type that is known on the way to a member is a dependency's, as in a builder's calls."""
        chain = occurrence.token.chain
        types = (self.resolver.evaluator.type_at(occurrence.path, chain[:end]) for end in range(len(chain) - 1, 0, -1))
        known = next((each for each in types if each.state != "unknown" and each.name != chains.FUNCTION), UNKNOWN)
        is_unlisted = known.state == "outside" and not is_listed(kind_of(known))
        return is_unlisted and all(each.state in ("outside", "unknown") for each in known.arguments)


class _WithPage:
    """The sources, with the imports and definitions of a page's examples under one more path."""

    def __init__(self, sources: Sources, path: str, record: FileRecord) -> None:
        self.root, self.files, self.aliases = sources.root, sources.files, sources.aliases
        self.read, self.prefetch = sources.read, sources.prefetch
        self._sources, self._path, self._surface = sources, path, record.facts().surface

    def surface(self, path: str) -> Surface:
        return self._surface if path == self._path else self._sources.surface(path)


REFACTORINGS = RustDraft
