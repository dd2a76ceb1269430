import { randomBytes } from "node:crypto";
import type { Principal } from "../../shared/api/tokens.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import { type Database, now } from "./database.ts";
import type { Tokens } from "./tokens.ts";

export const SESSION_SECONDS = 12 * 60 * 60;

/** What a form's outcome leaves for the page that it redirects to. */
export interface Flash {
  message?: string;
  failures?: string[];
  /** A new token or link, which is shown this once. */
  secret?: { label: string; text: string };
}

/** Sign-ins to the console. A session has no role of its own: it stands for a token, and ends with it. */
export class Sessions {
  readonly #db: Database;
  readonly #tokens: Tokens;
  /** In memory, so that a secret reaches neither the disk nor a cookie. It has only a redirect to outlast. */
  readonly #flashes = new Map<string, Flash>();

  constructor(db: Database, tokens: Tokens) {
    this.#db = db;
    this.#tokens = tokens;
  }

  /** Exchanges a token for a session's id, of which only the hash is kept. */
  open(token: string): string {
    const tokenHash = sha256(token);
    if (!this.#tokens.identify(tokenHash)) {
      throw new SluiceError("unauthorized", "The token is unknown or revoked. Ask an admin for a new one.");
    }
    const id = randomBytes(32).toString("hex");
    const expiresAt = new Date(Date.now() + SESSION_SECONDS * 1000).toISOString();
    this.#db.all("DELETE FROM console_sessions WHERE expires_at <= ?", now());
    this.#db.all("INSERT INTO console_sessions VALUES (?, ?, ?)", sha256(id), tokenHash, expiresAt);
    return id;
  }

  /** Who is signed in. Nothing once the session or its token has ended. */
  identify(id: string): Principal | undefined {
    const query = "SELECT token_hash AS tokenHash FROM console_sessions WHERE hash = ? AND expires_at > ?";
    const session = this.#db.first<{ tokenHash: string }>(query, sha256(id), now());
    try {
      return session && this.#tokens.identify(session.tokenHash);
    } catch (error) {
      if (error instanceof SluiceError) return undefined;
      throw error;
    }
  }

  /** Those of an account's live tokens. */
  of(account: string): { expiresAt: string }[] {
    const query = `SELECT console_sessions.expires_at AS expiresAt FROM console_sessions JOIN tokens ON tokens.hash = token_hash
      WHERE account = ? AND revoked_at IS NULL AND console_sessions.expires_at > ? ORDER BY 1`;
    return this.#db.all(query, account, now());
  }

  close(id: string): void {
    this.#db.all("DELETE FROM console_sessions WHERE hash = ?", sha256(id));
    this.#flashes.delete(id);
  }

  leaveFlash(id: string, flash: Flash): void {
    this.#flashes.set(id, flash);
  }

  takeFlash(id: string): Flash | undefined {
    const flash = this.#flashes.get(id);
    this.#flashes.delete(id);
    return flash;
  }
}
