"""What an intent says, taken apart: title, prose, code, names, paths, stack frames and quoted messages."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

from orchestrator.impact.requests.words import plainly_spelled
from orchestrator.index.languages import all_conventions

MAX_RANKED_CHARACTERS = 20_000
_MAX_TITLE_CHARACTERS = 300
_MAX_LINE_CHARACTERS = 1_000
_MAX_QUOTES = 20
_MAX_PLACES = 60

_PLAIN_TYPOGRAPHY = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "\u200b": None, "\ufeff": None})
_TEMPLATE_COMMENT = re.compile(r"<!--[^<]{0,2000}?-->")
_URL = re.compile(r"https?://\S+")
_FENCE = re.compile(r"\s*(?:```|~~~)[^`]*$")
_CODE_LINE = re.compile(
    r"\t|    |\s*(?:>>>|\.\.\. |\$ |(?:In |Out)\[\d|@\w|Traceback |File \"|[\w.]+ = |[\w.]+\(.*\)$"
    r"|from [\w.]+ import |import [\w.]+(?:$| as |,)|(?:async )?def \w+\(|class \w+[(:])"
)
_NAME = re.compile(r"(?<!\w)[^\W\d]\w*(?:(?:\.|::|(?<=[a-z])#(?=[a-z]+[A-Z(]))[^\W\d]\w*){0,12}")
_PATH = re.compile(r"(?<![\w./-])[\w./-]*\w\.[A-Za-z]\w{0,9}(?![\w(])")
_BARE_FILE = re.compile(r"\b(?:README|CHANGELOG|CONTRIBUTING|Dockerfile|Makefile)\b(?!\.\w)", re.IGNORECASE)
_FILE = r"(?P<path>[\w./-]+\.[A-Za-z]\w{0,4})"
_ERROR_MESSAGE = re.compile(r"(?:Error|Exception|Warning|error|ERROR|WARNING)\]?: (.{8,})")
_QUOTED = re.compile(r"\"([^\"]{8,200})\"|(?<!\w)'([^']{8,200})'(?!\w)|`([^`]{8,200})`")
_VALUE = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)|\d+|[.:;,] """)


class Frame(NamedTuple):
    path: str
    """As written, so perhaps absolute."""
    line: int | None
    function: str | None


@dataclass(frozen=True)
class IntentParts:
    title: str
    prose: str
    """The title and all else that is not code."""
    code: str
    paths: list[str]
    """What looks like a file's path or name outside the stack frames, links included."""
    frames: list[Frame]
    """Innermost first."""
    messages: list[str]
    """The parts of error messages and quotations that a program may hold word for word."""
    dotted_names: list[str]
    """Those in the prose."""

    @property
    def sections(self) -> dict[str, str]:
        return {"title": self.title, "prose": self.prose, "code": self.code}

    @property
    def text(self) -> str:
        return f"{self.prose}\n{self.code}"


def split_intent(intent: str) -> IntentParts:
    text = _TEMPLATE_COMMENT.sub(" ", intent[:MAX_RANKED_CHARACTERS].translate(_PLAIN_TYPOGRAPHY)).strip()
    text = plainly_spelled(text)
    lines = text.splitlines() or [""]
    title = _URL.sub(" ", lines[0])[:_MAX_TITLE_CHARACTERS]
    frames, others = _split_frames([re.sub(r"\\+", "/", line[:_MAX_LINE_CHARACTERS]) for line in lines])
    prose, code = _split_code([_URL.sub(" ", line) for line in lines])
    paths = _BARE_FILE.findall(title) + [path for line in others for path in _PATH.findall(line)]
    return IntentParts(
        title=title,
        prose="\n".join(prose),
        code="\n".join(code),
        paths=list(dict.fromkeys(paths))[:_MAX_PLACES],
        frames=frames[:_MAX_PLACES],
        messages=_messages([line[:_MAX_LINE_CHARACTERS] for line in lines]),
        dotted_names=_first_distinct([name for name in names_in("\n".join(prose)) if "." in name], min_length=8),
    )


def names_in(text: str) -> dict[str, bool]:
    """Every word and dotted name, and whether it is anywhere written as code and not as a plain word."""
    names: dict[str, bool] = {}
    for found in _NAME.finditer(text):
        name, before, after = found[0], text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
        is_code = not name.isalpha() or name[1:] != name[1:].lower() or before in ("`", ".", "@") or after in ("(", "`")
        name = name.replace("::", ".").replace("#", ".")
        names[name] = names.get(name, False) or is_code
    return names


def _split_code(lines: list[str]) -> tuple[list[str], list[str]]:
    prose, code, fenced = lines[:1], [], bool(_FENCE.match(lines[0]))
    for line in lines[1:]:
        if _FENCE.match(line):
            fenced = not fenced
        elif fenced or _CODE_LINE.match(line):
            code.append(line)
        else:
            prose.append(line)
    return prose, code


def _split_frames(lines: list[str]) -> tuple[list[Frame], list[str]]:
    innermost_last, innermost_first, others = [], [], []
    for line in lines:
        # Patterns are tried only where a path starts, which keeps a long line cheap.
        starts = [path.start() for path in _PATH.finditer(line)]
        if found := _match_frame(line, starts, innermost_first=False):
            innermost_last.append(_frame(found))
        elif starts and (found := _match_frame(line, [0, *starts], innermost_first=True)):
            innermost_first.append(_frame(found))
        else:
            others.append(line)
    return innermost_first + innermost_last[::-1], others


def _match_frame(line: str, starts: list[int], innermost_first: bool) -> re.Match[str] | None:
    attempts = (pattern.match(line, start) for start in starts for pattern in _frame_patterns(innermost_first))
    return next(filter(None, attempts), None)


@cache
def _frame_patterns(innermost_first: bool) -> list[re.Pattern[str]]:
    languages = (each for each in all_conventions() if each.innermost_frame_first == innermost_first)
    patterns = dict.fromkeys(pattern for each in languages for pattern in each.stack_frames)
    return [re.compile(pattern.replace("{file}", _FILE)) for pattern in patterns]


def _frame(found: re.Match[str]) -> Frame:
    line = int(found["line"][:9]) if found["line"] else None
    return Frame(found["path"], line, (found["name"] or "").rpartition(".")[2] or None)


def _messages(lines: list[str]) -> list[str]:
    said = [found[1] for line in lines if (found := _ERROR_MESSAGE.search(line))]
    said += ["".join(groups) for line in lines for groups in _QUOTED.findall(line)]
    # A message is a template with values filled in, so only the text between the values can be in the source.
    parts = [part.strip(" .'\"`") for message in said for part in _VALUE.split(message)]
    return _first_distinct([part for part in parts if " " in part], min_length=10)


def _first_distinct(texts: list[str], min_length: int) -> list[str]:
    return list(islice(dict.fromkeys(text for text in texts if len(text) >= min_length), _MAX_QUOTES))
