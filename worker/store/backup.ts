import * as z from "zod";
import {
  BACKUP_FORMAT,
  BACKUP_ROWS,
  type BackupPage,
  PARTS,
  type Part,
  type RestoreRequest,
  type Rows,
  type StageRequest,
} from "../../shared/api/backup.ts";
import type { CatalogHead } from "../../shared/api/records.ts";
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

/** A restore adds to these and takes nothing away, so it neither revives a revoked token nor erases the log. */
const MERGED: Part[] = ["tokens", "shares", "audit"];

const columnsOf = (part: Part): string[] => Object.keys(BACKUP_ROWS[part].shape);

/** Reads the whole catalog out in pages, and replaces it in one transaction from pages that were staged. */
export class Backup {
  readonly #db: Database;
  readonly #store: Pick<Store, "records" | "index" | "audit">;

  constructor(db: Database, store: Pick<Store, "records" | "index" | "audit">) {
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

  restore(restore: string, request: RestoreRequest, actor: string): CatalogHead {
    const { records, index, audit } = this.#store;
    this.#assertReady(restore, request);
    return this.#db.transaction(() => {
      for (const part of PARTS) {
        const columns = columnsOf(part);
        const values = columns.map((column) => `row ->> '${column}'`);
        if (!MERGED.includes(part)) this.#db.all(`DELETE FROM ${part}`);
        const isNew = part === "audit" ? `AND (${values}) NOT IN (SELECT ${columns} FROM audit)` : "";
        this.#db.all(
          `INSERT OR IGNORE INTO ${part} (${columns})
           SELECT ${values} FROM staged_rows WHERE restore = ? AND part = ? ${isNew} ORDER BY at`,
          restore,
          part,
        );
      }
      this.#db.all("DELETE FROM staged_rows");
      // Revisions may have gone back, so every client must start again.
      this.#db.all("UPDATE state SET value = lower(hex(randomblob(8))) WHERE key = 'catalog'");
      records.notePolicyChange();
      index.discard();
      audit.note(actor, "restore", "catalog", plural(request.counts.versions, "version"));
      return records.head();
    });
  }
}
