"""Java's links, and the names of its files."""

import re
from collections.abc import Iterator

from orchestrator.index.language import Sources
from orchestrator.index.records import LinkKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.overrides import Overrides
from orchestrator.index.resolution.record import FileRecord
from orchestrator.index.resolution.referents import Referent
from orchestrator.index.resolution.surfaces import qualified
from orchestrator.index.resolution.typed import TypedLinker, TypedResolver
from orchestrator.languages.java.names import steps
from orchestrator.languages.java.names.evaluator import JavaEvaluator
from orchestrator.languages.java.names.reader import read


class JavaOverrides(Overrides):
    evaluator: JavaEvaluator

    def matches(self, member: Meaning, other: Meaning) -> bool:
        return super().matches(member, other) and self.evaluator.overloads.is_same_signature(member, other)

    def alternatives(self, definition: Meaning) -> list[Meaning]:
        """The same class in another source root of its module, such as that for a later version of Java."""
        packages, (path, name) = self.evaluator.packages, definition.location
        return [
            each._replace(location=each.location._replace(symbol=name))
            for each in packages.classes(packages.package_of(path), (name or "").partition(".")[0])
            if each.location.path != path and packages.module_of(each.location.path) == packages.module_of(path)
            if "<" not in (name or "") and self.evaluator.surfaces.entries(each.location.path, name or "")
        ]

    def implements_outside(self, member: Meaning) -> bool:
        modifiers, holder = member.entry.modifiers, self.holder_of(member.location)
        if member.entry.kind != "method" or "static" in modifiers:
            return False
        is_accessor = "record" in holder.entry.modifiers and not member.entry.parameters
        is_explained = bool(self.overridden(member)) or (
            is_accessor and self.evaluator.own_members(holder, (chains.FIELD, member.short_name, ()))
        )
        return ("Override" in modifiers and not is_explained) or self.is_in_library(holder, member)

    def is_in_library(self, holder: Meaning, member: Meaning) -> bool:
        """Whether the type inherits a method of the JDK that has this one's name and can take its arguments."""
        evaluator, step = self.evaluator, (chains.METHOD, member.short_name, ())
        libraries = [each for each in evaluator.lineage(holder) if each.state == "outside"]
        methods = [method for each in libraries for method in evaluator.own_members(each, step)]
        return bool(evaluator.overloads.matches(methods, evaluator.overloads.parameters(member)))


class JavaResolver(TypedResolver):
    evaluator: JavaEvaluator
    overrides: JavaOverrides

    def __init__(self, sources: Sources) -> None:
        evaluator = JavaEvaluator(sources)
        super().__init__(evaluator, JavaOverrides(evaluator))

    def read(self, path: str, data: bytes) -> FileRecord:
        return read(data)

    def layout(self) -> str:
        """Packages are declared in the files, so no build file matters."""
        return ""

    def module_name(self, path: str) -> str:
        folder, _, name = path.removesuffix(".java").rpartition("/")
        if path in self.sources.files:
            return qualified(self.evaluator.packages.package_of(path), name)
        return qualified(re.sub(r"^(?:.*/)?src(?:/\w+/java)?(?:/|$)", "", folder).replace("/", "."), name)

    def module_paths(self, name: str) -> list[str]:
        ending = f"/{name.rpartition('.')[2]}.java"
        return [path for path in self.sources.files if f"/{path}".endswith(ending) and self.module_name(path) == name]

    def readings(self, dotted: str, within: str | None) -> Iterator[Referent[Meaning]]:
        """A file is named like its class, so the name of a definition starts with that of a package."""
        names = dotted.split(".")
        for end in () if within else range(len(names), 0, -1):
            for path in self.module_paths(".".join(names[:end])):
                yield from super().readings(".".join(names[end - 1 :]), path)
        yield from super().readings(dotted, within)

    def link_use(
        self, linker: TypedLinker, chain: Chain, referent: Referent[Meaning], kind: LinkKind, places: str
    ) -> None:
        """What is missing may have been inherited, or imported with a wildcard."""
        super().link_use(linker, chain, referent, kind, places)
        if not referent.values:
            linker.add_use(self.unknown(chain), kind, places)

    def unresolved(self, chain: Chain) -> tuple[str, ...]:
        return () if chain[-1][1] == steps.CONSTRUCTOR else super().unresolved(chain)
