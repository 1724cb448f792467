"""The members that the standard library and installed packages define. Their source is read, and never run."""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from orchestrator.index.records import Parameter
from orchestrator.languages.python.names.symbols import Function, last_name, parameters_of
from orchestrator.languages.python.runners import ENVIRONMENT_FOLDERS
from orchestrator.languages.python.syntax import decode_source, parse

EVERYWHERE = frozenset({"builtins", "io", "re"})
"""Any code can be given objects of these modules."""

# Written in C, so there is no source to read.
_COMPILED = frozenset(
    {*EVERYWHERE, "collections", "datetime", "decimal", "sqlite3", "socket", "array", "struct", "hashlib"}
)
_TAKE_ONE_ARGUMENT = frozenset({"add", "append", "discard", "extend", "remove", "write"})
_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")


class LibraryMember(NamedTuple):
    holder: str
    """Such as `json.JSONEncoder`."""
    is_method: bool
    parameters: tuple[Parameter, ...] | None = None
    """Without `self`. None if they are unknown."""
    is_exception: bool = False


class Installed:
    """The packages of the project's own environment. If it has none, those that are installed beside Volks."""

    def __init__(self, project: Path) -> None:
        patterns = [f"{folder}/{inside}" for folder in ENVIRONMENT_FOLDERS for inside in _SITE_PACKAGES]
        own = [found for pattern in patterns for found in project.glob(pattern)]
        self._has_environment = bool(own)
        self._folders = own or [Path(folder) for folder in sys.path if folder.endswith("-packages")]
        self.members = cache(self._members)
        self._sources = cache(self._read)

    def has(self, package: str) -> bool:
        names = (package, f"{package}.py") if package else ()
        return any((folder / name).exists() for folder in self._folders for name in names)

    def is_module(self, dotted: str) -> bool:
        """Of a name that is imported from outside. Without a dot it can be nothing else."""
        if "." not in dotted or dotted == "os.path":
            return True
        places = [folder.joinpath(*dotted.split(".")) for folder in self._folders_of(dotted.partition(".")[0])]
        return any(place.is_dir() or place.with_name(f"{place.name}.py").is_file() for place in places)

    def is_unreadable(self, module: str) -> bool:
        """A package that the project's environment lacks is optional, and so does not count."""
        is_known = self._has_environment or module.partition(".")[0] in sys.stdlib_module_names
        return not is_known and not self._sources(module.partition(".")[0])

    def _members(self, module: str, name: str) -> list[LibraryMember]:
        top = module.partition(".")[0]
        found = [*_compiled_members(top, name)] if top in _COMPILED else []
        word = re.escape(name).encode()
        defines = re.compile(rb"def %b\b|(?:self\.|\n[ \t]+)%b *[:=][^=]" % (word, word))
        for data in () if top in EVERYWHERE else self._sources(top):
            if name.encode() in data and defines.search(data):
                found += _written_members(top, parse(decode_source(data).text)[0], name)
        return found

    def _folders_of(self, top: str) -> list[Path]:
        return [Path(sysconfig.get_path("stdlib"))] if top in sys.stdlib_module_names else self._folders

    def _read(self, top: str) -> list[bytes]:
        folders = self._folders_of(top)
        # `pytest` keeps its code in `_pytest`, and `attrs` in `attr`.
        stems = [folder / stem for folder in folders for stem in {top, f"_{top}", f"_{top}_abc", top.removesuffix("s")}]
        return [data for stem in stems for data in _contents([stem.with_suffix(".py"), *_files_below(stem)])]


def _files_below(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*.py*")):
        if path.suffix in (".py", ".pyi") and {"test", "tests"}.isdisjoint(path.relative_to(folder).parts):
            yield path


def _contents(paths: Iterable[Path]) -> Iterator[bytes]:
    for path in paths:
        try:
            yield path.read_bytes()
        except OSError:
            continue


def _compiled_members(module: str, name: str) -> Iterator[LibraryMember]:
    try:
        classes = [value for value in vars(import_module(module)).values() if isinstance(value, type)]
    except ImportError:  # Python can be built without sqlite3.
        return
    parameters = (Parameter("item", "positional_only"),) if name in _TAKE_ONE_ARGUMENT else None
    for holder in classes:
        if hasattr(holder, name):
            shown = f"{module}.{holder.__name__}".removeprefix("builtins.")
            yield LibraryMember(shown, callable(getattr(holder, name)), parameters, issubclass(holder, BaseException))


def _written_members(module: str, tree: ast.Module, name: str) -> Iterator[LibraryMember]:
    for holder in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        methods = [each for each in holder.body if isinstance(each, Function) and each.name == name]
        if methods:
            is_property = any("property" in last_name(each) for each in methods[0].decorator_list)
            yield LibraryMember(f"{module}.{holder.name}", not is_property, _parameters(methods[-1]))
        elif _assigns(holder, name):
            yield LibraryMember(f"{module}.{holder.name}", is_method=False)


def _assigns(holder: ast.ClassDef, name: str) -> bool:
    in_body = [node for each in holder.body if isinstance(each, ast.Assign | ast.AnnAssign) for node in ast.walk(each)]
    on_self = [node for node in ast.walk(holder) if isinstance(node, ast.Attribute) and last_name(node.value) == "self"]
    targets = [node for node in in_body + on_self if isinstance(node, ast.Name | ast.Attribute)]
    return any(isinstance(node.ctx, ast.Store) and last_name(node) == name for node in targets)


def _parameters(method: Function) -> tuple[Parameter, ...] | None:
    if any(last_name(each) not in ("classmethod", "abstractmethod") for each in method.decorator_list):
        return None
    described = parameters_of(method.args)
    given = described[1:] if described and not described[0][1].startswith("var_") else described
    return tuple(Parameter(each.arg, kind, "..." if default else None) for each, kind, default in given)
