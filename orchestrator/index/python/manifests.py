"""What a project's manifests say about its import roots and its dependencies."""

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
_MAX_BYTES = 200_000


class Manifests(NamedTuple):
    roots: dict[str, str]
    """A folder that is meant to be on `sys.path` -> the folder of its project."""
    dependencies: set[str]
    """In lower case, with underscores."""


def read_manifests(sources: Sources) -> Manifests:
    found = Manifests({}, set())
    for path, file in sources.files.items():
        folder, _, name = path.rpartition("/")
        is_requirements = name.startswith("requirements") and name.endswith(".txt")
        if name in _PROJECT_FILES:
            found.roots.update(dict.fromkeys((folder, posixpath.join(folder, "src")), folder))
        if (is_requirements or (name in _PROJECT_FILES and not name.endswith(".py"))) and file.size < _MAX_BYTES:
            text = decode_text(sources.read(path))
            roots, requirements = ([], text.split("\n")) if is_requirements else _settings(name, text)
            for root in roots:
                found.roots[posixpath.normpath(posixpath.join(folder, root)).removesuffix(".")] = folder
            names = (_REQUIREMENT.match(requirement) for requirement in requirements)
            found.dependencies.update(name[0].lower().replace("-", "_") for name in names if name)
    return found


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
