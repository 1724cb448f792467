"""One Python file's content as facts."""

from collections import defaultdict
from collections.abc import Iterator

from orchestrator.index.facts import Facts
from orchestrator.index.records import LinkKind, Symbol
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import Binding, Speller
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
        start = self.speller.start
        for reference in self.walker.references:
            scope, name, steps, line = reference[0]
            if scope:
                name, is_named = scope.starts.get(name) or start(scope, name, line)
                if not steps and not is_named:
                    # A local is no definition, but calling it may construct a class.
                    if reference[1] != "call" or name[0] in (chains.BUILTIN, chains.UNKNOWN):
                        continue
                    steps = f" {chains.VALUE}"
            if name[0] == chains.UNKNOWN:  # Then only the last step says anything.
                name, steps = chains.UNKNOWN, steps[steps.rfind(" ") :]
            yield name + steps, reference

    def facts(self) -> Facts:
        places: dict[tuple[str, LinkKind], list[str]] = defaultdict(list)
        for chain, (_, kind, owner, line, _, _) in self.references():
            if kind != "definition":
                places[chain, kind].append(f"{owner}\t{line}\t")  # A `place`, without the call.
        references = [(chain, kind, "".join(found)) for (chain, kind), found in places.items()]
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
            pending |= dict.fromkeys(scope.bindings.values())
        pending |= dict.fromkeys([binding for _, binding in self.walker.symbols])
        entries: dict[str, Entry] = {}
        done, spell = set(), self.speller.spell
        while pending:
            binding, _ = pending.popitem()
            if binding not in done:
                done.add(binding)
                _, values, imports = entries.setdefault(binding.key, (_kind(binding), [], []))
                for chain in binding.values:
                    values.append(spell(chain))
                for chain in binding.imports:
                    imports.append(spell(chain))
        return {**notes, **entries}


def _kind(binding: Binding) -> Kind:
    """An import with a fallback such as `yaml = None` is still an import."""
    return "import" if binding.imports and binding.kind in ("variable", "local") else binding.kind
