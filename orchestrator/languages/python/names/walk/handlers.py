"""The handlers for all of Python."""

from orchestrator.languages.python.names.walk.assignments import ASSIGNMENTS
from orchestrator.languages.python.names.walk.calls import KNOWN_CALLS
from orchestrator.languages.python.names.walk.definitions import DEFINITIONS
from orchestrator.languages.python.names.walk.expressions import EXPRESSIONS
from orchestrator.languages.python.names.walk.imports import IMPORTS
from orchestrator.languages.python.names.walk.statements import STATEMENTS
from orchestrator.languages.python.names.walk.walker import Handlers

HANDLERS = Handlers(STATEMENTS | IMPORTS | ASSIGNMENTS | DEFINITIONS, EXPRESSIONS, KNOWN_CALLS)
