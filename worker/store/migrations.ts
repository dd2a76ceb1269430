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
    traits TEXT NOT NULL,
    archive_digest TEXT NOT NULL,
    examples TEXT,
    secrets TEXT
  );
  CREATE INDEX snapshots_with_examples ON snapshots (id) WHERE examples IS NOT NULL;
  -- One row for each name, kept after a removal so that deltas can report it.
  CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL,
    snapshot TEXT REFERENCES snapshots (id),
    revision INTEGER NOT NULL UNIQUE,
    upstream TEXT,
    restores INTEGER,
    -- Tells a removal from a name that has no snapshot because all are revoked.
    is_removed INTEGER NOT NULL
  );
  -- The revisions after since were made by one run of the object.
  CREATE TABLE eras (since INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
  CREATE INDEX records_by_upstream ON records (upstream) WHERE upstream IS NOT NULL;
  CREATE TABLE subscriptions (name TEXT PRIMARY KEY, definition TEXT NOT NULL, synced_at TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE versions (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    snapshot TEXT NOT NULL REFERENCES snapshots (id),
    published_at TEXT NOT NULL,
    published_by TEXT NOT NULL,
    origin TEXT,
    approved_by TEXT,
    restores INTEGER,
    -- What came before a removal is not fallen back to.
    follows_removal INTEGER NOT NULL,
    PRIMARY KEY (name, version)
  ) WITHOUT ROWID;
  CREATE INDEX rollbacks ON versions (restores) WHERE restores IS NOT NULL;
  CREATE INDEX versions_by_snapshot ON versions (snapshot);
  -- Version 0 stands for the name, and so for all of its versions.
  CREATE TABLE revocations (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    reason TEXT NOT NULL,
    revoked_at TEXT NOT NULL,
    revoked_by TEXT NOT NULL,
    PRIMARY KEY (name, version)
  ) WITHOUT ROWID;
  CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    snapshot TEXT NOT NULL REFERENCES snapshots (id),
    base_version INTEGER,
    mirror TEXT,
    state TEXT NOT NULL,
    submitted_at TEXT NOT NULL,
    submitted_by TEXT NOT NULL,
    decided_at TEXT,
    decided_by TEXT,
    reason TEXT NOT NULL DEFAULT ''
  );
  CREATE INDEX reviews_by_name ON reviews (name);
  CREATE INDEX reviews_by_state ON reviews (state);
  CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    detail TEXT NOT NULL
  );
  CREATE TABLE usage (
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    offered INTEGER NOT NULL,
    loaded INTEGER NOT NULL,
    named INTEGER NOT NULL,
    PRIMARY KEY (day, name, version)
  ) WITHOUT ROWID;
  CREATE TABLE usage_batches (day TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (day, id)) WITHOUT ROWID;
  CREATE TABLE shares (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    view TEXT NOT NULL,
    created_at TEXT NOT NULL,
    created_by TEXT NOT NULL,
    revoked_at TEXT
  );
  CREATE TABLE console_sessions (hash TEXT PRIMARY KEY, token_hash TEXT NOT NULL, expires_at TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE staged_rows (restore TEXT NOT NULL, part TEXT NOT NULL, at INTEGER NOT NULL, row TEXT NOT NULL, UNIQUE (restore, part, at));
  CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at TEXT NOT NULL,
    expires_at TEXT,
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
  `
  -- What a restore took out of the history. Machines may hold it, and its number is not given again.
  CREATE TABLE dropped_versions (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    PRIMARY KEY (name, version, snapshot)
  ) WITHOUT ROWID;
  CREATE INDEX dropped_versions_by_snapshot ON dropped_versions (snapshot);
  CREATE VIEW served AS
    SELECT name, version, snapshot FROM versions UNION ALL SELECT name, version, snapshot FROM dropped_versions;

  -- A revocation names its content, so that it outlasts the history. Version 0 is the name, with a row for each content.
  ALTER TABLE revocations RENAME TO old_revocations;
  CREATE TABLE revocations (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    reason TEXT NOT NULL,
    revoked_at TEXT NOT NULL,
    revoked_by TEXT NOT NULL,
    PRIMARY KEY (name, version, snapshot)
  ) WITHOUT ROWID;
  CREATE INDEX revocations_by_snapshot ON revocations (snapshot);
  INSERT OR IGNORE INTO revocations
    SELECT old.name, old.version, snapshot, reason, revoked_at, revoked_by FROM old_revocations AS old
    CROSS JOIN versions ON versions.name = old.name AND old.version IN (0, versions.version);
  DROP TABLE old_revocations;
  INSERT INTO state SELECT 'isLiveOutdated', 1 FROM revocations LIMIT 1;
  CREATE TABLE unrevoked (snapshot TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE erasures (
    snapshot TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    version INTEGER,
    reason TEXT NOT NULL,
    erased_at TEXT NOT NULL,
    erased_by TEXT NOT NULL
  ) WITHOUT ROWID;

  -- AUTOINCREMENT, so that an id is not given again after a restore.
  ALTER TABLE reviews RENAME TO old_reviews;
  CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    snapshot TEXT NOT NULL REFERENCES snapshots (id),
    base_version INTEGER,
    mirror TEXT,
    state TEXT NOT NULL,
    submitted_at TEXT NOT NULL,
    submitted_by TEXT NOT NULL,
    decided_at TEXT,
    decided_by TEXT,
    reason TEXT NOT NULL DEFAULT ''
  );
  INSERT INTO reviews SELECT * FROM old_reviews;
  DROP TABLE old_reviews;
  CREATE INDEX reviews_by_name ON reviews (name);
  CREATE INDEX reviews_by_state ON reviews (state);
  CREATE INDEX reviews_with_snapshot ON reviews (snapshot);

  -- When to look whether a snapshot's archives are still wanted.
  CREATE TABLE sweeps (snapshot TEXT PRIMARY KEY, due INTEGER NOT NULL) WITHOUT ROWID;
  CREATE INDEX sweeps_by_due ON sweeps (due);
  INSERT INTO sweeps SELECT id, (unixepoch() + 86400) * 1000 FROM snapshots
    WHERE id NOT IN (SELECT snapshot FROM versions UNION SELECT snapshot FROM reviews);

  UPDATE shares SET revoked_at = strftime('%Y-%m-%dT%H:%M:%fZ')
    WHERE revoked_at IS NULL AND view NOT IN (SELECT name FROM views);
  DELETE FROM staged_rows;

  -- Worked out again when absent, so a release that changes the checks empties it.
  CREATE TABLE finding_counts (
    snapshot TEXT NOT NULL,
    name TEXT NOT NULL,
    counts TEXT NOT NULL,
    PRIMARY KEY (snapshot, name)
  ) WITHOUT ROWID;
  CREATE INDEX audit_by_target ON audit (target, action);

  -- A misspelt disable-model-invocation was read as false, so these are read again.
  UPDATE snapshots SET signature_version = 0 WHERE NOT manual_only;
  DELETE FROM state WHERE key = 'signatureVersion';
  `,
  `
  -- A person or a job. A name is free again once its account is closed, and an id never is.
  CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    created_at TEXT NOT NULL,
    closed_at TEXT
  ) WITHOUT ROWID;
  CREATE UNIQUE INDEX open_account_names ON accounts (name) WHERE closed_at IS NULL;
  CREATE TABLE teams (name TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE members (
    account TEXT NOT NULL,
    team TEXT NOT NULL,
    from_provider INTEGER NOT NULL,
    is_maintainer INTEGER NOT NULL,
    PRIMARY KEY (account, team, from_provider)
  ) WITHOUT ROWID;
  CREATE INDEX members_by_team ON members (team);

  -- It outlasts the record, so that a revocation which a restore leaves behind stays private too.
  CREATE TABLE ownerships (name TEXT PRIMARY KEY, owner TEXT, is_private INTEGER NOT NULL) WITHOUT ROWID;
  -- The repositories that a record is limited to, and those that require it, as JSON lists.
  CREATE TABLE scopes (name TEXT PRIMARY KEY, only_in TEXT NOT NULL, required_in TEXT NOT NULL) WITHOUT ROWID;
  -- Knowing a snapshot's id is no right to it. Having uploaded its files is.
  CREATE TABLE uploads (snapshot TEXT NOT NULL, account TEXT NOT NULL, PRIMARY KEY (snapshot, account)) WITHOUT ROWID;

  -- These hold accounts' ids. The columns with names stay, to say what each was called at the time.
  ALTER TABLE tokens ADD account TEXT;
  ALTER TABLE tokens ADD maker TEXT;
  ALTER TABLE shares ADD maker TEXT;
  ALTER TABLE reviews ADD author TEXT;
  ALTER TABLE audit ADD account TEXT;
  CREATE INDEX tokens_by_account ON tokens (account);
  CREATE INDEX tokens_by_name ON tokens (name, created_at);

  -- What a submission asks for, if anything.
  ALTER TABLE reviews ADD owner TEXT;
  ALTER TABLE reviews ADD is_private INTEGER;
  INSERT INTO state SELECT 'lacksAccounts', 1;

  -- A submission that was given to testers under a version's number. The row stays, so that the number is not given again.
  CREATE TABLE trials (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    review INTEGER NOT NULL,
    owner TEXT,
    is_private INTEGER NOT NULL,
    started_at TEXT NOT NULL,
    started_by TEXT NOT NULL,
    ended_at TEXT,
    revision INTEGER,
    PRIMARY KEY (name, version)
  ) WITHOUT ROWID;
  CREATE INDEX trials_by_snapshot ON trials (snapshot);
  CREATE INDEX running_trials ON trials (name) WHERE ended_at IS NULL;
  -- Only a running trial has any.
  CREATE TABLE testers (
    tester TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (tester, name, version)
  ) WITHOUT ROWID;
  CREATE INDEX testers_by_trial ON testers (name, version);
  CREATE VIEW unpromoted AS SELECT * FROM trials WHERE NOT EXISTS
    (SELECT 1 FROM versions WHERE name = trials.name AND version = trials.version AND snapshot = trials.snapshot);
  DROP VIEW served;
  CREATE VIEW served AS
    SELECT name, version, snapshot FROM versions UNION ALL SELECT name, version, snapshot FROM dropped_versions
    UNION ALL SELECT name, version, snapshot FROM unpromoted;

  -- Sign-in. An identity outlasts its account, which keeps someone who was offboarded from signing in again.
  CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    account TEXT NOT NULL UNIQUE,
    role TEXT,
    PRIMARY KEY (issuer, subject)
  ) WITHOUT ROWID;
  -- These two hold encrypted refresh tokens, and are in no backup.
  CREATE TABLE sign_ins (
    hash TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    machine TEXT,
    refresh_token TEXT,
    expires_at TEXT NOT NULL,
    confirmed_at INTEGER NOT NULL,
    failing_since INTEGER,
    failed_at INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX sign_ins_by_account ON sign_ins (account);
  CREATE TABLE machine_requests (
    code TEXT PRIMARY KEY,
    hash TEXT NOT NULL,
    machine TEXT NOT NULL,
    port INTEGER,
    address TEXT NOT NULL,
    asked_at INTEGER NOT NULL,
    account TEXT,
    refresh_token TEXT,
    proof TEXT,
    refusal TEXT
  ) WITHOUT ROWID;

  -- The tags C++ and C# were both read as c, so whatever has a lone letter in a tag is read again.
  UPDATE snapshots SET signature_version = 0 WHERE traits -> 'tags' GLOB '*["-][a-z]["-]*';
  DELETE FROM state WHERE key = 'signatureVersion';

  -- What machines say with their checks. Sent and taken are revisions of the policy, within that catalog id.
  CREATE TABLE machines (
    account TEXT NOT NULL,
    id TEXT NOT NULL,
    os TEXT NOT NULL,
    agents TEXT NOT NULL,
    seen_at TEXT NOT NULL,
    catalog TEXT NOT NULL,
    sent INTEGER NOT NULL,
    taken INTEGER,
    taken_at TEXT,
    PRIMARY KEY (account, id)
  ) WITHOUT ROWID;

  -- The team's bytes of text, by day.
  CREATE TABLE savings (
    day TEXT PRIMARY KEY,
    output_baseline INTEGER NOT NULL,
    output_added INTEGER NOT NULL,
    skills_baseline INTEGER NOT NULL,
    skills_added INTEGER NOT NULL,
    tools_added INTEGER NOT NULL
  ) WITHOUT ROWID;

  -- A mark has a record's name, and a request may have a team's.
  CREATE TABLE feedback (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT,
    version INTEGER,
    team TEXT,
    note TEXT NOT NULL,
    author TEXT NOT NULL,
    sent_at TEXT NOT NULL,
    sent_by TEXT NOT NULL,
    done_at TEXT,
    done_by TEXT
  ) WITHOUT ROWID;
  CREATE INDEX feedback_by_author ON feedback (author, sent_at);
  CREATE INDEX waiting_feedback ON feedback (sent_at) WHERE done_at IS NULL;
  `,
];
