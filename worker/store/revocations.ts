import type { Policy } from "../../shared/api/records.ts";
import { SluiceError } from "../../shared/errors.ts";
import { describeRevocation } from "../../shared/records/revocation.ts";
import { compareText } from "../../shared/text.ts";
import { type Database, now } from "./database.ts";
import type { History } from "./history.ts";

/** What was revoked: one version, or with none the whole name. */
export interface Target {
  name: string;
  version: number | null;
}

export interface Withdrawn {
  name: string;
  /** A live name is listed for a version of it that is revoked. */
  state: "live" | "revoked" | "removed";
  /** Of its latest revocation. */
  reason: string | null;
}

const TARGET = "name, nullif(version, 0) AS version";
const WITHDRAWN = "SELECT snapshot FROM revocations UNION SELECT snapshot FROM erasures";

/** Changes what is revoked, and lists it. `History` answers for one snapshot. */
export class Revocations {
  readonly #db: Database;
  readonly #history: History;

  constructor(db: Database, history: History) {
    this.#db = db;
    this.#history = history;
  }

  #snapshots(query: string, ...values: unknown[]): string[] {
    return this.#db.all<{ snapshot: string }>(query, ...values).map(({ snapshot }) => snapshot);
  }

  snapshotsOf({ name, version }: Target): string[] {
    return this.#snapshots("SELECT snapshot FROM revocations WHERE name = ? AND version = ?", name, version ?? 0);
  }

  /** The revocations that hold for any of this content. */
  covering(snapshots: string[]): Target[] {
    const query = `SELECT DISTINCT ${TARGET} FROM revocations WHERE snapshot IN (SELECT value FROM json_each(?))`;
    return this.#db.all(`${query} ORDER BY 1, 2`, JSON.stringify(snapshots));
  }

  /** The names that are removed, or revoked or erased in whole or in part, in order. */
  withdrawn(containing: string): Withdrawn[] {
    return this.#db.all<Withdrawn>(
      `WITH reasons AS (
         SELECT name, reason, max(at) FROM (
           SELECT name, reason, revoked_at AS at FROM revocations
           UNION ALL SELECT name, reason, erased_at FROM erasures WHERE version IS NOT NULL
         ) GROUP BY name)
       SELECT name, CASE WHEN is_removed THEN 'removed' WHEN snapshot IS NULL THEN 'revoked' ELSE 'live' END AS state, reason
       FROM records LEFT JOIN reasons USING (name)
       WHERE instr(name, ?) AND (snapshot IS NULL OR reason IS NOT NULL) ORDER BY name`,
      containing,
    );
  }

  /** Those of names and versions that a restore took out of the history. */
  outsideHistory(): (Target & { reason: string })[] {
    return this.#db.all(
      `SELECT ${TARGET}, reason FROM revocations AS held
       WHERE NOT EXISTS (SELECT 1 FROM versions WHERE name = held.name AND snapshot = held.snapshot AND held.version IN (0, version))
         AND (version > 0 OR name NOT IN (SELECT name FROM records))
       GROUP BY 1, 2`,
    );
  }

  /** False if the target has a revocation, which then keeps its reason. */
  add({ name, version }: Target, snapshots: string[], reason: string, actor: string): boolean {
    const insert = "INSERT OR IGNORE INTO revocations SELECT ?, ?, value, ?, ?, ? FROM json_each(?) RETURNING 1";
    return this.#db.all(insert, name, version ?? 0, reason, now(), actor, JSON.stringify(snapshots)).length > 0;
  }

  lift(target: Target): void {
    const { name, version } = target;
    const snapshots = this.snapshotsOf(target);
    if (snapshots.length === 0) throw this.#nothingToLift(target);
    if (version) this.#assertNotErased(snapshots);
    this.#db.all("DELETE FROM revocations WHERE name = ? AND version = ?", name, version ?? 0);
    this.#db.all("INSERT OR IGNORE INTO unrevoked SELECT value FROM json_each(?)", JSON.stringify(snapshots));
  }

  #assertNotErased(snapshots: string[]): void {
    const erasure = snapshots.map((id) => this.#history.revocationOf(id)).find((one) => one?.erased);
    if (erasure) throw new SluiceError("conflict", `${describeRevocation(erasure)} That cannot be undone.`);
  }

  #nothingToLift({ name, version }: Target): SluiceError {
    const snapshots = this.#history.snapshotsOf(name, version ?? undefined);
    if (version) this.#assertNotErased(snapshots);
    const subject = version ? `Version ${version} of "${name}"` : `The name "${name}"`;
    const commands = this.covering(snapshots).map(
      (one) => `\`sluice unrevoke ${one.name}${one.version ? `@${one.version}` : ""}\``,
    );
    const message =
      commands.length > 0
        ? `${subject} has no revocation of its own. To lift what holds for its files, run ${commands.join(" or ")}.`
        : `${subject} is not revoked.`;
    return new SluiceError("conflict", message);
  }

  /** Makes each revoked name hold for content that a restore has added to its history. */
  extendToHistory(): void {
    this.#db.all(
      `INSERT OR IGNORE INTO revocations SELECT name, 0, served.snapshot, reason, revoked_at, revoked_by
       FROM (SELECT * FROM revocations WHERE version = 0 GROUP BY name) JOIN served USING (name)`,
    );
  }

  policy(): Pick<Policy, "revocations" | "unrevoked"> {
    const revocations = this.#snapshots(WITHDRAWN).flatMap((snapshot) => {
      const first = this.#history.revocationOf(snapshot)!;
      return this.#history.servedAs(snapshot).map((one) => ({ ...first, ...one }));
    });
    return {
      revocations: revocations.sort((a, b) => compareText(a.name, b.name) || a.version - b.version),
      unrevoked: this.#snapshots(`SELECT snapshot FROM unrevoked WHERE snapshot NOT IN (${WITHDRAWN})`),
    };
  }
}
