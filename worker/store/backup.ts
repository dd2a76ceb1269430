import * as z from "zod";
import {
  BACKUP_FORMAT,
  BACKUP_ROWS,
  type BackupPage,
  PARTS,
  type Part,
  type RestoreRequest,
  type RestoreResult,
  type Rows,
  type StageRequest,
} from "../../shared/api/backup.ts";
import { describeIssue, SluiceError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { plural } from "../../shared/text.ts";
import type { Database } from "./database.ts";
import type { Store } from "./store.ts";

/** What each table is paged by. */
const KEYS: Record<Part, string[]> = {
  versions: ["name", "version"],
  records: ["revision"],
  revocations: ["name", "version"],
  reviews: ["id"],
  subscriptions: ["name"],
  views: ["name"],
  shares: ["id"],
  tokens: ["rowid"],
  audit: ["id"],
  usage: ["day", "name", "version"],
};

const columnsOf = (part: Part): string[] => Object.keys(BACKUP_ROWS[part].shape);
const valuesOf = (part: Part): string[] => columnsOf(part).map((column) => `row ->> '${column}'`);

const EITHER_REVOCATION = "ON CONFLICT (hash) DO UPDATE SET revoked_at = coalesce(revoked_at, excluded.revoked_at)";

/** A restore adds to these parts and takes nothing away, so it neither revives a token nor erases the log. */
const MERGES: Partial<Record<Part, string>> = {
  tokens: `ORDER BY at ${EITHER_REVOCATION}`,
  shares: `ORDER BY at ${EITHER_REVOCATION}`,
  audit: `AND (${valuesOf("audit")}) NOT IN (SELECT ${columnsOf("audit")} FROM audit) ORDER BY at`,
};

type Parts = Pick<Store, "records" | "index" | "audit" | "governor">;

/** Reads the whole catalog out in pages, and replaces it in one transaction from pages that were staged. */
export class Backup {
  readonly #db: Database;
  readonly #store: Parts;

  constructor(db: Database, store: Parts) {
    this.#db = db;
    this.#store = store;
  }

  page(part: Part, after?: string): BackupPage {
    const key = KEYS[part].join(", ");
    const start = KEYS[part].map((_, at) => `?1 ->> ${at}`).join(", ");
    const rows = this.#db.all<Rows[number]>(
      `SELECT ${columnsOf(part)}, json_array(${key}) AS position FROM ${part}
       ${after ? `WHERE json_valid(?1) AND (${key}) > (${start})` : ""} ORDER BY ${key} LIMIT ${LIMITS.pageRecords}`,
      ...(after ? [after] : []),
    );
    const { records, audit } = this.#store;
    const { catalog, revision } = records.head();
    return {
      format: BACKUP_FORMAT,
      mark: `${catalog}.${revision}.${audit.page({ limit: 1 }).entries[0]?.id ?? 0}`,
      rows: rows.map(({ position: _, ...row }) => row),
      next: rows[LIMITS.pageRecords - 1]?.position?.toString(),
    };
  }

  stage(restore: string, part: Part, { offset, rows }: StageRequest): void {
    const { data, error } = z.array(BACKUP_ROWS[part]).safeParse(rows);
    if (error) {
      throw new SluiceError(
        "invalid_request",
        `The backup is damaged at ${describeIssue(error.issues[0]!, part)}. Use another.`,
      );
    }
    // Only one restore can be under way, and what an abandoned one left is dropped.
    this.#db.all("DELETE FROM staged_rows WHERE restore < ?1 OR restore > ?1", restore);
    const insert = "INSERT OR REPLACE INTO staged_rows SELECT ?, ?, key + ?, value FROM json_each(?)";
    this.#db.all(insert, restore, part, offset, JSON.stringify(data));
  }

  #assertReady(restore: string, { format, counts, replace }: RestoreRequest): void {
    const count = (query: string, ...values: unknown[]) =>
      this.#db.first<{ found: number }>(`SELECT count(*) AS found FROM ${query}`, ...values)!.found;
    if (format !== BACKUP_FORMAT) {
      throw new SluiceError(
        "invalid_request",
        `The backup has format ${format}, and this Worker reads ${BACKUP_FORMAT}. Upgrade it.`,
      );
    }
    if (!replace && count("versions") + count("reviews") + count("views") > 0) {
      throw new SluiceError("conflict", "This catalog is not empty. Back it up, then restore with --replace.");
    }
    if (PARTS.some((part) => count("staged_rows WHERE restore = ? AND part = ?", restore, part) !== counts[part])) {
      throw new SluiceError("conflict", "Not all rows arrived, or another restore started. Run it again.");
    }
    const missing = count(
      "staged_rows WHERE restore = ? AND row ->> 'snapshot' NOT NULL AND row ->> 'snapshot' NOT IN (SELECT id FROM snapshots)",
      restore,
    );
    if (missing > 0)
      throw new SluiceError("not_found", `The Worker lacks the snapshots of ${plural(missing, "row")}. Run it again.`);
  }

  #takeStaged(restore: string): void {
    for (const part of PARTS) {
      if (!MERGES[part]) this.#db.all(`DELETE FROM ${part}`);
      this.#db.all(
        `INSERT OR IGNORE INTO ${part} (${columnsOf(part)})
         SELECT ${valuesOf(part)} FROM staged_rows WHERE restore = ? AND part = ? ${MERGES[part] ?? "ORDER BY at"}`,
        restore,
        part,
      );
    }
    // Revisions may have gone back, so every client must start again.
    this.#db.all("UPDATE state SET value = lower(hex(randomblob(8))) WHERE key = 'catalog'");
    this.#db.all("DELETE FROM eras");
  }

  restore(restore: string, request: RestoreRequest, actor: string): RestoreResult {
    const { records, index, audit, governor } = this.#store;
    this.#assertReady(restore, request);
    return this.#db.transaction(() => {
      const { revoked, rejected } = governor.keepingRevocations(() => this.#takeStaged(restore));
      const displaced = this.#db.all<{ name: string }>(
        `SELECT row ->> 'name' AS name FROM staged_rows
         WHERE restore = ? AND part = 'tokens' AND row ->> 'hash' NOT IN (SELECT hash FROM tokens)`,
        restore,
      );
      this.#db.all("DELETE FROM staged_rows");
      records.notePolicyChange();
      index.discard();
      audit.note(actor, "restore", "catalog", plural(request.counts.versions, "version"));
      const notes = [
        ...rejected.map((name) => `The submission of "${name}" is rejected, since it was revoked here.`),
        ...revoked.map((name) => `What was revoked here of "${name}" stays so. \`sluice unrevoke\` lifts that.`),
        ...displaced.map(({ name }) => `The backup's token "${name}" will not work: a live one here has its name.`),
      ];
      return { ...records.head(), notes };
    });
  }
}
