"""Renames a function, class, constant, method or attribute."""

import ast

from orchestrator.changes.refactorings.draft import OldName
from orchestrator.changes.refactorings.python.aliases import alias_global, alias_member, alias_plainly
from orchestrator.changes.refactorings.python.definitions import (
    bindings_of,
    certain_by_file,
    export_entries,
    exporters,
    holders,
)
from orchestrator.changes.refactorings.python.file import PythonFile, PythonFileDraft
from orchestrator.errors import ChangeError, Notice
from orchestrator.index import Location, Mention, Symbol

_BASES_THAT_CALL_NOTHING = frozenset({"object", "ABC", "Generic", "Protocol", "NamedTuple", "Exception"})


def rename_global(draft: PythonFileDraft, symbol: Symbol, new: str) -> None:
    old = symbol.name
    family = [symbol, *draft.codebase.overrides(symbol.path, old)]
    mentions = [mention for member in family for mention in draft.codebase.mentions(member.path, old)]
    tokens = certain_by_file(draft, mentions, old)
    defining = {member.path for member in family}
    shared = {file.path for file in tokens if file.path not in defining and _is_rebound(file, tokens[file], old)}
    direct = [each for each in mentions if not any(Location(path, old) in each.through for path in shared)]
    _require_free_globally(draft, symbol, new, shared)
    for file, offsets in certain_by_file(draft, direct, old).items():
        if file.path in shared:
            _rename_sources_only(file, offsets, old, new)
        else:
            rename_tokens(file, offsets, old, new)
    draft.providers.update(_files_patching(direct))
    if draft.old_name is not OldName.GOES:
        alias_global(draft, symbol, new, [path for path in exporters(draft, symbol, direct) if path not in shared])
        for stub in family[1:]:
            alias_plainly(draft, stub, new)
    draft.report_uncertain(old, mentions)
    draft.report_prose("python", old)


def rename_member(draft: PythonFileDraft, symbol: Symbol, new: str) -> None:
    old = symbol.short_name
    family = [symbol, *draft.codebase.overrides(symbol.path, symbol.name)]
    mentions = [mention for member in family for mention in draft.codebase.mentions(member.path, member.name)]
    roots = [member for member in family if not _inherits(draft, member, family)]
    _require_free_in_classes(draft, family, mentions, new)
    _check_outside_bases(draft, roots)
    tokens = certain_by_file(draft, mentions, old)
    keywords = [found for member in family for found in _field_keywords(draft, member)]
    for path, line, column in keywords:
        tokens.setdefault(draft.file(path), set()).add(draft.file(path).line_start(line) + column)
    for file, offsets in tokens.items():
        rename_tokens(file, offsets, old, new)
    if draft.old_name is not OldName.GOES and _is_field(draft, symbol):
        raise ChangeError(f"{symbol.name} is a field of a generated constructor, which cannot keep two names")
    draft.providers.update((member.path for member in family), _files_patching(mentions))
    # A forwarding method serves the overrides too, but each class needs its own copy of a value.
    keepers = roots if symbol.kind in ("method", "property") else family
    for member in keepers if draft.old_name is not OldName.GOES else ():
        alias_member(draft, member, new)
    draft.report_uncertain(symbol.name, mentions)
    draft.report_prose("python", old)


def rename_tokens(file: PythonFile, offsets: set[int], old: str, new: str) -> None:
    """Renames these tokens, and with each variable among them all its other occurrences, such as `global old`."""
    occurrences = file.variables.named(old)
    renamed = [each for each in occurrences if each.offset in offsets or _imports_as_itself(file, each.node, offsets)]
    for home in dict.fromkeys(each.home for each in renamed):
        same = [each for each in occurrences if each.home is home]
        file.require_free(new, home, same)
        for each in same:
            is_foreign_import = isinstance(each.node, ast.alias) and not each.node.asname and each not in renamed
            file.replace_word(each.offset, old, f"{old} as {new}" if is_foreign_import else new)
    for offset in offsets:
        file.replace_word(offset, old, new)


def _files_patching(mentions: list[Mention]) -> set[str]:
    """Files that name it in a string. Patching an alias would miss the code that already uses the new name."""
    return {each.path for each in mentions if each.kind == "string" and each.certainty == "certain"}


def _imports_as_itself(file: PythonFile, node: ast.AST, offsets: set[int]) -> bool:
    return isinstance(node, ast.alias) and node.name == node.asname and file.span(node).start in offsets


def _is_rebound(file: PythonFile, offsets: set[int], old: str) -> bool:
    """Whether the file's global of that name can also be something else, such as a fallback for a failed import."""
    bindings = file.variables.bindings(old)
    return any(not (isinstance(each.node, ast.alias) and file.span(each.node).start in offsets) for each in bindings)


