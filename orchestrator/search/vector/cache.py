"""Embeddings on disk, by model and text."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress

from orchestrator.home import volks_home
from orchestrator.search.vector.model import SentenceModel

# The format's version is in the name, so no release opens another's file.
CACHE_FILE = "embeddings-1.sqlite"


def embeddings(model: SentenceModel, texts: Sequence[str]) -> list[bytes]:
    """One vector for each text. A cache that is damaged or cannot be written only costs time."""
    keys = [hashlib.sha256(f"{model.identity} {text}".encode(errors="replace")).digest() for text in texts]
    stored: dict[bytes, bytes] = {}
    with suppress(OSError, sqlite3.Error), closing(_connect()) as cache:
        for key in keys:
            stored.update(cache.execute("SELECT key, vector FROM embedding WHERE key = ?", (key,)))
    new = {key: model.embed(text) for key, text in zip(keys, texts, strict=True) if key not in stored}
    if new:
        with suppress(OSError, sqlite3.Error), closing(_connect()) as cache, cache:
            cache.executemany("INSERT OR REPLACE INTO embedding VALUES (?, ?)", new.items())
    return [stored.get(key) or new[key] for key in keys]


def _connect() -> sqlite3.Connection:
    volks_home().mkdir(mode=0o700, parents=True, exist_ok=True)
    cache = sqlite3.connect(volks_home() / CACHE_FILE)
    cache.execute("CREATE TABLE IF NOT EXISTS embedding (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    return cache
