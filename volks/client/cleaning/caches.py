"""Indexes and spare checkouts that nothing has used for a while. Each is made again when it is needed."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from orchestrator.graph.interface import GRACE_SECONDS
from orchestrator.search.store import SegmentStore
from orchestrator.vcs.spares import Spares
from volks.agent.graph import graph_for
from volks.agent.workspaces import scratch_folder
from volks.client.cleaning.leftovers import Leftover, megabytes
from volks.config.settings import Settings


def unused_indexes(settings: Settings, since: float) -> Iterator[Leftover]:
    with closing(graph_for(settings)) as graph:
        last_uses = graph.last_uses()
    # A Neo4j may also hold the folders of other machines.
    gone = [] if settings.neo4j_url else [name for name in last_uses if name[:1] == "/" and not Path(name).exists()]
    idle = {name: used for name, used in last_uses.items() if used < time.time() - GRACE_SECONDS}
    if unused := sorted(name for name, used in idle.items() if used < since or name in gone):
        yield Leftover("index", "code", f"of {', '.join(unused)}", partial(_drop_code, settings, unused))
    keywords = settings.home / "keywords.sqlite"
    if keywords.exists():
        with closing(SegmentStore(keywords)) as store:
            size = store.idle_bytes(since)
        if size:
            yield Leftover("index", "keywords", f"{megabytes(size)} unused", partial(_drop_keywords, keywords, since))


def unused_spares(settings: Settings, since: float) -> Iterator[Leftover]:
    spares = Spares(scratch_folder(settings))
    for spare in spares.all():
        if spare.stat().st_mtime <= since:
            yield Leftover("checkout", spare.name, "kept to speed up the next run", partial(spares.remove, spare))


def _drop_code(settings: Settings, repositories: list[str]) -> None:
    with closing(graph_for(settings)) as graph:
        graph.drop_indexes(repositories, time.time())


def _drop_keywords(path: Path, since: float) -> None:
    with closing(SegmentStore(path)) as store:
        store.drop_idle(since)