def _rename_sources_only(file: PythonFile, offsets: set[int], old: str, new: str) -> None:
    """The file's own variable keeps its name, and so do those who get it from there."""
    kept = {each.offset for each in file.variables.named(old, file.variables.module)}
    for offset in offsets:
        node = file.node_at(offset)
        if isinstance(node, ast.alias) and not node.asname and offset in kept:
            file.replace_word(offset, old, f"{new} as {old}")
        elif offset not in kept and node not in export_entries(file, old):
            rename_tokens(file, {offset} if not isinstance(node, ast.alias) or not node.asname else set(), old, new)
            file.replace_word(offset, old, new)


def _require_free_globally(draft: PythonFileDraft, symbol: Symbol, new: str, shared: set[str]) -> None:
    """Covers what the renamed tokens do not show: names that `import *` carries from module to module."""
    is_listed = bool(export_entries(draft.file(symbol.path), symbol.name))
    for file in (draft.file(path) for path in holders(draft, symbol) if path not in shared):
        file.require_free(new)
        other = draft.codebase.resolve(new, within=file.path)
        if other and (other.symbol or file.is_package):
            raise ChangeError(f"The name {new} is already in use in {file.path}, for {other.path}")
        if new.startswith("_") and not is_listed and not file.variables.bindings(symbol.name):
            raise ChangeError(f"{file.path} gets {symbol.name} by `import *`, which would leave out {new}")


def _require_free_in_classes(draft: PythonFileDraft, family: list[Symbol], mentions: list[Mention], new: str) -> None:
    for member in family:
        owner = member.parent or ""
        heirs = draft.codebase.subclasses(member.path, owner)
        for path, name in [(member.path, owner), *((each.path, each.name) for each in heirs)]:
            if other := draft.codebase.members(path, name).get(new):
                raise ChangeError(f"The name {new} is already in use at {other.path}:{other.line}, as {other.name}")
    owners = {(each.path, (each.owner or "").rpartition(".")[0]) for each in mentions if each.kind != "definition"}
    if new.startswith("__") and (len(family) > 1 or owners - {(family[0].path, family[0].parent)}):
        raise ChangeError(f"Python hides {new} from all code outside its class, and {family[0].name} is used there")


def _inherits(draft: PythonFileDraft, member: Symbol, family: list[Symbol]) -> bool:
    ancestors = {(each.path, each.name) for each in draft.codebase.ancestors(member.path, member.parent or "")}
    return any((other.path, other.parent) in ancestors for other in family)


def _check_outside_bases(draft: PythonFileDraft, roots: list[Symbol]) -> None:
    """A library's base class may call the member by its old name, and libraries are not read."""
    for member in roots:
        if any(name.rpartition(".")[2] == "override" for name in member.decorators):
            raise ChangeError(f"{member.name} overrides a member of a class outside the repository")
        owner = draft.codebase.definition(member.path, member.parent or "")
        classes = [owner, *draft.codebase.ancestors(owner.path, owner.name)] if owner else []
        bases = [(each.path, base.partition("[")[0]) for each in classes for base in each.bases]
        outside = {base for path, base in bases if not draft.codebase.resolve(base, within=path)}
        if unknown := sorted(base for base in outside if base.rpartition(".")[2] not in _BASES_THAT_CALL_NOTHING):
            message = f"{member.name} may override a member of {', '.join(unknown)}, from outside the repository"
            draft.notices.append(Notice(code="UNCERTAIN_USE", message=message))


def _is_field(draft: PythonFileDraft, member: Symbol) -> bool:
    """Whether a constructor is generated from it, as for a dataclass, a named tuple or a model."""
    owner = draft.codebase.definition(member.path, member.parent or "")
    file = draft.file(member.path)
    statements = [file.statement(each.node) for each in bindings_of(file, member.name)]
    is_declared = any(isinstance(each, ast.AnnAssign) for each in statements) and "ClassVar" not in str(member.returns)
    if not (owner and is_declared and (owner.decorators or owner.bases)):
        return False
    return "__init__" not in draft.codebase.members(owner.path, owner.name)


def _field_keywords(draft: PythonFileDraft, member: Symbol) -> list[tuple[str, int, int]]:
    if not _is_field(draft, member):
        return []
    owner = member.parent or ""
    heirs = [(each.path, each.name) for each in draft.codebase.subclasses(member.path, owner)]
    classes = [(member.path, owner), *(heir for heir in heirs if "__init__" not in draft.codebase.members(*heir))]
    calls = [each for found in classes for each in draft.codebase.mentions(*found) if each.certainty == "certain"]
    return [
        (mention.path, keyword.line, keyword.column)
        for mention in calls
        for keyword in (mention.call.keywords if mention.call else ())
        if keyword.name == member.short_name
    ]
