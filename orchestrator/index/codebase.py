"""One up-to-date snapshot of a repository."""

from collections.abc import Callable, Mapping
from pathlib import Path

from orchestrator.errors import Notice
from orchestrator.graph import Graph
from orchestrator.index.records import Import, Location, Mention, SourceFile, Symbol, Use

Progress = Callable[[str, int, int], None]
"""Called with a stage ("parsing", "linking"), the files done and the files in all."""


class Codebase:
    root: Path
    id: str
    repository: str
    files: Mapping[str, SourceFile]
    warnings: list[Notice]

    @classmethod
    def open(cls, root: Path | str, graph: Graph | None = None, progress: Progress | None = None) -> "Codebase":
        raise NotImplementedError

    def read(self, path: str) -> bytes: ...
    def definitions(self, path: str) -> list[Symbol]: ...
    def definition(self, path: str, name: str) -> Symbol | None: ...
    def named(self, name: str) -> list[Symbol]:
        """Definitions called `get_user`, or `UserService.get_user`, in any file."""
    def module_name(self, path: str) -> str: ...
    def module_paths(self, name: str) -> list[str]:
        """Files that the dotted name may import; several in a monorepo."""
    def resolve(self, dotted: str, within: str | None = None) -> Location | None:
        """An absolute dotted name, or one as seen from the top level of the file `within`; follows re-exports and bases."""
    def exports(self, path: str) -> dict[str, Location | None]:
        """Public names: `__all__`, else own definitions plus re-exports. None: it comes from outside the repository."""
    def ancestors(self, path: str, name: str) -> list[Symbol]: ...
    def members(self, path: str, name: str) -> dict[str, Symbol]:
        """A class's members by short name, inherited ones included."""
    def subclasses(self, path: str, name: str) -> list[Symbol]: ...
    def overrides(self, path: str, name: str) -> list[Symbol]:
        """The other members that must keep the same name: overridden, overriding, and their relatives."""
    def imports(self, *paths: str) -> list[Import]: ...
    def importers(self, *paths: str) -> list[Import]: ...
    def uses(self, path: str, name: str) -> list[Use]: ...
    def mentions(self, path: str, name: str | None = None) -> list[Mention]:
        """Exact tokens, the definition's own included. `name` may be a re-export; None means the module."""
