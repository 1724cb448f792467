"""Renames or moves a file. Each new specifier is resolved among the new paths before it is written."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from orchestrator.changes.refactorings.documents import replace_in_documents
from orchestrator.changes.refactorings.draft import OldName
from orchestrator.errors import ChangeError
from orchestrator.index.language import folders_above
from orchestrator.index.languages import reader_of
from orchestrator.index.memo import Memo
from orchestrator.index.records import SourceFile
from orchestrator.index.resolution.paths import joined
from orchestrator.languages.typescript.constants import PLAIN_SUFFIXES, SUFFIXES, TYPED_SUFFIXES, module_files
from orchestrator.languages.typescript.names.modules import MOCKS, Modules, module_name
from orchestrator.languages.typescript.refactorings.aliases import forwarding_file
from orchestrator.languages.typescript.refactorings.rename import ScriptRenamingDraft
from orchestrator.languages.typescript.refactorings.specifiers import is_relative, relative, spellings, split_suffix

_SETTINGS = re.compile(r"(?:^|/)(?:package\.json|[jt]sconfig[\w.-]*\.json|[\w.-]+\.config\.[cm]?[jt]s(?:on)?)$")
_PATH_IN_SETTINGS = re.compile(r"""(?<=["'\s])(?:<rootDir>/|\./)?([\w@.][\w@./-]*\.\w+)(?=["'\s])""")
# Paths that are no imports to the index: references, the URLs of workers and assets, and types in JSDoc.
_OTHER_PATHS = re.compile(
    r"""<reference\s+path=["']([^"'\n]+)|new URL\(\s*["'](\.[^"'\n]*)["'],\s*import\.meta\.url"""
    r"""|\{(?:typeof )?import\(["'](\.[^"'\n]*)["']\)"""
)
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_TWINS = dict.fromkeys(PLAIN_SUFFIXES, _DECLARATIONS) | dict.fromkeys(_DECLARATIONS, PLAIN_SUFFIXES)
_OWN_PLACE = re.compile(r"""(?<=["'`(])\.\.?/|\b__dirname\b|\bimport\.meta\.dirname\b|fileURLToPath\(import""")


class _MovedSources:
    """The files as they will be, as far as looking modules up needs them."""

    def __init__(self, draft: ScriptRenamingDraft, edited: Mapping[str, bytes]) -> None:
        self._codebase, self._edited = draft.codebase, edited
        self.root, self.aliases = draft.codebase.root, draft.codebase.aliases
        before, goes = draft.codebase.files, draft.moves if draft.old_name is OldName.GOES else {}
        moved = {new: before[old] for old, new in draft.moves.items()}
        self.files: Mapping[str, SourceFile] = {path: it for path, it in before.items() if path not in goes} | moved

    def read(self, path: str) -> bytes:
        return self._edited.get(path) or self._codebase.read(path)

    def surface(self, path: str) -> Mapping[str, Any]:
        return {}

    def prefetch(self, paths: Iterable[str], parts: Iterable[str]) -> None:
        """Nothing is stored."""


class FileMove:
    def __init__(self, draft: ScriptRenamingDraft, old: str, new: str) -> None:
        self._draft, self._files = draft, draft.codebase.files
        self._old, self._new = old, new
        self._before = Modules(draft.resolver.sources, draft.resolver.evaluator.memo)

    def apply(self, *, docs: bool) -> None:
        draft, old, new = self._draft, self._old, self._new
        draft.moves |= {old: new} | self._companions()
        self._check()
        sources = _MovedSources(draft, self._follow_in_settings())
        after, name = Modules(sources, Memo(sources)), posixpath.basename(old)
        importers = draft.codebase.importers(*draft.moves)
        stem = posixpath.basename(module_name(old))
        for path in sorted({*draft.moves, *(each.path for each in importers), *draft.codebase.files_holding(stem)}):
            if self._files[path].language == draft.language:
                self._follow_in(path, after)
        if draft.old_name is not OldName.GOES:
            self._keep_old_files(after)
        if docs:
            replace_in_documents(draft, old, new)
        computed = [each for each in importers if each.certainty == "possible" and each.target == old]
        places = [(each.path, each.line) for each in computed if f"/{MOCKS}/" not in f"/{old}"]
        draft.report_left(f"These may load {old} by a computed name, and were left", places)
        draft.report_prose(name, f"./{stem}", *([module_name(old)] if "/" in module_name(old) else []))

    def _companions(self) -> dict[str, str]:
        """Its declarations or its implementation, its manual mock and its snapshots are found by its name."""
        (old, suffix), (new, _) = split_suffix(self._old), split_suffix(self._new)
        pairs = [(old + each, new + each) for each in _TWINS.get(suffix, ())]
        pairs += [(_inside(MOCKS, old + each), _inside(MOCKS, new + each)) for each in SUFFIXES]
        pairs.append((_inside("__snapshots__", f"{self._old}.snap"), _inside("__snapshots__", f"{self._new}.snap")))
        return {one: other for one, other in pairs if one in self._files}

    def _check(self) -> None:
        old, new, moves = self._old, self._new, self._draft.moves
        endings = next(filter(old.endswith, (TYPED_SUFFIXES, SUFFIXES)), split_suffix(old)[1])
        if reader_of(new) is not reader_of(old) or not new.endswith(endings):
            raise ChangeError(f"{old} cannot become {new or 'nothing'}, which is another kind of file")
        if re.search(r"""["'`\\?\n]""", new):
            raise ChangeError(f"{new} cannot be named in an import")
        # Two names that differ only in letter case are one file on macOS and Windows.
        same_module = module_files(module_name(new)) if old.endswith(SUFFIXES) else []
        rivals = {each.lower() for each in (*moves.values(), *same_module)}
        if taken := [path for path in self._files if path == new or (path not in moves and path.lower() in rivals)]:
            raise ChangeError(f"{old} cannot become {new}, since {taken[0]} exists")
        if problem := self._draft.record(old).syntax.problem:
            raise ChangeError(f"{old} {problem}")

    def _follow_in_settings(self) -> dict[str, bytes]:
        """Entry points, scripts, aliases and set-up files that spell the whole path. Returns the edited files."""
        draft, edited = self._draft, {}
        for path in filter(_SETTINGS.search, draft.codebase.files_holding(posixpath.basename(self._old))):
            is_code = self._files[path].language == draft.language
            text, folder = draft.file(path) if is_code else draft.document(path), posixpath.dirname(path)
            imports = {offset for offset, _, is_import in self._specifiers(path) if is_import} if is_code else ()
            for found in _PATH_IN_SETTINGS.finditer(text.text):
                if found.start() not in imports and (new := draft.moves.get(joined(folder, found[1]))):
                    text.replace_word(found.start(1), found[1], relative(path, new).removeprefix("./"))
            edited[path] = text.encoded()
        return edited

    def _follow_in(self, path: str, after: Modules) -> None:
        draft = self._draft
        file, importer = draft.file(path), draft.moves.get(path, path)
        for offset, specifier, is_import in self._specifiers(path):
            written = specifier.partition("?")[0]
            target = self._before.find(path, written) if is_import else joined(posixpath.dirname(path), written)
            if is_import and target and (target in draft.moves or importer != path):
                new = self._spelling(path, written, target, after, file.place(offset))
            elif target in draft.moves or (importer != path and (is_relative(written) or not is_import)):
                place = draft.moves.get(target or "") or joined(posixpath.dirname(path), written)
                new = relative(importer, place) + "/" * written.endswith("/")
            else:
                continue
            if new != written:
                file.replace_word(offset, written, new)
        if posixpath.dirname(importer) != posixpath.dirname(path):
            known = {offset for offset, _, _ in self._specifiers(path)}
            offsets = (found.start() for found in _OWN_PLACE.finditer(file.text) if found.start() not in known)
            what = "These may depend on the folder that the file was in, and were left"
            draft.report_left(what, ((path, file.line_of(offset)) for offset in offsets))

    def _specifiers(self, path: str) -> Iterator[tuple[int, str, bool]]:
        """Each with its offset, and whether it is resolved as an import. Otherwise it is a plain relative path."""
        record = self._draft.record(path)
        yield from ((record.syntax.offset(start), name, True) for start, name in record.specifiers)
        yield from ((record.syntax.offset(start), folder, False) for start, folder in record.pattern_folders)
        for found in _OTHER_PATHS.finditer(self._draft.file(path).text):
            yield found.start(found.lastindex or 0), found[found.lastindex or 0], found.lastindex == 3

    def _spelling(self, path: str, written: str, target: str, after: Modules, place: str) -> str:
        importer, wanted = self._draft.moves.get(path, path), self._draft.moves.get(target, target)
        if after.find(importer, written) == wanted:
            return written
        for spelling in spellings(written, target, wanted, importer):
            # A relative path would reach past the other package's entry points.
            may_be_relative = is_relative(written) or self._package(importer) == self._package(wanted)
            if after.find(importer, spelling) == wanted and (may_be_relative or not is_relative(spelling)):
                return spelling
        raise ChangeError(f"{self._old} cannot become {self._new}: {written} at {place} could not be made to follow")

    def _keep_old_files(self, after: Modules) -> None:
        draft, old = self._draft, self._old
        if not old.endswith(SUFFIXES) or len(draft.moves) > 1:
            raise ChangeError(f"Volks cannot keep {old} as an alias; move it without one")
        if self._files[old].is_test:
            return
        # Whether the project writes suffixes shows in how the file was imported.
        users = [each.path for each in draft.codebase.importers(old)]
        names = [name for it in users for _, name in draft.record(it).specifiers if self._before.find(it, name) == old]
        plain = posixpath.basename(split_suffix(old)[0] if old.endswith(TYPED_SUFFIXES) else old)
        found = spellings(next(filter(is_relative, names), f"./{plain}"), old, self._new, old)
        specifier = next((each for each in found if after.find(old, each) == self._new), relative(old, self._new))
        draft.written[old] = forwarding_file(draft, old, specifier)

    def _package(self, path: str) -> str:
        return next((folder for folder in folders_above(path) if joined(folder, "package.json") in self._files), "")


def _inside(folder: str, path: str) -> str:
    return posixpath.join(posixpath.dirname(path), folder, posixpath.basename(path))
