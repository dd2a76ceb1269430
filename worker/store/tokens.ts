import { randomBytes } from "node:crypto";
import type { Caller, NewToken, TokenInfo, TokenRequest } from "../../shared/api/tokens.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Audit } from "./audit.ts";
import { type Database, now } from "./database.ts";

const INFO = "name, role, created_at AS createdAt, expires_at AS expiresAt, revoked_at AS revokedAt";
/** No token can be given this name, since it starts with a sign. */
const ADMIN_SECRET: Caller = { name: "(admin secret)", role: "admin" };

/** Tokens are 256 random bits, so a plain hash protects them, and comparing hashes leaks nothing through timing. */
export class Tokens {
  readonly #db: Database;
  readonly #adminHash: string;
  readonly #audit: Audit;

  constructor(db: Database, audit: Audit, adminSecret: string) {
    this.#db = db;
    this.#audit = audit;
    this.#adminHash = sha256(adminSecret.trim());
  }

  /** Who holds the token with this SHA-256. Nothing if it is unknown or revoked; it throws if it has expired. */
  identify(hash: string): Caller | undefined {
    if (hash === this.#adminHash) return ADMIN_SECRET;
    const token = this.#db.first<TokenInfo>(`SELECT ${INFO} FROM tokens WHERE hash = ? AND revoked_at IS NULL`, hash);
    if (token?.expiresAt && token.expiresAt <= now()) {
      throw new SluiceError(
        "unauthorized",
        `The token expired on ${token.expiresAt.slice(0, 10)}. Ask an admin for a new one.`,
      );
    }
    return token && { name: token.name, role: token.role };
  }

  create({ name, role, ...request }: TokenRequest, actor: string): NewToken {
    const expiresAt = request.expiresAt && new Date(request.expiresAt).toISOString();
    if (expiresAt && expiresAt <= now())
      throw new SluiceError("invalid_request", "The expiry has passed. Give a later one.");
    // An expired token gives up its name to the one that renews it.
    this.#db.all(
      "UPDATE tokens SET revoked_at = expires_at WHERE name = ? AND revoked_at IS NULL AND expires_at <= ?",
      name,
      now(),
    );
    const token = `sluice_${randomBytes(32).toString("base64url")}`;
    const created = this.#db.first<TokenInfo>(
      `INSERT OR IGNORE INTO tokens (hash, name, role, created_at, expires_at) VALUES (?, ?, ?, ?, ?) RETURNING ${INFO}`,
      sha256(token),
      name,
      role,
      now(),
      expiresAt ?? null,
    );
    if (!created)
      throw new SluiceError("conflict", `A token named "${name}" exists. Revoke it first, or choose another name.`);
    this.#audit.note(actor, "create-token", name, role, expiresAt && `expires ${expiresAt}`);
    return { ...created, token };
  }

  list(): TokenInfo[] {
    return this.#db.all<TokenInfo>(`SELECT ${INFO} FROM tokens ORDER BY name, created_at`);
  }

  revoke(name: string, actor: string): TokenInfo {
    const revoked = this.#db.first<TokenInfo>(
      `UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL RETURNING ${INFO}`,
      now(),
      name,
    );
    if (!revoked) throw new SluiceError("not_found", `No live token is named "${name}". See \`sluice token list\`.`);
    this.#audit.note(actor, "revoke-token", name);
    return revoked;
  }
}
