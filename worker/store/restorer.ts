import {
  BACKUP_FORMAT,
  PARTS,
  type Part,
  type RestoreRequest,
  type RestoreResult,
  type StageRequest,
} from "../../shared/api/backup.ts";
import { inBatches } from "../../shared/batches.ts";
import { SluiceError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { plural } from "../../shared/text.ts";
import { spentQuotaOf } from "../cloudflare.ts";
import { columnsOf, KEYS, tableOf } from "./backup.ts";
import type { Core } from "./core.ts";
import { type Database, now } from "./database.ts";
import { giveAccounts } from "./give-accounts.ts";
import { rowsOf, StagedRows, staged, valuesOf } from "./staged-rows.ts";

/** With their index entries, these are well inside the 100,000 rows that the Free plan lets a day write. */
const TRANSACTION_ROWS = 4000;

const VERSION = "name, version, snapshot";
const EITHER_REVOCATION = "ON CONFLICT (hash) DO UPDATE SET revoked_at = coalesce(revoked_at, excluded.revoked_at)";

/** A restore adds to these parts and takes nothing away, so it revives nothing, reveals nothing, frees no number and keeps the log. */
const MERGES: Partial<Record<Part, string>> = {
  dropped_versions: "",
  revocations: "",
  erasures: "",
  last_ids: "",
  trials: "",
  ownerships: "ON CONFLICT DO UPDATE SET owner = excluded.owner, is_private = excluded.is_private WHERE NOT is_private",
  teams: "",
  accounts: "ON CONFLICT (id) DO UPDATE SET closed_at = coalesce(closed_at, excluded.closed_at)",
  members: "",
  identities: "",
  tokens: EITHER_REVOCATION,
  shares: EITHER_REVOCATION,
  feedback: "ON CONFLICT DO UPDATE SET done_at = excluded.done_at, done_by = excluded.done_by WHERE done_at IS NULL",
  audit: "",
};

/** What is revoked or erased here and not in the backup. */
const ONLY_HERE = `
  SELECT name, version, snapshot, revoked_by AS actor FROM revocations
  WHERE (name, version) NOT IN (${staged("revocations", "name", "version")})
    OR snapshot NOT IN (${staged("revocations", "snapshot")})
  UNION ALL SELECT name, NULL, snapshot, erased_by FROM erasures WHERE snapshot NOT IN (${staged("erasures", "snapshot")})`;

type Parts = Pick<
  Core,
  "records" | "revocations" | "snapshots" | "archives" | "shares" | "index" | "audit" | "trials" | "governor"
>;

/** A restore that has passed its checks. */
interface Job {
  id: string;
  actor: string;
  versions: number;
  notes: string[];
  /** The team of each mirror that was private before the restore. */
  privateMirrors?: { name: string; owner: string }[];
}

/** Each step gives the number of rows that it changed. */
type Steps<Result = void> = Generator<number, Result>;

/**
 * Replaces the catalog from pages that were staged, and writes only the rows that differ. A large restore takes several
 * transactions with no request between them. If a quota stops it there, nothing is served until `resume` has finished it.
 */
export class Restorer {
  readonly #db: Database;
  readonly #store: Parts;
  readonly #staged: StagedRows;
  #unfinished: Job | null;

  constructor(db: Database, store: Parts) {
    this.#db = db;
    this.#store = store;
    this.#staged = new StagedRows(db);
    this.#unfinished = JSON.parse(db.state("unfinishedRestore") ?? "null");
  }

  stage(restore: string, part: Part, request: StageRequest): void {
    this.#staged.add(restore, part, request);
    this.#store.archives.awaitRestore();
  }

  #assertReady(restore: string, { format, counts, replace }: RestoreRequest): void {
    const count = (query: string, ...values: unknown[]) =>
      this.#db.first<{ found: number }>(`SELECT count(*) AS found FROM ${query}`, ...values)!.found;
    if (format !== BACKUP_FORMAT) {
      throw new SluiceError(
        "invalid_request",
        `The backup has format ${format}, and this Worker reads ${BACKUP_FORMAT}. Upgrade the older of the two.`,
      );
    }
    if (!replace && count("versions") + count("reviews") + count("views") > 0) {
      throw new SluiceError("conflict", "This catalog is not empty. Back it up, then restore with --replace.");
    }
    if (PARTS.some((part) => this.#staged.count(restore, part) !== counts[part])) {
      throw new SluiceError("conflict", "Not all rows arrived, or another restore started. Run it again.");
    }
    this.#staged.dropAllBut(restore);
    const named = (["versions", "records", "reviews"] as const).map((part) => staged(part, "snapshot"));
    const missing = count(
      `(WITH named (id) AS (${named.join(" UNION ")}) SELECT id FROM named WHERE id NOT NULL
        AND id NOT IN (SELECT id FROM snapshots UNION ALL ${staged("erasures", "snapshot")}))`,
    );
    if (missing > 0)
      throw new SluiceError("not_found", `The Worker lacks ${plural(missing, "snapshot")}. Run it again.`);
  }

  /** A link ends with its View. One that the backup lacks also ends if the backup's View of that name is another. */
  #endLinks(actor: string): string[] {
    const ended = this.#db.all<{ id: number; view: string }>(
      `SELECT id, view FROM shares WHERE revoked_at IS NULL AND hash NOT IN (${staged("shares", "hash")})
       AND view NOT IN (SELECT name FROM views WHERE (name, filter) IN (${staged("views", "name", "filter")}))`,
    );
    for (const { id } of ended) this.#store.shares.revoke(id, actor);
    return ended.map(
      ({ id, view }) => `Link ${id} is revoked, since the backup lacks the View "${view}" as it was here.`,
    );
  }

  /** A backup has the numbers of trials and none of their testers, so that it gives nobody what has since been stopped. */
  #endTrials(actor: string): string[] {
    const { trials } = this.#store;
    return trials.running().map((trial) => {
      trials.end(trial, actor, "a backup was restored");
      return `The trial of "${trial.name}" has ended. If review ${trial.review} still waits, start it again.`;
    });
  }

  /** Runs a write, and gives the number of rows that it changed. */
  #change(query: string, ...values: unknown[]): number {
    return this.#db.all(`${query} RETURNING 1`, ...values).length;
  }

  /** What can be done only once, while the catalog is still as it was. */
  #begin(job: Job): void {
    const { snapshots } = this.#store;
    job.notes = [...this.#endLinks(job.actor), ...this.#endTrials(job.actor)];
    job.privateMirrors = this.#db.all(
      "SELECT name, definition ->> 'owner' AS owner FROM subscriptions WHERE definition ->> 'private'",
    );
    const erased = `SELECT value ->> 'snapshot' AS id FROM ${rowsOf("erasures")}`;
    for (const { id } of this.#db.all<{ id: string }>(erased)) if (!snapshots.isErased(id)) snapshots.erase(id);
    const entry = columnsOf("audit").filter((column) => column !== "account");
    this.#staged.keep("audit", `json_array(${valuesOf(entry)}) NOT IN (SELECT json_array(${entry}) FROM audit)`);
    // Someone who has left a team since then must stay out of it.
    this.#staged.keep("members", "value ->> 'account' NOT IN (SELECT id FROM accounts)");
    // Revisions may go back, so every client must start again.
    this.#db.all("UPDATE state SET value = lower(hex(randomblob(8))) WHERE key = 'catalog'");
    this.#db.all("DELETE FROM eras");
    this.#store.index.discard();
    this.#db.setState("unfinishedRestore", JSON.stringify(job));
  }

  /** Deletes the rows that the backup does not have just so. */
  *#deleteOthers(part: Part): Steps {
    const [key, columns] = [KEYS[part], columnsOf(part)];
    const others = this.#db.all<{ key: string }>(
      `SELECT json_array(${key}) AS key FROM ${part}
       WHERE json_array(${columns}) NOT IN (SELECT json_array(${valuesOf(columns)}) FROM ${rowsOf(part)})`,
    );
    const inBatch = `(${key}) IN (SELECT ${key.map((_, at) => `value ->> ${at}`)} FROM json_each(?))`;
    for (const batch of inBatches(others, LIMITS.pageRecords)) {
      const keys = `[${batch.map(({ key }) => key)}]`;
      if (part === "versions")
        this.#db.all(`INSERT OR IGNORE INTO dropped_versions SELECT ${VERSION} FROM versions WHERE ${inBatch}`, keys);
      yield this.#change(`DELETE FROM ${part} WHERE ${inBatch}`, keys);
    }
  }

  *#insertMissing(part: Part): Steps {
    const columns = columnsOf(part);
    // The provider says who is in its groups now, at each person's next sign-in or renewal.
    const only = part === "members" ? "AND NOT value ->> 'from_provider'" : "";
    const insert = `INSERT OR IGNORE INTO ${tableOf(part)} (${columns})
      ${staged(part, ...columns)} ${only} AND at = ? ORDER BY key ${MERGES[part] ?? ""}`;
    for (const at of this.#staged.pagesOf(part)) {
      const inserted = this.#change(insert, at);
      // An entry has no key by which a second try could pass over it.
      if (part === "audit") this.#db.all("DELETE FROM staged_rows WHERE part = 'audit' AND at = ?", at);
      yield inserted;
    }
  }

  #tidy(): void {
    this.#db.all(`DELETE FROM dropped_versions WHERE (${VERSION}) IN (SELECT ${VERSION} FROM versions)`);
    // That table has no key, so the backup's last id came in beside ours.
    this.#db.all(
      "DELETE FROM sqlite_sequence WHERE rowid NOT IN (SELECT id FROM (SELECT rowid AS id, max(seq) FROM sqlite_sequence GROUP BY name))",
    );
    this.#db.all(
      "UPDATE shares SET revoked_at = ? WHERE revoked_at IS NULL AND view NOT IN (SELECT name FROM views)",
      now(),
    );
  }

  /** Rejects what is waiting again, since the backup may be from before it was approved and revoked. */
  #keepRevocations(): string[] {
    const kept = this.#db.all<{ name: string }>(ONLY_HERE);
    const rejected = this.#db.all<{ name: string }>(
      `UPDATE reviews SET state = 'rejected', reason = 'It was revoked or erased after this backup was taken.',
         decided_at = ?, decided_by = value ->> 'actor'
       FROM json_each(?) WHERE state = 'pending'
         AND (snapshot = value ->> 'snapshot' OR (value ->> 'version' = 0 AND name = value ->> 'name'))
       RETURNING name`,
      now(),
      JSON.stringify(kept),
    );
    // An earlier manifest comes with the erasures that followed it.
    this.#db.all(
      `UPDATE reviews SET state = 'rejected', reason = 'Its files were erased.', decided_at = erased_at, decided_by = erased_by
       FROM erasures WHERE state = 'pending' AND reviews.snapshot = erasures.snapshot`,
    );
    const withSubmission = new Set(rejected.map(({ name }) => name));
    return [...new Set([...kept, ...rejected].map(({ name }) => name))].map(
      (name) =>
        `What was revoked or erased here of "${name}" stays so${withSubmission.has(name) ? ", and its submission is rejected" : ""}.`,
    );
  }

  #end({ actor, versions, notes, privateMirrors = [] }: Job): RestoreResult {
    const { records, revocations, archives, audit, governor } = this.#store;
    this.#tidy();
    // Or the next sync would give their new records to everyone.
    const hide = "UPDATE subscriptions SET definition = json_set(definition, '$.owner', ?, '$.private', json('true'))";
    for (const { name, owner } of privateMirrors) this.#db.all(`${hide} WHERE name = ?`, owner, name);
    const kept = [...this.#keepRevocations(), ...this.#endTrials(actor)];
    const displaced = this.#db
      .all<{ name: string }>(
        `SELECT value ->> 'name' AS name FROM ${rowsOf("tokens")} AND value ->> 'hash' NOT IN (SELECT hash FROM tokens)`,
      )
      .map(({ name }) => `The backup's token "${name}" will not work: a live one here has its name.`);
    this.#staged.clear();
    giveAccounts(this.#db);
    revocations.extendToHistory();
    governor.updateAllLive();
    archives.noteUnused();
    audit.note(actor, "restore", "catalog", plural(versions, "version"));
    this.#db.setState("unfinishedRestore", "null");
    return { ...records.head(), notes: [...kept, ...notes, ...displaced] };
  }

  /** After an interruption these start over, and write only what is left. */
  *#steps(job: Job): Steps<RestoreResult> {
    if (!this.#unfinished) this.#begin(job);
    // What is added to comes first, so that revocations are in place whatever follows.
    for (const part of PARTS.filter((part) => part in MERGES)) yield* this.#insertMissing(part);
    for (const part of PARTS.filter((part) => !(part in MERGES))) {
      yield* this.#deleteOthers(part);
      yield* this.#insertMissing(part);
    }
    return this.#end(job);
  }

  #run(job: Job): RestoreResult {
    const steps = this.#steps(job);
    function takeSome(): RestoreResult | undefined {
      for (let rows = 0; rows < TRANSACTION_ROWS; ) {
        const step = steps.next();
        if (step.done) return step.value;
        rows += step.value;
      }
    }
    try {
      // While the quota is spent, this fails before anything is read.
      this.#db.setState("unreportedRestore", "null");
      for (;;) {
        const result = this.#db.transaction(takeSome);
        this.#unfinished = result ? null : job;
        if (result) return result;
      }
    } catch (error) {
      // Waiting mends nothing else, and the Worker must stay able to take another restore.
      if (!spentQuotaOf(error) && this.#unfinished) this.#abandon(job);
      throw error;
    }
  }

  #abandon({ actor }: Job): void {
    this.#db.setState("unfinishedRestore", "null");
    this.#unfinished = null;
    this.#store.audit.note(actor, "restore", "catalog", "Failed part of the way. Run it again with --replace.");
  }

  /** Finishes a restore that a quota interrupted, and says whether there was one. */
  resume(): boolean {
    const job = this.#unfinished;
    if (!job) return false;
    this.#db.setState("unreportedRestore", JSON.stringify({ id: job.id, result: this.#run(job) }));
    return true;
  }

  restore(id: string, request: RestoreRequest, actor: string): RestoreResult {
    const unreported = JSON.parse(this.#db.state("unreportedRestore") ?? "null");
    if (unreported?.id === id && !request.replace) {
      this.#db.setState("unreportedRestore", "null");
      return unreported.result;
    }
    this.#assertReady(id, request);
    return this.#run({ id, actor, versions: request.counts.versions, notes: [] });
  }
}
