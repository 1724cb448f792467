"""Why a new name cannot be written where the old one stands."""

from tree_sitter import Node

from orchestrator.changes.refactorings.renaming import Occurrence, Rename
from orchestrator.index import Codebase, Symbol
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.syntax import field, first_part, parts
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.expressions import NAMES
from orchestrator.languages.typescript.names.walker import ScriptRecord

_HOLDERS_OF_KEYS = frozenset(
    {"object", "object_type", "class_body", "interface_body", "jsx_opening_element", "jsx_self_closing_element"}
)


def member_clash(codebase: Codebase, member: Symbol, new: str) -> str | None:
    holder = member.parent or ""
    heirs = [(heir.path, heir.name) for heir in codebase.subclasses(member.path, holder)]
    for path, name in [(member.path, holder), *heirs]:
        if taken := codebase.members(path, name).get(new):
            return f"{taken.path} already has {taken.name}"
    return None


def export_clash(evaluator: Evaluator, occurrence: Occurrence, rename: Rename) -> str | None:
    exporters = [export.path for export in occurrence.meaning.through]
    if occurrence.token.kind in ("definition", "export") and not rename.family[0].parent:
        exporters.append(occurrence.path)
    export = chains.extended(steps.OWN_MODULE, chains.ANY, rename.new)
    for path in exporters:
        if evaluator.meaning(path, export).state not in ("missing", "unknown"):
            return f"{path} already exports {rename.new}"
    return None


def clash_in_file(record: ScriptRecord, occurrence: Occurrence, new: str) -> str | None:
    path, token, _ = occurrence
    node = record.syntax.node_at(token.start)
    parent, lookup = node.parent or node, token.chain[-1][0]
    if parent.type.startswith("jsx") and parent.type.endswith("_element") and new[0].islower():
        return f"at {path}:{token.line}, <{new}> would be an HTML element"
    lines = []
    if lookup == steps.KEY and new in map(record.syntax.name, _keys_beside(node)):
        lines.append(token.line)
    elif _is_variable(node) and token.kind != "string":
        # The file may use a global of that name, such as `fetch`.
        lines += [other.line for other in record.tokens if other.text == new and chains.is_bare(other.chain)]
        lookups = [chains.VALUE, chains.TYPE] if token.kind == "definition" else [lookup]
        if new in record.entries or any(token.context.scope.find(new, each) for each in lookups):
            lines.append(token.line)
    return f"at {path}:{lines[0]}, {new} means something else" if lines else None


def _keys_beside(key: Node) -> list[Node]:
    holder = key.parent
    while holder and holder.type not in _HOLDERS_OF_KEYS:
        holder = holder.parent
    return [field(member, "key", "name") or first_part(member) or member for member in parts(holder)]


def _is_variable(node: Node) -> bool:
    """Whether it is looked up in, or added to, the scope where it stands."""
    parent = node.parent or node
    if parent.type == "import_specifier":
        return field(parent, "alias", "name") == node
    if parent.type == "export_specifier":
        statement = parent.parent.parent if parent.parent else None
        return field(parent, "name") == node and not (statement and field(statement, "source"))
    return node.type in NAMES and not (parent.type == "nested_type_identifier" and field(parent, "name") == node)
