"""Keeps an old export, or an old file, working beside the new one."""

import re

from tree_sitter import Node

from orchestrator.changes.refactorings.draft import OldName
from orchestrator.changes.refactorings.renaming import ParsedFile, Rename, RenamingDraft
from orchestrator.changes.refactorings.text import Span
from orchestrator.index.resolution.syntax import field, has_keyword
from orchestrator.languages.typescript.names import steps

_TYPES = frozenset({"interface", "type"})
_CLOSING_COMMENT = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=[\r\n]|\Z)")


def keep_export(draft: RenamingDraft, path: str, name: Node, rename: Rename) -> None:
    """`name` is where the file gives the export its name, and is edited already."""
    file, old, new, parent = draft.file(path), rename.old, rename.new, name.parent or name
    note = _note(draft, new)
    if parent.type == "export_specifier":
        local = file.edited(_span(file, field(parent, "name") or name))
        keyword = "type " if has_keyword(parent, "type") else ""
        file.insert(_span(file, parent).end, f", {note}{keyword}{local} as {old}")
    elif steps.COMMONJS in file.record.entries:
        _add_after(file, name, f"{note}module.exports.{old} = module.exports.{new}")
    else:
        merged = (each for each in draft.codebase.definitions(path) if each.name == old)
        keyword = "type " if all(_TYPES.intersection(each.decorators) for each in merged) else ""
        _add_after(file, name, f"export {keyword}{{ {note}{new} as {old} }}")


def forwarding_file(draft: RenamingDraft, path: str, specifier: str) -> bytes:
    """What stays at a moved file's old path."""
    file, exports = draft.file(path), draft.codebase.exports(path)
    if steps.COMMONJS in file.record.entries:
        whole = "export =" if path.endswith("ts") else "module.exports ="
        statements = [f'{whole} require("{specifier}")']
    elif exports:
        statements = [f'export * from "{specifier}"']
        if "default" in exports:
            statements.append(f'export {{ default }} from "{specifier}"')
    else:
        statements = [f'require("{specifier}")' if "require(" in file.text else f'import "{specifier}"']
    text = _note(draft, specifier) + "".join(f"{statement};\n" for statement in statements)
    return file.saved.encode(text.replace("\n", "\r\n") if "\r\n" in file.text else text, path)


def _note(draft: RenamingDraft, new: str) -> str:
    return f"/** @deprecated Use {new}. */ " if draft.old_name is OldName.WARNS else ""


def _span(file: ParsedFile, node: Node) -> Span:
    return Span(file.record.syntax.offset(node.start_byte), file.record.syntax.offset(node.end_byte))


def _add_after(file: ParsedFile, node: Node, statement: str) -> None:
    """On a line of its own after the top-level statement that holds `node`, in the file's style."""
    while node.parent and node.parent.parent:
        node = node.parent
    end = _span(file, node).end
    closing = _CLOSING_COMMENT.match(file.text, end)
    ending = ";" if re.search(r";[ \t]*\r?$", file.text, re.MULTILINE) or not closing else ""
    file.insert(closing.end() if closing else end, f"\n{statement}{ending}")
