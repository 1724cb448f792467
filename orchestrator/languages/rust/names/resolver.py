"""The names of Rust in one snapshot."""

from orchestrator.index.language import Sources
from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.overrides import Overrides
from orchestrator.index.resolution.record import FileRecord
from orchestrator.index.resolution.surfaces import EXPORTED, WILDCARD, qualified
from orchestrator.index.resolution.typed import TypedResolver
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.evaluator import RustEvaluator


class Implementations(Overrides):
    """Only a member of `impl Trait for Type` implements another."""

    def supertypes(self, holder: Meaning, member: Meaning) -> list[Meaning]:
        traits = member.entry.bases if steps.IN_IMPL in member.entry.modifiers else ()
        return [each for trait in traits for each in self.evaluator.type_at(member.location.path, trait).candidates]

    def matches(self, member: Meaning, other: Meaning) -> bool:
        return member.entry.kind == other.entry.kind

    def joins_types(self, holder: Meaning) -> bool:
        return False

    def implements_outside(self, member: Meaning) -> bool:
        return any(trait.state == "outside" for trait in self.supertypes(member, member))


class RustResolver(TypedResolver):
    evaluator: RustEvaluator

    def __init__(self, sources: Sources) -> None:
        evaluator = RustEvaluator(sources)
        super().__init__(evaluator, Implementations(evaluator))
        self.modules = evaluator.modules

    def read(self, path: str, data: bytes) -> FileRecord:
        from orchestrator.languages.rust.names.reader import read

        return read(data)

    def layout(self) -> str:
        crates = self.modules.crates
        return repr((crates.packages, crates.files, crates.roots))

    def module_name(self, path: str) -> str:
        """Such as `shop.cart`, for `shop::cart`. A crate other than a library is named after its root."""
        crates, names, seen = self.modules.crates, [], {path}
        while (parents := crates.parents.get(path)) and parents[0].path not in seen:
            path, name = parents[0]
            names.append(name or "")
            seen.add(path)
        package = crates.package_of(path)
        return ".".join([package.name if path == package.library else path.removesuffix(".rs"), *reversed(names)])

    def module_paths(self, name: str) -> list[str]:
        dotted = name.replace("::", ".")
        return [path for path in self.modules.crates.roots if self.module_name(path) == dotted]

    def resolve(self, dotted: str, within: str | None) -> Location | None:
        return super().resolve(dotted.replace("::", "."), within)

    def exports(self, path: str) -> dict[str, Location | None]:
        exports: dict[str, Location | None] = {}
        surfaces, holders = self.evaluator.surfaces, [Location(path)]
        for holder in holders:
            for name in surfaces.names(holder.path, holder.symbol or ""):
                entries = surfaces.entries(holder.path, qualified(holder.symbol, name))
                if name not in (WILDCARD, "_") and any(
                    {"pub", "variant", "macro_export"} & {*it.modifiers} for it in entries
                ):
                    found = self.modules.in_module(Meaning("module", Location(path)), (chains.ANY, name, ()))
                    location = found.candidates[0].location
                    exports.setdefault(name, location if location.path else None)
            sources = [source for entry, source in self.modules.globbed(holder) if EXPORTED in entry.modifiers]
            holders += [
                source.location for source in sources if source.location.path and source.location not in holders
            ]
        return exports
