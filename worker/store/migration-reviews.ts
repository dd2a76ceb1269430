export const REVIEWS_STEP = `
  -- Worked out again when absent, so a release that changes the checks empties it.
  CREATE TABLE finding_counts (
    snapshot TEXT NOT NULL,
    name TEXT NOT NULL,
    counts TEXT NOT NULL,
    PRIMARY KEY (snapshot, name)
  ) WITHOUT ROWID;
  CREATE INDEX audit_by_target ON audit (target, action);
`;
