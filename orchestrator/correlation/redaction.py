"""Makes people's and agents' text fit for a packet: no secret, no path of a machine, and a bounded length."""

import re
from collections import Counter
from collections.abc import Iterable

from orchestrator.correlation.credentials import SECRET, holds_token, without_credentials
from orchestrator.correlation.digest import utf16_length
from orchestrator.correlation.paths import BANNED_START, LOCAL_URL, PATH_CHARACTERS, SYSTEM_FOLDERS, WINDOWS_START
from orchestrator.correlation.schema import CONTROL_CHARACTER
from orchestrator.text import without_colours

PATH = "[path]"

_EXAMINED_CHARACTERS = 20_000
_NAME = r"""[^\s/\\"'`<>|,;()\[\]{}]"""
# A space belongs to the path if a capitalised folder follows, as in "Program Files\" and "Jane Doe/".
_REST = rf"(?:{_NAME}|[/\\]| (?=[A-Z]{_NAME}{{0,40}}[/\\]))*"
_MORE_FOLDERS = "work|workspaces?|data|app|builds?|code|src|repos?|projects?|media|nix|run|bin|lib|sys|System"
_MACHINE_PATH = re.compile(
    rf"""(?:
          {BANNED_START} | {WINDOWS_START} | {LOCAL_URL}
        # Glued to a flag, an escaped line end, a sentence or an editor's link.
        | (?:(?<=\s-[A-Za-z])|(?<=\\[nrt])|(?<=\w\.)|(?<=://file))/(?:{SYSTEM_FOLDERS})/
        | (?<![{PATH_CHARACTERS}])(?:
              ~[\w.-]{{0,32}}/ | /(?:{SYSTEM_FOLDERS}|{_MORE_FOLDERS})/
            # Of the rest, what is deep or ends like a file is taken for a path, and what is short for a route.
            | /(?!api/|v\d+/)(?:[\w.-]+/[\w.-]+/[\w.-]|[\w.-]+/[\w-]*\.[A-Za-z])
          )
    )(?-x:{_REST})""",
    re.VERBOSE,
)
# Quotes say where a path ends, whatever spaces it holds.
_QUOTED_PATH = re.compile(rf"""(["'])(?:/(?:{SYSTEM_FOLDERS})/|[A-Z]:[\\/])[^"'\n]{{1,500}}\1""")


class Redactor:
    """`roots` are folders whose paths are made relative instead of being removed. `secrets` are known values."""

    def __init__(self, roots: Iterable[str] = (), secrets: Iterable[str] = ()) -> None:
        self._roots = [_inside(root) for root in sorted(set(roots), key=lambda root: (-len(root), root))]
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)
        self.counts: Counter[str] = Counter()
        """Of "secrets", "paths" and "cuts"."""

    def clean(self, text: str, limit: int) -> str:
        """`limit` counts UTF-16 code units. Redaction comes before the cut, which could make a secret unknowable."""
        examined = text if len(text) <= _EXAMINED_CHARACTERS else _whole_words(text[:_EXAMINED_CHARACTERS]) + " …"
        plain = CONTROL_CHARACTER.sub(" ", without_colours(examined)).encode(errors="replace").decode()
        cleaned = self._without_paths(self._without_secrets(plain).strip()) or "(empty)"
        too_long = utf16_length(cleaned) > limit
        self.counts["cuts"] += too_long or examined is not text
        return cleaned.encode("utf-16-le")[: 2 * limit - 2].decode("utf-16-le", "ignore") + "…" if too_long else cleaned

    def holds_secret(self, name: str) -> bool:
        return any(secret in name for secret in self._secrets) or holds_token(name)

    def _without_secrets(self, text: str) -> str:
        before = text.count(SECRET)
        for secret in self._secrets:
            text = text.replace(secret, SECRET)
        text = without_credentials(text)
        self.counts["secrets"] += max(0, text.count(SECRET) - before)
        return text

    def _without_paths(self, text: str) -> str:
        for root in self._roots:
            text = root.sub("", text)
        text, quoted = _QUOTED_PATH.subn(rf"\1{PATH}\1", text)
        text, found = _MACHINE_PATH.subn(lambda path: PATH + path[0][len(path[0].rstrip(".:!?")) :], text)
        self.counts["paths"] += quoted + found
        return text


def _inside(root: str) -> re.Pattern[str]:
    folders = r"[/\\]".join(map(re.escape, root.split("/")))
    return re.compile(rf"(?<![{PATH_CHARACTERS}]){folders}[/\\](?!\.\.)(?={_NAME})")


def _whole_words(text: str) -> str:
    return text[: max(text.rfind(" "), text.rfind("\n"), _EXAMINED_CHARACTERS // 2)]
