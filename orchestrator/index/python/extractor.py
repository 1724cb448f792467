"""One Python file's content as facts."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from orchestrator.index.facts import Facts
from orchestrator.index.python import chains
from orchestrator.index.python.definitions import ModuleWalker
from orchestrator.index.python.expressions import Reference
from orchestrator.index.python.scopes import Binding, Speller
from orchestrator.index.python.syntax import decode, parse, split_lines
from orchestrator.index.records import Symbol


class Reading:
    """A file that has been parsed and walked."""

    def __init__(self, data: bytes) -> None:
        text, _ = decode(data)
        tree, self.problem = parse(text)
        self.lines = split_lines(text)
        self.walker = ModuleWalker(self.lines)
        self.walker.run(tree.body)
        self._speller = Speller()

    def references(self) -> Iterator[tuple[str, Reference]]:
        """Each reference that may lead to a definition, with its chain spelled out."""
        spell = self._speller.spell
        for reference in self.walker.references:
            chain = reference[0]
            scope, name, steps, line = chain
            if scope and not steps:
                binding = scope.find(name, line)
                if not binding and not scope.module.stars:
                    continue
                if binding and binding.kind == "local" and not binding.imports:
                    # A local is no definition, but calling it may construct a class.
                    if reference[1] == "call":
                        yield f"{spell(chain)} {chains.VALUE}", reference
                    continue
            spelled = spell(chain)
            # Nothing that comes before the last step matters once a value is unknown.
            yield (
                (f"{chains.UNKNOWN} {spelled.rpartition(' ')[2]}" if spelled[0] == chains.UNKNOWN else spelled),
                reference,
            )

    def facts(self) -> Facts:
        places = defaultdict(list)
        for spelled, (_, kind, owner, node, _) in self.references():
            if kind != "definition":
                places[spelled].append((kind, owner, node.end_lineno if type(node) is ast.Attribute else node.lineno))
        return Facts(self._symbols(), self._surface(), places, self.problem)

    def _symbols(self) -> list[Symbol]:
        listed = self.walker.notes.get(chains.ALL)
        exported = set(listed) if listed is not None and chains.UNKNOWN not in listed else None
        symbols = []
        for symbol, binding in self.walker.symbols:
            if symbol.kind in ("variable", "attribute") and _kind(binding) not in ("variable", "attribute"):
                continue
            top, _, rest = symbol.name.partition(".")
            if exported is not None and (top not in exported or not rest):
                symbol = symbol._replace(public=top in exported)
            symbols.append(symbol)
        return symbols

    def _surface(self) -> dict[str, Any]:
        module = self.walker.scope
        surface: dict[str, Any] = {**self.walker.notes, chains.STARS: module.stars}
        pending = self._speller.needed
        for scope in (module, *self.walker.classes):
            surface[chains.NAMES + scope.name] = sorted({*scope.bindings, *surface.get(chains.NAMES + scope.name, ())})
            pending.update({id(binding): binding for binding in scope.bindings.values()})
        pending.update({id(binding): binding for _, binding in self.walker.symbols})
        done = set()
        while pending:
            identity, binding = pending.popitem()
            if identity not in done:
                done.add(identity)
                entry = surface.setdefault(binding.key, [_kind(binding), [], []])
                entry[1] = (
                    sorted({*entry[1], *self._spelled(binding)}) if entry[0] != "class" else self._spelled(binding)
                )
                entry[2] = sorted({*entry[2], *map(self._speller.spell, binding.imports)})
        return surface

    def _spelled(self, binding: Binding) -> list[str]:
        return [self._speller.spell(value) for value in binding.values]


def _kind(binding: Binding) -> str:
    """An import with a fallback such as `yaml = None` is still an import."""
    return "import" if binding.imports and binding.kind in ("variable", "local") else binding.kind
