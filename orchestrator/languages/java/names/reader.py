"""Reads one file into a record."""

import tree_sitter_java

from orchestrator.index.resolution.syntax import Syntax
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.java.names.declarations import Declarations
from orchestrator.languages.java.names.expressions import Expressions
from orchestrator.languages.java.names.imports import Imports
from orchestrator.languages.java.names.record import JavaRecord
from orchestrator.languages.java.names.statements import Statements
from orchestrator.languages.java.names.types import Types


def read(data: bytes) -> JavaRecord:
    walker = Walker(Syntax(data, tree_sitter_java.language()))
    record = walker.record = JavaRecord(walker.syntax)
    types = Types(walker, record)
    expressions = Expressions(walker, record, types)
    Imports(types)
    Statements(walker, types, expressions)
    Declarations(walker, record, types, expressions)
    walker.walk_file()
    return record
