import type { Policy, VersionsPage } from "../../shared/api/records.ts";
import { SluiceError } from "../../shared/errors.ts";
import { describeRevocation, type Revocation } from "../../shared/records/revocation.ts";
import { type Database, now } from "./database.ts";

export interface NewVersion {
  name: string;
  snapshot: string;
  publishedBy: string;
  approvedBy?: string;
  restores?: number;
  origin?: string;
}

export interface Past {
  version: number;
  snapshot: string;
  restores: number | null;
  followsRemoval: number;
}

/** The cross join makes SQLite start from the few revocations. */
const REVOKED = `SELECT revocations.name, versions.version, snapshot, reason FROM revocations CROSS JOIN versions
  ON versions.name = revocations.name AND revocations.version IN (0, versions.version)`;

const withoutNulls = <T>(row: object): T =>
  Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as T;

/** Every version that was ever live, and which are revoked. A revocation holds for the content, under any name. */
export class History {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** 0 if the name has never been published. */
  latest(name: string): number {
    return (
      this.#db.first<{ last: number | null }>("SELECT max(version) AS last FROM versions WHERE name = ?", name)!.last ??
      0
    );
  }

  add({ name, snapshot, publishedBy, origin, approvedBy, restores }: NewVersion): number {
    const version = this.latest(name) + 1;
    const row = [name, version, snapshot, now(), publishedBy, origin ?? null, approvedBy ?? null, restores ?? null];
    const isRemoved = "EXISTS (SELECT 1 FROM records WHERE name = ?1 AND is_removed)";
    this.#db.all(`INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ${isRemoved})`, ...row);
    return version;
  }

  /** Throws unless the name has been published. */
  assertKnown(name: string): void {
    if (this.latest(name) === 0) throw noSuchRecord(name);
  }

  get(name: string, version: number): Past {
    const query =
      "SELECT version, snapshot, restores, follows_removal AS followsRemoval FROM versions WHERE name = ? AND version = ?";
    const past = this.#db.first<Past>(query, name, version);
    if (past) return past;
    this.assertKnown(name);
    throw new SluiceError("not_found", `"${name}" has no version ${version}. Its latest is ${this.latest(name)}.`);
  }

  /** From one version back to the last removal, passing over the revoked and those that a rollback left behind. */
  *#lineage(name: string, from: number): Generator<Past> {
    for (let version = from; version > 0; ) {
      const past = this.get(name, version);
      if (!this.revocationOf(past.snapshot)) yield past;
      version = past.restores ?? (past.followsRemoval ? 0 : version - 1);
    }
  }

  /** What a rollback goes to unless told otherwise: the nearest good version whose content is not the live one's. */
  lastGood(name: string, live?: { version: number; snapshot: string }): Past | undefined {
    return this.#lineage(name, live?.version ?? this.latest(name)).find(({ snapshot }) => snapshot !== live?.snapshot);
  }

  page(name: string, { before = Number.MAX_SAFE_INTEGER, limit }: { before?: number; limit: number }): VersionsPage {
    this.assertKnown(name);
    const rows = this.#db.all<{ snapshot: string; origin: string | null }>(
      `SELECT version, snapshot, published_at AS publishedAt, published_by AS publishedBy, approved_by AS approvedBy,
         restores, origin
       FROM versions WHERE name = ? AND version < ? ORDER BY version DESC LIMIT ?`,
      name,
      before,
      limit + 1,
    );
    const versions = rows.slice(0, limit).map((row) =>
      withoutNulls<VersionsPage["versions"][number]>({
        ...row,
        origin: row.origin && JSON.parse(row.origin),
        revoked: this.revocationOf(row.snapshot)?.reason,
      }),
    );
    return { versions, more: rows.length > limit };
  }

  isPublished(snapshot: string): boolean {
    return this.#db.first("SELECT 1 FROM versions WHERE snapshot = ? LIMIT 1", snapshot) !== undefined;
  }

  revocations(): Revocation[] {
    return this.#db.all<Revocation>(`${REVOKED} GROUP BY 1, 2`);
  }

  rollbacks(): Policy["rollbacks"] {
    return this.#db.all("SELECT name, version, restores FROM versions WHERE restores IS NOT NULL");
  }

  /** The version with this content that the rollback in `version` left behind, if there is one. */
  leftBehind(name: string, version: number, snapshot: string): number | undefined {
    const { restores } = this.get(name, version);
    const query = "SELECT version FROM versions WHERE name = ? AND version > ? AND snapshot = ?";
    return restores ? this.#db.first<Past>(query, name, restores, snapshot)?.version : undefined;
  }

  revocationOf(snapshot: string): Revocation | undefined {
    return this.#db.first<Revocation>(
      `SELECT versions.name, versions.version, snapshot, reason FROM versions CROSS JOIN revocations
       ON revocations.name = versions.name AND revocations.version IN (0, versions.version) WHERE snapshot = ? LIMIT 1`,
      snapshot,
    );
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

export const noSuchRecord = (name: string): SluiceError =>
  new SluiceError("not_found", `The team catalog has no "${name}". Find the name with \`sluice search\`.`);
