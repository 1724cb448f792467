-- Blobs are arrays in the machine's byte order: of 64-bit numbers for `keys`, else of 32-bit ones.
-- A file's number is its place in `keys`, `first_passages` and `lengths`. A key stands for a path with one content.
CREATE TABLE IF NOT EXISTS segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    bytes INTEGER NOT NULL,
    used_at REAL NOT NULL,
    keys BLOB NOT NULL,
    first_passages BLOB NOT NULL,
    lengths BLOB NOT NULL
);

CREATE TABLE IF NOT EXISTS outlines (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    number INTEGER NOT NULL,
    passages TEXT NOT NULL,
    PRIMARY KEY (segment, number)
);

-- `numbers`: how many files hold the term, those files, how often each does, and the passage of every occurrence.
CREATE TABLE IF NOT EXISTS postings (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    term TEXT NOT NULL,
    numbers BLOB NOT NULL,
    PRIMARY KEY (segment, term)
);
