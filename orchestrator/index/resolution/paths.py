"""Paths that a manifest or an import writes."""

import posixpath


def joined(folder: str, path: str) -> str:
    """The repository's own folder is the empty string."""
    normal = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    return "" if normal == "." else normal
