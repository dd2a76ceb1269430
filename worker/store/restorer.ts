import * as z from "zod";
import {
  BACKUP_FORMAT,
  BACKUP_ROWS,
  PARTS,
  type Part,
  type RestoreRequest,
  type RestoreResult,
  type StageRequest,
} from "../../shared/api/backup.ts";
import { describeIssue, SluiceError } from "../../shared/errors.ts";
import { plural } from "../../shared/text.ts";
import { columnsOf, tableOf } from "./backup.ts";
import { type Database, now } from "./database.ts";
import type { Store } from "./store.ts";

const valuesOf = (part: Part, columns = columnsOf(part)): string[] => columns.map((column) => `row ->> '${column}'`);

/** Some columns of a part's staged rows. Those of one restore at most are kept. */
const staged = (part: Part, ...columns: string[]): string =>
  `SELECT ${valuesOf(part, columns)} FROM staged_rows WHERE part = '${part}'`;

const EITHER_REVOCATION = "ON CONFLICT (hash) DO UPDATE SET revoked_at = coalesce(revoked_at, excluded.revoked_at)";

/** A restore adds to these parts and takes nothing away, so it revives nothing, frees no number and keeps the log. */
const MERGES: Partial<Record<Part, string>> = {
  dropped_versions: "",
  revocations: "",
  erasures: "",
  last_ids: "",
  tokens: `ORDER BY at ${EITHER_REVOCATION}`,
  shares: `ORDER BY at ${EITHER_REVOCATION}`,
  audit: `AND (${valuesOf("audit")}) NOT IN (SELECT ${columnsOf("audit")} FROM audit) ORDER BY at`,
};

/** What is revoked or erased here and not in the backup. */
const ONLY_HERE = `
  SELECT name, version, snapshot, revoked_by AS actor FROM revocations
  WHERE (name, version) NOT IN (${staged("revocations", "name", "version")})
    OR snapshot NOT IN (${staged("revocations", "snapshot")})
  UNION ALL SELECT name, NULL, snapshot, erased_by FROM erasures WHERE snapshot NOT IN (${staged("erasures", "snapshot")})`;

type Parts = Pick<
  Store,
  "records" | "revocations" | "snapshots" | "archives" | "shares" | "index" | "audit" | "governor"
>;

/** Replaces the catalog in one transaction, from pages that were staged. */
export class Restorer {
  readonly #db: Database;
  readonly #store: Parts;

  constructor(db: Database, store: Parts) {
    this.#db = db;
    this.#store = store;
  }

  stage(restore: string, part: Part, { offset, rows }: StageRequest): void {
    const { data, error } = z.array(BACKUP_ROWS[part]).safeParse(rows);
    if (error) {
      throw new SluiceError(
        "invalid_request",
        `The backup is damaged at ${describeIssue(error.issues[0]!, part)}. Use another.`,
      );
    }
    this.#dropAllBut(restore);
    const insert = "INSERT OR REPLACE INTO staged_rows SELECT ?, ?, key + ?, value FROM json_each(?)";
    this.#db.all(insert, restore, part, offset, JSON.stringify(data));
  }

