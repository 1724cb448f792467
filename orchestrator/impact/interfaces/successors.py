"""What became of each file and definition between two snapshots."""

import posixpath
from functools import cache, cached_property
from pathlib import PurePosixPath

from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.similarity import body, pair_up, tokens
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Symbol

_LFS_POINTER = b"version https://git-lfs"


class Successors:
    def __init__(self, before: Codebase, after: Codebase, policy: BreakPolicy = DEFAULT_POLICY) -> None:
        self.before, self.after = Surface(before, policy), Surface(after, policy)
        self.added = sorted(after.files.keys() - before.files.keys())
        self.deleted = sorted(before.files.keys() - after.files.keys())
        unequal = (path for path, file in before.files.items() if after.files.get(path, file).digest != file.digest)
        self.edited = sorted(path for path in unequal if _differs(before, after, path))
        for codebase in (before, after):
            codebase.prefetch(self.edited)
        self._renames_in = cache(self._find_renames)

    def is_edited(self, path: str) -> bool:
        now = self.file(path)
        return not now or self.before.codebase.files[path].digest != self.after.codebase.files[now].digest

    def same_module(self, path: str) -> str | None:
        """The file that the same import reaches now: `cart.py` may have become `cart/__init__.py`."""
        if path in self.after.codebase.files:
            return path
        if compatibility_of(path).packages_are_modules:
            return self._in_same_package(path)
        paths = self.after.codebase.module_paths(self.before.codebase.module_name(path))
        return next((found for found in paths if found not in self.before.codebase.files), None)

    def _in_same_package(self, path: str) -> str | None:
        """The file that it was renamed to, or else any."""
        renamed = self._renamed_files.get(path)
        if renamed and self.after.package_of(renamed) == self.before.package_of(path):
            return renamed
        file, folder = self.before.codebase.files[path], posixpath.dirname(path)
        beside = (other for other in self.after.codebase.files.values() if posixpath.dirname(other.path) == folder)
        return next((it.path for it in beside if (it.language, it.is_test) == (file.language, file.is_test)), None)

    def file(self, path: str) -> str | None:
        return self.same_module(path) or self._renamed_files.get(path)

    def keeps(self, old: Symbol) -> bool:
        """Whether its name still works in its module or class, wherever those went."""
        if not (holder := self.before.holder(old)):
            path = self.file(old.path)
            return path is not None and self.after.binds(path, old.name)
        now = self.symbol(holder)
        return now is not None and self.has_member(now, old.short_name)

    def has_member(self, holder: Symbol, name: str) -> bool:
        if name in self.after.members(holder):
            return True
        lineage = self.after.lineage(holder)
        return any(self.after.source(each.path).serves_lazily(name, each) for each in lineage)

    def symbol(self, old: Symbol) -> Symbol | None:
        """The definition that its name means now, or else the one that it was renamed or moved to."""
        if holder := self.before.holder(old):
            now = self.symbol(holder)
            same = self.after.unaliased(self.after.members(now).get(old.short_name)) if now else None
        else:
            path = self.file(old.path)
            same = self.after.symbol(path, old.name) if path and self.after.binds(path, old.name) else None
        return same or self._renames_in(old.path, old.parent).get(old) or (None if holder else self._moved(old))

    def _find_renames(self, path: str, parent: str | None) -> dict[Symbol, Symbol]:
        if holder := self.before.holder_named(path, parent):
            now = self.symbol(holder)
            old, new = self.before.members(holder), self.after.members(now) if now else {}
        else:
            path_now = self.file(path)
            old, new = self.before.top_level(path), self.after.top_level(path_now) if path_now else {}
        is_special = compatibility_of(path).is_special
        gone = [it for name, it in old.items() if name not in new and (it.path, it.parent) == (path, parent)]
        gone = [symbol for symbol in gone if not is_special(symbol.short_name) and not self._is_moved(symbol)]
        fresh = [symbol for name, symbol in new.items() if name not in old and not is_special(name)]
        pairs: dict[Symbol, Symbol] = {}
        for family in ("class", "function", "variable"):
            pairs |= self._pair_up(*([it for it in side if _family(it) == family] for side in (gone, fresh)))
        return pairs

    def _is_moved(self, old: Symbol) -> bool:
        return not old.parent and self._moved(old) is not None

    def _moved(self, old: Symbol) -> Symbol | None:
        """A similar definition of the same name that is new in another file."""
        same_name = [symbol for symbol in self._new_by_name.get(old.name, ()) if symbol.kind == old.kind]
        return self._pair_up([old], same_name).get(old)

    def _pair_up(self, gone: list[Symbol], fresh: list[Symbol]) -> dict[Symbol, Symbol]:
        if not (gone and fresh):
            return {}
        masked = self._changed_names | {symbol.short_name for symbol in gone + fresh}
        old = {symbol: _outline(self.before, symbol, masked) for symbol in gone}
        return pair_up(old, {symbol: _outline(self.after, symbol, masked) for symbol in fresh})

    @cached_property
    def _new_by_name(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for path in self.added + self.edited:
            known = self.before.top_level(path) if path in self.before.codebase.files else {}
            for name, symbol in self.after.top_level(path).items():
                if name not in known:
                    found.setdefault(name, []).append(symbol)
        return found

    @cached_property
    def _changed_names(self) -> set[str]:
        old = {it.name for path in self.deleted + self.edited for it in self.before.codebase.definitions(path)}
        new = {it.name for path in self.added + self.edited for it in self.after.codebase.definitions(path)}
        return {name.rpartition(".")[2] for name in old ^ new}

    @cached_property
    def _renamed_files(self) -> dict[str, str]:
        gone = [path for path in self.deleted if self.before.codebase.files[path].language]
        gone = [path for path in gone if compatibility_of(path).packages_are_modules or not self.same_module(path)]
        fresh = [path for path in self.added if self.after.codebase.files[path].language] if gone else []
        old = {path: tokens("\n".join(self.before.source(path).lines)) for path in gone}
        new = {path: tokens("\n".join(self.after.source(path).lines)) for path in fresh}
        pairs = pair_up({path: text for path, text in old.items() if text}, new)
        # A package's own file is often empty, so it follows its modules.
        for was, now in list(pairs.items()):
            name = conventions_of(was).package_file
            for old_folder, new_folder in zip(PurePosixPath(was).parents, PurePosixPath(now).parents, strict=False):
                old_package, new_package = str(old_folder / name), str(new_folder / name)
                if old_package in old and new_package in new:
                    pairs.setdefault(old_package, new_package)
        return pairs


def _family(symbol: Symbol) -> str:
    return {"method": "function", "property": "function", "attribute": "variable"}.get(symbol.kind, symbol.kind)


def _outline(surface: Surface, symbol: Symbol, masked: set[str]) -> tuple[str, ...]:
    lines = surface.source(symbol.path).lines[symbol.line - 1 : symbol.end_line]
    return (str(len(symbol.parameters)), *body(tokens("\n".join(lines), masked)))


def _differs(before: Codebase, after: Codebase, path: str) -> bool:
    """Git may store a file with other line ends than a checkout has, or as a pointer to large-file storage."""
    digests = (before.files[path].digest, after.files[path].digest)
    if digests[0] == digests[1] or not all(digests):
        return digests[0] != digests[1]
    old, new = (codebase.read(path).replace(b"\r\n", b"\n") for codebase in (before, after))
    return old != new and not (old.startswith(_LFS_POINTER) and not new.startswith(_LFS_POINTER))
