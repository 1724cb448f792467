"""All that a model or a coding agent is told about a task, within a budget of tokens."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from orchestrator.errors import ChangeError, GraphUnavailableError, Notice
from orchestrator.index import Codebase
from prompts import load_prompt
from volks.agent.graph import graph_for
from volks.config.settings import Settings
from volks.engines.model.assignment import assignment, fair_shares, lead_prompt, role_prompt, shortened
from volks.engines.model.directives import ReadRequest
from volks.engines.model.excerpts import best_parts, fenced, line_range
from volks.engines.model.files import VisibleFiles
from volks.engines.model.neighbours import callers, contracts
from volks.engines.task_folder import PLAN_FILE
from volks.llm.provider import BYTES_PER_TOKEN, estimate_tokens
from volks.protocol.tasks import TaskOrder

_ASSIGNMENT_SHARE = 0.4
_FILES_SHARE = 0.8
_MAX_LISTED_PATHS = 150
_CALLERS_TOKENS = 800


def task_prompt(order: TaskOrder, checkout: Path, settings: Settings) -> str:
    """For an outside coding agent, which reads and edits the checkout by its own means. Blocks."""
    parts = [role_prompt(order), load_prompt("outside_agent")]
    if order.task.lead:
        parts.append(lead_prompt(settings, f"write this JSON to {PLAN_FILE}, which is $VOLKS_PLAN_FILE"))
    parts.append(assignment(order, settings.context_tokens - _CALLERS_TOKENS - estimate_tokens(*parts)))
    if shown := _fitting(Briefing(order, checkout, settings).callers, _CALLERS_TOKENS):
        parts += ["## Callers of these files", *shown]
    return "\n\n".join(parts) + "\n"


class Briefing:
    """Making one indexes the checkout, and so blocks."""

    def __init__(self, order: TaskOrder, checkout: Path, settings: Settings) -> None:
        self.files = VisibleFiles(checkout, settings)
        self.warnings: list[Notice] = []
        self._order = order
        self._query = f"{order.task.description}\n{order.intent}\n{order.feedback or ''}"
        self._contracts: list[str] = []
        self.callers: list[str] = []
        owned = order.task.target_files
        others = self.files.paths.keys() - owned
        try:
            with closing(graph_for(settings)) as graph:
                codebase = Codebase.open(checkout, graph)
                self._contracts += contracts(codebase, owned, others, _words(self._query, *map(self._text, owned)))
                self.callers += callers(codebase, owned, others, _words(self._query))
        except GraphUnavailableError as error:
            self.warnings.append(Notice(code="ERR-004", message=f"The task ran without contracts and callers: {error}"))

    def write(self, tokens: int, reads: Sequence[ReadRequest] = ()) -> tuple[str, set[str]]:
        """The briefing, and the paths that it shows whole. What matters least is left out first."""
        owned = self._order.task.target_files
        text = assignment(self._order, int(tokens * _ASSIGNMENT_SHARE))
        wanted = list(dict.fromkeys([*map(ReadRequest, owned), *reads]))
        shown, seen = self._show(wanted, int((tokens - estimate_tokens(text)) * _FILES_SHARE))
        if shown:
            text += "\n\n## Files\n\n" + "\n\n".join(shown)
        earlier = dict.fromkeys(path for patch in self._order.patches for path in patch.files if path not in owned)
        sections = {
            "Changed by earlier tasks": self._sources(path for path in earlier if path not in seen),
            "Interfaces that your files use": self._contracts,
            "Callers of your files": self.callers,
            "Other files in the repository": [self._listing()],
        }
        room = tokens - estimate_tokens(text, *(f"\n\n## {title}" for title in sections))
        shares = fair_shares({title: _cost(parts) for title, parts in sections.items()}, room)
        for title, parts in sections.items():
            if fitting := _fitting(parts, shares[title]):
                text += f"\n\n## {title}\n\n" + "\n\n".join(fitting)
        return text, seen

    def _show(self, wanted: list[ReadRequest], tokens: int) -> tuple[list[str], set[str]]:
        whole = [self._whole(read) for read in wanted]
        shares = fair_shares({str(at): _cost([text]) for at, text in enumerate(whole)}, tokens)
        shown, seen = [], set()
        for at, (read, text) in enumerate(zip(wanted, whole, strict=True)):
            share = shares[str(at)]
            if _cost([text]) <= share:
                shown.append(text)
                if not read.lines:
                    seen.add(read.path)
            elif read.lines or not self._text(read.path):
                shown.append(shortened(text, share * BYTES_PER_TOKEN))
            else:
                shown.append(best_parts(read.path, self._text(read.path), self._query, share))
        return shown, seen

    def _whole(self, read: ReadRequest) -> str:
        try:
            file = self.files.open(read.path)
        except ChangeError as error:
            return f"Not shown: {error}."
        if file is None:
            return f"{read.path} does not exist yet."
        return line_range(file.path, file.text, *read.lines) if read.lines else fenced(file.path, file.text)

    def _sources(self, paths: Iterable[str]) -> list[str]:
        return [fenced(path, text) for path in paths if (text := self._text(path))]

    def _text(self, path: str) -> str:
        with suppress(ChangeError):
            if file := self.files.open(path):
                return file.text
        return ""

    def _listing(self) -> str:
        """Those beside the task's files come first, then those nearest the top."""
        owned = self._order.task.target_files
        folders = {path.rpartition("/")[0] for path in owned}
        others = (path for path in self.files.paths if path not in owned)
        nearest = sorted(others, key=lambda path: (path.rpartition("/")[0] not in folders, path.count("/")))
        return "\n".join(sorted(nearest[:_MAX_LISTED_PATHS]))


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text)}


def _cost(parts: Iterable[str]) -> int:
    return estimate_tokens(*(f"\n\n{part}" for part in parts if part))


def _fitting(parts: Iterable[str], tokens: int) -> list[str]:
    kept = []
    for part in parts:
        if part and (cost := _cost([part])) <= tokens:
            kept.append(part)
            tokens -= cost
    return kept
