import type { AuditEntry, AuditPage, AuditQuery } from "../../shared/api/governance.ts";
import { foldName } from "../../shared/records/names.ts";
import { type Database, now } from "./database.ts";

export type AuditAction =
  | "publish"
  | "approve"
  | "adopt"
  | "rollback"
  | "revoke"
  | "unrevoke"
  | "remove"
  | "erase"
  | "set-owner"
  | "set-repositories"
  | "submit"
  | "withdraw"
  | "reject"
  | "start-trial"
  | "change-trial"
  | "end-trial"
  | "save-view"
  | "remove-view"
  | "share"
  | "unshare"
  | "create-token"
  | "revoke-token"
  | "create-team"
  | "remove-team"
  | "add-member"
  | "remove-member"
  | "create-account"
  | "set-role"
  | "sign-in"
  | "readmit"
  | "offboard"
  | "mirror"
  | "restore";

const spellingsOf = (typed = ""): string | null =>
  typed.trim() ? JSON.stringify([typed, typed.trim().replace(/\s+/g, " "), foldName(typed)]) : null;

/** Who changed what. Each entry is written in the same turn as its change, and none is ever edited. */
export class Audit {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** `details` that are empty or false are left out. */
  note(actor: string, action: AuditAction, target: string, ...details: (string | false | undefined)[]): void {
    const insert = `INSERT INTO audit (at, actor, action, target, detail, account)
      VALUES (?, ?, ?, ?, ?, (SELECT id FROM accounts WHERE name = ?2 AND closed_at IS NULL))`;
    this.#db.all(insert, now(), actor, action, target, details.filter(Boolean).join("; "));
  }

  /** The id of the last entry. */
  head(): number {
    return this.#db.first<{ id: number | null }>("SELECT max(id) AS id FROM audit")!.id ?? 0;
  }

  /** The entries after an id, oldest first, about a target, or about an account or by it. A restore is about everything. */
  since(id: number, { target, account }: { target?: string; account?: string }): AuditEntry[] {
    const query = `SELECT * FROM audit WHERE id > ?
      AND (target = coalesce(?, (SELECT name FROM accounts WHERE id = ?3)) OR account = ?3 OR action = 'restore') ORDER BY id`;
    return this.#db.all(query, id, target ?? null, account ?? null);
  }

  /** Why the rollback that made a version was made. */
  reasonForRollback(name: string, version: number): string | undefined {
    const query =
      "SELECT detail FROM audit WHERE target = ? AND action = 'rollback' AND instr(detail, ?) = 1 ORDER BY id DESC";
    return this.#db.first<AuditEntry>(query, name, `version ${version} restores `)?.detail.match(/; (.*)/s)?.[1];
  }

  /** A filter minds neither case nor spaces, and a name may be spelt in any way that folds to it. */
  page({ before = Number.MAX_SAFE_INTEGER, limit, target, actor }: AuditQuery): AuditPage {
    const entries = this.#db.all<AuditEntry>(
      `SELECT * FROM audit WHERE id < ? AND (?2 IS NULL OR target COLLATE NOCASE IN (SELECT value FROM json_each(?2)))
         AND (?3 IS NULL OR actor COLLATE NOCASE IN (SELECT value FROM json_each(?3)) OR account = ?3 ->> 1)
       ORDER BY id DESC LIMIT ?4`,
      before,
      spellingsOf(target),
      spellingsOf(actor),
      limit + 1,
    );
    return { entries: entries.slice(0, limit), more: entries.length > limit };
  }
}
