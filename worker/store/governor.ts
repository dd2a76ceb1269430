import type { RevokeRequest, RollbackRequest, Standing } from "../../shared/api/governance.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Audit } from "./audit.ts";
import { type Database, now } from "./database.ts";
import type { History } from "./history.ts";
import type { Records } from "./records.ts";

/** Whether a row is what a revocation, given as JSON in `value`, was about: its content, or with none its name. */
const IS_HELD = "(snapshot = value ->> 'snapshot' OR (value ->> 'snapshot' IS NULL AND name = value ->> 'name'))";

/** What an admin does to a record after it is published. */
export class Governor {
  readonly #db: Database;
  readonly #records: Records;
  readonly #history: History;
  readonly #audit: Audit;

  constructor(db: Database, records: Records, history: History, audit: Audit) {
    this.#db = db;
    this.#records = records;
    this.#history = history;
    this.#audit = audit;
  }

  #standing(name: string): Standing {
    const live = this.#records.find(name);
    return { name, version: live?.version ?? null, restores: live?.restores };
  }

  remove(name: string, actor: string): void {
    const { version } = this.#records.get(name);
    this.#records.clear(name, "removed");
    this.#audit.note(actor, "remove", name, `version ${version}`);
  }

  /** Publishes earlier content as the next version, so that history only grows and every pin keeps its meaning. */
  rollback(name: string, { to, reason }: RollbackRequest, actor: string): Standing {
    const live = to ? this.#records.find(name) : this.#records.get(name);
    const target = to ? this.#history.get(name, to) : this.#history.lastGood(name, live);
    if (!target) {
      throw new SluiceError("conflict", `"${name}" has no earlier version to go back to. Revoke or remove it instead.`);
    }
    this.#history.assertNotRevoked(target.snapshot);
    if (target.snapshot === live?.snapshot) {
      throw new SluiceError("conflict", `The content of version ${target.version} is already live. Choose another.`);
    }
    const restores = target.restores ?? target.version;
    return this.#db.transaction(() => {
      const version = this.#history.add({ name, snapshot: target.snapshot, publishedBy: actor, restores });
      this.#records.set(name, version, live?.upstream);
      this.#records.notePolicyChange();
      this.#audit.note(actor, "rollback", name, `version ${version} restores ${restores}`, reason);
      return this.#standing(name);
    });
  }

  revoke(name: string, { version, reason }: RevokeRequest, actor: string): Standing {
    this.#history.get(name, version ?? 1);
    return this.#db.transaction(() => {
      this.#db.all(
        "INSERT OR REPLACE INTO revocations VALUES (?, ?, ?, ?, ?)",
        name,
        version ?? 0,
        reason,
        now(),
        actor,
      );
      this.#audit.note(actor, "revoke", name, version ? `version ${version}` : "every version", reason);
      return this.#settle(name);
    });
  }

  /** Without a version it lifts the name's own revocation, or else the only one that a version of it has. */
  unrevoke(name: string, { version, reason }: RevokeRequest, actor: string): Standing {
    this.#history.get(name, version ?? 1);
    const held = this.#db
      .all<{ version: number }>("SELECT version FROM revocations WHERE name = ?", name)
      .map((row) => row.version);
    const lifted = version ?? (held.length === 1 ? held[0]! : 0);
    if (!held.includes(lifted)) {
      const commands = held.map((one) => `\`sluice unrevoke ${name}${one ? `@${one}` : ""}\``).join(" or ");
      const what = held.map((one) => (one ? `version ${one}` : "the whole name")).join(" and ");
      const message = what
        ? `What is revoked of "${name}" is ${what}. Run ${commands}.`
        : `Nothing of "${name}" is revoked.`;
      throw new SluiceError("conflict", message);
    }
    return this.#db.transaction(() => {
      this.#db.all("DELETE FROM revocations WHERE name = ? AND version = ?", name, lifted);
      this.#audit.note(actor, "unrevoke", name, lifted ? `version ${lifted}` : "every version", reason);
      return this.#settle(name);
    });
  }

  /** Runs `replace`, then revokes again the names and content that it brought back, and rejects them if they are waiting. */
  keepingRevocations(replace: () => void): { revoked: string[]; rejected: string[] } {
    const held = this.#db.all(
      "SELECT name, snapshot, reason, revoked_at, revoked_by FROM revocations LEFT JOIN versions USING (name, version)",
    );
    replace();
    const renewed = this.#db.all<{ name: string }>(
      `INSERT OR IGNORE INTO revocations
       SELECT name, iif(value ->> 'snapshot' IS NULL, 0, version), value ->> 'reason', value ->> 'revoked_at', value ->> 'revoked_by'
       FROM json_each(?) CROSS JOIN versions
       WHERE ${IS_HELD}
       RETURNING name`,
      JSON.stringify(held),
    );
    // The backup may be from before that content was approved.
    const rejected = this.#db.all<{ name: string }>(
      `UPDATE reviews SET state = 'rejected', reason = 'It was revoked after this backup was taken.',
         decided_at = value ->> 'revoked_at', decided_by = value ->> 'revoked_by'
       FROM json_each(?) WHERE state = 'pending' AND ${IS_HELD} RETURNING name`,
      JSON.stringify(held),
    );
    const names = new Set(renewed.map(({ name }) => name));
    for (const name of names) this.#settle(name);
    return { revoked: [...names], rejected: rejected.map(({ name }) => name) };
  }

  /** Makes the last good version live, for this name and for any that has ever shared its content. */
  #settle(changed: string): Standing {
    const affected = this.#db.all<{ name: string; version: number; snapshot: string | null; upstream: string | null }>(
      `SELECT name, version, snapshot, upstream FROM records WHERE NOT is_removed AND name IN
       (SELECT theirs.name FROM versions AS ours JOIN versions AS theirs USING (snapshot) WHERE ours.name = ?)`,
      changed,
    );
    for (const { name, version, snapshot, upstream } of affected) {
      const good = this.#history.lastGood(name);
      if (!good && snapshot) this.#records.clear(name, "revoked");
      else if (good && (!snapshot || good.version !== version)) this.#records.set(name, good.version, upstream);
    }
    this.#records.notePolicyChange();
    return this.#standing(changed);
  }
}
