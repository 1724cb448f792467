-- Blobs are arrays in the machine's byte order: of 64-bit numbers for `keys`, else of 32-bit ones.
-- A file's number is its place in `keys`, `first_passages` and `lengths`. A key stands for a path with one content.
CREATE TABLE IF NOT EXISTS segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    bytes INTEGER NOT NULL,
    used_at REAL NOT NULL,
    keys BLOB NOT NULL,
    first_passages BLOB NOT NULL,
    lengths BLOB NOT NULL,
    file_of_passage BLOB NOT NULL
);

CREATE TABLE IF NOT EXISTS outlines (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    number INTEGER NOT NULL,
    passages TEXT NOT NULL,
    PRIMARY KEY (segment, number)
);

-- Terms share rows by their hash, because a row for each costs several times as much to write.
-- `terms` is a marshalled dict, from each term to the passage of every occurrence.
CREATE TABLE IF NOT EXISTS buckets (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    number INTEGER NOT NULL,
    terms BLOB NOT NULL,
    PRIMARY KEY (segment, number)
);
