import type { Policy, VersionsPage } from "../../shared/api/records.ts";
import { SluiceError } from "../../shared/errors.ts";
import { liveVersion, type PastVersion, type RecordHistory, rollbackTarget } from "../../shared/records/live.ts";
import { describeRevocation, type Withdrawal } from "../../shared/records/revocation.ts";
import { slipsOf } from "../../shared/records/slips.ts";
import { type Database, now } from "./database.ts";

export interface NewVersion {
  name: string;
  snapshot: string;
  publishedBy: string;
  approvedBy?: string;
  restores?: number;
  origin?: string;
}

/** A version that machines may hold, even if a restore has since taken it out of the history. */
export interface Served {
  name: string;
  version: number;
  snapshot: string;
}

type Row = Omit<PastVersion, "followsRemoval"> & { followsRemoval: number };

const SELECT_PAST = "SELECT version, snapshot, restores, follows_removal AS followsRemoval FROM versions";

const highest = (table: string) => `coalesce((SELECT max(version) FROM ${table} WHERE name = ?1), 0)`;
const LAST_PUBLISHED = `max(${highest("versions")}, ${highest("dropped_versions")})`;

const toPast = (row: Row): PastVersion => ({ ...row, followsRemoval: row.followsRemoval === 1 });

const withoutNulls = <T>(row: object): T =>
  Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as T;

/** Every version that was ever live, and which are revoked. A revocation holds for the content, under any name. */
export class History {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The highest number that the name has had, on trial or before a restore too. 0 if it has had none. */
  latest(name: string): number {
    const query = `SELECT max(${LAST_PUBLISHED}, ${highest("main.trials")}) AS latest`;
    return this.#db.first<{ latest: number }>(query, name)!.latest;
  }

  /** The number that this content would be published under: its trial's, unless a later one has been live. */
  next(name: string, snapshot: string): number {
    const query = `SELECT max(version) AS version FROM trials WHERE name = ?1 AND snapshot = ?2 AND version > ${LAST_PUBLISHED}`;
    return this.#db.first<{ version: number | null }>(query, name, snapshot)!.version ?? this.latest(name) + 1;
  }

  /** The numbers that the name has had on trial alone. */
  triedVersions(name: string): number[] {
    return this.#db.all<Served>("SELECT version FROM unpromoted WHERE name = ?", name).map(({ version }) => version);
  }

  add({ name, snapshot, publishedBy, origin, approvedBy, restores }: NewVersion): number {
    const version = restores ? this.latest(name) + 1 : this.next(name, snapshot);
    const row = [name, version, snapshot, now(), publishedBy, origin ?? null, approvedBy ?? null, restores ?? null];
    const isRemoved = "EXISTS (SELECT 1 FROM records WHERE name = ?1 AND is_removed)";
    this.#db.all(`INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ${isRemoved})`, ...row);
    return version;
  }

  /** The newest version in the history, of those below `before`. */
  newest(name: string, before = Number.MAX_SAFE_INTEGER): PastVersion | undefined {
    const query = `${SELECT_PAST} WHERE name = ? AND version < ? ORDER BY version DESC LIMIT 1`;
    return this.#db.all<Row>(query, name, before).map(toPast)[0];
  }

  /** The newest version. Throws unless the name has a history. */
  last(name: string): PastVersion {
    const last = this.newest(name);
    if (last) return last;
    throw noSuchRecord(name);
  }

  assertKnown(name: string): void {
    this.last(name);
  }

