"""The name under which a repository's stories and its map are stored.

The first repository to use a folder's name keeps it. Another one with that name gets `name-1a2b3c4d`. The graph
records this in design items of no repository: one for each origin, which gives the stored name as its description.
"""

import hashlib
import os
import re
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import VolksError
from orchestrator.git import git_text
from orchestrator.graph.interface import DesignItem, Graph

_NO_REPOSITORY = "/"
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])/?(.+?)(?:\.git)?/?")


def origins_of(folder: Path) -> list[str]:
    """Hashes of its place on this machine and of its remote, so that work trees and clones count as one repository."""
    place, below, remotes = folder.resolve(), "", []
    with suppress(VolksError):
        common, _, below = git_text(folder, "rev-parse", "--git-common-dir", "--show-prefix").partition("\n")
        place = (folder / common).resolve()
        url = git_text(folder, "config", "remote.origin.url")
        if ":" in url and not url.startswith("file:") and (remote := _REMOTE.fullmatch(url)):
            remotes.append(f"{remote[1]}/{remote[2]}".lower())
    origins = [f"{socket.gethostname()}:{place}", *remotes]
    return [hashlib.sha256(os.fsencode(f"{origin}\0{below}")).hexdigest()[:16] for origin in origins]


def stored_name(graph: Graph, name: str, origins: Sequence[str]) -> str:
    """Records the repository if it is new. Without origins, the bare name."""
    if not origins:
        return name
    claims = graph.design(_NO_REPOSITORY, name)
    known = {claim.id: claim.description for claim in claims}
    stored = next((known[origin] for origin in origins if origin in known), None)
    stored = stored or (f"{name}-{origins[0][:8]}" if claims else name)
    # Earlier releases stored under the bare name, and nothing says whose those sessions are.
    shared = () if claims else tuple(sorted({item.session_id for item in graph.design(name)}))
    if new := [origin for origin in origins if origin not in known]:
        graph.put_design([DesignItem(_NO_REPOSITORY, name, origin, "name", stored, None, shared) for origin in new])
    return stored


def design_of(graph: Graph, name: str, origins: Sequence[str]) -> list[DesignItem]:
    """The repository's own items, and those that were stored before names had owners."""
    own = stored_name(graph, name, origins)
    if own == name:
        return graph.design(name)
    shared = {session for claim in graph.design(_NO_REPOSITORY, name) for session in claim.acceptance_criteria}
    return [*(item for item in graph.design(name) if item.session_id in shared), *graph.design(own)]
