"""Throw-away folders that carry their owner's name, so that those of a killed process can be found and removed."""

import os
import shutil
import socket
import stat
import tempfile
from contextlib import suppress
from pathlib import Path


def new_scratch(parent: Path) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{os.getpid()}.", suffix=_host_suffix(), dir=parent)).resolve()


def remove_scratch(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        return
    # Tests and package managers leave folders that cannot be written.
    for parent, names, _ in os.walk(folder):
        for child in (Path(parent, name) for name in names):
            if not child.is_symlink():
                with suppress(OSError):
                    child.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


def sweep_scratch(parent: Path) -> None:
    """Removes the folders whose owner, a process of this machine, is dead."""
    for folder in parent.glob(f"*{_host_suffix()}"):
        owner = folder.name.partition(".")[0]
        if owner.isdigit() and not _is_alive(int(owner)):
            remove_scratch(folder)


def _host_suffix() -> str:
    return f".{socket.gethostname()}"


def _is_alive(pid: int) -> bool:
    import psutil  # Every command loads this module, and few need that.

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
