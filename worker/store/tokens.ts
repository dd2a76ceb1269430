import { randomBytes } from "node:crypto";
import { type NewToken, type Principal, ROLES, type TokenInfo, type TokenRequest } from "../../shared/api/tokens.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import { ADMIN_SECRET } from "../access/principals.ts";
import { PRINCIPAL, type PrincipalRow, principalOf } from "./accounts.ts";
import { type Database, now } from "./database.ts";
import type { Tables } from "./tables.ts";

const WITH_HOLDER = "FROM tokens JOIN accounts ON accounts.id = account";
const SELECT_TOKENS = `SELECT tokens.name, role, account, accounts.name AS holder, kind, tokens.created_at AS createdAt,
  expires_at AS expiresAt, revoked_at AS revokedAt ${WITH_HOLDER}`;

export const newToken = (): string => `sluice_${randomBytes(32).toString("base64url")}`;

type Parts = Pick<Tables, "accounts" | "teams" | "trials" | "audit">;

/** Tokens are 256 random bits, so a plain hash protects them, and comparing hashes leaks nothing through timing. */
export class Tokens {
  readonly #db: Database;
  readonly #tables: Parts;
  readonly #adminHash: string;

  constructor(db: Database, tables: Parts, adminSecret: string) {
    this.#db = db;
    this.#tables = tables;
    this.#adminHash = sha256(adminSecret.trim());
  }

  /** Who holds the token with this SHA-256. Nothing if it is unknown or revoked; it throws if it has expired. */
  identify(hash: string): Principal | undefined {
    if (hash === this.#adminHash) return ADMIN_SECRET;
    const token = this.#db.first<PrincipalRow & Pick<TokenInfo, "role" | "expiresAt">>(
      `SELECT ${PRINCIPAL}, role, expires_at AS expiresAt ${WITH_HOLDER}
       WHERE hash = ? AND revoked_at IS NULL AND closed_at IS NULL`,
      hash,
    );
    if (token?.expiresAt && token.expiresAt <= now()) {
      throw new SluiceError(
        "unauthorized",
        `The token expired on ${token.expiresAt.slice(0, 10)}. Ask an admin for a new one.`,
      );
    }
    return token && principalOf(token, token.role);
  }

  #select(clause: string, ...values: unknown[]): TokenInfo[] {
    return this.#db.all<TokenInfo>(`${SELECT_TOKENS} ${clause}`, ...values);
  }

  #unrevoked(name: string): TokenInfo | undefined {
    return this.#select("WHERE tokens.name = ? AND revoked_at IS NULL", name)[0];
  }

  /** An expired token gives up its name, and its holder, to the one that renews it. */
  #holderFor({ name, account, kind = "person" }: TokenRequest): string {
    const { accounts } = this.#tables;
    const earlier = this.#unrevoked(name);
    if (earlier && !(earlier.expiresAt && earlier.expiresAt <= now()))
      throw new SluiceError("conflict", `A token named "${name}" exists. Revoke it first, or choose another name.`);
    this.#db.all("UPDATE tokens SET revoked_at = expires_at WHERE name = ? AND revoked_at IS NULL", name);
    const holder = account ?? earlier?.account;
    if (holder) return accounts.get(holder).id;
    if (!accounts.find(name)) return accounts.open(name, kind);
    throw new SluiceError(
      "conflict",
      `Someone is named "${name}". Add --for "${name}" if it is theirs, or choose another name.`,
    );
  }

  create(request: TokenRequest, maker: Principal): NewToken {
    const { name, role, teams = [] } = request;
    const expiresAt = request.expiresAt && new Date(request.expiresAt).toISOString();
    if (expiresAt && expiresAt <= now())
      throw new SluiceError("invalid_request", "The expiry has passed. Give a later one.");
    return this.#db.transaction(() => {
      const account = this.#holderFor(request);
      const token = newToken();
      this.#db.all(
        "INSERT INTO tokens (hash, name, role, created_at, expires_at, account, maker) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ...[sha256(token), name, role, now(), expiresAt ?? null, account, maker.id],
      );
      this.#tables.audit.note(maker.name, "create-token", name, role, expiresAt && `expires ${expiresAt}`);
      const { maintains } = this.#tables.accounts.get(account);
      if (role === "maintainer" && teams.length + maintains.length === 0)
        throw new SluiceError("invalid_request", "A maintainer maintains a team. Say which, with --team.");
      if (request.account && maintains.length > 0 && ROLES.indexOf(role) < ROLES.indexOf("maintainer")) {
        const fault = `${request.account} maintains ${maintains.join(", ")}, so any token of theirs can publish there.`;
        throw new SluiceError("invalid_request", `${fault} Give --role maintainer, or --job in place of --for.`);
      }
      for (const team of teams) {
        this.#tables.teams.create(team, maker);
        this.#tables.teams.addMember(team, account, role === "maintainer" || maintains.includes(team), maker);
      }
      return { ...this.#unrevoked(name)!, token };
    });
  }

  list(): TokenInfo[] {
    return this.#select("ORDER BY tokens.name, tokens.created_at");
  }

  /** Those that are not revoked. An expired one is among them, since it can be renewed. */
  heldBy(account: string): TokenInfo[] {
    return this.#select("WHERE account = ? AND revoked_at IS NULL ORDER BY tokens.name", account);
  }

  /** The live ones that any of these accounts made. */
  madeBy(accounts: string[]): TokenInfo[] {
    const clause = `WHERE maker IN (SELECT value FROM json_each(?)) AND revoked_at IS NULL AND coalesce(expires_at > ?, 1)`;
    return this.#select(`${clause} ORDER BY tokens.name`, JSON.stringify(accounts), now());
  }

  /** Its holder's account closes with its last token, unless they sign in. */
  revoke(name: string, actor: string): TokenInfo {
    const token = this.#unrevoked(name);
    if (!token) throw new SluiceError("not_found", `No live token is named "${name}". See \`sluice token list\`.`);
    const revokedAt = now();
    this.#db.all("UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL", revokedAt, name);
    this.#tables.audit.note(actor, "revoke-token", name);
    const { accounts } = this.#tables;
    if (this.heldBy(token.account!).length === 0 && !accounts.find(token.account!)?.signsIn) {
      accounts.close(token.account!);
      this.#tables.trials.dropTester(token.account!, actor);
    }
    return { ...token, revokedAt };
  }
}
