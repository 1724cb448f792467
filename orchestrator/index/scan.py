"""The files of a folder, with a hash of each one's content."""

import contextlib
import hashlib
import json
import os
import stat
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import Notice
from orchestrator.home import volks_home
from orchestrator.index.languages import reader_of
from orchestrator.index.listing import list_files
from orchestrator.index.records import SourceFile

MAX_FILE_BYTES = 2 * 2**20
_KEPT_SCANS = 32
_MIN_REMEMBERED_FILES = 200
# A file may change again within one tick of a coarse clock, and its status would not show it.
_SETTLED_NANOSECONDS = 2 * 10**9


class Scan(NamedTuple):
    files: dict[str, SourceFile]
    aliases: dict[str, str]
    warnings: list[Notice]


def content_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def skipped(path: str, reason: str) -> Notice:
    return Notice(code="SKIPPED", message=f"{path} was skipped, so its uses are unknown: {reason}")


def scan(root: Path) -> Scan:
    """Reads only the files whose size, times or inode differ from those at the last scan of this folder."""
    record = volks_home() / "scans" / f"{content_digest(os.fsencode(root))}.1.json"
    known, remembered = _recall(record), {}
    settled = time.time_ns() - _SETTLED_NANOSECONDS
    found, links, prefix = Scan({}, {}, []), [], f"{root}{os.sep}"
    for path in list_files(root):
        try:
            status = os.lstat(prefix + path)
        except OSError:
            continue
        if stat.S_ISLNK(status.st_mode):
            links.append(path)
        elif not path.isprintable():
            found.warnings.extend([skipped(ascii(path), "its name is not plain text")] if reader_of(path) else [])
        elif stat.S_ISREG(status.st_mode):
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino} "
            entry = known.get(path, "")
            digest = entry[len(stamp) :] if entry.startswith(stamp) else _digest(root, path, status, found.warnings)
            if digest and max(status.st_mtime_ns, status.st_ctime_ns) < settled:
                remembered[path] = stamp + digest
            found.files[path] = _describe(path, digest, status.st_size)
    if remembered != known and len(remembered) >= _MIN_REMEMBERED_FILES:
        _remember(record, remembered)
    for link in links:
        found.aliases.update(_aliases(root, link, found.files))
    return found


def _describe(path: str, digest: str, size: int) -> SourceFile:
    language = reader_of(path)
    if language and language.is_source(path):
        return SourceFile(path, digest, size, language.name, language.is_test(path))
    return SourceFile(path, digest, size, None, False)


def _digest(root: Path, path: str, status: os.stat_result, warnings: list[Notice]) -> str:
    try:
        if status.st_size <= MAX_FILE_BYTES:
            return content_digest((root / path).read_bytes())
        reason = f"it is larger than {MAX_FILE_BYTES // 2**20} MiB"
    except OSError as error:
        reason = error.strerror or "it cannot be read"
    if _describe(path, "", 0).language:
        warnings.append(skipped(path, reason))
    return ""


def _aliases(root: Path, link: str, files: dict[str, SourceFile]) -> dict[str, str]:
    """A link is another name for files that are indexed once. One that leaves the repository is not followed."""
    real = Path(os.path.realpath(root / link))
    if not real.is_relative_to(root):
        return {}
    target = real.relative_to(root).as_posix()
    if target in files:
        return {link: target}
    prefix = "" if target == "." else f"{target}/"
    return {f"{link}/{path.removeprefix(prefix)}": path for path in files if path.startswith(prefix)}


def _recall(record: Path) -> dict[str, str]:
    try:
        known: dict[str, str] = json.loads(record.read_bytes())
    except (OSError, ValueError):
        return {}
    return known


def _remember(record: Path, remembered: dict[str, str]) -> None:
    # Only a cache: if it cannot be written, the next scan reads every file.
    with contextlib.suppress(OSError):
        record.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=record.parent, delete=False) as draft:
            draft.write(json.dumps(remembered))
        Path(draft.name).replace(record)
        for old in sorted(record.parent.iterdir(), key=os.path.getmtime)[:-_KEPT_SCANS]:
            old.unlink()
