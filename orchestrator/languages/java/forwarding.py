"""Keeps a method's old name, as a method that calls the new one."""

from tree_sitter import Node

from orchestrator.changes.refactorings.renaming import ParsedFile, Rename
from orchestrator.index.resolution.syntax import Syntax, field, line_of, parts

_KEPT_KEYWORDS = ("public", "protected", "private", "static", "final")
_AFTER_THE_NAME = ("formal_parameters", "dimensions", "throws")


def method_named_at(file: ParsedFile, byte: int) -> Node | None:
    name = file.record.syntax.root.descendant_for_byte_range(byte, byte)
    return name.parent if name and name.parent and name.parent.type == "method_declaration" else None


def add_forwarding_method(file: ParsedFile, method: Node, rename: Rename, *, warns: bool) -> None:
    syntax, line = file.record.syntax, file.line(line_of(method))
    margin = line.removesuffix(line.lstrip())
    before = [syntax.of(part) for name in ("type_parameters", "type") if (part := field(method, name))]
    after = [syntax.of(part) for part in parts(method) if part.type in _AFTER_THE_NAME]
    header = " ".join([*_keywords(syntax, method), *before, rename.old]) + " ".join(after)
    call = f"{rename.new}({', '.join(_parameter_names(syntax, method))});"
    lines = [f"/** @deprecated Use {{@link #{rename.new}}} instead. */", "@Deprecated"] if warns else []
    lines += [f"{header} {{", _indent(margin) + (call if before[-1] == "void" else f"return {call}"), "}"]
    file.insert(syntax.offset(method.end_byte), "\n" + "".join(f"\n{margin}{each}" for each in lines))


def _keywords(syntax: Syntax, method: Node) -> list[str]:
    written = [syntax.of(word) for part in method.children if part.type == "modifiers" for word in part.children]
    words = [word for word in written if word in _KEPT_KEYWORDS]
    if method.parent and method.parent.type == "interface_body" and {"static", "private"}.isdisjoint(words):
        words.append("default")
    return words


def _parameter_names(syntax: Syntax, method: Node) -> list[str]:
    declarators = [parts(it)[-1] if it.type == "spread_parameter" else it for it in parts(field(method, "parameters"))]
    return [syntax.of(name) for each in declarators if (name := field(each, "name"))]


def _indent(margin: str) -> str:
    if "\t" in margin:
        return "\t"
    return "  " if len(margin) % 4 else "    "
