"""Reads a model's answer: the format that it was asked for, and the near misses that models write instead."""

import re
import textwrap
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

from orchestrator.text import LINE_END

_DIRECTIVE = re.compile(
    r"(?P<name>file(?:name)?|path|(?:new|create|edit|update)(?: file)?|delete|read|need|plan|summary|no[_ ]change)"
    r"(?:[*`]{0,2}:\*{0,2}|(?<=no_change)$)(?P<value>.*)",
    re.IGNORECASE,
)
_PATH = re.compile(r"[^\s*`\"':;,|]{1,300}")
_FENCE = re.compile(r"(?P<indent> {0,8})(?P<marks>`{3,}|~{3,})(?P<info>[^`]*)")
_SEARCH = re.compile(r"<{4,9} ?(?:search|original)>?", re.IGNORECASE)
_DIVIDER = re.compile(r"={5,9}")
_REPLACE = re.compile(r">{4,9} ?(?:replace|updated)", re.IGNORECASE)
# Models treat the list of directives as a form, and fill in those that they do not need.
_NOTHING = re.compile(r"\(?(?:none|nothing|n/a|no|false|-)\)?\.?", re.IGNORECASE)
_JSON_OBJECT = re.compile(r"\s*(?:```\w*\s*)?(?P<json>\{.*?\]\s*\})(?!\s*[,\]])(?:\s*```)?", re.DOTALL)
_EXAMPLE_PATH = "path/of/file"
_LINE_RANGE = re.compile(r"(.+):(\d{1,9})-(\d{1,9})")


@dataclass(frozen=True)
class Edit:
    path: str
    old: str | None
    """The lines to replace, each with its newline. None replaces the whole file."""
    new: str
    guessed: bool = False
    """The model named no file, and the task has only this one."""


@dataclass(frozen=True)
class ReadRequest:
    path: str
    lines: tuple[int, int] | None = None


@dataclass
class Answer:
    edits: list[Edit] = field(default_factory=list)
    deletions: list[str] = field(default_factory=list)
    reads: list[ReadRequest] = field(default_factory=list)
    plan: str | None = None
    no_change: str | None = None
    summary: str = ""
    faults: list[str] = field(default_factory=list)


def parse_answer(reply: str, owned: Sequence[str]) -> Answer:
    return _Parser(reply, owned).parse()


