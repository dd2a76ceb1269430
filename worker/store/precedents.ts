import type { Database } from "./database.ts";
import type { History } from "./history.ts";

/** Something that was chosen for a record, and that making some content live would undo. */
export interface Precedent {
  kind: "removal" | "rollback" | "change" | "rejection";
  /** One sentence: who chose what, when and why. */
  message: string;
  by: string;
  /** The last version that had this content. */
  version?: number;
}

interface Act {
  by: string;
  at: string;
}

type Later = Act & { version: number; snapshot: string; restores: number | null };

const sentence = ({ by, at }: Act, what: string, reason = ""): string =>
  `On ${at.slice(0, 10)}, ${by} ${what}${reason && `: ${reason.replace(/\.$/, "")}`}.`;

/** Reads earlier choices out of the history, the reviews and the audit log. */
export class Precedents {
  readonly #db: Database;
  readonly #history: History;

  constructor(db: Database, history: History) {
    this.#db = db;
    this.#history = history;
  }

  /** All that `author` would undo by making this content live. Their own later versions are theirs to revert. */
  against(name: string, snapshot: string, author: string): Precedent[] {
    const last = this.#db.first<{ version: number; at: string }>(
      "SELECT version, published_at AS at FROM versions WHERE name = ? AND snapshot = ? ORDER BY version DESC LIMIT 1",
      name,
      snapshot,
    );
    return [
      this.#removal(name),
      last && this.#change(name, last.version, author),
      this.#rejection(name, snapshot, last?.at),
    ]
      .filter((precedent) => precedent !== undefined)
      .map((precedent) => ({ ...precedent, version: last?.version }));
  }

  /** The log's entry for an act whose detail starts with `subject`. What follows that is its reason. */
  #logged(name: string, action: string, subject: string) {
    return this.#db.first<Act & { reason: string }>(
      `SELECT actor AS by, at, substr(detail, length(?3) + 3) AS reason FROM audit
       WHERE target = ?1 AND action = ?2 AND instr(detail || ';', ?3 || ';') = 1 ORDER BY at DESC, id DESC LIMIT 1`,
      name,
      action,
      subject,
    );
  }

  /** A record that a mirror pruned keeps its upstream. Nobody chose to keep that one out. */
  #removal(name: string): Precedent | undefined {
    const query = "SELECT version FROM records WHERE name = ? AND is_removed AND upstream IS NULL";
    const removed = this.#db.first<{ version: number }>(query, name);
    if (!removed) return undefined;
    const entry = this.#logged(name, "remove", `version ${removed.version}`);
    const message = entry ? sentence(entry, `removed "${name}"`, entry.reason) : `"${name}" was removed.`;
    return { kind: "removal", by: entry?.by ?? "", message };
  }

  #change(name: string, since: number, author: string): Precedent | undefined {
    const later = this.#db.all<Later>(
      `SELECT version, snapshot, restores, published_by AS by, published_at AS at FROM versions
       WHERE name = ? AND version > ? AND (restores IS NOT NULL OR published_by <> ?) ORDER BY version`,
      name,
      since,
      author,
    );
    const rollback = later.find(({ restores }) => restores !== null && restores < since);
    if (rollback) {
      const { version, restores, by } = rollback;
      const reason = this.#logged(name, "rollback", `version ${version} restores ${restores}`)?.reason;
      const what = `rolled back this content, which was version ${since}, in version ${version}`;
      return { kind: "rollback", by, message: sentence(rollback, what, reason) };
    }
    const change = later.findLast(({ snapshot }) => !this.#history.revocationOf(snapshot));
    if (!change) return undefined;
    const what = `replaced this content, which was version ${since}, with version ${change.version}`;
    return { kind: "change", by: change.by, message: sentence(change, what) };
  }

  /** It no longer counts once the content has gone live all the same. */
  #rejection(name: string, snapshot: string, publishedAt = ""): Precedent | undefined {
    const review = this.#db.first<Act & { id: number; reason: string }>(
      `SELECT id, decided_by AS by, decided_at AS at, reason FROM reviews INDEXED BY reviews_by_name
       WHERE name = ? AND snapshot = ? AND state = 'rejected' AND decided_at > ? ORDER BY id DESC LIMIT 1`,
      name,
      snapshot,
      publishedAt,
    );
    if (!review) return undefined;
    const message = sentence(review, `rejected this content in review ${review.id}`, review.reason);
    return { kind: "rejection", by: review.by, message };
  }
}
