"""Java's rules for looking up a name."""

from orchestrator.index.language import Sources
from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import ANY, FIELD, METHOD, TYPE, Step
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, one_of, outside, substituted
from orchestrator.index.resolution.surfaces import WILDCARD, Entry, qualified
from orchestrator.languages.java.names import jdk, steps
from orchestrator.languages.java.names.inference import Inference, common
from orchestrator.languages.java.names.overloads import Overloads, merged
from orchestrator.languages.java.names.packages import Packages

OBJECT = outside("Object")
_CAPTURED = "captured variable"
_WITHOUT_OTHER_MEMBERS = frozenset({"Object", "Enum", "Serializable", "Cloneable", "Comparable", "Runnable"})


class JavaEvaluator(Evaluator):
    language = "java"

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.packages = Packages(self.surfaces, self.memo)
        self.overloads = Overloads(self)
        self.inference = Inference(self.overloads)

    def module(self, importer: str, name: str) -> Meaning:
        """A package is located at its user, whose own module is searched first."""
        return Meaning("module", Location(importer), name=name)

    def in_module(self, module: Meaning, step: Step) -> Meaning:
        (lookup, name, _), path, package = step, module.location.path, module.name
        if lookup not in (TYPE, ANY):
            return UNKNOWN
        if found := package and self.packages.visible(path, package, name):
            return one_of(found)
        if package and name[:1].isupper():
            return self.packages.absent(path, package, name)
        return self.module(path, qualified(package, name))

    def in_scope(self, scope: Location, step: Step) -> Meaning:
        path, (lookup, name, arguments) = scope.path, step
        classes = self._enclosing_classes(scope)
        if lookup == FIELD and arguments:  # A captured variable, which a field of the local class would hide.
            hiding = self._declared_members(path, classes[0], step) if classes else []
            return hiding[0] if hiding else outside(_CAPTURED, self.type_at(path, arguments[0]))
        for sort in (FIELD, TYPE) if lookup == ANY else (lookup,):
            narrowed = (sort, name, arguments)
            for holder in classes:
                if self._declared_members(path, holder, narrowed):
                    return self.member(path, holder, narrowed)
            if found := self.memo.recall(self._in_file, narrowed, path, None):
                return found
        if lookup == ANY and classes and self._declared_members(path, classes[0], (METHOD, name, ())):
            return self.member(path, classes[0], step)  # As in Javadoc's `#name`.
        if lookup in (TYPE, ANY) and (name in jdk.ROOT_PACKAGES or self.packages.files(name)):
            return self.module(path, name)
        wildcards = [self.meaning(path, entry.gives) for entry in self.surfaces.entries(path, WILDCARD)]
        libraries = [it for it in wildcards if it.state == "outside" or (it.name and not self.packages.files(it.name))]
        guesses = [self.member(path, holder, step) for holder in classes]
        if lookup == TYPE or (lookup == ANY and name[:1].isupper() and not name.isupper()):
            is_inherited = any(each.state != "missing" for each in guesses)
            if libraries or is_inherited or name.endswith(("Exception", "Error")):
                return outside(name)
            return self.packages.absent(path, self.packages.package_of(path), name)
        guesses += [self.member(path, holder, step) for holder in libraries if holder.state == "outside"]
        return next((each for each in guesses if each.state != "missing"), guesses[0] if guesses else UNKNOWN)

    def member(self, path: str, holder: Meaning, step: Step) -> Meaning:
        lookup, name, arguments = step
        if holder.state not in ("definition", "outside", "variable"):
            return UNKNOWN
        if name == steps.CONSTRUCTOR:
            implicit = Entry("method", chains.variable(chains.SELF))
            made = holder._replace(arguments=(UNKNOWN,) * max(1, len(holder.entry.variables)))
            default = Meaning("outside", entry=implicit, name=name, bindings=((chains.SELF, made),))
            return self._choose(path, self.own_members(holder, step), step, is_complete=True) or default
        for sort in (FIELD, TYPE, METHOD) if lookup == ANY else (lookup,):
            found = self._declared_members(path, holder, (sort, name, arguments))
            if found and sort != METHOD:
                return found[0]
            if found and (chosen := self._choose(path, found, step, is_complete=not self._open_ancestors(holder))):
                return chosen
        return self._undeclared_member(holder, step)

    def type_of(self, meaning: Meaning) -> Meaning:
        return meaning.argument(0) if meaning.name == _CAPTURED else super().type_of(meaning)

    def own_members(self, holder: Meaning, step: Step) -> list[Meaning]:
        if holder.state != "outside":
            return super().own_members(holder, step)
        return jdk.LIBRARY.overloads(holder, step[1]) if step[0] == METHOD else []

    def member_names(self, holder: Meaning) -> list[str]:
        return [*jdk.LIBRARY.type(holder.name).methods] if holder.state == "outside" else super().member_names(holder)

    def lineage(self, heir: Meaning) -> list[Meaning]:
        return self.memo.recall(self._lineage, heir, "", [heir, UNKNOWN])

    def bases(self, heir: Meaning) -> list[Meaning]:
        if heir.state == "variable":
            return [substituted(bound, {heir.name: heir}) for bound in heir.arguments]
        return jdk.LIBRARY.bases(heir) if heir.state == "outside" else super().bases(heir)

    def special_step(self, path: str, meaning: Meaning, step: Step) -> Meaning:
        operation, name, arguments = step
        if operation == steps.INVOKE:
            return self.inference.result(path, meaning, arguments)
        if operation == steps.PARAMETER:
            return self.inference.parameter(path, meaning, int(name), *arguments)
        held = self.type_of(meaning)
        if operation == steps.FUNCTIONAL:
            return self.overloads.functional_method(held)
        if operation == steps.ELEMENT:
            iterable = held if held.name == steps.ARRAY else self.inference.as_ancestor(held, outside("Iterable"))
            return held if held == outside() else iterable.argument(0)
        if operation == steps.EITHER:
            return common([held, *(self.type_at(path, each) for each in arguments)])
        if operation == steps.CASES:
            is_constant = held.name in (*jdk.BOXES, *jdk.UNBOXED, "String")
            return self.meaning(path, arguments[0]) if is_constant else held if held.short_name else UNKNOWN
        if operation == steps.SUPER:
            is_class = held.state == "definition" and "interface" not in held.entry.modifiers
            return self.written_in(held, held.entry.gives) if is_class else held
        return UNKNOWN

    def _lineage(self, heir: Meaning, _: str) -> list[Meaning]:
        return [each for each in super().lineage(heir) if each != OBJECT] + [OBJECT]

    def _enclosing_classes(self, scope: Location) -> list[Meaning]:
        classes, name = [], scope.symbol or ""
        while name:
            classes += [it for it in self.definitions(Location(scope.path, name)) if it.entry.kind == "class"]
            name = name.rpartition(".")[0]
        return classes

    def _in_file(self, step: Step, path: str) -> Meaning | None:
        """What the file's imports and its package give, in the order in which they hide each other."""
        lookup, name, _ = step
        if found := self._imported_by(steps.import_key(name), path, step):
            return found
        if lookup == TYPE and (neighbours := self.packages.visible(path, self.packages.package_of(path), name)):
            return one_of(neighbours)
        if found := self._imported_by(WILDCARD, path, step):
            return found
        return outside(name) if lookup == TYPE and jdk.is_in_java_lang(name) else None

    def _imported_by(self, key: str, path: str, step: Step) -> Meaning | None:
        lookup, name, _ = step
        found, undeclared = [], []
        for entry in self.surfaces.entries(path, key):
            is_static = "static" in entry.modifiers
            for holder in self.meaning(path, entry.gives).candidates if is_static or lookup == TYPE else ():
                if holder.state == "module" and key == WILDCARD:
                    found += self.packages.visible(path, holder.name, name)
                elif members := self._declared_members(path, holder, step):
                    found += members if lookup == METHOD else members[:1]
                elif key != WILDCARD and not self._declared_members(path, holder, (ANY, name, ())):
                    undeclared.append(self.step(path, holder, step))
        if lookup == METHOD:
            found = [it for it in found if "static" in it.entry.modifiers or it.state == "outside"]
            chosen = self._choose(path, found, step, is_complete=not undeclared)
        else:
            chosen = one_of(found) if found else None
        return chosen or next(iter(undeclared), None)

    def _declared_members(self, path: str, holder: Meaning, step: Step) -> list[Meaning]:
        """Its own and the inherited ones that the file may use. One that overrides another comes before it."""
        own = [it for it in self.own_members(holder, step) if it.location.path == path or not _is_private(it)]
        if own and step[0] != METHOD:
            return own
        inherited = [(each, self.own_members(each, step)) for each in self.lineage(holder) if each != holder]
        inherited = [(each, members) for each, members in inherited if members]
        if len(inherited) > 1:
            inherited.sort(key=lambda it: ("interface" in it[0].entry.modifiers, -len(self.lineage(it[0]))))
        found = own + [it for _, members in inherited for it in members if not _is_private(it)]
        return [it._replace(bindings=(*it.bindings, (chains.SELF, holder))) if it.name else it for it in found]

    def _choose(self, path: str, methods: list[Meaning], step: Step, *, is_complete: bool) -> Meaning | None:
        """If no other method can be meant, a call with the wrong arguments still means one of these."""
        if len(methods) < 2 and (is_complete or not methods):
            return methods[0] if methods else None
        arguments = [self.type_at(path, each) for each in step[2][1:]] if step[2] else None
        own = self.overloads.matches([it for it in methods if it.state == "definition"], arguments)
        libraries = self.overloads.matches([it for it in methods if it.state == "outside"], arguments)
        if any(it.is_sure or "Override" in it.method.entry.modifiers for it in own):
            libraries = []
        chosen = [it.method for it in own + libraries]
        if not chosen and is_complete:
            chosen = [it for it in methods if it.identity == methods[0].identity]
        return merged(chosen) if chosen else None

    def _open_ancestors(self, holder: Meaning) -> list[Meaning]:
        """Those that may have members which are not known."""
        return [
            each
            for each in self.lineage(holder)
            if steps.GENERATED in each.entry.modifiers
            or (each.state != "definition" and each.name not in _WITHOUT_OTHER_MEMBERS)
        ]

    def _undeclared_member(self, holder: Meaning, step: Step) -> Meaning:
        lookup, name, _ = step
        others = self._open_ancestors(holder)
        if holder.state == "definition" and not others and "enum" not in holder.entry.modifiers:
            return Meaning("missing", Location(holder.location.path, qualified(holder.location.symbol, name)))
        if any(each.state != "outside" for each in others):
            return UNKNOWN
        if lookup == TYPE or (lookup == ANY and name[:1].isupper() and not name.isupper()):
            return outside(name)
        if holder.name == steps.ARRAY:
            return outside("int")
        arguments = [argument for each in others for argument in each.arguments]
        if lookup == METHOD:
            return outside(name, *arguments)
        return UNKNOWN if arguments else outside()


def _is_private(member: Meaning) -> bool:
    return "private" in member.entry.modifiers
