"""Go, as the index sees a language."""

from orchestrator.index.facts import Facts
from orchestrator.index.language import Language, Resolver, Sources
from orchestrator.languages.go.standard import FOUND_AT_RUN_TIME, IN_COMMON_INTERFACES

_IGNORED_FOLDERS = frozenset({"vendor", "testdata"})


class Go(Language):
    name = "go"

    def is_source(self, path: str) -> bool:
        """Not what the go command ignores, or copies of other projects."""
        return path.endswith(".go") and _IGNORED_FOLDERS.isdisjoint(path.split("/"))

    def is_test(self, path: str) -> bool:
        return path.endswith("_test.go")

    def faulty_manifests(self, sources: Sources) -> dict[str, str]:
        from orchestrator.languages.go.names.packages import Packages

        return dict.fromkeys(Packages(sources).unnamed(), "names no module, so imports of its packages are missed")

    def is_hook(self, name: str) -> bool:
        return name in FOUND_AT_RUN_TIME

    def is_duck_typed(self, name: str) -> bool:
        return name in FOUND_AT_RUN_TIME or name in IN_COMMON_INTERFACES

    # Imported on use, so that a repository without such files never loads the grammar.
    def extract(self, path: str, data: bytes) -> Facts:
        from orchestrator.languages.go.names.declarations import read

        return read(data).facts()

    def resolver(self, sources: Sources) -> Resolver:
        from orchestrator.languages.go.names.resolver import GoResolver

        return GoResolver(sources)


LANGUAGE = Go()
