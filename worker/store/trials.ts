import type { Ownership } from "../../shared/api/teams.ts";
import type { Principal } from "../../shared/api/tokens.ts";
import { describeTesters, isRunning, type Testers, type Trial } from "../../shared/api/trials.ts";
import { can } from "../access/can.ts";
import { type Database, now } from "./database.ts";
import { ownershipOf } from "./ownerships.ts";
import type { Submission } from "./reviews.ts";
import type { Tables } from "./tables.ts";

/** A version that one principal gets in place of the live one. */
export interface StandIn {
  name: string;
  version: number;
  review: number;
  ownership: Ownership;
  /** The live version, and its record's id in the search index. */
  live: number | null;
  liveId: number | null;
  /** Here so that reading the snapshot again changes the tester's catalog id. */
  signatureVersion: number;
}

type StandInRow = Omit<StandIn, "ownership"> &
  Record<"owner" | "askedOwner", string | null> &
  Record<"isPrivate" | "asksPrivate", number | null>;

export interface Running {
  name: string;
  version: number;
  snapshot: string;
  review: number;
}

type Subject = Pick<Submission, "id" | "name" | "snapshot">;

const TEAM_PREFIX = "team:";

/** A tester is an account's id, or this. */
export const teamTester = (team: string): string => TEAM_PREFIX + team;

/** Which submissions are on trial, and for whom. `TrialControl` says who may change that. */
export class Trials {
  readonly #db: Database;
  readonly #tables: Pick<Tables, "records" | "history" | "audit">;

  constructor(db: Database, tables: Pick<Tables, "records" | "history" | "audit">) {
    this.#db = db;
    this.#tables = tables;
  }

