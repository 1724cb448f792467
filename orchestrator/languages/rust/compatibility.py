"""What breaks the users of a Rust crate."""

import posixpath
import re
from collections.abc import Iterator
from itertools import zip_longest

from orchestrator.impact.interfaces.compiled import CompiledCompatibility, declaration_of
from orchestrator.impact.interfaces.signatures import NEW_BESIDE_OLD, ApiFault
from orchestrator.impact.interfaces.spelling import Type, code_of, in_brackets, is_same, spelled, split_list
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index.projects import nearest_project
from orchestrator.index.records import Location, Symbol
from orchestrator.languages.rust.conventions import derived_traits
from orchestrator.languages.rust.runners import MANIFEST, manifest_of

# Each pattern for a parameter's type, with another type that takes all its arguments.
_WIDENINGS = {
    r"& mut (.*)": r"& \1",
    r"& String": "& str",
    r"& PathBuf": "& Path",
    r"(&(?: mut)?) Vec < (.*) >": r"\1 [ \2 ]",
}
_OPEN = "non_exhaustive"


class RustCompatibility(CompiledCompatibility):
    unshipped_folders = ("examples", "benches")
    import_statement = r"(?m)^use\s[^;]*;"

    def passes_on(self, surface: Surface, path: str, name: str) -> bool:
        return name in surface.exports(path) or ("." in name and surface.symbol(path, name) is not None)

    def is_public_file(self, surface: Surface, path: str) -> bool:
        """A library's root, or a module that public modules lead to from there."""
        found = [path]
        for file in found:
            if _is_library_root(surface, file):
                return True
            importers = {edge.path for edge in surface.codebase.importers(file)}.difference(found)
            found += [other for other in importers if Location(file) in surface.exports(other).values()]
        return False

    def is_incidental(self, symbol: Symbol) -> bool:
        return "doc(hidden)" in symbol.decorators

    def is_private(self, surface: Surface, member: Symbol) -> bool:
        return self.is_incidental(member) or super().is_private(surface, member)

    def has_members(self, symbol: Symbol) -> bool:
        """A variant may have fields."""
        return symbol.kind == "class" or (symbol.kind == "attribute" and not symbol.returns)

    def aliased_type(self, surface: Surface, symbol: Symbol) -> str | None:
        is_alias = "type" in symbol.decorators and not symbol.parent
        return symbol.returns if is_alias and f"{symbol.name}<" not in declaration_of(surface, symbol) else None

    def is_still_supplied(self, successors: Successors, member: Symbol) -> bool:
        """By a `use` in its inline module, a derived trait, or a trait's default."""
        holder, path = successors.before.holder(member), successors.file(member.path)
        now = successors.symbol(holder) if holder else None
        if now and "mod" in now.decorators:
            return successors.after.symbol(now.path, f"{now.name}.{member.short_name}") is not None
        traits = {_trait_of(successors.before, each) for each in self.overloads(successors.before, member)}
        if not (now and path) or None in traits:
            return False
        text = code_of("\n".join(successors.after.source(path).lines))
        implemented = re.findall(rf"(\w+) for (?:\w+::)*{now.short_name}\b", text)
        return traits <= {*implemented, *derived_traits(now)}

    def plain_type(self, written: str) -> str:
        without_lifetimes = re.sub(r"'(?!static\b)\w+ ?,? ?", "", written)
        return "" if written == "()" else without_lifetimes.replace("<>", "")

    def still_accepts(self, old: Type, new: Type) -> bool:
        was, now = spelled(old), spelled(new)
        wider = (found.expand(type_) for narrow, type_ in _WIDENINGS.items() if (found := re.fullmatch(narrow, was)))
        return is_same(old, new) or now in (*wider, f"impl Into < {was} >", f"impl AsRef < {was.removeprefix('& ')} >")

    def is_sealed(self, surface: Surface, interface: Symbol) -> bool:
        """By a supertrait that outsiders cannot name."""
        return any(not base.public or base.short_name == "Sealed" for base in surface.lineage(interface)[1:])

    def own_faults(self, successors: Successors, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
        if old.kind in ("function", "method"):
            yield from self._function_faults(successors, old, new)
        elif self.has_members(old) and not {"interface", "mod", "type"}.intersection(old.decorators):
            yield from _lost_derives(successors.after, old, new)
            yield from self._data_faults(successors, old, new)

    def _function_faults(self, successors: Successors, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
        before, after = successors.before, successors.after
        was, now = (declaration_of(*side).partition("fn ")[0].split() for side in ((before, old), (after, new)))
        if "unsafe" in now and "unsafe" not in was:
            yield ApiFault("it becomes unsafe", NEW_BESIDE_OLD)
        if "const" in was and "const" not in now:
            yield ApiFault("it is no longer const", NEW_BESIDE_OLD)
        took, takes = _receiver(old), _receiver(new)
        is_relaxed = takes == "&self" and took == "&mut self" and "abstract" not in old.decorators
        if took and takes and took != takes and not is_relaxed:
            yield ApiFault(f"it takes `{takes}` instead of `{took}`", NEW_BESIDE_OLD)
        trait, holder = _trait_of(before, old), after.holder(new)
        namesakes = {_trait_of(after, each) for each in self.overloads(after, new)}
        is_outside = trait is not None and not before.symbol(old.path, trait)
        if is_outside and holder and namesakes != {None} and trait not in namesakes | derived_traits(holder):
            yield ApiFault(f"`{trait}` is no longer implemented", f"Keep implementing `{trait}`.")

    def _data_faults(self, successors: Successors, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
        """Users build and match a struct, an enum or a variant whole, unless something forbids that."""
        before, after = successors.before, successors.after
        was, now = _named_fields(before, old), _named_fields(after, new)
        numbered, numbered_now = _numbered_fields(before, old), _numbered_fields(after, new)
        is_visible = [old.kind != "class" or field.startswith("pub ") for field in numbered]
        is_whole = _OPEN not in old.decorators and all(is_visible) and all(field.public for field in was)
        if is_whole and _OPEN in new.decorators:
            yield ApiFault("it becomes non-exhaustive", NEW_BESIDE_OLD)
        kept = {(successors.symbol(field) or field).short_name for field in was}
        added = [field.short_name for field in now if is_whole and field.short_name not in kept]
        what = "variant" if "enum" in new.decorators else "required field"
        for name in added:
            yield ApiFault(f"{what} `{name}` is added", f"Mark the type `#[{_OPEN}]` in a major release.")
        reader, reader_now = self.readers(successors, old, new)
        pairs = zip_longest(numbered, numbered_now, is_visible, fillvalue="")
        is_changed = not all(is_same(reader.read(one), reader_now.read(other)) for one, other, shown in pairs if shown)
        if is_changed or (is_whole and len(numbered) != len(numbered_now)):
            written, written_now = ", ".join(numbered), ", ".join(numbered_now)
            yield ApiFault(f"its fields change from `({written})` to `({written_now})`", NEW_BESIDE_OLD)


def _lost_derives(after: Surface, old: Symbol, new: Symbol) -> Iterator[ApiFault]:
    implemented = {_trait_of(after, member) for member in after.own_members(new)} | derived_traits(new)
    for trait in sorted(derived_traits(old) - implemented):
        # The `impl` of a marker trait has no members.
        if not any(re.search(rf"\b{trait} for {new.short_name}\b", line) for line in after.source(new.path).lines):
            yield ApiFault(f"`{trait}` is no longer implemented", f"Keep deriving `{trait}`.")


def _is_library_root(surface: Surface, path: str) -> bool:
    folder = nearest_project(surface.codebase.read, path, MANIFEST)
    if folder is None:
        return posixpath.basename(path) == "lib.rs"
    root = manifest_of(surface.codebase.read, folder).get("lib", {}).get("path", "src/lib.rs")
    return path == posixpath.normpath(posixpath.join(folder, str(root)))


def _receiver(function: Symbol) -> str | None:
    if function.kind != "method" or "static" in function.decorators:
        return None
    return re.sub(r"'\w+ |^mut ", "", function.parameters[0].annotation or "self")


def _trait_of(surface: Surface, member: Symbol) -> str | None:
    """The plain name of the trait in whose `impl` it stands."""
    if member.kind == "attribute" or not member.public or "pub" in member.decorators:
        return None
    lines = surface.source(member.path).lines[: member.line]
    starts = (at for at in reversed(range(len(lines))) if re.match(r"\s*(?:pub |unsafe )*(?:impl|trait)\b", lines[at]))
    header = code_of(" ".join(lines[next(starts, len(lines)) :])).partition("{")[0]
    found = re.search(r"(\w+)(?:<(?:[^<>]|<[^<>]*>)*>)? for ", header)
    return found[1] if found else None


def _named_fields(surface: Surface, holder: Symbol) -> list[Symbol]:
    """Or an enum's variants."""
    return [member for member in surface.own_members(holder) if member.kind == "attribute"]


def _numbered_fields(surface: Surface, holder: Symbol) -> list[str]:
    """Of a tuple struct or variant, as written."""
    text = code_of("\n".join(surface.source(holder.path).lines[holder.line - 1 : holder.end_line]))
    start = re.search(rf"\b{holder.short_name}(?:<[^(){{}}]*>)? ?(?=\()", text)
    if not start:
        return []
    if holder.kind == "class" and ("struct" not in holder.decorators or "{" in text[: start.end()]):
        return []  # The brackets are a member's.
    return split_list(re.sub(r"#\[[^\]]*\]", "", in_brackets(text[start.end() :])))


COMPATIBILITY = RustCompatibility()
