"""The names of Go in one snapshot."""

from collections.abc import Sequence

from orchestrator.index.language import Sources, any_global, any_member
from orchestrator.index.records import LinkKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.record import FileRecord
from orchestrator.index.resolution.referents import Referent
from orchestrator.index.resolution.typed import TypedLinker, TypedResolver
from orchestrator.languages.go.names import steps
from orchestrator.languages.go.names.evaluator import GoEvaluator
from orchestrator.languages.go.names.interfaces import Interfaces


class GoResolver(TypedResolver):
    evaluator: GoEvaluator

    def __init__(self, sources: Sources) -> None:
        evaluator = GoEvaluator(sources)
        super().__init__(evaluator, Interfaces(evaluator))

    def read(self, path: str, data: bytes) -> FileRecord:
        from orchestrator.languages.go.names.declarations import read

        return read(data)

    def layout(self) -> str:
        return repr(self.evaluator.packages.roots)

    def module_name(self, path: str) -> str:
        """The import path of its package, which its neighbours share."""
        return self.evaluator.packages.import_path(path) or path

    def module_paths(self, name: str) -> list[str]:
        """By a package's import path, or by the end of that."""
        packages = self.evaluator.packages
        folders = [it for it, files in packages.files.items() if f"/{self.module_name(files[0])}".endswith(f"/{name}")]
        return [path for folder in folders for path in self.evaluator.package_files(folder)]

    def loaded_files(self, module: Meaning) -> Sequence[str]:
        return self.evaluator.package_files(module.name) if module.state == "module" else ()

    def link_use(
        self, linker: TypedLinker, chain: Chain, referent: Referent[Meaning], kind: LinkKind, places: str
    ) -> None:
        if referent.named and not referent.values:  # Any file of the package may be the one that has lost it.
            referent = Referent(loose=(any_global(chain[-1][1]),))
        super().link_use(linker, chain, referent, kind, places)

    def unresolved(self, chain: Chain) -> tuple[str, ...]:
        name, before = chain[-1][1], chain[-2][0]
        if before == chains.SCOPE:
            return (any_global(name),)
        return (any_member(name), any_global(name)) if before == steps.KEYS else (any_member(name),)
