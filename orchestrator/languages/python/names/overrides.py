"""Which of Python's definitions override others: members, fixtures of a conftest, and stubs."""

from collections.abc import Iterator, Sequence

from orchestrator.graph.interface import Definition
from orchestrator.index.resolution.inheritance import Inheritance
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.modules import base_of
from orchestrator.languages.python.names.surfaces import Key

_NOT_OVERRIDDEN = frozenset({"__init__", "__new__", "__slots__", "__doc__"})


class PythonOverrides(Inheritance[Key]):
    joined_members_call = True

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._classes = evaluator, evaluator.classes

    def definitions(self, path: str, outline: Sequence[Definition]) -> Iterator[Key]:
        """Few members override anything, and sets find them quickest."""
        names = [name for name, _, _ in outline] if path.endswith((".pyi", "conftest.py")) else []
        for key in [name for name, kind, _ in outline if kind == "class"]:
            lineage = self._classes.lineage(path, key)
            own, *inherited = lineage.classes.values()
            self._evaluator.memo.note_names(own)
            names += sorted(f"{key}.{name}" for members in inherited for name in own & members)
            if lineage.joins_bases:
                names.append(key)
        return ((path, name) for name in dict.fromkeys(names))

    def location(self, definition: Key) -> Key:
        return definition

    def overridden(self, member: Key, holder: Key | None = None) -> list[Key]:
        key, _, name = member[1].rpartition(".")
        if not key or not _can_override(name):
            return []
        lineage = self._classes.lineage(*(holder or (member[0], key)))
        return [other for other in self._classes.definers(lineage, name, inherited=True) if other != member]

    def inherited(self, holder: Key) -> Iterator[Key]:
        """Of each name that several ancestors have and the class has not, the member that wins."""
        if self._evaluator.surfaces.kind(*holder) != "class":
            return
        lineage = self._classes.lineage(*holder)
        seen: set[str] = set()
        repeated: set[str] = set()
        for path, key in [*lineage.classes][1:] if lineage.joins_bases else ():
            names = self._evaluator.surfaces.note(path, chains.NAMES + key)
            repeated |= seen.intersection(names)
            seen.update(names)
        for name in sorted(repeated - lineage.classes[holder]):
            yield self._classes.definers(lineage, name)[0]

    def alternatives(self, definition: Key) -> list[Key]:
        path, name = definition
        if path.endswith(".pyi"):
            base = base_of(path)
            self._evaluator.memo.note_name(base.rpartition("/")[2])
            source = self._evaluator.modules.files.get(base, path)
            return [(source, name)] if source != path else []
        is_fixture = path.endswith("conftest.py") and self._evaluator.surfaces.kind(path, name) in (
            "fixture",
            "function",
        )
        hidden = self._evaluator.fixtures.visible(path, name)[1:2] if is_fixture else []
        return [(file, symbol or "") for fixture in hidden for file, symbol in fixture.named]


def _can_override(name: str) -> bool:
    """A name like `__secret` is mangled, and so belongs to its class alone."""
    return not name.startswith("__") or (name.endswith("__") and name not in _NOT_OVERRIDDEN)
