"""One Python file's content as facts."""

from collections import defaultdict
from collections.abc import Iterator

from orchestrator.graph.interface import join_places
from orchestrator.index.facts import Facts
from orchestrator.index.records import LinkKind, Symbol
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import Binding, Scope, Speller
from orchestrator.languages.python.names.surfaces import Entry, Kind, Surface
from orchestrator.languages.python.names.walk.handlers import HANDLERS
from orchestrator.languages.python.names.walk.walker import Handlers, Reference, Walker
from orchestrator.languages.python.syntax import parse, split_lines


class ParsedModule:
    """A file that has been parsed and walked."""

    def __init__(self, text: str, walker: type[Walker] = Walker, handlers: Handlers = HANDLERS) -> None:
        self.tree, self.problem = parse(text)
        self.lines = split_lines(text)
        self.walker = walker(self.lines, handlers)
        self.walker.run(self.tree.body)
        self.speller = Speller()

    def references(self) -> Iterator[tuple[str, Reference]]:
        """Each reference that may lead to a definition, with its chain spelled out."""
        starts: dict[tuple[Scope, str], tuple[str, bool]] = {}
        for reference in self.walker.references:
            (scope, name, steps, line), kind, _, _, _, _ = reference
            if scope:
                if not (start := starts.get((scope, name))):
                    start = self.speller.start(scope, name, line)
                    if scope.kind == "function":  # Elsewhere, the line matters.
                        starts[scope, name] = start
                name, is_named = start
                if not steps and not is_named:
                    # A local is no definition, but calling it may construct a class.
                    if kind != "call" or name[0] in (chains.BUILTIN, chains.UNKNOWN):
                        continue
                    steps = f" {chains.VALUE}"
            if name[0] == chains.UNKNOWN:  # Then only the last step says anything.
                name, steps = chains.UNKNOWN, steps[steps.rfind(" ") :]
            yield name + steps, reference

    def facts(self) -> Facts:
        places: dict[tuple[str, LinkKind], list[str | int]] = defaultdict(list)
        for chain, (_, kind, owner, line, _, _) in self.references():
            if kind != "definition":
                places[chain, kind] += owner, line
        references = [(chain, kind, join_places(found)) for (chain, kind), found in places.items()]
        return Facts(self._symbols(), self.surface(), references, self.problem)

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

    def surface(self) -> Surface:
        module = self.walker.scope
        notes = {**self.walker.notes, chains.STARS: module.stars}
        pending = self.speller.needed
        for scope in (module, *self.walker.classes):
            notes[chains.NAMES + scope.name] = sorted({*scope.bindings, *notes.get(chains.NAMES + scope.name, ())})
            pending.update({id(binding): binding for binding in scope.bindings.values()})
        pending.update({id(binding): binding for _, binding in self.walker.symbols})
        entries: dict[str, Entry] = {}
        done, spell = set(), self.speller.spell
        while pending:
            identity, binding = pending.popitem()
            if identity not in done:
                done.add(identity)
                _, values, imports = entries.setdefault(binding.key, (_kind(binding), [], []))
                for chain in binding.values:
                    values.append(spell(chain))
                for chain in binding.imports:
                    imports.append(spell(chain))
        return {**notes, **entries}


def _kind(binding: Binding) -> Kind:
    """An import with a fallback such as `yaml = None` is still an import."""
    return "import" if binding.imports and binding.kind in ("variable", "local") else binding.kind
