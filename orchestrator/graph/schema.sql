CREATE TABLE IF NOT EXISTS fact (key TEXT PRIMARY KEY, used REAL NOT NULL, data BLOB NOT NULL);

CREATE TABLE IF NOT EXISTS unit (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    used REAL NOT NULL,
    facts TEXT NOT NULL,
    reads BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS unit_path ON unit (path);

CREATE TABLE IF NOT EXISTS name (
    name TEXT NOT NULL,
    unit INTEGER NOT NULL,
    PRIMARY KEY (name, unit)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS name_unit ON name (unit);

CREATE TABLE IF NOT EXISTS link (
    unit INTEGER NOT NULL,
    target TEXT NOT NULL,
    kind TEXT NOT NULL,
    certain INTEGER NOT NULL,
    virtual INTEGER NOT NULL,
    places TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS link_from ON link (unit, kind);
CREATE INDEX IF NOT EXISTS link_to ON link (target, unit);

CREATE TABLE IF NOT EXISTS snapshot (
    id INTEGER PRIMARY KEY,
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
