import { BACKUP_FORMAT, BACKUP_ROWS, type BackupPage, type Part, type Rows } from "../../shared/api/backup.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./tables.ts";

/** What each table is paged by. */
export const KEYS: Record<Part, string[]> = {
  versions: ["name", "version"],
  records: ["revision"],
  dropped_versions: ["name", "version", "snapshot"],
  revocations: ["name", "version", "snapshot"],
  erasures: ["snapshot"],
  reviews: ["id"],
  trials: ["name", "version"],
  ownerships: ["name"],
  scopes: ["name"],
  teams: ["name"],
  accounts: ["id"],
  members: ["account", "team", "from_provider"],
  identities: ["issuer", "subject"],
  last_ids: ["name"],
  subscriptions: ["name"],
  views: ["name"],
  shares: ["id"],
  tokens: ["rowid"],
  audit: ["id"],
  feedback: ["id"],
  savings: ["day"],
  usage: ["day", "name", "version"],
};

export const tableOf = (part: Part): string => (part === "last_ids" ? "sqlite_sequence" : part);
export const columnsOf = (part: Part): string[] => Object.keys(BACKUP_ROWS[part].shape);

type Parts = Pick<Tables, "records" | "audit">;

/** Reads the whole catalog out in pages. */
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
      `SELECT ${columnsOf(part)}, json_array(${key}) AS position FROM ${tableOf(part)}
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
}
