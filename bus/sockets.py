"""Where a folder's server listens."""

import hashlib
import os
import stat
from pathlib import Path
from urllib.parse import quote

from bus.errors import BusUnavailableError

_LONGEST_PATH = 100


def socket_path(folder: Path) -> Path:
    """Inside the folder, unless that would be too long for a unix socket."""
    path = folder / "redis.sock"
    if len(os.fsencode(path)) <= _LONGEST_PATH:
        return path
    # Not TMPDIR, which may be long too, and may differ between the processes that must agree.
    return Path(f"/tmp/volks-{os.getuid()}") / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:24]}.sock"


def socket_url(folder: Path) -> str:
    return f"unix://{quote(str(socket_path(folder)))}"


def make_folders(folder: Path) -> None:
    """Makes the folder and, if its socket lies elsewhere, a place that no other user can reach."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    place = socket_path(folder).parent
    if place == folder:
        return
    place.mkdir(mode=0o700, exist_ok=True)
    status = place.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise BusUnavailableError(f"{place} must be a folder that only you can use")
