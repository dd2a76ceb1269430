import type { Problem } from "../../shared/api/errors.ts";
import type { Outcome, PublishRequest, PublishResult } from "../../shared/api/publishing.ts";
import type { Subscription } from "../../shared/api/subscriptions.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Database } from "./database.ts";
import type { Records } from "./records.ts";
import type { Subscriptions } from "./subscriptions.ts";

type Change = PublishRequest["records"][number];

interface Current {
  version: number;
  snapshot: string | null;
  revision: number;
  publishedBy: string;
  upstream: string | null;
}

const originOf = ({ origin }: Change, { location, database }: Subscription): string =>
  JSON.stringify({ location: database ?? location, ref: "", version: "", ...origin });

/** Compares each change with the head that its publisher read, and commits those that nobody got ahead of. */
export class Publisher {
  readonly #db: Database;
  readonly #records: Records;
  readonly #subscriptions: Subscriptions;

  constructor(db: Database, records: Records, subscriptions: Subscriptions) {
    this.#subscriptions = subscriptions;
    this.#db = db;
    this.#records = records;
  }

  publish(request: PublishRequest, publisher: string): PublishResult {
    if (request.base > this.#records.head().revision) {
      throw new SluiceError("conflict", "`base` is ahead of the catalog. Read the revision again, then publish.");
    }
    const { subscription, dryRun } = request;
    if (subscription) this.#subscriptions.assertUnclaimed(subscription);
    return this.#db.transaction(() => {
      if (subscription && !dryRun) this.#subscriptions.noteSync(subscription);
      const records = request.records.map((change) => {
        const outcome = this.#judge(change, request);
        if (outcome.status === "refused" || dryRun) return outcome;
        if (outcome.status !== "unchanged") this.#commit(change, outcome.version, publisher, subscription);
        else if (subscription) this.#restamp(change, outcome.version, subscription);
        return outcome;
      });
      return { revision: this.#records.head().revision, records };
    });
  }

  #judge({ name, snapshot }: Change, { base, dryRun, subscription, adopt }: PublishRequest): Outcome {
    const refuse = (code: Problem["code"], message: string): Outcome => ({
      name,
      status: "refused",
      error: { code, message },
    });
    const current = this.#db.first<Current>(
      `SELECT version, records.snapshot, revision, upstream, published_by AS publishedBy
       FROM records JOIN versions USING (name, version) WHERE name = ?`,
      name,
    );
    if (subscription && current?.snapshot && current.upstream !== subscription.name && !adopt) {
      const owner = current.upstream
        ? `is mirrored from ${current.upstream}`
        : `was published by ${current.publishedBy}`;
      return refuse(
        "conflict",
        `The team's "${name}" ${owner}. Rename one, or let this mirror take it over with --adopt.`,
      );
    }
    if (current?.snapshot === snapshot) return { name, status: "unchanged", version: current.version, uploaded: true };
    if (current && current.revision > base) {
      const what = current.snapshot
        ? `${current.publishedBy} published version ${current.version} of`
        : "An admin removed";
      return refuse(
        "conflict",
        `${what} "${name}" after this publish started. Compare with \`sluice show ${name}\`, then publish again.`,
      );
    }

    const stored = this.#db.first<{ declared: string | null }>(
      "SELECT declared_name AS declared FROM snapshots WHERE id = ?",
      snapshot,
    );
    if (!stored && !dryRun) return refuse("not_found", "The snapshot was never uploaded. Upload it first.");
    if (stored?.declared && stored.declared !== name) {
      return refuse("invalid_record", `The front matter names it "${stored.declared}". Publish it under that name.`);
    }
    const version = (current?.version ?? 0) + 1;
    return { name, status: current?.snapshot ? "changed" : "new", version, uploaded: stored !== undefined };
  }

  #commit(change: Change, version: number, publisher: string, subscription?: Subscription): void {
    const { name, snapshot } = change;
    const row = [
      name,
      version,
      snapshot,
      new Date().toISOString(),
      publisher,
      subscription ? originOf(change, subscription) : null,
    ];
    this.#db.all("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", ...row);
    this.#records.set(name, version, snapshot, subscription?.name);
  }

  /** The same content at a later upstream version need not be fetched again. A commit stays the one that brought it. */
  #restamp(change: Change, version: number, subscription: Subscription): void {
    const { name, snapshot } = change;
    const isAdopted = this.#records.get(name).upstream !== subscription.name;
    if (isAdopted) this.#records.set(name, version, snapshot, subscription.name);
    const keepsCommit = !isAdopted && subscription.type === "git";
    const origin = keepsCommit ? "json_set(origin, '$.ref', ?)" : "?";
    const value = keepsCommit ? (change.origin?.ref ?? "") : originOf(change, subscription);
    this.#db.all(`UPDATE versions SET origin = ${origin} WHERE name = ? AND version = ?`, value, name, version);
  }
}
