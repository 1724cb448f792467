"""Follows a chain through imports, members, calls and type arguments to what it means."""

from abc import abstractmethod
from collections.abc import Iterator

from orchestrator.index.language import Sources
from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain, Step
from orchestrator.index.resolution.following import Follower
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, inferred, one_of, substituted
from orchestrator.index.resolution.surfaces import ALIAS, EXTENSIONS, Entry, Surfaces, qualified

_MAX_ALIASES = 12
_MAX_ANCESTORS = 100
_ACCEPTED_KINDS = {
    chains.TYPE: ("class",),
    chains.VALUE: ("function", "method", "property", "variable", "attribute"),
    chains.FIELD: ("property", "variable", "attribute"),
    chains.METHOD: ("function", "method"),
}


class Evaluator(Follower[Chain, Step, Meaning]):
    """A pack supplies the abstract methods, and overrides those of the other public ones where its language differs."""

    language: str
    has_extensions = False
    """Whether a type may get members in another file."""

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.surfaces = Surfaces(sources, self.language, self.memo)

    @abstractmethod
    def module(self, importer: str, name: str) -> Meaning: ...

    @abstractmethod
    def in_scope(self, scope: Location, step: Step) -> Meaning:
        """A name that is not local, as seen from a file, or from one of its types."""

    @abstractmethod
    def in_module(self, module: Meaning, step: Step) -> Meaning: ...

    @abstractmethod
    def special_step(self, path: str, meaning: Meaning, step: Step) -> Meaning: ...

    def meaning(self, path: str, chain: Chain) -> Meaning:
        return self.memo.recall(self._evaluate, chain, path, UNKNOWN)

    def type_at(self, path: str, chain: Chain) -> Meaning:
        return self.type_of(self.meaning(path, chain))

    def split(self, chain: Chain) -> tuple[Chain, Step]:
        return chain[:-1], chain[-1]

    def start(self, path: str, root: Step) -> Meaning:
        operation, name, arguments = root
        if operation == chains.MODULE:
            return self.module(path, name)
        if operation in (chains.SCOPE, chains.OWN):
            return Meaning("scope" if operation == chains.SCOPE else "own", Location(path, name or None))
        if operation in (chains.OUTSIDE, chains.VARIABLE):
            types = tuple(self.type_at(path, each) for each in arguments)
            return Meaning("outside" if operation == chains.OUTSIDE else "variable", name=name, arguments=types)
        return UNKNOWN

    def step(self, path: str, meaning: Meaning, step: Step) -> Meaning:
        operation, name, arguments = step
        if meaning.state == "ambiguous":
            return one_of(self.step(path, candidate, step) for candidate in meaning.candidates)
        if meaning.state in ("unknown", "missing"):
            return UNKNOWN
        if operation in chains.LOOKUPS:
            return self._look_up(path, meaning, step)
        if operation == chains.CALL:
            return self.result(meaning, [self.type_at(path, each) for each in arguments])
        if operation == chains.APPLY:
            return meaning._replace(arguments=tuple(self.type_at(path, each) for each in arguments))
        if operation == chains.ARGUMENT:
            generic = self.type_of(meaning)
            return generic.argument(int(name)) if generic.state in ("outside", "definition") else UNKNOWN
        return self.special_step(path, meaning, step)

    def accepts(self, step: Step, entry: Entry) -> bool:
        """Whether the lookup may find this declaration."""
        return step[0] == chains.ANY or entry.kind in _ACCEPTED_KINDS[step[0]]

    def definitions(self, location: Location) -> list[Meaning]:
        """All that are declared there, without imports."""
        entries = self.surfaces.entries(location.path, location.symbol or "")
        return [Meaning("definition", location, entry) for entry in entries if entry.kind != "import"]

    def declared(self, holder: Location, step: Step) -> list[Meaning]:
        """What the file declares under the step's name, in a type or at its top level. Imports are followed."""
        location = Location(holder.path, qualified(holder.symbol, step[1]))
        found = []
        for entry in self.surfaces.entries(holder.path, location.symbol or ""):
            if entry.kind == "import":
                found += [each.passing(location) for each in self.meaning(holder.path, entry.gives).candidates]
            elif self.accepts(step, entry):
                found.append(Meaning("definition", location, entry))
        return found

    def type_of(self, meaning: Meaning) -> Meaning:
        """Where the members of a variable, or of an alias, are found. Anything else is its own type."""
        for _ in range(_MAX_ALIASES):
            if meaning.state == "ambiguous":
                return one_of(map(self.type_of, meaning.candidates))
            is_value = meaning.entry.kind in _ACCEPTED_KINDS[chains.FIELD]
            if meaning.state != "definition" or not (is_value or ALIAS in meaning.entry.modifiers):
                return meaning
            meaning = self.written_in(meaning, meaning.entry.gives)
        return UNKNOWN

    def written_in(self, definition: Meaning, chain: Chain) -> Meaning:
        """A chain of a definition's entry, with the type arguments that the definition has here."""
        return substituted(self.meaning(definition.location.path, chain), definition.type_arguments)

    def result(self, callee: Meaning, arguments: list[Meaning]) -> Meaning:
        """Calling a type constructs it, or converts to it."""
        callee = self.type_of(callee)
        if callee.state == "outside":
            return callee.argument(0) if callee.name == chains.FUNCTION else UNKNOWN
        if callee.state != "definition":
            return UNKNOWN
        if callee.entry.kind == "class":
            return callee
        path, bindings = callee.location.path, dict.fromkeys(callee.entry.variables, UNKNOWN)
        for parameter, argument in zip(callee.entry.parameters if bindings else (), arguments, strict=False):
            bindings |= inferred(self.type_at(path, parameter), argument)
        return substituted(self.type_at(path, callee.entry.gives), bindings | callee.type_arguments)

    def member(self, path: str, holder: Meaning, step: Step) -> Meaning:
        """That of the nearest ancestor which has one. By default, it is the same for every file that asks."""
        return self.memo.recall(self._member, (holder._replace(through=()), step), "", UNKNOWN)

    def outside_member(self, holder: Meaning, step: Step) -> Meaning:
        """What a library gives back may be the repository's own, so by default its type is not known."""
        return UNKNOWN

    def own_members(self, holder: Meaning, step: Step) -> list[Meaning]:
        """Those that a type and its extensions declare, and that the lookup accepts."""
        return [
            member._replace(bindings=tuple(bindings.items()))
            for location, bindings in self.parts(holder).items()
            for member in self.declared(location, step)
        ]

    def member_names(self, holder: Meaning) -> list[str]:
        """Without the inherited ones."""
        return [name for part in self.parts(holder) for name in self.surfaces.names(part.path, part.symbol or "")]

    def members(self, holder: Meaning, lookup: str) -> list[Meaning]:
        """Without the inherited ones."""
        return [each for name in self.member_names(holder) for each in self.own_members(holder, (lookup, name, ()))]

    def lineage(self, heir: Meaning) -> list[Meaning]:
        """A type and then its ancestors, nearest first. Some may be outside, or unknown."""
        return self.memo.recall(self._ancestry, heir, "", [heir])

    def bases(self, heir: Meaning) -> list[Meaning]:
        if heir.state == "variable":
            return [*heir.arguments]
        bases = [self.written_in(heir, base) for base in heir.entry.bases]
        for extension in self.extensions(heir):
            bases += [self.written_in(extension, base) for base in extension.entry.bases]
        return [candidate for base in bases for candidate in self.type_of(base).candidates]

    def parts(self, holder: Meaning) -> dict[Location, dict[str, Meaning]]:
        """The places that declare its members, each with what the type parameters stand for there."""
        parts = {holder.location: holder.type_arguments} if holder.state == "definition" else {}
        for extension in self.extensions(holder):
            parts.setdefault(extension.location, {}).update(extension.bindings)
        return parts

    def extensions(self, holder: Meaning) -> Iterator[Meaning]:
        """Each is located at the holder of its members."""
        if self.has_extensions and holder.state in ("definition", "outside"):
            none: list[tuple[Meaning, Meaning]] = []
            for extension, extended in self.memo.recall(self._extensions, holder.identity, holder.short_name, none):
                yield extension._replace(bindings=tuple(inferred(extended, holder).items()))

    def _evaluate(self, chain: Chain, path: str) -> Meaning:
        if len(chain) == 1:
            return self.start(path, chain[0])
        # `recall` has looked for the whole chain, and will keep it.
        return self.step(path, self.follow_with(self.memo.table(self._evaluate, path), path, chain[:-1]), chain[-1])

    def _member(self, asked: tuple[Meaning, Step], _: str) -> Meaning:
        holder, step = asked
        lineage = self.lineage(holder)
        for ancestor in lineage:
            if found := self.own_members(ancestor, step):
                bound = (each._replace(bindings=(*each.bindings, (chains.SELF, holder))) for each in found)
                return one_of(bound)
        library_type = next((ancestor for ancestor in lineage if ancestor.state == "outside"), None)
        is_all_known = all(ancestor.state != "unknown" for ancestor in lineage)
        return self.outside_member(library_type, step) if library_type and is_all_known else UNKNOWN

    def _ancestry(self, heir: Meaning, _: str) -> list[Meaning]:
        found, seen = [heir], {heir.identity}
        for ancestor in found:
            for base in self.bases(ancestor):
                if base.identity not in seen and len(found) < _MAX_ANCESTORS:
                    seen.add(base.identity)
                    found.append(base)
        return found

    def _look_up(self, path: str, meaning: Meaning, step: Step) -> Meaning:
        if meaning.state == "scope":
            return self.in_scope(meaning.location, step)
        if meaning.state == "own":
            location = Location(path, qualified(meaning.location.symbol, step[1]))
            kinds = _ACCEPTED_KINDS.get(step[0], ())
            return one_of(each for each in self.definitions(location) if each.entry.kind in kinds)
        return one_of(
            self.in_module(holder, step) if holder.state == "module" else self.member(path, holder, step)
            for holder in self.type_of(meaning).candidates
        )

    def _extensions(self, identity: object, name: str) -> list[tuple[Meaning, Meaning]]:
        """Each with the type that it extends, as written there."""
        found = []
        for path, symbol in self.surfaces.defining(name):
            for entry in self.surfaces.entries(path, symbol) if symbol == qualified(EXTENSIONS, name) else ():
                extension = Meaning("definition", Location(path, entry.holder), entry)
                types = self.type_at(path, entry.gives).candidates
                found += [(extension, extended) for extended in types if extended.identity == identity]
        return found
