"""What one snapshot offers to callers: which names are bound, what they mean, and how they are called."""

import ast
import re
from functools import cache
from pathlib import PurePosixPath

from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.interfaces.fields import own_fields, writes_constructor
from orchestrator.impact.interfaces.file_text import FileText
from orchestrator.impact.interfaces.signatures import Signature
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Parameter, Symbol
from orchestrator.languages.python.names.symbols import is_special

MAX_ALIAS_HOPS = 10
_CALLED_BY_NAME = ("__init__", "__new__", "__call__")
_EMPTY_BASES = frozenset({"object", "ABC", "Generic", "Protocol"})
_MODEL_BASES = frozenset({"BaseModel", "BaseSettings"})


class Surface:
    def __init__(self, codebase: Codebase, policy: BreakPolicy = DEFAULT_POLICY) -> None:
        self.codebase = codebase
        self.policy = policy
        self.source = cache(self._read)
        self.members = cache(self._members)
        self.top_level = cache(self._top_level)
        self.exports = cache(codebase.exports)

    def _read(self, path: str) -> FileText:
        return FileText(self.codebase.read(path), self.codebase.files[path].language)

    def _members(self, holder: Symbol) -> dict[str, Symbol]:
        return self.codebase.members(holder.path, holder.name) if holder.kind == "class" else {}

    def is_readable(self, path: str) -> bool:
        """False if the index may have missed definitions, so that their absence means nothing."""
        return bool(self.codebase.files[path].digest) and path not in self.codebase.unparsed

    def _top_level(self, path: str) -> dict[str, Symbol]:
        return {symbol.name: symbol for symbol in self.codebase.definitions(path) if not symbol.parent}

    def holder(self, member: Symbol) -> Symbol | None:
        return self.codebase.definition(member.path, member.parent) if member.parent else None

    def binds(self, path: str, name: str, hops: int = 0) -> bool:
        """Whether importing `name` from the file works. What cannot be followed is taken to work."""
        source = self.source(path)
        if not self.is_readable(path) or self.codebase.definition(path, name) or source.serves_lazily(name):
            return True
        if name in source.imports:
            module, original = source.imports[name]
            return original is None or hops > MAX_ALIAS_HOPS or self._supplies(path, module, original, hops + 1)
        may_pass_on = "*" in source.imports or conventions_of(path).declares_exports
        return may_pass_on and (name in self.exports(path) or self.symbol(path, name) is not None)

    def _supplies(self, importer: str, module: str, name: str, hops: int) -> bool:
        if dots := len(module) - len(module.lstrip(".")):
            folder = PurePosixPath(importer).parents[min(dots, importer.count("/") + 1) - 1]
            stem = folder.joinpath(*module[dots:].split("."))
            paths = [path for path in (f"{stem}.py", str(stem / "__init__.py")) if path in self.codebase.files]
            is_submodule = any(str(stem / end) in self.codebase.files for end in (f"{name}.py", f"{name}/__init__.py"))
        else:
            paths = self.codebase.module_paths(module)
            is_submodule = bool(self.codebase.module_paths(f"{module}.{name}"))
        return is_submodule or not paths or any(self.binds(path, name, hops) for path in paths)

    def symbol(self, path: str, dotted: str) -> Symbol | None:
        """The definition that a name means at the top of a file, through imports and aliases."""
        return self.unaliased(self._resolve(path, dotted))

    def _resolve(self, path: str, dotted: str) -> Symbol | None:
        place = self.codebase.resolve(dotted, within=path)
        return self.codebase.definition(place.path, place.symbol) if place and place.symbol else None

    def unaliased(self, symbol: Symbol | None) -> Symbol | None:
        """Follows `old = new` to a function or class."""
        found = symbol
        for _ in range(MAX_ALIAS_HOPS):
            if not found or found.kind not in ("variable", "attribute"):
                break
            value = found.value or ""
            if not re.fullmatch(r"[^\W\d][\w.]*", value) or self._is_set_from_a_parameter(found):
                return symbol
            sibling = self.codebase.definition(found.path, f"{found.parent}.{value}") if found.parent else None
            found = sibling or self._resolve(found.path, value)
        return found if found and found.kind not in ("variable", "attribute") else symbol

    def _is_set_from_a_parameter(self, attribute: Symbol) -> bool:
        """In `self._load = load`, the parameter hides any method or function of that name."""
        holder = self.holder(attribute)
        methods = [each for each in self.members(holder).values() if each.path == attribute.path] if holder else []
        around = [each for each in methods if each.start_line <= attribute.line <= each.end_line]
        return any(parameter.name == attribute.value for each in around for parameter in each.parameters)

    def lineage(self, holder: Symbol) -> list[Symbol]:
        return [holder, *self.codebase.ancestors(holder.path, holder.name)]

    def outside_bases(self, holder: Symbol) -> list[str]:
        """The plain names of its ancestors that are not in the repository."""
        written = [(each.path, re.split(r"[\[(]", base)[0]) for each in self.lineage(holder) for base in each.bases]
        names = [base.rpartition(".")[2] for path, base in written if "=" not in base and not self.symbol(path, base)]
        return [name for name in names if name not in _EMPTY_BASES]

    def signature(self, symbol: Symbol) -> Signature | None:
        """None when it is unknown, as for a class whose constructor comes from another project."""
        if symbol.kind == "class":
            return self._constructor(symbol)
        if symbol.kind not in ("function", "method"):
            return None
        written = symbol.parameters[1:] if has_receiver(symbol) else symbol.parameters
        parameters = tuple(
            p._replace(kind="positional_only") if _is_positional_by_convention(symbol, p) else p for p in written
        )
        text = self.source(symbol.path).text_of(symbol)
        old_keywords = _decorator_keywords(symbol) | _popped_keywords(symbol, text)
        return Signature(parameters, old_keywords, warns=bool(re.search("[Dd]eprecat|FutureWarning", text)))

    def constructor(self, holder: Symbol) -> Symbol | None:
        """The method that constructs it, or the class whose fields do."""
        is_model = not _MODEL_BASES.isdisjoint(self.outside_bases(holder))
        for each in self.lineage(holder):
            for name in conventions_of(holder.path).constructors:
                if method := self.codebase.definition(each.path, f"{each.name}.{name}"):
                    return method
            node = self.source(each.path).node(each)
            if isinstance(node, ast.ClassDef) and (is_model or writes_constructor(node)):
                return each
        return None

    def _constructor(self, holder: Symbol) -> Signature | None:
        found = self.constructor(holder)
        if not found:
            return None if self.outside_bases(holder) else Signature()
        if found.kind != "class":
            return self.signature(found)
        is_model = not _MODEL_BASES.isdisjoint(self.outside_bases(holder))
        fields: dict[str, Parameter] = {}
        for each in reversed(self.lineage(found)):
            node = self.source(each.path).node(each)
            if isinstance(node, ast.ClassDef) and (is_model or writes_constructor(node)):
                fields |= {field.name: field for field in own_fields(node, keyword_only=is_model)}
        return Signature(tuple(fields.values()))


