"""How TypeScript and JavaScript look names up: in modules and their exports, and in unions and collections."""

from orchestrator.index.language import Sources
from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain, Step
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, function, one_of, outside, substituted
from orchestrator.index.resolution.surfaces import WILDCARD, Entry, qualified
from orchestrator.index.traversal import reachable
from orchestrator.languages.typescript.constants import CONSTRUCTOR
from orchestrator.languages.typescript.names import built_ins, steps
from orchestrator.languages.typescript.names.modules import Modules

_OUTSIDE = outside()


class ScriptEvaluator(Evaluator):
    language = "typescript"

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.modules = Modules(sources, self.memo)

    def meaning(self, path: str, chain: Chain) -> Meaning:
        return self._as_value(self._follow(path, chain))

    def module(self, importer: str, name: str) -> Meaning:
        path = self.modules.find(importer, name) if name else importer
        return Meaning("module", Location(path)) if path and self.sources.files[path].language else _OUTSIDE

    def in_scope(self, scope: Location, step: Step) -> Meaning:
        return next(iter(self.declared(scope, step)), None) or outside(step[1])

    def in_module(self, module: Meaning, step: Step) -> Meaning:
        return self.memo.recall(self._export, step, module.location.path, UNKNOWN)

    def declared(self, holder: Location, step: Step) -> list[Meaning]:
        """Of a type and a value with one name, the one that the step asks for."""
        location = Location(holder.path, qualified(holder.symbol, step[1]))
        entries = self.surfaces.entries(holder.path, location.symbol or "")
        if not entries:
            return []
        entry = next((each for each in entries if (each.kind == "class") == (step[0] == chains.TYPE)), entries[0])
        if entry.kind == "import":
            return [self._target(holder.path, entry, step[0])]
        return [Meaning("definition", location, entry)]

    def step(self, path: str, meaning: Meaning, step: Step) -> Meaning:
        if step[0] not in chains.LOOKUPS:
            return super().step(path, self._as_value(meaning), step)
        if meaning.state == "scope":
            return self.in_scope(meaning.location, step)
        if meaning.state == "outside" and not meaning.arguments:
            return _OUTSIDE
        found = super().step(path, meaning, step)
        # A variable of a library's type may hold an object of this repository.
        return UNKNOWN if found == _OUTSIDE and meaning.state == "definition" else found

    def special_step(self, path: str, meaning: Meaning, step: Step) -> Meaning:
        operation, name, _ = step
        if operation == steps.EVERY_EXPORT:
            return self.every_export(meaning.location.path) if meaning.state == "module" else UNKNOWN
        if operation == steps.KEY:
            return self.step(path, meaning, (chains.VALUE, name, ()))
        value = self.type_of(meaning)
        if operation == steps.PARAMETER:
            return self._parameter(value, int(name))
        if operation == steps.THIS:
            return value.argument(-1).argument(0) if value.argument(-1).name == steps.THIS else UNKNOWN
        if operation == steps.NEW:
            is_class = value.state == "definition" and value.entry.kind == "class" and not value.entry.modifiers
            return value if is_class or (value.state == "outside" and value.arguments) else UNKNOWN
        if operation == steps.AWAIT:
            return self._awaited(value)
        if value.name in (built_ins.ITERABLES if operation == steps.ELEMENT else built_ins.ARRAYS):
            return value.argument(0)
        return value.argument(1) if value.name == "Record" and operation == steps.INDEX else UNKNOWN

    def type_of(self, meaning: Meaning) -> Meaning:
        found = super().type_of(meaning)
        return found.argument(0) if found.state == "outside" and found.name in built_ins.SAME_MEMBERS else found

    def result(self, callee: Meaning, arguments: list[Meaning]) -> Meaning:
        """What a value of a callable interface gives is not known."""
        callee = self.type_of(callee)
        return UNKNOWN if callee.entry.kind == "class" else super().result(callee, arguments)

    def bases(self, heir: Meaning) -> list[Meaning]:
        return [*heir.arguments] if heir.name == steps.INTERSECTION else super().bases(heir)

    def outside_member(self, holder: Meaning, step: Step) -> Meaning:
        if not holder.arguments:
            return _OUTSIDE
        if holder.name in built_ins.LIBRARY.types:
            return built_ins.LIBRARY.method(holder.name, step[1], holder) or function()
        if holder.name != steps.UNION:
            return UNKNOWN
        # The code has narrowed the union to those of its parts that have the member.
        parts = [each for each in _options(holder) if each.name != chains.FUNCTION or step[1] in built_ins.OF_FUNCTIONS]
        if any(part.state not in ("definition", "outside") for part in parts):
            return UNKNOWN
        members = [self.member("", part, step) for part in parts]
        own = [member for member in members if member.state in ("definition", "ambiguous")]
        is_sure = step[1] not in built_ins.MEMBERS or all(part.state == "definition" for part in parts)
        return one_of(own) if is_sure else UNKNOWN

    def constructor(self, holder: Meaning) -> Meaning:
        is_class = holder.state == "definition" and holder.entry.kind == "class"
        found = self.member("", holder, (chains.VALUE, CONSTRUCTOR, ())) if is_class else UNKNOWN
        return found if found.state == "definition" else UNKNOWN

    def exports(self, path: str) -> dict[str, Meaning]:
        names = [
            "default" if name == steps.WHOLE else name
            for module in self.star_closure(path)
            for name in self.surfaces.names(module, steps.EXPORTS)
            if name != WILDCARD and (name != "default" or module == path)
        ]
        found = {name: self.meaning(path, chains.extended(steps.OWN_MODULE, chains.ANY, name)) for name in names}
        return {name: meaning for name, meaning in found.items() if meaning.state != "missing"}

    def every_export(self, path: str) -> Meaning:
        exported = (meaning._replace(through=()) for meaning in self.exports(path).values())
        return Meaning("ambiguous", arguments=tuple(each for each in exported if each.state == "definition"))

    def star_closure(self, path: str) -> list[str]:
        """The file, and those whose exports it passes on whole."""
        return self.memo.recall(self._star_closure, "", path, [path])

    def _star_closure(self, _: str, path: str) -> list[str]:
        def passed_on(barrel: str) -> list[str]:
            entries = self.surfaces.entries(barrel, qualified(steps.EXPORTS, WILDCARD))
            meanings = [self._target(barrel, entry, chains.ANY) for entry in entries]
            return [meaning.location.path for meaning in meanings if meaning.state == "module"]

        return reachable(path, passed_on)

    def _export(self, step: Step, path: str) -> Meaning:
        lookup, name, _ = step
        if found := self._own_export(path, name, lookup):
            return found
        for module in self.star_closure(path)[1:] if name != "default" else ():
            if found := self._own_export(module, name, lookup):
                return found.passing(Location(path, name))
        whole = self._own_export(path, steps.WHOLE, lookup)
        if name == "default" and self.surfaces.entries(path, steps.COMMONJS):
            return whole or Meaning("module", Location(path))
        return self.step(path, whole, step) if whole else Meaning("missing", Location(path, name))

    def _own_export(self, path: str, name: str, lookup: str) -> Meaning | None:
        for entry in self.surfaces.entries(path, qualified(steps.EXPORTS, name)):
            return self._target(path, entry, lookup).passing(Location(path, name))
        return None

    def _target(self, path: str, alias: Entry, lookup: str) -> Meaning:
        return self._follow(path, chains.narrowed(alias.gives, lookup))

    def _follow(self, path: str, chain: Chain) -> Meaning:
        """Most chains are unknown, or one imported name, and need not be remembered for each file."""
        if steps.is_unknown(chain):
            return UNKNOWN
        if chain[1:] and steps.is_import(chain):
            module = self.module(path, chain[0][1])
            return self.in_module(module, chain[1]) if module.state == "module" else module
        return super().meaning(path, chain)

    def _as_value(self, meaning: Meaning) -> Meaning:
        """A module that exports one thing as a whole stands for that thing."""
        if meaning.state != "module":
            return meaning
        return self._own_export(meaning.location.path, steps.WHOLE, chains.ANY) or meaning

    def _parameter(self, callee: Meaning, position: int) -> Meaning:
        if callee.name == steps.UNION:
            functions = [part for part in callee.arguments if part.name == chains.FUNCTION]
            return functions[0].argument(position + 1) if len(functions) == 1 else UNKNOWN
        if callee.name == chains.FUNCTION:
            return callee.argument(position + 1)
        called = self.constructor(callee) if callee.entry.kind == "class" else callee
        written = called.entry.parameters[position : position + 1]
        if not written:
            return UNKNOWN
        # The other arguments decide what its own type parameters stand for, and they are not followed.
        return substituted(self.written_in(called, written[0]), dict.fromkeys(callee.entry.variables, UNKNOWN))

    def _awaited(self, value: Meaning) -> Meaning:
        if value.name == steps.UNION:
            return value._replace(arguments=tuple(map(self._awaited, value.arguments)))
        return value.argument(0) if value.name in built_ins.PROMISES else value


def _options(meaning: Meaning) -> list[Meaning]:
    """Of a union, which may hold others."""
    return [each for part in meaning.arguments for each in _options(part)] if meaning.name == steps.UNION else [meaning]
