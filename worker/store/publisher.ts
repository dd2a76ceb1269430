import type { Problem } from "../../shared/api/errors.ts";
import type { Outcome, PublishRequest, PublishResult } from "../../shared/api/publishing.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Database } from "./database.ts";
import type { Records } from "./records.ts";

type Change = PublishRequest["records"][number];

interface Current {
  version: number;
  snapshot: string | null;
  revision: number;
  publishedBy: string;
}

/** Compares each change with the head that its publisher read, and commits those that nobody got ahead of. */
export class Publisher {
  readonly #db: Database;
  readonly #records: Records;

  constructor(db: Database, records: Records) {
    this.#db = db;
    this.#records = records;
  }

  publish(request: PublishRequest, publisher: string): PublishResult {
    if (request.base > this.#records.head().revision) {
      throw new SluiceError("conflict", "`base` is ahead of the catalog. Read the revision again, then publish.");
    }
    return this.#db.transaction(() => {
      const records = request.records.map((change) => {
        const outcome = this.#judge(change, request);
        const lands = outcome.status === "new" || outcome.status === "changed";
        if (lands && !request.dryRun) this.#commit(change, outcome.version, publisher);
        return outcome;
      });
      return { revision: this.#records.head().revision, records };
    });
  }

  #judge({ name, snapshot }: Change, { base, dryRun }: PublishRequest): Outcome {
    const refuse = (code: Problem["code"], message: string): Outcome => ({
      name,
      status: "refused",
      error: { code, message },
    });
    const current = this.#db.first<Current>(
      `SELECT version, records.snapshot, revision, published_by AS publishedBy
       FROM records JOIN versions USING (name, version) WHERE name = ?`,
      name,
    );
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

  #commit({ name, snapshot }: Change, version: number, publisher: string): void {
    const now = new Date().toISOString();
    this.#db.all("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", name, version, snapshot, now, publisher);
    this.#records.set(name, version, snapshot);
  }
}
