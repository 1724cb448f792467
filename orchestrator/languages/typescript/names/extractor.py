"""Reads one TypeScript or JavaScript file into a record."""

from orchestrator.index.records import Symbol
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.surfaces import qualified
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.classes import Classes
from orchestrator.languages.typescript.names.expressions import Expressions
from orchestrator.languages.typescript.names.functions import Functions
from orchestrator.languages.typescript.names.linkage import Linkage
from orchestrator.languages.typescript.names.loading import Loading
from orchestrator.languages.typescript.names.types import Types
from orchestrator.languages.typescript.names.variables import Variables
from orchestrator.languages.typescript.names.walker import ScriptRecord, ScriptWalker
from orchestrator.languages.typescript.syntax import Syntax


def read_script(path: str, data: bytes) -> ScriptRecord:
    walker = ScriptWalker(Syntax(path, data))
    loading = Loading(walker)
    expressions = Expressions(walker, loading)
    types = Types(walker, expressions)
    variables = Variables(walker, expressions, loading)
    functions = Functions(walker, types, variables)
    Linkage(walker, expressions, loading, variables, Classes(walker, types, variables, functions))
    walker.walk_parts(walker.body.node, walker.body.context)
    functions.walk_bodies()
    # The parts and the walker refer to each other, and the index pauses the garbage collector.
    walker.visits.clear()
    record = walker.record
    settable = {symbol.name for symbol in record.symbols if "set" in symbol.decorators}
    record.symbols = [
        symbol._replace(kind="attribute" if symbol.name in settable else symbol.kind, public=_is_public(symbol, record))
        for symbol in record.symbols
    ]
    return record


def _is_public(symbol: Symbol, record: ScriptRecord) -> bool:
    top = symbol.name.partition(".")[0]
    exported = [entry.gives for entry in record.entries.get(qualified(steps.EXPORTS, top), ())]
    is_hidden = "private" in symbol.decorators or (symbol.parent and symbol.short_name.startswith("_"))
    return exported == [chains.extended(chains.scope(), chains.ANY, top)] and not is_hidden
