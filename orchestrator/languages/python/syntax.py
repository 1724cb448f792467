"""Bytes to a syntax tree, with as much of a faulty file as can be saved."""

import ast
import io
import re
import threading
import tokenize
import warnings

from orchestrator.languages.python import notebooks
from orchestrator.text import Decoded, decode, with_lf

Positioned = ast.stmt | ast.expr | ast.alias | ast.arg | ast.keyword | ast.pattern | ast.excepthandler

_MAX_MENDS = 40
_HEADER = re.compile(r"\s*(?:(?:async\s+)?def|(class))\s+\w+")
# The warning filters are process-wide, and before 3.12 so is the depth counter of `ast.parse`.
_PARSING = threading.Lock()


def decode_source(data: bytes) -> Decoded:
    """As Python reads it. A file that Python would refuse is read as any other text."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        return Decoded(data.decode(encoding), encoding)
    except (SyntaxError, UnicodeError, LookupError):
        return decode(data)


def source_text(path: str, data: bytes) -> str:
    """The Python code in a module or a notebook."""
    return notebooks.code_of(decode(data).text) if path.endswith(notebooks.SUFFIX) else decode_source(data).text


def split_lines(text: str) -> list[str]:
    """As Python counts them: `str.splitlines` also breaks at form feeds and other characters."""
    return with_lf(text).split("\n")


def parse(text: str) -> tuple[ast.Module, str | None]:
    """The tree, and what was wrong if lines had to be left out. Positions are those of `text`."""
    try:
        return parse_strictly(text), None
    except SyntaxError:
        from orchestrator.languages.python.newer_syntax import rewrite_newer_syntax

        lines = split_lines(rewrite_newer_syntax("\n".join(split_lines(text.replace("\0", " ")))))
    problem = "does not parse (it holds null bytes); the rest was read" if "\0" in text else None
    for _ in range(_MAX_MENDS):
        try:
            return parse_strictly("\n".join(lines)), problem
        except SyntaxError as error:
            problem = problem or f"does not parse at line {error.lineno} ({error.msg}); the rest was read"
            _mend(lines, _culprit(lines, error))
    return _salvage(split_lines(text)), f"{problem} only for imports and top-level names"


def parse_strictly(text: str) -> ast.Module:
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def _culprit(lines: list[str], error: SyntaxError) -> int:
    """The index of the line at fault. The parser notices an unfinished block only at the statement after it."""
    index = min(error.lineno or 1, len(lines)) - 1
    if opener := re.search(r"indented block .* on line (\d+)", error.msg):
        return int(opener[1]) - 1
    if "expected 'except'" in error.msg:
        return next((before for before in range(index, -1, -1) if lines[before].lstrip().startswith("try:")), index)
    return index


def _mend(lines: list[str], index: int) -> None:
    """Puts a harmless line in place of the faulty one, or drops the line if that has been tried."""
    while index and not lines[index].strip():
        index -= 1
    line = lines[index]
    following = next((later for later in lines[index + 1 : index + 50] if later.strip()), "")
    indent = _indent(line)
    ending = ":" if len(_indent(following)) > len(indent) else ": pass"
    header = _HEADER.match(line)
    stand_in = f"{header[0]}{'' if header[1] else '(*args, **kwargs)'}" if header else f"{indent}if 1"
    lines[index] = "" if line.startswith(stand_in + ":") else stand_in + ending


def _salvage(lines: list[str]) -> ast.Module:
    body = []
    for number, line in enumerate(lines):
        header = None if _indent(line) else _HEADER.match(line)
        if header or line.lstrip().startswith(("import ", "from ")):
            statement = f"{header[0]}(): pass" if header else line.strip().replace("(", " ").rstrip(",) ")
            try:
                body += ast.increment_lineno(parse_strictly(statement), number).body
            except SyntaxError:
                continue
    return ast.Module(body, [])


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