  /** Only one restore can be under way, and what an abandoned one left is dropped. */
  #dropAllBut(restore: string): void {
    this.#db.all("DELETE FROM staged_rows WHERE restore < ?1 OR restore > ?1", restore);
  }

  #assertReady(restore: string, { format, counts, replace }: RestoreRequest): void {
    const count = (query: string, ...values: unknown[]) =>
      this.#db.first<{ found: number }>(`SELECT count(*) AS found FROM ${query}`, ...values)!.found;
    if (format !== BACKUP_FORMAT) {
      throw new SluiceError(
        "invalid_request",
        `The backup has format ${format}, and this Worker reads ${BACKUP_FORMAT}. Upgrade the older of the two.`,
      );
    }
    if (!replace && count("versions") + count("reviews") + count("views") > 0) {
      throw new SluiceError("conflict", "This catalog is not empty. Back it up, then restore with --replace.");
    }
    if (PARTS.some((part) => count("staged_rows WHERE restore = ? AND part = ?", restore, part) !== counts[part])) {
      throw new SluiceError("conflict", "Not all rows arrived, or another restore started. Run it again.");
    }
    this.#dropAllBut(restore);
    const missing = count(
      `staged_rows WHERE part IN ('versions', 'records', 'reviews') AND row ->> 'snapshot' NOT NULL
       AND row ->> 'snapshot' NOT IN (SELECT id FROM snapshots UNION ALL ${staged("erasures", "snapshot")})`,
    );
    if (missing > 0)
      throw new SluiceError("not_found", `The Worker lacks the snapshots of ${plural(missing, "row")}. Run it again.`);
  }

  /** A link ends with its View. One that the backup lacks also ends if the backup's View of that name is another. */
  #endLinks(actor: string): string[] {
    const ended = this.#db.all<{ id: number; view: string }>(
      `SELECT id, view FROM shares WHERE revoked_at IS NULL AND hash NOT IN (${staged("shares", "hash")})
       AND view NOT IN (SELECT name FROM views WHERE (name, filter) IN (${staged("views", "name", "filter")}))`,
    );
    for (const { id } of ended) this.#store.shares.revoke(id, actor);
    return ended.map(
      ({ id, view }) => `Link ${id} is revoked, since the backup lacks the View "${view}" as it was here.`,
    );
  }

  #takeStaged(): void {
    const { snapshots } = this.#store;
    const erased = `SELECT row ->> 'snapshot' AS id FROM staged_rows WHERE part = 'erasures'`;
    for (const { id } of this.#db.all<{ id: string }>(erased)) if (!snapshots.isErased(id)) snapshots.erase(id);

    const VERSION = "name, version, snapshot";
    this.#db.all(
      `INSERT OR IGNORE INTO dropped_versions
       SELECT ${VERSION} FROM versions EXCEPT ${staged("versions", "name", "version", "snapshot")}`,
    );
    for (const part of PARTS) {
      if (MERGES[part] === undefined) this.#db.all(`DELETE FROM ${part}`);
      this.#db.all(
        `INSERT OR IGNORE INTO ${tableOf(part)} (${columnsOf(part)})
         ${staged(part, ...columnsOf(part))} ${MERGES[part] ?? "ORDER BY at"}`,
      );
    }
    this.#db.all(`DELETE FROM dropped_versions WHERE (${VERSION}) IN (SELECT ${VERSION} FROM versions)`);
    // That table has no key, so the backup's last id came in beside ours.
    this.#db.all(
      "DELETE FROM sqlite_sequence WHERE rowid NOT IN (SELECT id FROM (SELECT rowid AS id, max(seq) FROM sqlite_sequence GROUP BY name))",
    );
    this.#db.all(
      "UPDATE shares SET revoked_at = ? WHERE revoked_at IS NULL AND view NOT IN (SELECT name FROM views)",
      now(),
    );
    // Revisions may have gone back, so every client must start again.
    this.#db.all("UPDATE state SET value = lower(hex(randomblob(8))) WHERE key = 'catalog'");
    this.#db.all("DELETE FROM eras");
  }

  /** Runs `replace`, then rejects what is waiting again: the backup may be from before it was approved and revoked. */
  #keepingRevocations(replace: () => void): string[] {
    const kept = this.#db.all<{ name: string }>(ONLY_HERE);
    replace();
    const rejected = this.#db.all<{ name: string }>(
      `UPDATE reviews SET state = 'rejected', reason = 'It was revoked or erased after this backup was taken.',
         decided_at = ?, decided_by = value ->> 'actor'
       FROM json_each(?) WHERE state = 'pending'
         AND (snapshot = value ->> 'snapshot' OR (value ->> 'version' = 0 AND name = value ->> 'name'))
       RETURNING name`,
      now(),
      JSON.stringify(kept),
    );
    // An earlier manifest comes with the erasures that followed it.
    this.#db.all(
      `UPDATE reviews SET state = 'rejected', reason = 'Its files were erased.', decided_at = erased_at, decided_by = erased_by
       FROM erasures WHERE state = 'pending' AND reviews.snapshot = erasures.snapshot`,
    );
    const withSubmission = new Set(rejected.map(({ name }) => name));
    return [...new Set([...kept, ...rejected].map(({ name }) => name))].map(
      (name) =>
        `What was revoked or erased here of "${name}" stays so${withSubmission.has(name) ? ", and its submission is rejected" : ""}.`,
    );
  }

  restore(restore: string, request: RestoreRequest, actor: string): RestoreResult {
    const { records, revocations, archives, index, audit, governor } = this.#store;
    this.#assertReady(restore, request);
    return this.#db.transaction(() => {
      const ended = this.#endLinks(actor);
      const kept = this.#keepingRevocations(() => this.#takeStaged());
      const displaced = this.#db
        .all<{ name: string }>(
          `SELECT row ->> 'name' AS name FROM staged_rows
           WHERE part = 'tokens' AND row ->> 'hash' NOT IN (SELECT hash FROM tokens)`,
        )
        .map(({ name }) => `The backup's token "${name}" will not work: a live one here has its name.`);
      this.#db.all("DELETE FROM staged_rows");
      revocations.extendToHistory();
      governor.updateAllLive();
      archives.noteUnused();
      index.discard();
      audit.note(actor, "restore", "catalog", plural(request.counts.versions, "version"));
      return { ...records.head(), notes: [...kept, ...ended, ...displaced] };
    });
  }
}
