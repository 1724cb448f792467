"""What a project's manifests say about its import roots, its dependencies and its tests."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from orchestrator.index.language import Sources
from orchestrator.text import decode_text

_PROJECT_FILES = frozenset({"pyproject.toml", "setup.py", "setup.cfg", "manage.py", "pytest.ini", "tox.ini"})
_ROOT_KEYS = frozenset({"pythonpath", "where", "package-dir", "from", "python-source", "module-root", "sources"})
_ROOT_SETTING = re.compile(r"^(?:pythonpath|where|package_dir)[ \t]*=([^\n]*(?:\n[ \t][^\n]*)*+)", re.MULTILINE)
_REQUIREMENT = re.compile(r"[A-Za-z][\w.-]*")
_PAIR = re.compile(r"(?<![\w.-])([\w.-]++)[\"']?[ \t]*[=:][ \t]*[\"']?([\w./-]+)")
_PLUGIN_OPTION = re.compile(r"(?<![\w-])-p[\s\"',]*([\w.]++)(?!:)")
_MAX_BYTES = 200_000


class Manifests(NamedTuple):
    roots: dict[str, str]
    """A folder that is meant to be on `sys.path` -> the folder of its project."""
    dependencies: set[str]
    """In lower case, with underscores."""
    renamed: dict[str, str]
    """A package that `package_dir` keeps in a folder of another name -> that folder."""
    plugins: list[tuple[str, str]]
    """The folder of a project, and a module that pytest loads for it: an entry point, or `-p` in the options."""
    fixtures: list[tuple[str, str]]
    """The folder of a project, and a fixture that its `usefixtures` setting gives every test."""
    test_patterns: list[str]
    """The `python_files` settings. A change of them links every file again."""


def read_manifests(sources: Sources) -> Manifests:
    found = Manifests({}, set(), {}, [], [], [])
    for path, file in sources.files.items():
        folder, _, name = path.rpartition("/")
        is_requirements = name.startswith("requirements") and name.endswith(".txt")
        if name in _PROJECT_FILES:
            found.roots.update(dict.fromkeys((folder, posixpath.join(folder, "src")), folder))
        if (is_requirements or name in _PROJECT_FILES) and file.size < _MAX_BYTES:
            text = decode_text(sources.read(path))
            _read_names(text, folder, found)
            if name.endswith(".py"):
                continue
            roots, requirements = ([], text.split("\n")) if is_requirements else _settings(name, text)
            for root in roots:
                found.roots[posixpath.normpath(posixpath.join(folder, root)).removesuffix(".")] = folder
            names = (_REQUIREMENT.match(requirement) for requirement in requirements)
            found.dependencies.update(name[0].lower().replace("-", "_") for name in names if name)
    return found


def _read_names(text: str, folder: str, found: Manifests) -> None:
    """These settings look much the same in TOML, in INI and in a call of `setup`."""
    for value in _values("package[-_]dir", text):
        for package, place in _PAIR.findall(value):
            home = posixpath.normpath(posixpath.join(folder, place))
            if home.rpartition("/")[2] != package and home != ".":
                found.renamed[package] = home
    modules = [module for value in _values("pytest11", text) for _, module in _PAIR.findall(value)]
    modules += [module for value in _values("addopts", text) for module in _PLUGIN_OPTION.findall(value)]
    found.plugins.extend((folder, module) for module in modules)
    found.fixtures.extend(
        (folder, name) for value in _values("usefixtures", text) for name in re.findall(r"\w+", value)
    )
    found.test_patterns.extend(_values("python_files", text))


def _values(key: str, text: str) -> list[str]:
    """What follows `key =`, in brackets or on indented lines; or the body of the table `[...key]`."""
    if key[:7] not in text:
        return []
    table = r"[\"']?\][^\n]*+((?:\n(?!\[)[^\n]*+)*+)"
    value = r"[\"']?[ \t]*[=:][ \t]*(\{[^}]*\}|\[[^\]]*\]|[^\n]*+(?:\n[ \t][^\n]*+)*+)"
    return [
        re.sub("#.*", "", "".join(parts)) for parts in re.findall(rf"(?m)^[^#\n]*?\b{key}(?:{table}|{value})", text)
    ]


def _settings(name: str, text: str) -> tuple[list[str], list[str]]:
    if name != "pyproject.toml":
        return [word for value in _ROOT_SETTING.findall(text) for word in value.replace("=", " ").split()], []
    try:
        document = tomllib.loads(text)
        roots = [*_strings(document.get("tool"), _ROOT_KEYS)]
        return roots, [*_strings(document, frozenset({"dependencies", "optional-dependencies", "dependency-groups"}))]
    except (tomllib.TOMLDecodeError, RecursionError):
        return [], []


def _strings(value: Any, keys: frozenset[str], inside: bool = False) -> Iterator[str]:
    """The strings anywhere below one of `keys`."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _strings(inner, keys, inside or key in keys)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner, keys, inside)
    elif inside and isinstance(value, str):
        yield value
