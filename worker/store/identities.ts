import type { Account } from "../../shared/api/accounts.ts";
import type { Principal } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Person } from "../sign-in/claims.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./tables.ts";

/** No account can be given this name. */
const ACTOR = "(identity provider)";

type Parts = Pick<Tables, "accounts" | "audit">;

/** Which account is whose at the provider. Names and addresses change hands, so only issuer and subject count. */
export class Identities {
  readonly #db: Database;
  readonly #tables: Parts;

  constructor(db: Database, tables: Parts) {
    this.#db = db;
    this.#tables = tables;
  }

  has(account: string): boolean {
    return this.#db.first("SELECT 1 FROM identities WHERE account = ?", account) !== undefined;
  }

  #open({ issuer, subject, name: wanted }: Person): { id: string; name: string } {
    const { accounts, audit } = this.#tables;
    let name = wanted;
    for (let count = 2; accounts.find(name); count++) name = `${wanted}-${count}`;
    const id = accounts.open(name, "person");
    this.#db.all("INSERT OR REPLACE INTO identities VALUES (?, ?, ?, NULL)", issuer, subject, id);
    audit.note(ACTOR, "create-account", name);
    return { id, name };
  }

  /** Writes only what differs, since it runs at every renewal. */
  #follow({ id, name }: { id: string; name: string }, { role, teams }: Pick<Person, "role" | "teams">): void {
    const { audit } = this.#tables;
    const setRole = "UPDATE identities SET role = ?1 WHERE account = ?2 AND role IS NOT ?1 RETURNING 1";
    if (this.#db.first(setRole, role ?? null, id)) audit.note(ACTOR, "set-role", name, role ?? "none");
    const left = this.#db.all<{ team: string }>(
      "DELETE FROM members WHERE account = ? AND from_provider AND team NOT IN (SELECT value FROM json_each(?)) RETURNING team",
      id,
      JSON.stringify([...teams.keys()]),
    );
    for (const { team } of left) audit.note(ACTOR, "remove-member", team, name);
    const upsert = `INSERT INTO members VALUES (?, ?, 1, ?3)
      ON CONFLICT DO UPDATE SET is_maintainer = ?3 WHERE is_maintainer <> ?3 RETURNING 1`;
    for (const [team, isMaintainer] of teams) {
      if (this.#db.first("INSERT OR IGNORE INTO teams VALUES (?) RETURNING 1", team))
        audit.note(ACTOR, "create-team", team);
      if (this.#db.first(upsert, id, team, Number(isMaintainer)))
        audit.note(ACTOR, "add-member", team, name, isMaintainer && "maintainer");
    }
  }

  /** Gives their account's id, with its role and teams brought up to date. If they may not sign in, it throws. */
  admit(person: Person): string {
    const known = this.#db.first<Pick<Account, "id" | "name" | "closedAt">>(
      "SELECT id, name, closed_at AS closedAt FROM identities JOIN accounts ON id = account WHERE issuer = ? AND subject = ?",
      person.issuer,
      person.subject,
    );
    if (known?.closedAt)
      throw new SluiceError(
        "forbidden",
        `${known.name} was offboarded. An admin can run \`sluice readmit ${known.id}\`.`,
      );
    if (!person.role) {
      if (known) this.#follow(known, person);
      if (known) this.#db.all("DELETE FROM sign_ins WHERE account = ?", known.id);
      const reason = "is in no group, and has no verified address, that may sign in here";
      throw new SluiceError("forbidden", `${person.name} ${reason}. Ask an admin.`);
    }
    return this.#db.transaction(() => {
      const account = known ?? this.#open(person);
      this.#follow(account, person);
      return account.id;
    });
  }

  /** Lets someone who was offboarded sign in again. They start afresh, with a new account. */
  readmit(key: string, admin: Principal): Account {
    const barred = this.#db.first<{ id: string }>(
      `SELECT id FROM identities JOIN accounts ON id = account
       WHERE ? IN (id, name) AND closed_at IS NOT NULL ORDER BY closed_at DESC`,
      key,
    );
    if (!barred)
      throw new SluiceError("not_found", `Nobody named "${key}" is kept from signing in. See \`sluice people --all\`.`);
    this.#db.all("DELETE FROM identities WHERE account = ?", barred.id);
    const account = this.#tables.accounts.getEvenIfClosed(barred.id);
    this.#tables.audit.note(admin.name, "readmit", account.name);
    return account;
  }
}
