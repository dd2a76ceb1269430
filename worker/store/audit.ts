import type { AuditEntry, AuditPage, AuditQuery } from "../../shared/api/governance.ts";
import { type Database, now } from "./database.ts";

/** Who changed what. Each entry is written in the same turn as its change, and none is ever edited. */
export class Audit {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** `details` that are empty or false are left out. */
  note(actor: string, action: string, target: string, ...details: (string | false | undefined)[]): void {
    const insert = `INSERT INTO audit (at, actor, action, target, detail, account)
      VALUES (?, ?, ?, ?, ?, (SELECT id FROM accounts WHERE name = ?2 AND closed_at IS NULL))`;
    this.#db.all(insert, now(), actor, action, target, details.filter(Boolean).join("; "));
  }

  page({ before = Number.MAX_SAFE_INTEGER, limit, target, actor }: AuditQuery): AuditPage {
    const entries = this.#db.all<AuditEntry>(
      `SELECT * FROM audit WHERE id < ? AND target = coalesce(?, target) AND (?3 IS NULL OR ?3 IN (actor, account))
       ORDER BY id DESC LIMIT ?4`,
      before,
      target || null,
      actor || null,
      limit + 1,
    );
    return { entries: entries.slice(0, limit), more: entries.length > limit };
  }
}
