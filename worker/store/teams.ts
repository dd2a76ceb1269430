import type { Member, Team } from "../../shared/api/teams.ts";
import type { Principal } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import { authorize, can } from "../access/can.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./tables.ts";
import { teamTester } from "./trials.ts";

type Row = Pick<Member, "id" | "name"> & { team: string; isMaintainer: number; fromProvider: number };

type Parts = Pick<Tables, "accounts" | "audit" | "trials" | "needsSecondPerson">;

/** Who belongs to which team. Admins make teams, and a team's maintainers manage its members too. */
export class Teams {
  readonly #db: Database;
  readonly #tables: Parts;

  constructor(db: Database, tables: Parts) {
    this.#db = db;
    this.#tables = tables;
  }

  names(): string[] {
    return this.#db.all<{ name: string }>("SELECT name FROM teams ORDER BY name").map(({ name }) => name);
  }

  assertKnown(name: string): void {
    if (!this.#db.first("SELECT 1 FROM teams WHERE name = ?", name))
      throw new SluiceError("not_found", `There is no team "${name}". See \`sluice team list\`.`);
  }

  #describe(names: string[], viewer: Principal): Team[] {
    const isNamed = "IN (SELECT value FROM json_each(?))";
    const rows = this.#db.all<Row>(
      `SELECT team, id, name, max(is_maintainer) AS isMaintainer, max(from_provider) AS fromProvider
       FROM members JOIN accounts ON id = account WHERE team ${isNamed} AND closed_at IS NULL
       GROUP BY team, id ORDER BY isMaintainer DESC, name`,
      JSON.stringify(names),
    );
    const counts = this.#db.all<{ owner: string; live: number }>(
      `SELECT owner, count(snapshot) AS live FROM ownerships JOIN records USING (name) WHERE owner ${isNamed} GROUP BY owner`,
      JSON.stringify(names),
    );
    const [members, live] = [
      Map.groupBy(rows, ({ team }) => team),
      new Map(counts.map((row) => [row.owner, row.live])),
    ];
    return names.map((name) => ({
      name,
      records: live.get(name) ?? 0,
      members: (members.get(name) ?? [])
        .filter(({ isMaintainer }) => isMaintainer || can(viewer, "read", { owner: name, private: true }))
        .map((row) => ({
          id: row.id,
          name: row.name,
          isMaintainer: row.isMaintainer === 1,
          fromProvider: row.fromProvider === 1,
        })),
    }));
  }

  list(viewer: Principal): Team[] {
    return this.#describe(this.names(), viewer);
  }

  get(name: string, viewer: Principal): Team {
    this.assertKnown(name);
    return this.#describe([name], viewer)[0]!;
  }

  /** Does nothing if it exists. Only an admin can make one, so anyone else has mistyped its name. */
  create(name: string, by: Principal): void {
    if (!can(by, "administer")) this.assertKnown(name);
    if (this.#db.first("INSERT OR IGNORE INTO teams VALUES (?) RETURNING 1", name))
      this.#tables.audit.note(by.name, "create-team", name);
  }

  /** A later team of its name must inherit nothing, so it can own nothing, whether live or not. */
  remove(name: string, by: Principal): void {
    authorize(by, "administer");
    this.assertKnown(name);
    const owned = this.#db.first<{ what: string }>(
      `SELECT 'the record ' || name AS what FROM ownerships WHERE owner = ?1
       UNION ALL SELECT 'the mirror ' || name FROM subscriptions WHERE definition ->> 'owner' = ?1
       UNION ALL SELECT 'review ' || id FROM reviews WHERE owner = ?1 AND state = 'pending' LIMIT 1`,
      name,
    );
    if (owned) throw new SluiceError("conflict", `${name} still owns ${owned.what}. Give that to another team first.`);
    this.#db.all("UPDATE reviews SET owner = NULL WHERE owner = ?", name);
    this.#db.all("UPDATE trials SET owner = NULL WHERE owner = ?", name);
    this.#tables.trials.dropTester(teamTester(name), by.name);
    this.#db.all("UPDATE feedback SET team = NULL WHERE team = ?", name);
    this.#db.all("DELETE FROM members WHERE team = ?", name);
    this.#db.all("DELETE FROM teams WHERE name = ?", name);
    this.#tables.audit.note(by.name, "remove-team", name);
  }

  /** `account` is a name or an id. */
  addMember(team: string, account: string, isMaintainer: boolean, by: Principal): void {
    // Whoever could make any token's holder a maintainer could be their own second person.
    if (isMaintainer && this.#tables.needsSecondPerson && !can(by, "administer"))
      throw new SluiceError(
        "forbidden",
        "Every publish here needs a second person, so only an admin makes maintainers.",
      );
    this.assertKnown(team);
    authorize(by, "maintain", { owner: team });
    const { id, name } = this.#tables.accounts.get(account);
    const upsert = `INSERT INTO members VALUES (?, ?, 0, ?3)
      ON CONFLICT DO UPDATE SET is_maintainer = ?3 WHERE is_maintainer <> ?3 RETURNING 1`;
    if (this.#db.first(upsert, id, team, Number(isMaintainer)))
      this.#tables.audit.note(by.name, "add-member", team, name, isMaintainer && "maintainer");
  }

  removeMember(team: string, account: string, by: Principal): void {
    this.assertKnown(team);
    authorize(by, "maintain", { owner: team });
    const { id, name } = this.#tables.accounts.get(account);
    const member = this.get(team, by).members.find((one) => one.id === id);
    if (!member) throw new SluiceError("not_found", `${name} is not in ${team}.`);
    if (member.fromProvider)
      throw new SluiceError(
        "conflict",
        `${name} is in ${team} through a group at the identity provider. Remove them there.`,
      );
    this.#db.all("DELETE FROM members WHERE account = ? AND team = ?", id, team);
    this.#tables.audit.note(by.name, "remove-member", team, name);
  }
}
