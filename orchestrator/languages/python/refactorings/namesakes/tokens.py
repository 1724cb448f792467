"""The places where one name is written, in code and in examples."""

import re
from collections.abc import Iterable
from functools import cached_property

from orchestrator.changes.refactorings.text import Text
from orchestrator.index.language import any_global, any_member
from orchestrator.languages.python.names.flow.accesses import Access, accesses_in
from orchestrator.languages.python.names.flow.evaluator import FlowEvaluator
from orchestrator.languages.python.refactorings.doctests import DOCUMENTS, Examples
from orchestrator.languages.python.refactorings.file import PythonFileDraft
from orchestrator.languages.python.refactorings.namesakes.libraries import Libraries
from orchestrator.languages.python.refactorings.namesakes.observed import add_observed
from orchestrator.languages.python.suffixes import has_code

ACCESSED = r"""\.\s*{0}\b|["']{0}["']"""
"""A name after a dot, or as a string."""


class Tokens:
    def __init__(self, draft: PythonFileDraft, name: str) -> None:
        self.draft, self.name = draft, name
        self.evaluator = FlowEvaluator(draft.codebase)
        self.libraries = Libraries(draft.codebase, draft.project)

    @property
    def _holding(self) -> list[str]:
        return [path for path in self.draft.codebase.files_holding(self.name) if self.draft.is_wanted(path)]

    def code_files(self, pattern: str = r"\b{}\b") -> list[str]:
        """Those in which the name stands as `pattern` says."""
        written = re.compile(pattern.format(re.escape(self.name)))
        paths = filter(has_code, self._holding)
        return [path for path in paths if written.search(self.draft.file(path).text)]

    def accesses(self, paths: Iterable[str]) -> list[Access]:
        found = [access for path in paths for access in accesses_in(self.evaluator, path, self.name)]
        add_observed(self.draft.codebase, self.name, found)
        return found

    @cached_property
    def loose_accesses(self) -> list[Access]:
        """In examples, and in the files where the index found the name on something that it could not resolve."""
        edges = self.draft.codebase.edges_to([any_member(self.name), any_global(self.name)])
        paths = {edge.path for edge in edges if has_code(edge.path) and self.draft.is_wanted(edge.path)}
        in_code = self.accesses(sorted(paths))
        return in_code + [access for examples in self.examples for access in examples.accesses()]

    @cached_property
    def examples(self) -> list[Examples]:
        in_example = re.compile(rf"(?:>>>|\.\.\.) .*\b{re.escape(self.name)}\b")
        paths = [path for path in self._holding if path.endswith((".py", *DOCUMENTS))]
        hosts = [host for host in map(self.text, paths) if ">>> " in host.text and in_example.search(host.text)]
        return [Examples(self.evaluator, host, self.name) for host in hosts]

    def text(self, path: str) -> Text:
        return self.draft.file(path) if has_code(path) else self.draft.document(path)

    def offset(self, access: Access) -> int:
        return self.text(access.path).line_start(access.line) + access.column

    def rename(self, accesses: Iterable[Access], new: str, evidence: str) -> None:
        """Edits those that are not edited yet, and says why."""
        fresh = [each for each in accesses if not self.text(each.path).is_edited(self.offset(each))]
        for access in fresh:
            self.text(access.path).replace_word(self.offset(access), self.name, new)
        self.draft.report("EDITED_ON_EVIDENCE", f"{self.name} was renamed here because {evidence}", places(fresh))

    def unedited(self, accesses: Iterable[Access]) -> list[tuple[str, int]]:
        return places(each for each in accesses if not self.text(each.path).is_edited(self.offset(each)))


def places(accesses: Iterable[Access]) -> list[tuple[str, int]]:
    return [(access.path, access.line) for access in accesses]
