import { DAY_MS } from "../../shared/limits.ts";
import { SNAPSHOT_FORMAT } from "../../shared/records/snapshot.ts";
import { type Bucket, retrying } from "./bucket.ts";
import type { Database } from "./database.ts";

/** How long a snapshot that no version or submission names is kept. */
const UNUSED_MS = DAY_MS;
/** On the Free plan the uploads of a large restore take several days. */
const RESTORE_MS = 7 * DAY_MS;
/** Each takes two R2 calls, and the Free plan allows a request 1,000. */
const SWEEP_BATCH = 200;

const isUsed = (id: string): string =>
  `(EXISTS (SELECT 1 FROM versions WHERE snapshot = ${id}) OR EXISTS (SELECT 1 FROM reviews WHERE snapshot = ${id}))`;
const isErased = (id: string): string => `${id} IN (SELECT snapshot FROM erasures)`;

const folderOf = (id: string): string => `snapshots/v${SNAPSHOT_FORMAT}/${id}/`;

/** Two archives of one snapshot can differ in their bytes, and under this key neither replaces the other. */
export const keyOf = (id: string, digest: string): string => `${folderOf(id)}${digest}.tar.gz`;

/** Deletes from R2 what is erased or was never used. The database lists the work first, so a crash only delays it. */
export class Archives {
  readonly bucket: Bucket;
  readonly #db: Database;
  readonly #uploads = new Set<Promise<unknown>>();
  #lastSweep: Promise<unknown> = Promise.resolve();

  constructor(db: Database, bucket: R2Bucket) {
    this.#db = db;
    this.bucket = retrying(bucket);
  }

  /** Runs an upload of these snapshots. It never overlaps a sweep, which could delete what it puts, or miss it. */
  receive<T>(ids: string[], upload: () => Promise<T>): Promise<T> {
    const run = this.#lastSweep.then(() => {
      const insert = `INSERT OR REPLACE INTO sweeps SELECT value, ? FROM json_each(?) WHERE NOT ${isErased("value")}`;
      const due = Math.max(Date.now() + UNUSED_MS, this.#db.state("uploadsKeptUntil") ?? 0);
      this.#db.all(insert, due, JSON.stringify(ids));
      return upload();
    });
    this.#uploads.add(run);
    return run.finally(() => this.#uploads.delete(run));
  }

  discard(id: string): void {
    this.#db.all("INSERT OR REPLACE INTO sweeps VALUES (?, 0)", id);
  }

  /** Keeps what is uploaded from now on until a restore has had time to name it. */
  awaitRestore(): void {
    this.#db.setState("uploadsKeptUntil", Date.now() + RESTORE_MS);
  }

  /** For after a restore, which can leave snapshots that nothing names. */
  noteUnused(): void {
    this.#db.setState("uploadsKeptUntil", 0);
    const insert = `INSERT OR IGNORE INTO sweeps SELECT id, ? FROM snapshots WHERE NOT ${isUsed("snapshots.id")}`;
    this.#db.all(insert, Date.now() + UNUSED_MS);
  }

  get nextSweep(): number {
    return this.#db.first<{ due: number | null }>("SELECT min(due) AS due FROM sweeps")!.due ?? Infinity;
  }

  /** Does some of the work that is due, erasures first. */
  async sweep(): Promise<void> {
    if (this.nextSweep > Date.now()) return;
    const run = Promise.allSettled([this.#lastSweep, ...this.#uploads]).then(() => this.#sweepBatch());
    this.#lastSweep = run.catch(() => {});
    return run;
  }

  async #sweepBatch(): Promise<void> {
    const now = Date.now();
    const isWanted = `${isUsed("sweeps.snapshot")} AND NOT ${isErased("sweeps.snapshot")}`;
    this.#db.all(`DELETE FROM sweeps WHERE due <= ? AND ${isWanted}`, now);
    const due = this.#db
      .all<{ snapshot: string }>("SELECT snapshot FROM sweeps WHERE due <= ? ORDER BY due LIMIT ?", now, SWEEP_BATCH)
      .map(({ snapshot }) => snapshot);
    // The rows go first, so that no publish can name an archive that is about to be deleted.
    this.#db.all(
      `DELETE FROM snapshots WHERE id IN (SELECT value FROM json_each(?)) AND NOT ${isErased("id")}`,
      JSON.stringify(due),
    );
    for (const id of due) {
      const { objects, truncated } = await this.bucket.list({ prefix: folderOf(id) });
      if (objects.length > 0) await this.bucket.delete(objects.map(({ key }) => key));
      if (!truncated) this.#db.all("DELETE FROM sweeps WHERE snapshot = ?", id);
    }
    this.#db.all("DELETE FROM uploads WHERE snapshot NOT IN (SELECT snapshot FROM sweeps)");
  }
}
