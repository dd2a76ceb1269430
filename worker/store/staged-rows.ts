import * as z from "zod";
import { BACKUP_ROWS, type Part, type StageRequest } from "../../shared/api/backup.ts";
import { inBatches } from "../../shared/batches.ts";
import { describeIssue, SluiceError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Database } from "./database.ts";

/** A stored value may have 2 MB, and a character takes up to three bytes. */
const PAGE_CHARS = 600_000;

export const valuesOf = (columns: string[]): string[] => columns.map((column) => `value ->> '${column}'`);

/** What follows `FROM` to get a part's staged rows, each as `value`. Those of one restore at most are kept. */
export const rowsOf = (part: Part): string => `staged_rows CROSS JOIN json_each(row) WHERE part = '${part}'`;

/** A query for some columns of a part's staged rows. */
export const staged = (part: Part, ...columns: string[]): string => `SELECT ${valuesOf(columns)} FROM ${rowsOf(part)}`;

/** The rows of a backup that wait to be restored. They are stored in pages, since each stored row counts against a quota. */
export class StagedRows {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(restore: string, part: Part, { offset, rows }: StageRequest): void {
    const { data, error } = z.array<z.ZodType>(BACKUP_ROWS[part]).safeParse(rows);
    if (error) {
      throw new SluiceError(
        "invalid_request",
        `The backup is damaged at ${describeIssue(error.issues[0]!, part)}. Use another.`,
      );
    }
    this.dropAllBut(restore);
    const texts = data.map((row) => JSON.stringify(row));
    let at = offset;
    for (const page of inBatches(texts, LIMITS.pageRecords, ({ length }) => length, PAGE_CHARS)) {
      this.#db.all("INSERT OR REPLACE INTO staged_rows VALUES (?, ?, ?, ?)", restore, part, at, `[${page}]`);
      at += page.length;
    }
  }

  /** Only one restore can be under way, and what an abandoned one left is dropped. */
  dropAllBut(restore: string): void {
    this.#db.all("DELETE FROM staged_rows WHERE restore < ?1 OR restore > ?1", restore);
  }

  /** Drops a part's rows unless `condition` holds for them, each as `value`. */
  keep(part: Part, condition: string): void {
    const kept = `SELECT json_group_array(json(value)) FROM json_each(row) WHERE ${condition}`;
    this.#db.all(`UPDATE staged_rows SET row = (${kept}) WHERE part = ?`, part);
  }

  count(restore: string, part: Part): number {
    const query = "SELECT total(json_array_length(row)) AS rows FROM staged_rows WHERE restore = ? AND part = ?";
    return this.#db.first<{ rows: number }>(query, restore, part)!.rows;
  }

  /** Where each of a part's pages starts. */
  pagesOf(part: Part): number[] {
    const query = "SELECT at FROM staged_rows WHERE part = ? ORDER BY at";
    return this.#db.all<{ at: number }>(query, part).map(({ at }) => at);
  }

  clear(): void {
    this.#db.all("DELETE FROM staged_rows");
  }
}
