"""What breaks the users of a Python module."""

import re
from pathlib import PurePosixPath

from orchestrator.impact.interfaces.compatibility import Compatibility, Lineage
from orchestrator.impact.interfaces.file_text import FileText
from orchestrator.impact.interfaces.signatures import Signature
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import MAX_ALIAS_HOPS, Surface
from orchestrator.index.records import Symbol
from orchestrator.languages.python import callables, subtyping
from orchestrator.languages.python.file_text import PythonFileText
from orchestrator.languages.python.names.symbols import is_special
from orchestrator.languages.python.syntax import decode_source

_BOILERPLATE = frozenset(
    {"__all__", "__getattr__", "__slots__", "__post_init__", "__del__", "__path__", "__author__", *dir(object)}
) - {"__lt__", "__le__", "__gt__", "__ge__"}
_TYPE_PARAMETER = re.compile(r"[\w.]*\b(?:TypeVar|ParamSpec|TypeVarTuple)\(")


class PythonCompatibility(Compatibility):
    empty_bases = ("object", "ABC", "Generic", "Protocol")
    class_level_decorators = ("staticmethod", "classmethod")
    plain_decorators = frozenset(
        {"staticmethod", "classmethod", "abstractmethod", "override", "final", "cache", "lru_cache", "contextmanager"}
        | {"asynccontextmanager", "total_ordering", "dataclass"}
    )
    tool_files = ("conftest", "setup", "noxfile", "manage", "__main__")

    def file_text(self, data: bytes) -> FileText:
        return PythonFileText(decode_source(data).text)

    def passes_on(self, surface: Surface, path: str, name: str, hops: int = 0) -> bool:
        imports = surface.source(path).imports
        if name not in imports:
            return "*" in imports and super().passes_on(surface, path, name)
        module, original = imports[name]
        if original is None or hops > MAX_ALIAS_HOPS:
            return True
        origins = _files_of(surface, path, module)
        submodule = module + original if module.endswith(".") else f"{module}.{original}"
        if not origins or _files_of(surface, path, submodule):
            return True
        return any(surface.defines(it, original) or self.passes_on(surface, it, original, hops + 1) for it in origins)

    def is_incidental(self, symbol: Symbol) -> bool:
        is_type_parameter = symbol.kind == "variable" and _TYPE_PARAMETER.match(symbol.value or "") is not None
        return is_type_parameter or super().is_incidental(symbol)

    def is_special(self, name: str) -> bool:
        return is_special(name)

    def is_boilerplate(self, symbol: Symbol) -> bool:
        return super().is_boilerplate(symbol) or symbol.short_name in _BOILERPLATE

    def is_still_supplied(self, successors: Successors, member: Symbol) -> bool:
        holder = successors.before.holder(member)
        now = successors.symbol(holder) if holder else None
        bases = successors.after.outside_bases(now) if now else []
        standard = filter(None, map(subtyping.standard_class, bases))
        calls_up = f"super().{member.short_name}" in successors.before.source(member.path).text_of(member)
        return any(hasattr(base, member.short_name) for base in standard) or (bool(bases) and calls_up)

    def signature(self, surface: Surface, symbol: Symbol) -> Signature | None:
        if symbol.kind == "class":
            return callables.class_signature(surface, symbol)
        return callables.function_signature(surface, symbol)

    def constructor(self, surface: Surface, holder: Symbol) -> Symbol | None:
        return callables.constructor(surface, holder)

    def deciding_definitions(self, surface: Surface, symbol: Symbol) -> list[Symbol]:
        return callables.deciding_construction(surface, symbol) if symbol.kind == "class" else [symbol]

    def is_abstract(self, member: Symbol) -> bool:
        return any(re.search(r"\babstract\w*(?:method|property)$", decorator) for decorator in member.decorators)

    def enforces_abstract_members(self, surface: Surface, holder: Symbol) -> bool:
        headers = (surface.source(each.path).text_of(each).partition(":\n")[0] for each in surface.lineage(holder))
        return any(re.search(r"\b(?:ABC|ABCMeta|Protocol)\b", header) for header in headers)

    def is_type_variable(self, symbol: Symbol) -> bool:
        return (symbol.value or "").partition("(")[0].rpartition(".")[2] == "TypeVar"

    def is_kind_of(self, name: str, ancestor: str) -> bool:
        return subtyping.is_kind_of(name, ancestor)

    def type_holds(self, old: str, new: str, old_lineage: Lineage, new_lineage: Lineage) -> bool:
        return subtyping.return_type_holds(old, new, old_lineage, new_lineage)


def _files_of(surface: Surface, importer: str, module: str) -> list[str]:
    """`module` starts with dots if it is relative."""
    dots = len(module) - len(module.lstrip("."))
    if not dots:
        return surface.codebase.module_paths(module)
    folder = PurePosixPath(importer).parents[min(dots, importer.count("/") + 1) - 1]
    stem = folder.joinpath(*module[dots:].split("."))
    return [path for path in (f"{stem}.py", str(stem / "__init__.py")) if path in surface.codebase.files]


COMPATIBILITY = PythonCompatibility()
