"""The files of a folder, with a hash of each one's content."""

import contextlib
import hashlib
import io
import marshal
import os
import re
import stat
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from orchestrator.errors import Notice
from orchestrator.home import volks_home
from orchestrator.index.facts import FORMAT
from orchestrator.index.languages import reader_of
from orchestrator.index.listing import list_files
from orchestrator.index.records import SourceFile

MAX_FILE_BYTES = 2 * 2**20
TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // 2**20} MiB"
DIGEST_LENGTH = 32
_UNSTORABLE = re.compile("[\x00-\x1f\ud800-\udfff]|::")
_KEPT_SCANS = 32
_MIN_REMEMBERED_FILES = 200
# A file may change again within one tick of a coarse clock, and its status would not show it.
_SETTLED_NANOSECONDS = 2 * 10**9


Stamp = tuple[int, int, int, int]
_stamp = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")


class Scan(NamedTuple):
    files: dict[str, SourceFile]
    aliases: dict[str, str]
    warnings: list[Notice]
    stamps: dict[str, Stamp]
    """Of the files that need not be read again for as long as this stays the same."""
    referring: set[str]
    """The files that a language reads although they are not its source, such as settings that name a module."""

    @classmethod
    def empty(cls) -> "Scan":
        return cls({}, {}, [], {}, set())


def content_digest(data: bytes) -> str:
    """The start of the id that git gives this content, so that a commit's files are known without being read."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()[:DIGEST_LENGTH]


def read_file(root: Path, path: str) -> bytes:
    # Joining paths with pathlib, and a buffer, would each cost as much as the reading.
    with io.FileIO(f"{root}{os.sep}{path}") as file:
        return file.readall()


def real_path(root: Path, path: str) -> str | None:
    """With its symbolic links followed; None if that leads out of `root`."""
    real = Path(os.path.realpath(root / path))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None


def skipped(path: str, reason: str) -> Notice:
    return Notice(code="SKIPPED", message=f"{path} was skipped, so its uses are unknown: {reason}")


def scan(root: Path, previous: Scan | None = None) -> Scan:
    """Reads only the files whose stamp differs from that in `previous`, or else in the last scan of this folder."""
    known = previous or last_scan(root)
    settled = time.time_ns() - _SETTLED_NANOSECONDS
    found, links, prefix = Scan.empty(), [], f"{root}{os.sep}"
    with ThreadPoolExecutor(1) as pool:  # Git takes as long to look for new files as this takes to check the old.
        listing = pool.submit(list_files, root)
        unchanged = {path for path, stamp in known.stamps.items() if _has_stamp(prefix + path, stamp)}
    found.referring.update(known.referring & unchanged)
    for path in listing.result():
        if path in unchanged:
            found.files[path], found.stamps[path] = known.files[path], known.stamps[path]
        elif not (status := _status(prefix + path)) or not is_storable(path, found):
            continue
        elif stat.S_ISLNK(status.st_mode):
            links.append(path)
        elif stat.S_ISREG(status.st_mode):
            file = add_file(found, path, status.st_size, *_digest(root, path, status.st_size))
            if file.digest and max(status.st_mtime_ns, status.st_ctime_ns) < settled:
                found.stamps[path] = _stamp(status)
    if len(found.stamps) >= _MIN_REMEMBERED_FILES and found.stamps != known.stamps:
        _save(_record_of(root), found)
    for link in links:
        add_aliases(found, link, real_path(root, link))
    return found


def is_storable(path: str, found: Scan) -> bool:
    """Adds a warning for a source file that is not."""
    if not _UNSTORABLE.search(path):
        return True
    if reader_of(path):
        reason = "its name holds a control character, `::`, or bytes that are not UTF-8"
        found.warnings.append(skipped(ascii(path), reason))
    return False


def add_file(found: Scan, path: str, size: int, digest: str = "", problem: str | None = None) -> SourceFile:
    """A file that was not read has a `problem` instead of a digest."""
    reader = reader_of(path)
    if reader and reader.is_source(path):
        file = SourceFile(path, digest, size, reader.name, reader.is_test(path))
    else:
        file = SourceFile(path, digest, size, None, False)
        if reader:
            found.referring.add(path)
    found.files[path] = file
    if problem and file.language:
        found.warnings.append(skipped(path, problem))
    return file


def add_aliases(found: Scan, link: str, target: str | None) -> None:
    """A link is another name for files that are indexed once. One that leaves the repository has no target."""
    if target in found.files:
        found.aliases[link] = target
    elif target:
        prefix = "" if target == "." else f"{target}/"
        inside = (path for path in found.files if path.startswith(prefix))
        found.aliases.update((f"{link}/{path.removeprefix(prefix)}", path) for path in inside)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _has_stamp(path: str, stamp: Stamp) -> bool:
    try:
        return bool(_stamp(os.lstat(path)) == stamp)
    except OSError:
        return False


def _digest(root: Path, path: str, size: int) -> tuple[str, str | None]:
    """Or else why the file was not read."""
    if size > MAX_FILE_BYTES:
        return "", TOO_LARGE
    try:
        return content_digest(read_file(root, path)), None
    except OSError as error:
        return "", error.strerror or "it cannot be read"


def _record_of(root: Path) -> Path:
    return volks_home() / "scans" / content_digest(os.fsencode(root))


def last_scan(root: Path) -> Scan:
    """Without looking at the folder, which may have changed since. Empty if none was recorded."""
    try:
        version, rows, stamps, referring = marshal.loads(_record_of(root).read_bytes())
    except (OSError, ValueError, EOFError, TypeError):
        version = None
    if version != FORMAT:
        return Scan.empty()
    return Scan({file.path: file for file in map(SourceFile._make, rows)}, {}, [], stamps, referring)


def _save(record: Path, found: Scan) -> None:
    # Only a cache: if it cannot be written, the next scan reads every file.
    with contextlib.suppress(OSError):
        record.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=record.parent, delete=False) as temporary:
            rows = [*map(tuple, found.files.values())]
            temporary.write(marshal.dumps((FORMAT, rows, found.stamps, found.referring)))
        Path(temporary.name).replace(record)
        for old in sorted(record.parent.iterdir(), key=os.path.getmtime)[:-_KEPT_SCANS]:
            old.unlink()
