"""The names that a file imports from modules of the repository which do not export them."""

import re
from collections.abc import Iterator

from orchestrator.index.language import Sources
from orchestrator.index.records import Demand
from orchestrator.languages.typescript.language import COMPONENT_SUFFIXES
from orchestrator.languages.typescript.names.evaluator import Evaluator
from orchestrator.languages.typescript.names.extractor import ParsedScript
from orchestrator.languages.typescript.syntax import line_of

# CommonJS, declarations and what passes on a package have exports that cannot be listed.
_EXPORTS_UNSEEN = re.compile(rb"""\bexports\b|\bdeclare\b|export\s*=|export\s+(?:type\s+)?\*\s+from\s+["'][^.]""")


def find_demands(evaluator: Evaluator, sources: Sources, path: str) -> Iterator[Demand]:
    for token, chain in ParsedScript(path, sources.read(path)).tokens():
        is_listed = token.node.parent is not None and token.node.parent.type in ("import_specifier", "export_specifier")
        meaning = evaluator.meaning(path, chain) if is_listed else None
        if not meaning or meaning.state != "missing" or meaning.location.path.endswith((".d.ts", *COMPONENT_SUFFIXES)):
            continue
        modules = evaluator.star_closure(meaning.location.path)
        if not any(_EXPORTS_UNSEEN.search(sources.read(module)) for module in modules):
            yield Demand(line_of(token.node), token.context.owner or None, meaning.location, is_missing=True)