def _is_positional_by_convention(symbol: Symbol, parameter: Parameter) -> bool:
    """The language calls special methods by position, and `__name` is the older way to say positional-only."""
    is_operator = bool(symbol.parent) and is_special(symbol.short_name) and symbol.short_name not in _CALLED_BY_NAME
    return parameter.kind == "positional" and (is_operator or parameter.name.startswith("__"))


def _decorator_keywords(symbol: Symbol) -> frozenset[str]:
    """The names given to a decorator such as `@renamed_parameter("old", "new")` or `@aliases(old="new")`."""
    calls = (decorator.partition("(") for decorator in symbol.decorators)
    arguments = " ".join(inside for name, _, inside in calls if re.search("deprecat|renam|alias", name, re.IGNORECASE))
    return frozenset(re.findall(r"""\b\w+(?=["'=])""", arguments))


def _popped_keywords(symbol: Symbol, text: str) -> frozenset[str]:
    rests = [parameter.name for parameter in symbol.parameters if parameter.kind == "var_keyword"]
    return frozenset(re.findall(rf"""\b{rests[0]}(?:\.pop\(|\.get\(|\[)["'](\w+)["']""", text) if rests else ())


def has_receiver(symbol: Symbol) -> bool:
    """Whether its first parameter is `self` or `cls`."""
    is_named = bool(symbol.parameters) and symbol.parameters[0].kind in ("positional", "positional_only")
    return symbol.kind == "method" and is_named and "staticmethod" not in symbol.decorators


def is_private(member: Symbol) -> bool:
    return "private" in member.decorators or (member.short_name.startswith("_") and not is_special(member.short_name))
