"""Which file an import means.

`sys.path` is not known without running the project, so every folder that is not a package may be a root, and the
roots are ranked for each importer. A module is identified by its *base*: its path without `.py` or `/__init__.py`.
"""

import sys
from collections import defaultdict
from functools import cached_property
from posixpath import join
from typing import NamedTuple

from orchestrator.index.language import Sources, folders_above
from orchestrator.languages.python.names.manifests import read_manifests
from orchestrator.languages.python.suffixes import is_python

_SOURCE_FOLDERS = ("src", "lib")
_SIDE_FOLDERS = frozenset(
    {"test", "tests", "testing", "fixtures", "testdata", "examples", "docs", "stubs", "typings", "vendor", "_vendor"}
)
# A wrapper such as `utils/redis.py` is named after its library, which a project does not always declare.
_WELL_KNOWN = frozenset(
    {"aiohttp", "anthropic", "attr", "boto3", "celery", "click", "dateutil", "django", "docker", "dotenv", "fastapi"}
    | {"flask", "git", "grpc", "httpx", "jinja2", "jwt", "kafka", "markdown", "matplotlib", "numpy", "openai", "pandas"}
    | {"pydantic", "pytest", "redis", "requests", "scipy", "sklearn", "sqlalchemy", "stripe", "toml", "torch", "yaml"}
)


class Found(NamedTuple):
    bases: tuple[str, ...] = ()
    certain: bool = True


_NOT_FOUND = Found()


