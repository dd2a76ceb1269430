import { randomBytes } from "node:crypto";
import type { Principal } from "../../shared/api/tokens.ts";
import type { NewShare, Share } from "../../shared/api/views.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Audit } from "./audit.ts";
import { type Database, now } from "./database.ts";

const INFO = "id, view, created_at AS createdAt, created_by AS createdBy, revoked_at AS revokedAt";

/** Read-only links to a View, for clients that can send no token. Of a link's key, only the hash is kept. */
export class Shares {
  readonly #db: Database;
  readonly #audit: Audit;

  constructor(db: Database, audit: Audit) {
    this.#db = db;
    this.#audit = audit;
  }

  create(view: string, maker: Principal): NewShare {
    const key = randomBytes(24).toString("hex");
    const insert = `INSERT INTO shares (hash, view, created_at, created_by, maker) VALUES (?, ?, ?, ?, ?) RETURNING ${INFO}`;
    const share = this.#db.first<Share>(insert, sha256(key), view, now(), maker.name, maker.id)!;
    this.#audit.note(maker.name, "share", view, `link ${share.id}`);
    return { ...share, path: `/shared/${key}` };
  }

  list(): Share[] {
    return this.#db.all<Share>(`SELECT ${INFO} FROM shares ORDER BY id DESC`);
  }

  /** The live links that any of these accounts made. */
  madeBy(accounts: string[]): Share[] {
    const query = `SELECT ${INFO} FROM shares WHERE maker IN (SELECT value FROM json_each(?)) AND revoked_at IS NULL`;
    return this.#db.all<Share>(query, JSON.stringify(accounts));
  }

  liveTo(view: string): number[] {
    const query = "SELECT id FROM shares WHERE view = ? AND revoked_at IS NULL ORDER BY id";
    return this.#db.all<Share>(query, view).map(({ id }) => id);
  }

  revoke(id: number, actor: string): Share {
    const update = `UPDATE shares SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL RETURNING ${INFO}`;
    const share = this.#db.first<Share>(update, now(), id);
    if (!share) throw new SluiceError("not_found", `There is no live link ${id}. See \`sluice share list\`.`);
    this.#audit.note(actor, "unshare", share.view, `link ${id}`);
    return share;
  }

  /** The View that a key opens. */
  viewOf(key: string): string {
    const share = this.#db.first<Share>("SELECT view FROM shares WHERE hash = ? AND revoked_at IS NULL", sha256(key));
    if (share) return share.view;
    throw new SluiceError("not_found", "This link is unknown or revoked. Ask an admin for a new one.");
  }
}
