"""Rust's rules for finding a member, and for the types of expressions."""

from orchestrator.index.language import Sources
from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain, Step
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, function, one_of, outside
from orchestrator.index.resolution.surfaces import Entry
from orchestrator.languages.rust import standard
from orchestrator.languages.rust.names import library, steps
from orchestrator.languages.rust.names.associated import AssociatedTypes, detail, differ
from orchestrator.languages.rust.names.inference import Inference
from orchestrator.languages.rust.names.library import LIBRARY, kind_of
from orchestrator.languages.rust.names.modules import Modules


class RustEvaluator(Evaluator):
    language = "rust"
    has_extensions = True

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.modules = Modules(self)
        self.associated = AssociatedTypes(self)
        self.inference = Inference(self.associated)

    def module(self, importer: str, name: str) -> Meaning:
        return self.modules.declared_as(importer, name)

    def in_scope(self, scope: Location, step: Step) -> Meaning:
        return self.modules.in_scope(scope, step)

    def in_module(self, module: Meaning, step: Step) -> Meaning:
        return self.modules.in_module(module, step)

    def accepts(self, step: Step, entry: Entry) -> bool:
        lookup, modifiers = step[0], entry.modifiers
        if steps.MACRO in modifiers:
            return lookup in (chains.METHOD, chains.ANY)
        if steps.VARIANT in modifiers or steps.CONSTRUCTOR in modifiers:
            return lookup in (chains.TYPE, chains.VALUE, chains.ANY)
        if lookup == chains.METHOD:
            return entry.kind == "method" and "static" not in modifiers
        if entry.kind == "attribute" or lookup == chains.FIELD:
            return entry.kind == "attribute" and lookup in (chains.FIELD, chains.ANY)
        return super().accepts(step, entry)

    def step(self, path: str, meaning: Meaning, step: Step) -> Meaning:
        if step[0] == chains.APPLY and kind_of(meaning) == chains.FUNCTION:
            given = self.type_at(path, step[2][0])
            is_unlisted = meaning.argument(0).name == steps.FOREIGN
            return function() if is_unlisted else self.inference.substituted(meaning, {library.T.name: given})
        if step[0] == chains.ARGUMENT and meaning.name == steps.FOREIGN:
            return meaning
        return super().step(path, meaning, step)

    def special_step(self, path: str, meaning: Meaning, step: Step) -> Meaning:
        operation, name, written = step
        arguments = [self.type_at(path, each) for each in written]
        if operation == steps.MATCH:
            return self._fields_of(meaning, arguments[0])
        if operation == steps.PARAMETER:
            expected = self.inference.signature(meaning, arguments).argument(int(name) - len(arguments))
            return next((it for it in self.lineage(expected) if kind_of(it) == chains.FUNCTION), UNKNOWN)
        value = self.type_of(meaning)
        if operation == steps.IMPLEMENTED_BY:
            own = arguments[0]
            return own if own.state == "definition" else Meaning("variable", name=own.name, arguments=(value, own))
        if operation == steps.ELEMENT:
            return self.associated.element(value)
        if operation == steps.INDEX:
            return self.associated.indexed(value, arguments[-1] if arguments else UNKNOWN)
        if kind_of(value) in ("Box", "pointer"):
            return value.argument(0)
        # References are not tracked, so `*` may undo one of those as well as call `deref`.
        return value if self.associated.type(value, "Target").state == "unknown" else UNKNOWN

    def type_at(self, path: str, chain: Chain) -> Meaning:
        return self.memo.recall(self._type_at, chain, path, UNKNOWN)

    def type_of(self, meaning: Meaning) -> Meaning:
        modifiers = meaning.entry.modifiers
        if steps.MODULE in modifiers:
            return Meaning("module", meaning.location)
        if steps.ASSOCIATED in modifiers:
            owner = dict(meaning.bindings).get(chains.SELF, UNKNOWN)
            return self.associated.type(owner, meaning.short_name)
        if kind_of(meaning) == steps.EITHER:
            return max(meaning.arguments, key=detail)
        return super().type_of(meaning)

    def written_in(self, definition: Meaning, chain: Chain) -> Meaning:
        bindings = dict.fromkeys(definition.entry.variables, UNKNOWN) | definition.type_arguments
        return self.inference.substituted(self.type_at(definition.location.path, chain), bindings)

    def result(self, callee: Meaning, arguments: list[Meaning]) -> Meaning:
        result = self.inference.signature(callee, arguments).argument(0)
        return UNKNOWN if result.name == steps.FOREIGN and not all(map(_is_foreign, arguments)) else result

    def member(self, path: str, holder: Meaning, step: Step) -> Meaning:
        """As the compiler probes: a type's own members, then its traits', then those of what it dereferences to."""
        if holder.state not in ("definition", "outside", "variable"):
            return UNKNOWN
        lookup, name, _ = step
        for receiver in self.associated.receivers(holder) if lookup in (chains.FIELD, chains.METHOD) else [holder]:
            lineage = self.lineage(receiver)
            for ancestor in lineage:
                if found := self._members_for(receiver, ancestor, step):
                    # A library's type may have a method of its own by that name, which would come first.
                    is_hidden = ancestor.state == "outside" and name in standard.COMMON_MEMBERS
                    return UNKNOWN if is_hidden else one_of(found)
            if lookup == chains.METHOD and (listed := self._listed_method(receiver, lineage, name)):
                return listed
        if lookup == chains.TYPE and holder.state != "outside" and any(map(kind_of, lineage)):
            return outside(steps.EITHER, self.associated.type(holder, name))  # It is declared in a library's trait.
        if receiver.state == "outside":
            return self.outside_member(receiver, step)
        if receiver.state == "variable" and lookup == chains.METHOD and lineage[1:] and all(map(kind_of, lineage[1:])):
            return UNKNOWN if self.may_extend_libraries(name) else function()
        return (lookup == chains.VALUE and library.constructor(holder, name)) or UNKNOWN

    def outside_member(self, holder: Meaning, step: Step) -> Meaning:
        lookup, name, _ = step
        if holder.name == steps.TUPLE and name.isdigit():
            return holder.argument(int(name))
        if lookup in (chains.FIELD, chains.METHOD):
            may_dereference = not library.is_listed(kind_of(holder))
            if may_dereference and any(each.state != "outside" for each in holder.arguments):
                return UNKNOWN
            if lookup == chains.METHOD and self.may_extend_libraries(name):
                return UNKNOWN
            gives = outside(steps.FOREIGN) if _is_foreign(holder) else UNKNOWN
            return function(gives) if lookup == chains.METHOD else outside(steps.EITHER, gives)
        if lookup != chains.VALUE or not holder.name[:1].isupper() or name[:1].isupper():
            return outside(name)
        if holder.name in standard.TRAITS:
            return UNKNOWN  # Such as `Default::default`, which may lead to any implementation.
        return library.constructor(holder, name) or (UNKNOWN if self.may_extend_libraries(name) else function())

    def _type_at(self, chain: Chain, path: str) -> Meaning:
        return self.type_of(self.meaning(path, chain))

    def _members_for(self, receiver: Meaning, ancestor: Meaning, step: Step) -> list[Meaning]:
        """Without those of an `impl` for another type of the same name, or for other type arguments."""
        found = []
        for member in self.own_members(ancestor, step):
            bindings = ancestor.type_arguments
            if steps.IN_IMPL in member.entry.modifiers:
                owner = self.type_at(member.location.path, member.entry.parameters[0])
                # The name of an associated type means the trait's declaration.
                if member.entry.kind == "class" or differ(owner, ancestor):
                    continue
                bindings = self.inference.inferred(owner, ancestor)
            own = UNKNOWN if "interface" in receiver.entry.modifiers else receiver
            found.append(member._replace(bindings=(*bindings.items(), (chains.SELF, own))))
        # Only a link in the documentation can name a field in a path, and there a method comes first.
        found = [member for member in found if member.entry.kind != "attribute"] or found
        return [member for member in found if not member.entry.bases] or found

    def _listed_method(self, receiver: Meaning, lineage: list[Meaning], name: str) -> Meaning | None:
        for kind in (*map(kind_of, lineage), ""):
            kind = "Iterator" if kind == "Peekable" else kind
            if name in LIBRARY.type(kind).methods:
                holder = outside(kind, self.associated.element(receiver)) if kind == "Iterator" else receiver
                return LIBRARY.method(kind, name, holder)
        return None

    def may_extend_libraries(self, method: str) -> bool:
        """Whether a trait has it that is implemented for other types than the repository's."""
        holders = [(path, (symbol or "").rpartition(".")[0]) for path, symbol in self.surfaces.defining(method)]
        traits = {
            holder.rpartition(".")[2]
            for path, holder in holders
            if any("interface" in entry.modifiers for entry in self.surfaces.entries(path, holder))
        }
        return any(
            self.type_at(path, entry.gives).state != "definition"
            for trait in sorted(traits)
            for path, _ in self.surfaces.defining(trait)
            for entry in self.surfaces.entries(path, f"{steps.IMPLEMENTORS}.{trait}")
        )

    def _fields_of(self, name: Meaning, value: Meaning) -> Meaning:
        if name.state == "outside":
            return library.fields_of(name.name, value)
        holder = self.type_of(name)
        arguments = value.arguments if holder.identity == value.identity else holder.arguments
        if steps.VARIANT in name.entry.modifiers:
            return Meaning("definition", name.location, Entry("class", variables=name.entry.variables), "", arguments)
        return holder._replace(arguments=arguments)


def _is_foreign(meaning: Meaning) -> bool:
    """Whether it surely holds none of the repository's types."""
    is_open = not meaning.arguments and library.is_generic(kind_of(meaning))
    return meaning.state == "outside" and not is_open and all(map(_is_foreign, meaning.arguments))
