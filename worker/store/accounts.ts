import { randomBytes } from "node:crypto";
import type { Account } from "../../shared/api/accounts.ts";
import { type Principal, ROLES, type Role } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import { type Database, now } from "./database.ts";

/** Columns for a query that has `accounts`, from which `principalOf` makes one. */
export const PRINCIPAL = `accounts.id, accounts.name, accounts.kind,
  (SELECT json_group_array(json_array(team, is_maintainer)) FROM members WHERE account = accounts.id) AS memberships`;

export type PrincipalRow = Pick<Principal, "id" | "name" | "kind"> & { memberships: string };

/** `given` is the role that came with a token. Maintaining a team makes a maintainer, and nothing else does. */
export function principalOf({ id, name, kind, memberships }: PrincipalRow, given: Role): Principal {
  const rows: [team: string, isMaintainer: number][] = JSON.parse(memberships);
  const teamsOf = (some: typeof rows) => [...new Set(some.map(([team]) => team))].sort();
  const maintains = teamsOf(rows.filter(([, isMaintainer]) => isMaintainer));
  const own = given === "maintainer" ? "contributor" : given;
  const role = own !== "admin" && maintains.length > 0 ? "maintainer" : own;
  return { id, name, kind, role, teams: teamsOf(rows), maintains };
}

type Row = PrincipalRow &
  Pick<Account, "createdAt" | "closedAt"> & { roles: string; signsIn: number; signedInAs: Role | null };

const SELECT_ACCOUNTS = `
  SELECT ${PRINCIPAL}, created_at AS createdAt, closed_at AS closedAt,
    (SELECT json_group_array(role) FROM tokens
     WHERE account = accounts.id AND revoked_at IS NULL AND coalesce(expires_at > ?1, 1)) AS roles,
    EXISTS (SELECT 1 FROM identities WHERE account = accounts.id) AS signsIn,
    (SELECT role FROM identities JOIN sign_ins USING (account) WHERE account = accounts.id AND expires_at > ?1) AS signedInAs
  FROM accounts`;

const nameHolds = (text: string) => `instr(lower(name), lower(${text}))`;

function accountOf({ createdAt, closedAt, roles, signsIn, signedInAs, ...row }: Row): Account {
  // The tokens of someone who signs in work only while they are signed in.
  const given: Role[] = signsIn && !signedInAs ? [] : [...JSON.parse(roles), signedInAs];
  const highest = ROLES.findLast((role) => given.includes(role));
  const principal = principalOf(row, highest ?? "reader");
  return { ...principal, role: highest ? principal.role : null, signsIn: signsIn === 1, createdAt, closedAt };
}

/** The people and jobs that hold tokens or sign in. */
export class Accounts {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  #select(clause: string, ...values: unknown[]): Account[] {
    return this.#db.all<Row>(`${SELECT_ACCOUNTS} ${clause}`, now(), ...values).map(accountOf);
  }

  list(): Account[] {
    return this.#select("ORDER BY closed_at IS NOT NULL, name, created_at");
  }

  /** Part of the list, of those whose names hold `text` in any case. */
  search(text: string, offset: number, limit: number): Account[] {
    const order = "ORDER BY closed_at IS NOT NULL, name COLLATE NOCASE, created_at";
    const ids = `SELECT id FROM accounts WHERE ${nameHolds("?2")} ${order} LIMIT ?3 OFFSET ?4`;
    return this.#select(`WHERE id IN (${ids}) ${order}`, text, limit, offset);
  }

  count(text: string): number {
    return this.#db.first<{ n: number }>(`SELECT count(*) AS n FROM accounts WHERE ${nameHolds("?")}`, text)!.n;
  }

  /** The open account that has this name or id. */
  find(key: string): Account | undefined {
    const named = "SELECT id FROM accounts WHERE name = ?2 AND closed_at IS NULL";
    return this.#select(`WHERE id IN (?2, (${named})) AND closed_at IS NULL`, key)[0];
  }

  get(key: string): Account {
    const account = this.find(key);
    if (account) return account;
    throw noSuchAccount(key);
  }

  /** The open one, or else the last that had the name. */
  getEvenIfClosed(key: string): Account {
    const account = this.find(key) ?? this.#select("WHERE ?2 IN (id, name) ORDER BY closed_at DESC LIMIT 1", key)[0];
    if (account) return account;
    throw noSuchAccount(key);
  }

  /** Gives its id. The name must be free. */
  open(name: string, kind: Account["kind"]): string {
    const id = randomBytes(8).toString("hex");
    this.#db.all("INSERT INTO accounts (id, name, kind, created_at) VALUES (?, ?, ?, ?)", id, name, kind, now());
    return id;
  }

  /** Whoever gets its name next is someone else, with none of its teams. */
  close(id: string): void {
    this.#db.all("DELETE FROM machines WHERE account = ?", id);
    this.#db.all("UPDATE accounts SET closed_at = ? WHERE id = ? AND closed_at IS NULL", now(), id);
    this.#db.all("DELETE FROM members WHERE account = ?", id);
    this.#db.all("DELETE FROM sign_ins WHERE account = ?", id);
  }

  /** The account itself and, for a job, whoever made its tokens, through other jobs too. */
  peopleBehind(id: string): string[] {
    const query = `WITH RECURSIVE behind (id) AS (SELECT ? UNION
      SELECT maker FROM behind JOIN accounts USING (id) JOIN tokens ON account = accounts.id WHERE kind = 'job')
      SELECT id FROM behind`;
    return this.#db.all<{ id: string }>(query, id).map((row) => row.id);
  }
}

const noSuchAccount = (key: string) =>
  new SluiceError("not_found", `Nobody is named "${key}". They need a token, or to have signed in, first.`);