  /**
   * Privacy is judged at each request, so nobody keeps a trial after leaving its team or after its record is hidden.
   * Of two for one name, the principal's own submission wins, and then the later.
   */
  standInsFor(principal: Principal): StandIn[] {
    const rows = this.#db.all<StandInRow>(
      `SELECT trials.name, trials.version, review, trials.owner AS askedOwner, trials.is_private AS asksPrivate,
         ownerships.owner, ownerships.is_private AS isPrivate, records.id AS liveId,
         iif(records.snapshot IS NULL, NULL, records.version) AS live, signature_version AS signatureVersion
       FROM json_each(?) AS mine CROSS JOIN testers ON tester = mine.value CROSS JOIN trials USING (name, version)
       CROSS JOIN reviews ON reviews.id = review CROSS JOIN snapshots ON snapshots.id = trials.snapshot
       LEFT JOIN ownerships ON ownerships.name = trials.name LEFT JOIN records ON records.name = trials.name
       ORDER BY trials.name, author IS ?, trials.version`,
      JSON.stringify([principal.id, ...principal.teams.map(teamTester)]),
      principal.id,
    );
    const standIns = rows.flatMap(({ owner, isPrivate, askedOwner, asksPrivate, ...row }) => {
      const [held, asked] = [ownershipOf(owner, isPrivate), ownershipOf(askedOwner, asksPrivate)];
      if (!can(principal, "read", held) || !can(principal, "read", asked)) return [];
      return { ...row, ownership: !held.private && (asked.private || row.liveId === null) ? asked : held };
    });
    return [...new Map(standIns.map((one) => [one.name, one])).values()];
  }

  testersOf(name: string, version: number): string[] {
    const query = "SELECT tester FROM testers WHERE name = ? AND version = ?";
    return this.#db.all<{ tester: string }>(query, name, version).map(({ tester }) => tester);
  }

  /** By name. Whoever submits with the admin secret has no account. */
  named(testers: string[]): Testers {
    const rows = this.#db.all<{ tester: string; name: string | null }>(
      `SELECT value AS tester, name FROM json_each(?) LEFT JOIN accounts ON accounts.id = value ORDER BY name, value`,
      JSON.stringify(testers),
    );
    const isTeam = ({ tester }: { tester: string }) => tester.startsWith(TEAM_PREFIX);
    return {
      teams: rows.filter(isTeam).map(({ tester }) => tester.slice(TEAM_PREFIX.length)),
      people: rows.filter((row) => !isTeam(row)).map(({ tester, name }) => name ?? tester),
    };
  }

  /** A submission's last trial. After a restore, its id alone may be another's. */
  of({ id, name, snapshot }: Subject): Trial | undefined {
    const row = this.#db.first<Omit<Trial, keyof Testers>>(
      `SELECT version, started_at AS startedAt, started_by AS startedBy, ended_at AS endedAt FROM trials
       WHERE name = ? AND review = ? AND snapshot = ? ORDER BY version DESC LIMIT 1`,
      name,
      id,
      snapshot,
    );
    return row && { ...row, ...this.named(this.testersOf(name, row.version)) };
  }

  /** The team that a trial's submission asked for. */
  ownerOf(name: string, version: number): string | undefined {
    const query = "SELECT owner FROM trials WHERE name = ? AND version = ?";
    return this.#db.first<{ owner: string | null }>(query, name, version)?.owner ?? undefined;
  }

  running(name?: string): Running[] {
    const query = "SELECT name, version, snapshot, review FROM trials WHERE ended_at IS NULL";
    return name ? this.#db.all(`${query} AND name = ?`, name) : this.#db.all(query);
  }

  /** Content that was on trial before gets its number back, if it still can. */
  #reserve({ id, name, snapshot, owner, private: isPrivate }: Submission, actor: string): number {
    const { history, records } = this.#tables;
    const next = history.next(name, snapshot);
    const version = this.running(name).some((one) => one.version === next) ? history.latest(name) + 1 : next;
    const row = [name, version, snapshot, id, owner ?? null, Number(isPrivate ?? false), now(), actor];
    // It needs a revision of its own, for its place in the pages of a listing.
    records.notePolicyChange();
    const insert = "INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)";
    this.#db.all(insert, ...row, records.head().revision);
    return version;
  }

  /** Starts a submission's trial, or changes its testers. */
  set(submission: Submission, testers: string[], actor: string): void {
    const { id, name } = submission;
    const trial = this.of(submission);
    const isChange = isRunning(trial);
    const version = isChange ? trial.version : this.#reserve(submission, actor);
    if (new Set(this.testersOf(name, version)).symmetricDifference(new Set(testers)).size === 0) return;
    const key = "name = ? AND version = ?";
    this.#db.all(`DELETE FROM testers WHERE ${key}`, name, version);
    const insert = "INSERT OR IGNORE INTO testers SELECT value, ?, ? FROM json_each(?)";
    this.#db.all(insert, name, version, JSON.stringify(testers));
    if (isChange)
      this.#db.all(`UPDATE trials SET started_at = ?, started_by = ? WHERE ${key}`, now(), actor, name, version);
    const details = [`version ${version}`, `review ${id}`, `for ${describeTesters(this.named(testers))}`];
    this.#tables.audit.note(actor, isChange ? "change-trial" : "start-trial", name, ...details);
  }

  /** Its number stays taken. */
  end({ name, version, review }: Running, actor: string, why?: string): void {
    this.#db.all("UPDATE trials SET ended_at = ? WHERE name = ? AND version = ?", now(), name, version);
    this.#db.all("DELETE FROM testers WHERE name = ? AND version = ?", name, version);
    this.#tables.audit.note(actor, "end-trial", name, `version ${version}`, `review ${review}`, why);
  }

  endOf({ id, name }: Subject, actor: string, why?: string): void {
    for (const trial of this.running(name)) if (trial.review === id) this.end(trial, actor, why);
  }

  /** A new live version ends them all, so that no tester misses a fix or a rollback. */
  endFor(live: Omit<Running, "review">, actor: string): void {
    for (const trial of this.running(live.name))
      this.end(trial, actor, trial.snapshot === live.snapshot ? "promoted" : `version ${live.version} went live`);
  }

  endRevoked(actor: string): void {
    for (const trial of this.running())
      if (this.#tables.history.isRevoked(trial.snapshot)) this.end(trial, actor, "revoked");
  }

  /** For an account that is closed or a team that is removed, whose name may be given again. */
  dropTester(tester: string, actor: string): void {
    this.#db.all("DELETE FROM testers WHERE tester = ?", tester);
    for (const trial of this.running())
      if (this.testersOf(trial.name, trial.version).length === 0) this.end(trial, actor, "no tester is left");
  }

  /** How many open accounts get a trial, and how many others can have the live version. */
  accountsOf(name: string, version: number, { owner, private: isPrivate }: Ownership) {
    return this.#db.first<{ trial: number; live: number }>(
      `WITH listed AS (SELECT tester FROM testers WHERE name = ?1 AND version = ?2)
       SELECT total(is_tester) AS trial, total(NOT is_tester AND is_reader) AS live FROM (
         SELECT id IN listed OR id IN (SELECT account FROM members WHERE ?3 || team IN listed) AS is_tester,
           ?4 IS NULL OR id IN (SELECT account FROM members WHERE team = ?4) AS is_reader
         FROM accounts WHERE closed_at IS NULL)`,
      name,
      version,
      TEAM_PREFIX,
      isPrivate ? owner : null,
    )!;
  }
}
