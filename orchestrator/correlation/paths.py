"""Tells a repository's paths from a machine's."""

import re

MAX_PATH_LENGTH = 500

# What the format itself bans. It looks only at the start of a string.
BANNED_START = r"\A(?:[A-Za-z]:[\\/]|\\\\)"
SYSTEM_FOLDERS = "Users|home|tmp|var|private|Volumes|mnt|opt|etc|root|usr|srv|proc|Library|Applications"
WINDOWS_START = r"(?<![A-Za-z0-9_])(?:[A-Z]:[\\/]|[a-z]:[\\/]\w\w|\\\\[\w.$-]{2,255}\\)"
# Such as file:///x, and the part of sqlite:////home/ada/shop.db that follows the scheme.
LOCAL_URL = rf"file://(?:localhost)?/|(?<=://)//?(?:{SYSTEM_FOLDERS})/"
# After one of these, a slash goes on with a relative path or a URL. Scripts that put no space between words are absent.
PATH_CHARACTERS = r"A-Za-z0-9_\u00c0-\u1fff/.)\]}+\-"

_ABSOLUTE = re.compile(rf"{BANNED_START}|{WINDOWS_START}|{LOCAL_URL}|(?<![{PATH_CHARACTERS}*])/(?:{SYSTEM_FOLDERS})/")
_DRIVE = re.compile(r"[A-Za-z]:/")


def holds_absolute_path(text: str) -> bool:
    """Anywhere in it. A Unix path is known by its first folder, so that a route such as /api/users passes."""
    return bool(_ABSOLUTE.search(text))


def is_portable(path: str) -> bool:
    return "\\" not in path and not _DRIVE.match(path) and not {"", ".", ".."} & set(path.split("/"))
