"""Volks reads and writes in a checkout with the user's rights. A command's link must not lead it elsewhere."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestrator.execution.sandbox.access import Access, Mode


@contextmanager
def without_escaping_links(checkout: Path, access: Access) -> Iterator[None]:
    """Removes the links made during the block that lead to something hidden, or out of the folder of reports."""
    own = checkout.parent
    before = set(_links_in(own))
    try:
        yield
    finally:
        for link, _ in set(_links_in(own)) - before:
            target = Path(os.path.realpath(link))
            if target.is_relative_to(own):
                continue
            if _opens_something_hidden(target, access) or not link.parent.is_relative_to(checkout):
                link.parent.chmod(stat.S_IRWXU)
                link.unlink()


def _opens_something_hidden(target: Path, access: Access) -> bool:
    if access.mode_of(target) is not Mode.READABLE or target.is_relative_to("/proc"):
        return True
    return any(mode is Mode.HIDDEN and path.is_relative_to(target) for path, mode in access.modes.items())


def _links_in(top: Path) -> Iterator[tuple[Path, Path]]:
    """Each link, with its target as it is written."""
    folders = [top]
    while folders:
        folder = folders.pop()
        if not os.access(folder, os.R_OK | os.X_OK):
            folder.chmod(stat.S_IRWXU)
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_symlink():
                    yield Path(entry), Path(entry).readlink()
                elif entry.is_dir():
                    folders.append(Path(entry))
