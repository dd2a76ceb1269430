import { randomBytes } from "node:crypto";
import type { Belongings } from "../../shared/api/accounts.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import { type Database, now } from "./database.ts";
import type { Tokens } from "./tokens.ts";

export const SESSION_SECONDS = 12 * 60 * 60;

export const newSessionId = (): string => randomBytes(32).toString("hex");

/** What a form's outcome leaves for the page that it redirects to. */
export interface Flash {
  message?: string;
  failures?: string[];
  /** A new token or link, which is shown this once. */
  secret?: { label: string; text: string };
  /** A form that was refused, with the path that it was sent to. */
  draft?: { path: string; values: Record<string, string | undefined> };
}

/** Sessions in the console that a token opened. One has no role of its own: it stands for a token, and ends with it. */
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
    const id = newSessionId();
    const expiresAt = new Date(Date.now() + SESSION_SECONDS * 1000).toISOString();
    this.#db.all("DELETE FROM console_sessions WHERE expires_at <= ?", now());
    this.#db.all("INSERT INTO console_sessions VALUES (?, ?, ?)", sha256(id), tokenHash, expiresAt);
    return id;
  }

  /** The SHA-256 of the token that a live session stands for. */
  tokenHashOf(id: string): string | undefined {
    const query = "SELECT token_hash AS tokenHash FROM console_sessions WHERE hash = ? AND expires_at > ?";
    return this.#db.first<{ tokenHash: string }>(query, sha256(id), now())?.tokenHash;
  }

  /** Those of an account's live tokens, and its sign-ins through the provider. */
  of(account: string): Belongings["sessions"] {
    const rows = this.#db.all<{ expiresAt: string; machine: string | null }>(
      `SELECT console_sessions.expires_at AS expiresAt, NULL AS machine FROM console_sessions JOIN tokens ON tokens.hash = token_hash
       WHERE account = ?1 AND revoked_at IS NULL AND console_sessions.expires_at > ?2
       UNION ALL SELECT expires_at, machine FROM sign_ins WHERE account = ?1 AND expires_at > ?2 ORDER BY 1`,
      account,
      now(),
    );
    return rows.map(({ expiresAt, machine }) => ({ expiresAt, machine: machine ?? undefined }));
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
