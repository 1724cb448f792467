"""What is read from both agents' transcripts: prompts, requests to edit, and the outcomes of those."""

import posixpath
import re
from collections import Counter
from dataclasses import replace
from datetime import datetime

from orchestrator.correlation.trace import FileEvent, SessionTurn, Trace

_KINDS_NAMED = 5
_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_UNCONFIRMED = "An edit was requested, and no delta is recorded"
_FAILED = "The edit failed or was declined"


class Session:
    def __init__(self, repository: str | None) -> None:
        self.name = ""
        self._repository = repository
        self._root: str | None = None
        self._folder = ""
        self._turns: list[SessionTurn] = []
        self._calls: dict[tuple[int, str], list[FileEvent]] = {}
        self._turn_of: dict[str, int] = {}
        self._counts: Counter[str] = Counter()
        self._unknown_kinds: set[str] = set()

    def enter(self, folder: str) -> None:
        """The agent's working folder from here on. The first one decides what paths are relative to."""
        if not folder:
            return
        self._folder = _normal(folder)
        if self._root is None:
            repository = _normal(self._repository) if self._repository else None
            related = repository and (_within(self._folder, repository) or _within(repository, self._folder))
            self._root = repository if related else self._folder

    def prompt(self, text: str, time: datetime | None) -> None:
        if self._turns:
            self._turns[-1].end = time
        self._turns.append(SessionTurn("", len(self._turns) + 1, text, time))

    def request(self, call: str, edited: list[str]) -> None:
        """Until an outcome says more, these files are only targets."""
        if self._turns:
            self._turn_of[call] = len(self._turns) - 1
            self._calls[self._turn_of[call], call] = [
                FileEvent("edit-target", self._relative(path), _UNCONFIRMED) for path in edited
            ]
        else:
            self.count("File operations left out because they came before the first prompt")

    def has_request(self, call: str) -> bool:
        return call in self._turn_of

    def succeed(self, call: str, links: list[FileEvent]) -> None:
        """The outcome counts for the turn that made the request, however late it comes."""
        if self.has_request(call):
            key, shown = (self._turn_of[call], call), [replace(link, path=self._relative(link.path)) for link in links]
            self._calls[key] = shown + [link for link in self._calls[key] if all(link.path != s.path for s in shown)]

    def fail(self, call: str) -> None:
        if self.has_request(call):
            key = self._turn_of[call], call
            self._calls[key] = [
                FileEvent("edit-target", link.path, _FAILED) for link in self._calls[key] if link.is_change
            ]

    def count(self, limitation: str, times: int = 1) -> None:
        self._counts[limitation] += times

    def count_unknown(self, kind: str) -> None:
        """`kind` comes from the transcript, so only a few plain names are repeated."""
        if re.fullmatch(r"[\w-]{1,40}", kind, re.ASCII) and len(self._unknown_kinds) < _KINDS_NAMED:
            self._unknown_kinds.add(kind)
        named = f" of the kind {kind}" if kind in self._unknown_kinds else ""
        self.count(f"Records{named} that were not understood, and may hold edits,")

    def trace(self, fallback_name: str) -> Trace:
        name = self.name or fallback_name
        for (turn, call), links in self._calls.items():
            self._turns[turn].links += [replace(link, event=f"{name} {turn} {call}" * link.is_change) for link in links]
        root = self._root or self._repository or ""
        return Trace(
            label=posixpath.basename(root) or "workspace",
            turns=[replace(turn, session=name) for turn in self._turns],
            roots=[root] if root.strip("/") else [],
            limitations=[
                "A transcript shows what an agent's tools reported, and not whether that was kept or committed.",
                *(f"{what} in {name}: {count}." for what, count in self._counts.items() if count),
            ],
        )

    def _relative(self, path: str) -> str:
        """A path outside the repository stays absolute, and so is left out of the packet."""
        on_windows = bool(_DRIVE.match(self._folder))
        whole = _normal(path if _DRIVE.match(path) else posixpath.join(self._folder, path), on_windows)
        root = self._root or self._repository or ""
        return whole[len(root) + 1 :] if root.strip("/") and _within(whole, root) else whole


def _normal(path: str, on_windows: bool = False) -> str:
    return posixpath.normpath(path.replace("\\", "/") if on_windows or _DRIVE.match(path) else path)


def _within(path: str, folder: str) -> bool:
    if _DRIVE.match(folder):
        path, folder = path.lower(), folder.lower()
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
