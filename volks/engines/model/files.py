"""The files of a checkout that a model may see."""

import os
import re
from pathlib import Path, PurePosixPath

from orchestrator.changes.actions import folder_reader
from orchestrator.errors import ChangeError
from orchestrator.git import git
from volks.config.settings import Settings
from volks.engines.textfile import TextFile

MAX_FILE_BYTES = 2_000_000
_PLAIN_NAME = re.compile(r"[\w.-]+")


class VisibleFiles:
    """What git does not ignore, less what was copied or linked in: that is where `.env` and its secrets are."""

    def __init__(self, checkout: Path, settings: Settings) -> None:
        self.read = folder_reader(checkout)
        listed = git(checkout, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(b"\0")
        private = [".env", *(pattern.rstrip("/") for pattern in [*settings.copy_paths, *settings.link_paths])]
        self.paths = dict.fromkeys(
            path for path in sorted(map(os.fsdecode, filter(None, listed))) if not _is_under(path, private)
        )

    def open(self, path: str) -> TextFile | None:
        """None if there is no such file. Raises `ChangeError` if there is one that may not be shown."""
        if PurePosixPath(path).as_posix() != path or ".git" in path.lower().split("/"):
            raise ChangeError(f"{path} is not the path of a file in the repository")
        file = self.read(path)
        if file is None:
            return None
        if path not in self.paths:
            raise ChangeError(f"{path} is private to this machine")
        if len(file.content) > MAX_FILE_BYTES:
            raise ChangeError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes")
        return TextFile.decode(path, file.content)


def _is_under(path: str, patterns: list[str]) -> bool:
    # Matching is slow, and a plain name cannot match a path that does not hold it.
    likely = [each for each in patterns if each.strip("./") and (each in path or not _PLAIN_NAME.fullmatch(each))]
    places = (PurePosixPath(path), *PurePosixPath(path).parents) if likely else ()
    return any(place.match(pattern) for place in places for pattern in likely)
