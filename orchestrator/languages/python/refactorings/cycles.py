"""Finds the import cycles that a draft would add."""

from itertools import pairwise
from pathlib import PurePosixPath

from orchestrator.errors import ChangeError
from orchestrator.index.traversal import shortest_path
from orchestrator.languages.python.refactorings.file import PythonFileDraft


class ImportGraph:
    """The imports that run at import time once the draft is applied. Files go by the paths that they have now."""

    def __init__(self, draft: PythonFileDraft) -> None:
        self._draft = draft
        self._added: dict[str, set[str]] = {}
        self._causes: dict[tuple[str, str], list[str]] = {}

    def add(self, path: str, target: str, cause: str) -> None:
        self._added.setdefault(path, set()).add(target)
        self._causes.setdefault((path, target), []).append(cause)

    def refuse_new_cycle(self, what: str) -> None:
        moves = self._draft.moves
        importers = {each.path for each in self._draft.codebase.importers(*moves)} if moves else set()
        for start in sorted({*self._added, *moves, *importers}):
            for end in sorted(self._after(start) - self._before(start)):
                if way := self.chain(end, start):
                    cycle = " -> ".join(moves.get(path, path) for path in [start, *way])
                    causes = "; ".join(self._cause(*step) for step in pairwise([start, *way]))
                    raise ChangeError(f"{what} would make an import cycle: {cycle} ({causes})")

    def _cause(self, path: str, target: str) -> str:
        if causes := self._causes.get((path, target)):
            return ", ".join(dict.fromkeys(causes))
        lines = [line for imported, line in self._eager(path) if imported == target]
        return f"{path}:{min(lines)} imports {target}" if lines else f"{path} enters the package of {target}"

    def chain(self, start: str, end: str) -> list[str]:
        """A shortest chain of imports from one file to the other; empty if there is none."""
        return shortest_path(start, end, lambda path: sorted(self._after(path)))

    def _before(self, path: str) -> set[str]:
        return self._with_packages(path, {target for target, _ in self._eager(path)}, {})

    def _after(self, path: str) -> set[str]:
        moves = self._draft.moves
        kept = {to for to, line in self._eager(path) if moves or not self._draft.file(path).loses_import(line)}
        return self._with_packages(path, kept | self._added.get(path, set()), moves)

    def _eager(self, path: str) -> list[tuple[str, int]]:
        imports = self._draft.codebase.imports(path)
        return [(each.target, each.line) for each in imports if each.kind == "eager" and each.certainty == "certain"]

    def _with_packages(self, path: str, targets: set[str], moves: dict[str, str]) -> set[str]:
        """An import also runs the `__init__.py` of each package that it enters from outside."""
        own = set(PurePosixPath(moves.get(path, path)).parents)
        entered = {folder for target in targets for folder in PurePosixPath(moves.get(target, target)).parents} - own
        origins = {new: old for old, new in moves.items()}
        packages = {origins.get(init, init) for init in (f"{folder}/__init__.py" for folder in entered)}
        return (targets | (packages & self._draft.codebase.files.keys())) - {path}
