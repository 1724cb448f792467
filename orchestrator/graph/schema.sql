CREATE TABLE IF NOT EXISTS fact (key TEXT PRIMARY KEY, used REAL NOT NULL, data BLOB NOT NULL);

-- The units that were stored together are a batch. Its links outlast a unit, so no id is used twice.
CREATE TABLE IF NOT EXISTS unit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL,
    key TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    used REAL NOT NULL,
    facts TEXT NOT NULL,
    reads BLOB NOT NULL
);

CREATE TABLE IF NOT EXISTS name (
    name TEXT NOT NULL,
    unit INTEGER NOT NULL,
    PRIMARY KEY (name, unit)
) WITHOUT ROWID;

-- Every link is in both of these. They are packed, because a row costs several times as much to fetch as a link in it.
CREATE TABLE IF NOT EXISTS incoming (target TEXT NOT NULL, batch INTEGER NOT NULL, links BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS incoming_target ON incoming (target, batch);
CREATE TABLE IF NOT EXISTS outgoing (unit INTEGER NOT NULL, kind TEXT NOT NULL, links BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS outgoing_unit ON outgoing (unit, kind);

CREATE TABLE IF NOT EXISTS snapshot (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    repository TEXT NOT NULL,
    used REAL NOT NULL
);

-- Apart from `snapshot`, so that marking one as used does not rewrite its notes.
CREATE TABLE IF NOT EXISTS note (
    snapshot INTEGER PRIMARY KEY REFERENCES snapshot ON DELETE CASCADE,
    notes BLOB NOT NULL
);

CREATE TABLE IF NOT EXISTS member (
    snapshot INTEGER NOT NULL REFERENCES snapshot ON DELETE CASCADE,
    unit INTEGER NOT NULL,
    PRIMARY KEY (snapshot, unit)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS design (
    repository TEXT NOT NULL,
    session_id TEXT NOT NULL,
    id TEXT NOT NULL,
    fields TEXT NOT NULL,
    PRIMARY KEY (repository, session_id, id)
);

CREATE TABLE IF NOT EXISTS design_file (
    repository TEXT NOT NULL,
    session_id TEXT NOT NULL,
    id TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (repository, session_id, id, path)
);
