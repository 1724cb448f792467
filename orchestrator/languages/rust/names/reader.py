"""Reads one file into a record."""

from orchestrator.index.resolution.record import FileRecord
from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.syntax import Syntax
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.rust.names.expressions import Expressions
from orchestrator.languages.rust.names.fragments import GRAMMAR
from orchestrator.languages.rust.names.impls import Impls
from orchestrator.languages.rust.names.items import Items
from orchestrator.languages.rust.names.lists import Lists
from orchestrator.languages.rust.names.patterns import Patterns
from orchestrator.languages.rust.names.types import Types


def read(data: bytes, *, is_markdown: bool = False) -> FileRecord:
    """Of a page that a crate includes as documentation, only the examples are read."""
    walker = Walker(Syntax(data, GRAMMAR))
    types = Types(walker)
    patterns, lists = Patterns(types), Lists(types)
    Expressions(types, patterns)
    Items(lists, patterns)
    impls = Impls(lists)
    if is_markdown:
        lists.documentation.read_examples(walker.syntax.source)
    else:
        lists.read(walker.syntax.root, Context(Scope()))
        impls.extend_aliased()
    return walker.record