  /** Throws, with the name that may have been meant, unless machines may hold something under this one. */
  assertServed(name: string): void {
    const query = "SELECT 1 FROM served WHERE name = ?1 UNION ALL SELECT 1 FROM revocations WHERE name = ?1 LIMIT 1";
    if (this.#db.first(query, name)) return;
    const near = "SELECT name FROM json_each(?) CROSS JOIN records WHERE name = value LIMIT 1";
    throw noSuchRecord(name, this.#db.first<Served>(near, JSON.stringify([...slipsOf(name)]))?.name);
  }

  get(name: string, version: number): PastVersion {
    const past = this.newest(name, version + 1);
    if (past?.version === version) return past;
    const last = this.last(name).version;
    const wasTried = this.#db.first("SELECT 1 FROM main.unpromoted WHERE name = ? AND version = ?", name, version);
    const message =
      wasTried || version > this.latest(name)
        ? `"${name}" has no version ${version}.`
        : `The catalog lacks version ${version} of "${name}", since an older backup was restored.`;
    throw new SluiceError("not_found", `${message} Its latest is ${last}.`);
  }

  /** The content of one version, or of all that the name has had. */
  snapshotsOf(name: string, version?: number): string[] {
    const found = this.#db.all<Served>(
      "SELECT version, snapshot FROM served WHERE name = ? AND version = coalesce(?, version)",
      name,
      version ?? null,
    );
    if (found.length === 0) this.get(name, version ?? 1);
    // Another catalog's backup can bring other content under a number. The history's comes first.
    return [...new Set(found.slice(0, version ? 1 : undefined).map(({ snapshot }) => snapshot))];
  }

  servedAs(snapshot: string): Served[] {
    return this.#db.all<Served>("SELECT name, version, snapshot FROM served WHERE snapshot = ?", snapshot);
  }

  /** The record that had this content before any other. */
  firstNameOf(snapshot: string): string | undefined {
    const query = "SELECT name FROM versions WHERE snapshot = ? ORDER BY published_at LIMIT 1";
    return this.#db.first<Served>(query, snapshot)?.name;
  }

  /** The first version of a name that had this content. */
  versionWith(name: string, snapshot: string): number | undefined {
    const query = "SELECT version FROM served WHERE name = ? AND snapshot = ? LIMIT 1";
    return this.#db.first<Served>(query, name, snapshot)?.version;
  }

  #historyOf(name: string): RecordHistory {
    const tried = this.triedVersions(name);
    const rows = this.#db.all<Row>(`${SELECT_PAST} WHERE name = ? ORDER BY version`, name);
    return {
      versions: rows.filter(({ version }) => !tried.includes(version)).map(toPast),
      isRemoved: this.#db.first("SELECT 1 FROM records WHERE name = ? AND is_removed", name) !== undefined,
    };
  }

  readonly isRevoked = (snapshot: string): boolean => this.revocationOf(snapshot) !== undefined;

  live(name: string): PastVersion | undefined {
    return liveVersion(this.#historyOf(name), this.isRevoked);
  }

  rollbackTarget(name: string): PastVersion | undefined {
    return rollbackTarget(this.#historyOf(name), this.isRevoked);
  }

  page(name: string, { before = Number.MAX_SAFE_INTEGER, limit }: { before?: number; limit: number }): VersionsPage {
    this.assertKnown(name);
    const rows = this.#db.all<{ version: number; snapshot: string; origin: string | null }>(
      `SELECT version, snapshot, published_at AS publishedAt, published_by AS publishedBy, approved_by AS approvedBy,
         restores, origin
       FROM versions WHERE name = ? AND version < ? ORDER BY version DESC LIMIT ?`,
      name,
      before,
      limit + 1,
    );
    const tried = this.triedVersions(name);
    const versions = rows.slice(0, limit).map((row) => {
      const { reason, erased } = this.revocationOf(row.snapshot) ?? {};
      const origin = row.origin && JSON.parse(row.origin);
      const trial = tried.includes(row.version) || null;
      return withoutNulls<VersionsPage["versions"][number]>({ ...row, origin, revoked: reason, erased, trial });
    });
    return { versions, more: rows.length > limit };
  }

  /** The version that followed the first one with this content, of those above `base`. */
  after(name: string, base: number, snapshot: string): PastVersion | undefined {
    const first = "SELECT min(version) FROM versions WHERE name = ?1 AND version > ?2 AND snapshot = ?3";
    const query = `${SELECT_PAST} WHERE name = ?1 AND version > (${first}) ORDER BY version LIMIT 1`;
    return this.#db.all<Row>(query, name, base, snapshot).map(toPast)[0];
  }

  rollbacks(): Policy["rollbacks"] {
    return this.#db.all("SELECT name, version, restores FROM versions WHERE restores IS NOT NULL");
  }

  /** Its erasure, or else its first revocation. */
  revocationOf(snapshot: string): Withdrawal | undefined {
    const found = this.#db.first<{ name: string; version: number | null; reason: string; at: string | null }>(
      `SELECT name, version, reason, NULL AS at FROM erasures WHERE snapshot = ?1
       UNION ALL SELECT name, version, reason, revoked_at FROM revocations WHERE snapshot = ?1 ORDER BY at LIMIT 1`,
      snapshot,
    );
    if (!found) return undefined;
    const { name, reason, at } = found;
    const version = found.version || this.versionWith(name, snapshot);
    return { name, version, snapshot, reason, ...(at === null && { erased: true }) };
  }

  assertNotRevoked(snapshot: string): void {
    const revocation = this.revocationOf(snapshot);
    if (revocation) throw new SluiceError("revoked", describeRevocation(revocation));
  }

  /** The reason for which a whole name is revoked, if it is. */
  banOf(name: string): string | undefined {
    return this.#db.first<{ reason: string }>("SELECT reason FROM revocations WHERE name = ? AND version = 0", name)
      ?.reason;
  }
}

export function noSuchRecord(name: string, near?: string): SluiceError {
  const advice = near ? `Did you mean ${near}?` : "Find the name with `sluice search`.";
  return new SluiceError("not_found", `The team catalog has no "${name}". ${advice}`);
}
