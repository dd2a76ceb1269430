import { randomBytes } from "node:crypto";
import type { Caller, NewToken, TokenInfo } from "../../shared/api/tokens.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Database } from "./database.ts";

const INFO = "name, role, created_at AS createdAt, revoked_at AS revokedAt";
/** No token can be given this name, since it starts with a sign. */
const ADMIN_SECRET: Caller = { name: "(admin secret)", role: "admin" };

/** Tokens are 256 random bits, so a plain hash protects them, and comparing hashes leaks nothing through timing. */
export class Tokens {
  readonly #db: Database;
  readonly #adminHash: string;

  constructor(db: Database, adminSecret: string) {
    this.#db = db;
    this.#adminHash = sha256(adminSecret.trim());
  }

  identify(token: string): Caller | undefined {
    const hash = sha256(token);
    if (hash === this.#adminHash) return ADMIN_SECRET;
    return this.#db.first<Caller>("SELECT name, role FROM tokens WHERE hash = ? AND revoked_at IS NULL", hash);
  }

  create({ name, role }: Caller): NewToken {
    const token = `sluice_${randomBytes(32).toString("base64url")}`;
    const created = this.#db.first<TokenInfo>(
      `INSERT OR IGNORE INTO tokens (hash, name, role, created_at) VALUES (?, ?, ?, ?) RETURNING ${INFO}`,
      sha256(token),
      name,
      role,
      new Date().toISOString(),
    );
    if (created) return { ...created, token };
    throw new SluiceError("conflict", `A token named "${name}" exists. Revoke it first, or choose another name.`);
  }

  list(): TokenInfo[] {
    return this.#db.all<TokenInfo>(`SELECT ${INFO} FROM tokens ORDER BY name, created_at`);
  }

  revoke(name: string): TokenInfo {
    const revoked = this.#db.first<TokenInfo>(
      `UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL RETURNING ${INFO}`,
      new Date().toISOString(),
      name,
    );
    if (revoked) return revoked;
    throw new SluiceError("not_found", `No live token is named "${name}". See \`sluice token list\`.`);
  }
}
