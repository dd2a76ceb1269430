/** Step `n` takes the database from format `n` to `n + 1`. A released step is never edited; add another. */
export const MIGRATIONS = [
  `
  CREATE TABLE snapshots (
    id TEXT PRIMARY KEY,
    declared_name TEXT,
    kind TEXT NOT NULL,
    entry_file TEXT NOT NULL,
    description TEXT NOT NULL,
    manual_only INTEGER NOT NULL,
    signature TEXT NOT NULL,
    signature_version INTEGER NOT NULL,
    traits TEXT NOT NULL
  );
  -- One row for each name, kept after a removal so that deltas can report it.
  CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL,
    snapshot TEXT REFERENCES snapshots (id),
    revision INTEGER NOT NULL UNIQUE,
    upstream TEXT
  );
  CREATE INDEX records_by_upstream ON records (upstream) WHERE upstream IS NOT NULL;
  CREATE TABLE subscriptions (name TEXT PRIMARY KEY, definition TEXT NOT NULL, synced_at TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE versions (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    snapshot TEXT NOT NULL REFERENCES snapshots (id),
    published_at TEXT NOT NULL,
    published_by TEXT NOT NULL,
    origin TEXT,
    PRIMARY KEY (name, version)
  ) WITHOUT ROWID;
  CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at TEXT NOT NULL,
    revoked_at TEXT
  );
  CREATE UNIQUE INDEX live_token_names ON tokens (name) WHERE revoked_at IS NULL;
  CREATE TABLE index_parts (
    shard INTEGER NOT NULL,
    part INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (shard, part)
  );
  CREATE TABLE views (name TEXT PRIMARY KEY, filter TEXT NOT NULL, is_default INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE model_scores (key TEXT PRIMARY KEY, scores TEXT NOT NULL, stored_at INTEGER NOT NULL) WITHOUT ROWID;
  CREATE INDEX model_scores_by_age ON model_scores (stored_at);
  CREATE TABLE model_rates (caller TEXT PRIMARY KEY, since INTEGER NOT NULL, calls INTEGER NOT NULL) WITHOUT ROWID;
  INSERT INTO state VALUES ('catalog', lower(hex(randomblob(8))));
  `,
];
