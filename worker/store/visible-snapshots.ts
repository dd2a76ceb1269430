import type { Principal } from "../../shared/api/tokens.ts";
import type { SnapshotFile } from "../../shared/records/snapshot.ts";
import { can } from "../access/can.ts";
import type { Database } from "./database.ts";
import { noSuchSnapshot, type Snapshots } from "./snapshots.ts";

/** The snapshots that a principal can reach: through a version or a submission that they see, or by their own upload. */
export class VisibleSnapshots {
  readonly #db: Database;
  readonly #all: Snapshots;
  /** Absent for someone who sees every snapshot. */
  readonly #account?: string;

  constructor(db: Database, all: Snapshots, principal: Principal) {
    this.#db = db;
    this.#all = all;
    this.#account = can(principal, "administer") ? undefined : principal.id;
  }

  reaches(id: string): boolean {
    const query = `SELECT 1 WHERE EXISTS (SELECT 1 FROM served WHERE snapshot = ?1)
      OR EXISTS (SELECT 1 FROM uploads WHERE snapshot = ?1 AND account = ?2)
      OR EXISTS (SELECT 1 FROM reviews WHERE snapshot = ?1)`;
    return !this.#account || this.#db.first(query, id, this.#account) !== undefined;
  }

  /** Gives the error for each archive that does not verify. */
  async add(archives: [id: string, archive: Blob][]): Promise<Map<string, unknown>> {
    const failures = await this.#all.add(archives);
    const verified = archives.map(([id]) => id).filter((id) => !failures.has(id));
    const insert = "INSERT OR IGNORE INTO uploads SELECT value, ? FROM json_each(?)";
    if (this.#account) this.#db.all(insert, this.#account, JSON.stringify(verified));
    return failures;
  }

  has(id: string): boolean {
    return this.reaches(id) && this.#all.digestOf(id) !== undefined;
  }

  isErased(id: string): boolean {
    return this.reaches(id) && this.#all.isErased(id);
  }

  async download(id: string): Promise<R2ObjectBody> {
    if (!this.reaches(id)) throw noSuchSnapshot(id);
    return this.#all.download(id);
  }

  async files(id: string): Promise<SnapshotFile[]> {
    if (!this.reaches(id)) throw noSuchSnapshot(id);
    return this.#all.files(id);
  }
}