class Modules:
    """Its tables are made on use, since a module's name takes only the packages and the manifests."""

    def __init__(self, sources: Sources) -> None:
        self._top_name = sources.root.name
        self._aliases = sources.aliases
        self._paths = [*sources.files, *sources.aliases]
        self.manifests = read_manifests(sources)
        self.packages = {base_of(path) for path in self._paths if "__init__." in path and is_package_file(path)}
        self._found: dict[tuple[str, str], Found] = {}

    @cached_property
    def files(self) -> dict[str, str]:
        """Base -> path. A package beats a module of the same name, and source beats a stub."""
        paths = sorted(filter(is_python, self._paths), key=lambda path: (path.endswith(".py"), "__init__." in path))
        return {base_of(path): self._aliases.get(path, path) for path in paths}

    @cached_property
    def folders(self) -> set[str]:
        parents = {base.rpartition("/")[0] for base in self.files}
        return {"", *self.packages, *parents, *(folder for parent in parents for folder in folders_above(parent))}

    @cached_property
    def commands(self) -> dict[str, list[str]]:
        """The bases of Django's management commands, by name."""
        commands = defaultdict(list)
        for base in self.files:
            folder, _, name = base.rpartition("/")
            if f"/{folder}".endswith("/management/commands"):
                commands[name].append(base)
        return commands

    @cached_property
    def _roots_by_name(self) -> dict[str, list[str]]:
        roots = defaultdict(list)
        for base in sorted({*self.files, *self.folders} - {""}):
            root, _, name = base.rpartition("/")
            if root not in self.packages or self._is_declared(root):
                roots[name].append(root)
        return roots

    def layout(self) -> str:
        top = self._top_name if "" in self.packages else ""
        # A relative import reaches these without naming them, and a stub may give way to its source.
        folder_files = [self.files[folder] for folder in self.folders if folder in self.files]
        names = [sorted(each) for each in (self.folders, self.packages, folder_files, self.manifests.dependencies)]
        manifests = self.manifests
        settings = (manifests.renamed, manifests.plugins, manifests.fixtures, manifests.test_patterns)
        return repr((top, names, sorted(self._aliases.items()), sorted(manifests.roots.items()), settings))

    def exists(self, base: str) -> bool:
        return base in self.files or base in self.folders

    def children(self, base: str) -> list[str]:
        return sorted(other for other in self.files if other and other.rpartition("/")[0] == base)

    def find(self, importer: str, name: str) -> Found:
        """`name` may be relative. `importer` is a path; empty for a name that comes from no file."""
        folder = importer.rpartition("/")[0]
        if name.startswith("."):
            return self._relative(folder, name)
        top, _, rest = name.partition(".")
        if top in self.manifests.renamed and (found := self._relative(self.manifests.renamed[top], f".{rest}")).bases:
            return found
        if top not in self._roots_by_name and "" not in self.packages:
            return _NOT_FOUND
        # A name whose only root is the top means the same in every folder.
        asked = "" if self._roots_by_name.get(top) == [""] else folder, name
        if asked not in self._found:
            self._found[asked] = self._absolute(folder, name)
        found = self._found[asked]
        # `import redis` in a redis.py means the library.
        is_itself = not rest and found.bases == (base_of(importer),) and not is_package_file(importer)
        return _NOT_FOUND if is_itself else found

    def name_of(self, path: str) -> str:
        base = base_of(path)
        for package, home in self.manifests.renamed.items():
            if "." not in package and path.startswith(f"{home}/"):
                return package + base.removeprefix(home).replace("/", ".")
        folders = [*folders_above(path)]
        root = next((folder for folder in folders if self._is_declared(folder) and folder not in self.packages), "")
        packages = [folder for folder in folders if folder in self.packages and len(folder) > len(root)]
        if packages and root.rpartition("/")[2] != "src":
            root = packages[-1].rpartition("/")[0]
        name = base.removeprefix(f"{root}/").replace("/", ".")
        return f"{self._top_name}.{name}".rstrip(".") if not root and "" in self.packages else name

    def paths_named(self, name: str) -> list[str]:
        """The modules of this name under any root, however unlikely."""
        bases = (join(root, name.replace(".", "/")) for root in self._roots_by_name.get(name.partition(".")[0], ()))
        return [self.files[base] for base in bases if base in self.files]

    def _relative(self, folder: str, name: str) -> Found:
        rest = name.lstrip(".")
        folders = [folder, *folders_above(folder)]
        level = len(name) - len(rest)
        if level > len(folders):
            return Found()
        package = folders[level - 1]
        base = join(package, *rest.split(".")).rstrip("/")
        if self.exists(base):
            return Found((base,))
        # A namespace package may go on under another root.
        is_namespace = package not in self.packages and not self._is_declared(package)
        return self._absolute(folder, self.name_of(f"{base}.py")) if is_namespace else Found()

    def _absolute(self, folder: str, name: str) -> Found:
        top, _, rest = name.partition(".")
        ranked = []
        for root in self._roots_by_name.get(top, ()):
            base = join(root, name.replace(".", "/"))
            if self.exists(base) and (rank := self._rank(root, folder, name)):
                # As in Python, a file anywhere on the path beats a bare folder.
                ranked.append(((base in self.files, *rank), base))
        if not ranked:
            is_top = "" in self.packages and top == self._top_name
            return self._relative("", f".{rest}") if is_top else Found()
        best = max(rank for rank, _ in ranked)
        bases = tuple(base for rank, base in ranked if rank == best)
        return Found(bases, best[1] and (len(bases) == 1 or not best[0]))

    def _rank(self, root: str, folder: str, name: str) -> tuple[bool, bool, int, bool] | None:
        """Whether the root is surely on the path, is the importer's own, how near it is, and whether it is declared."""
        top = name.partition(".")[0]
        own = [folder, *folders_above(folder)]
        parent, _, last = root.rpartition("/")
        home = root if root in own else self.manifests.roots.get(root, parent if last in _SOURCE_FOLDERS else root)
        declared, is_package = self._is_declared(root), join(root, top) in self.packages
        in_package = not declared and any(outer in self.packages for outer in folders_above(root) if outer)
        is_library = top in sys.stdlib_module_names or top.lower() in self.manifests.dependencies
        if top in sys.stdlib_module_names and (top in sys.builtin_module_names or join(root, top) not in self.files):
            return None
        if home in own:
            if is_library and not declared and not is_package:
                return None
            return not in_package or is_package or root == folder, True, len(home), declared
        shared = next(outer for outer in own if not outer or root.startswith(f"{outer}/"))
        aside = not _SIDE_FOLDERS.isdisjoint(root[len(shared) :].split("/"))
        is_library = is_library or (top in _WELL_KNOWN and not is_package)
        if top in sys.stdlib_module_names or in_package or (not declared and (is_library or (aside and not shared))):
            return None
        return (declared or is_package or "." in name) and not (aside and not shared), False, len(shared), declared

    def _is_declared(self, root: str) -> bool:
        return not root or root in self.manifests.roots or root.rpartition("/")[2] == "src"


def base_of(path: str) -> str:
    return path.rpartition("/")[0] if is_package_file(path) else path.rpartition(".")[0]


def is_package_file(path: str) -> bool:
    return path.rpartition("/")[2] in ("__init__.py", "__init__.pyi")