class _Parser:
    def __init__(self, reply: str, owned: Sequence[str]) -> None:
        self._lines = deque(LINE_END.split(reply))
        self._owned = owned
        self._answer = Answer()
        self._path = ""
        self._just_named = False
        self._unnamed: list[str] = []

    def parse(self) -> Answer:
        while self._lines:
            line = self._lines.popleft()
            if _SEARCH.fullmatch(line.strip()):
                self._replacement()
            elif fence := _FENCE.fullmatch(line):
                self._fenced(fence)
            elif line.startswith("--- ") and self._lines and self._lines[0].startswith("+++ "):
                self._diff(line)
            elif line.strip():
                self._prose(line)
        answer = self._answer
        says_more = answer.edits or answer.deletions or answer.reads or answer.plan or answer.no_change
        if len(self._unnamed) == len(self._owned) == 1 and not says_more:
            answer.edits.append(Edit(self._owned[0], None, self._unnamed[0], guessed=True))
        return answer

    def _prose(self, line: str) -> None:
        text = line.strip().lstrip("#*`->/ ")
        directive = _DIRECTIVE.match(text)
        if directive:
            self._directive(directive["name"], directive["value"].strip())
        elif self._is_path(bare := text.rstrip("*`: ")):
            self._path, self._just_named = _clean(bare), True

    def _directive(self, name: str, value: str) -> None:
        answer, kind = self._answer, name.lower().replace(" ", "_")
        if _NOTHING.fullmatch(value):
            return
        if _EXAMPLE_PATH in value:
            answer.faults.append(f"{_EXAMPLE_PATH} is only the example; name a real file")
        elif kind == "summary":
            answer.summary = value
        elif kind == "plan":
            self._plan(value)
        elif kind == "no_change":
            answer.no_change = value or "no reason given"
        elif not name.isupper() and not self._is_path(_clean(value)):
            return
        elif kind == "delete":
            answer.deletions += _paths(value)
        elif kind in ("read", "need"):
            answer.reads += map(_read_request, _paths(value))
        else:
            self._path, self._just_named = _clean(value), True

    def _plan(self, value: str) -> None:
        """Models also head their own reasoning with "Plan:", so only JSON counts."""
        following = "\n".join([value, *self._lines])
        if found := _JSON_OBJECT.match(following):
            self._answer.plan = found["json"]
            self._lines = deque(following[found.end() :].split("\n"))

    def _is_path(self, text: str) -> bool:
        return text in self._owned or bool(_PATH.fullmatch(text) and re.search(r"\w\.[A-Za-z]\w*\Z", text))

    def _replacement(self) -> None:
        body = []
        while self._lines and not _REPLACE.fullmatch(self._lines[0].strip()):
            body.append(self._lines.popleft())
        divider = _divider(body)
        path = self._path or (self._owned[0] if len(self._owned) == 1 else "")
        if not self._lines or divider is None or any(_SEARCH.fullmatch(line.strip()) for line in body):
            self._answer.faults.append("each SEARCH needs exactly one ======= line, then a >>>>>>> REPLACE line")
        elif not path:
            self._answer.faults.append("a SEARCH block has no FILE: line before it")
        else:
            self._answer.edits.append(Edit(path, _joined(body[:divider]), _joined(body[divider + 1 :])))
        self._just_named = False

    def _fenced(self, fence: re.Match[str]) -> None:
        if self._is_path(named := _clean(re.split(r"[ :=]", fence["info"].strip())[-1])):
            self._path, self._just_named = named, True
        body = self._until_closed(fence["marks"])
        if body is None:
            self._answer.faults.append("a code fence is never closed")
            return
        if fence["indent"]:
            body = textwrap.dedent("\n".join(body)).split("\n")
        if self._holds_directives(body):
            self._lines.extendleft(reversed(body))
        elif self._just_named:
            self._answer.edits.append(Edit(self._path, None, _joined(body)))
            self._just_named = False
        elif body and re.match(r"(?:#|//) ", body[0]) and (first := _clean(body[0].split()[-1])) in self._owned:
            self._answer.edits.append(Edit(first, None, _joined(body[1:])))
        else:
            self._unnamed.append(_joined(body))

    def _until_closed(self, marks: str) -> list[str] | None:
        """Models nest fences of one length, so a fence with a language opens an inner block."""
        body: list[str] = []
        depth, quoting = 1, False
        while self._lines:
            line = self._lines.popleft()
            quoting = bool(_SEARCH.fullmatch(line.strip())) or (quoting and not _REPLACE.fullmatch(line.strip()))
            fence = None if quoting else _FENCE.fullmatch(line)
            if fence and fence["marks"].startswith(marks):
                depth += 1 if fence["info"].strip() else -1
                if not depth:
                    return body
            body.append(line)
        return None

    def _holds_directives(self, body: list[str]) -> bool:
        first = next(dropwhile(lambda line: not line.strip(), body), "")
        is_diff = first.startswith(("--- ", "diff --git ")) and not self._path.endswith((".diff", ".patch"))
        if first.startswith("@@") and self._just_named:
            body[:0] = [f"--- {self._path}", f"+++ {self._path}"]
            return True
        is_wrapped = not self._just_named and first.startswith(("FILE:", "DELETE:", "READ:", "NEED:", "NO_CHANGE"))
        return is_diff or is_wrapped or any(_SEARCH.fullmatch(line.strip()) for line in body)

    def _diff(self, header: str) -> None:
        """Each hunk becomes a replacement. Its line numbers are ignored, since models get them wrong."""
        old_path, new_path = (_clean(line[4:].split("\t")[0]) for line in (header, self._lines.popleft()))
        if new_path == "/dev/null":
            self._answer.deletions.append(old_path if old_path in self._owned else old_path.removeprefix("a/"))
        path = new_path if new_path in self._owned else new_path.removeprefix("b/")
        while self._lines and self._lines[0].startswith("@@"):
            self._lines.popleft()
            hunk = self._hunk()
            old, new = (_joined([line[1:] for line in hunk if not line.startswith(sign)]) for sign in "+-")
            if not old and old_path != "/dev/null":
                self._answer.faults.append(f"a hunk for {path} quotes none of its lines")
            elif new_path != "/dev/null":
                self._answer.edits.append(Edit(path, old, new))
        self._just_named = False

    def _hunk(self) -> list[str]:
        hunk = []
        while self._lines and self._lines[0][:1] in ("", " ", "+", "-", "\\"):
            if self._lines[0].startswith("--- ") and len(self._lines) > 1 and self._lines[1].startswith("+++ "):
                break
            if not (line := self._lines.popleft()).startswith("\\"):
                hunk.append(line)
        while hunk and not hunk[-1]:
            hunk.pop()
        return hunk


def _divider(body: list[str]) -> int | None:
    """A heading's underline looks like one too. It is then on both sides, so the real one is in the middle."""
    similar = [at for at, line in enumerate(body) if _DIVIDER.fullmatch(line.rstrip())]
    found = [at for at in similar if body[at].rstrip() == "======="] or similar
    return found[len(found) // 2] if len(found) % 2 else None


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _clean(path: str) -> str:
    """Without quotes, emphasis or a remark after it."""
    bare = re.split(r"  | \(| [-#–—] ", path.strip())[0].strip("*`\"' ")
    return bare.replace("\\_", "_").replace("\\", "/").removeprefix("./")


def _paths(value: str) -> list[str]:
    return list(filter(None, map(_clean, value.split(", "))))


def _read_request(path: str) -> ReadRequest:
    ranged = _LINE_RANGE.fullmatch(path)
    return ReadRequest(ranged[1], (int(ranged[2]), int(ranged[3]))) if ranged else ReadRequest(path)
