"""What breaks the users of a Java package."""

import re
from collections.abc import Iterator

from orchestrator.impact.interfaces.compiled import CompiledCompatibility, arguments_of, declaration_of
from orchestrator.impact.interfaces.signatures import NEW_BESIDE_OLD, ApiFault
from orchestrator.impact.interfaces.spelling import Type, code_of, is_same, spelled, split_list
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index.projects import manifest_text, nearest_project
from orchestrator.index.records import Symbol
from orchestrator.languages.java.folders import is_in_test_folder
from orchestrator.languages.java.names.steps import CONSTRUCTOR

_MODULE_FILE = "module-info.java"
_OF_EVERY_OBJECT = ("equals", "hashCode", "toString", "finalize")
_UNCHECKED = re.compile(
    r"\w*Error|(?:Runtime|Illegal(?:Argument|State)|NullPointer|UnsupportedOperation|\w*IndexOutOfBounds|Arithmetic"
    r"|ClassCast|NumberFormat|NoSuchElement|ConcurrentModification|UncheckedIO|Security|DateTime\w*)Exception"
)


class JavaCompatibility(CompiledCompatibility):
    packages_are_modules = True
    inherits_overloads = True
    empty_bases = ("Object",)
    import_statement = r"(?m)^import\s.*"

    def is_public_file(self, surface: Surface, path: str) -> bool:
        package, read = surface.package_of(path), surface.codebase.read
        folder = nearest_project(read, path, _MODULE_FILE)
        if folder is None:
            return "internal" not in package.split(".") and not is_in_test_folder(path)
        return package in re.findall(r"\bexports ([\w.]+) ?;", code_of(manifest_text(read, folder, _MODULE_FILE)))

    def is_private(self, surface: Surface, member: Symbol) -> bool:
        """A public class offers what it inherits from one that is not."""
        return all({"public", "protected"}.isdisjoint(each.decorators) for each in self.overloads(surface, member))

    def is_special(self, name: str) -> bool:
        return name == CONSTRUCTOR

    def is_still_supplied(self, successors: Successors, member: Symbol) -> bool:
        declared = self.overloads(successors.before, member)
        if member.short_name == CONSTRUCTOR:
            return not any(each.public and arguments_of(each) for each in declared)
        holder = successors.before.holder(member)
        now = successors.symbol(holder) if holder else None
        has_outside_base = now is not None and bool(successors.after.outside_bases(now))
        overrides = has_outside_base and all("Override" in each.decorators for each in declared)
        return overrides or member.short_name in _OF_EVERY_OBJECT

    def plain_type(self, written: str) -> str:
        return re.sub(r"@[\w.]+(?:\([^()]*\))? ?| extends Object\b", "", written)

    def still_accepts(self, old: Type, new: Type) -> bool:
        """A `List<T>` is a `List<? extends T>`."""
        return is_same(old, new) or spelled(old) == re.sub(r"\? (?:extends|super) ", "", spelled(new))

    def is_required(self, surface: Surface, member: Symbol) -> bool:
        return "abstract" in member.decorators and not re.search(r"\) ?default\b", declaration_of(surface, member))

    def is_sealed(self, surface: Surface, interface: Symbol) -> bool:
        constructors = _constructors(surface, interface)
        is_hidden = bool(constructors) and not any(each.public for each in constructors)
        return is_hidden or not {"sealed", "final", "enum", "record"}.isdisjoint(interface.decorators)

    def own_faults(self, successors: Successors, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
        before = successors.before
        gained = set(new.decorators) - set(old.decorators)
        if "protected" in gained and "public" in old.decorators:
            yield ApiFault("it becomes protected", "Keep it public, and deprecate it.")
        extended = old if old.kind == "class" else before.holder(old)
        is_extensible = extended is not None and not self.is_sealed(before, extended)
        is_overridable = is_extensible and (old.kind == "class" or "static" not in old.decorators)
        if is_overridable or old.kind == "attribute":
            yield from (ApiFault(f"it becomes {word}", NEW_BESIDE_OLD) for word in gained & {"final", "sealed"})
        if old.kind == "class":
            if "abstract" in gained and is_extensible and "interface" not in new.decorators:
                yield ApiFault("it becomes abstract", NEW_BESIDE_OLD)
            yield from _implicit_constructor_faults(successors, old, new)
        elif old.kind == "method":
            yield from _exception_faults(successors, old, new)


def _constructors(surface: Surface, holder: Symbol) -> list[Symbol]:
    return [each for each in surface.own_members(holder) if each.short_name == CONSTRUCTOR]


def _implicit_constructor_faults(successors: Successors, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
    """A class without a constructor has one that takes nothing, and a record one that takes its components."""
    before, after = successors.before, successors.after
    is_record, written = "record" in old.decorators, _constructors(after, new)
    if not {"interface", "enum"}.isdisjoint(old.decorators) or (_constructors(before, old) and not is_record):
        return
    count = len(_components(before, old))
    if any(len(arguments_of(each)) == count and (each.public or not new.public) for each in written):
        return
    if is_record and len(_components(after, new)) > count:
        yield ApiFault("its constructor takes more components", "Add a constructor that takes the old components.")
    elif written and not is_record:
        yield ApiFault("its default constructor is gone", "Add a public constructor without parameters.")


def _components(surface: Surface, holder: Symbol) -> list[Symbol]:
    members = surface.own_members(holder) if "record" in holder.decorators else []
    return [each for each in members if each.kind == "attribute" and "static" not in each.decorators]


def _exception_faults(successors: Successors, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
    declared = {name for it in _thrown(successors.before, old) for name in _successor_names(successors, old, it)}
    for name in _thrown(successors.after, new):
        lineage = _lineage(successors.after, new, name)
        is_covered = not declared.isdisjoint({*lineage, "Exception", "Throwable"})
        if not is_covered and not any(map(_UNCHECKED.fullmatch, lineage)):
            yield ApiFault(f"it throws the checked `{name}` now", f"Wrap `{name}` in an unchecked exception.")


def _thrown(surface: Surface, method: Symbol) -> list[str]:
    return split_list(declaration_of(surface, method).partition("throws ")[2])


def _successor_names(successors: Successors, method: Symbol, name: str) -> set[str]:
    meant = successors.before.symbol(method.path, name)
    successor = successors.symbol(meant) if meant else None
    return {name.rpartition(".")[2], *([successor.short_name] if successor else [])}


def _lineage(surface: Surface, method: Symbol, name: str) -> list[str]:
    meant = surface.symbol(method.path, name)
    if not meant:
        return [name.rpartition(".")[2]]
    return [each.short_name for each in surface.lineage(meant)] + surface.outside_bases(meant)


COMPATIBILITY = JavaCompatibility()
