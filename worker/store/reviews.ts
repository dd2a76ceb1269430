import type { FindingCount, Review, ReviewsQuery } from "../../shared/api/reviews.ts";
import type { Subscription } from "../../shared/api/subscriptions.ts";
import type { Caller } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Audit } from "./audit.ts";
import { type Database, now } from "./database.ts";

/** A change that someone wants to make live. */
export interface Proposal extends Pick<Review, "name" | "snapshot" | "baseVersion" | "submittedBy"> {
  /** The mirror that brings it, if one does, and its `StoredOrigin` as JSON. */
  source?: { subscription?: Subscription; origin: string };
}

/** A review as it is stored. */
export type Submission = Omit<Review, "erased" | "findingCounts" | "nextVersion" | "warnings">;

const PREVIOUS = "SELECT max(id) FROM reviews AS other WHERE other.name = reviews.name AND other.id < reviews.id";

const SELECT_REVIEWS = `
  SELECT reviews.id, name, description, snapshot, state, base_version AS baseVersion,
    (SELECT version FROM records WHERE name = reviews.name AND snapshot IS NOT NULL) AS liveVersion,
    mirror ->> '$.subscription.location' AS upstream, submitted_at AS submittedAt, submitted_by AS submittedBy,
    decided_at AS decidedAt, decided_by AS decidedBy, reason,
    (SELECT max(id) FROM reviews AS earlier WHERE +earlier.state IN ('superseded', 'withdrawn')
      AND earlier.id IN ((${PREVIOUS}), (${PREVIOUS} AND other.submitted_by = reviews.submitted_by))) AS replaces
  FROM reviews JOIN snapshots ON snapshots.id = snapshot`;

/** An admin sees every submission, and anyone else their own. */
const VISIBLE = "submitted_by = coalesce(?, submitted_by)";
const authorFor = ({ name, role }: Caller): string | null => (role === "admin" ? null : name);

/** Contributors' publishes. An id stands for one snapshot for good, so what is approved is what was read. */
export class Reviews {
  readonly #db: Database;
  readonly #audit: Audit;

  constructor(db: Database, audit: Audit) {
    this.#db = db;
    this.#audit = audit;
  }

  /** An author has at most one for a name. `mirror` names the subscription that it came through. */
  waiting(name: string, author: string) {
    return this.#db.first<{ id: number; snapshot: string; mirror: string | null }>(
      `SELECT id, snapshot, mirror ->> '$.subscription.name' AS mirror FROM reviews INDEXED BY reviews_by_name
       WHERE name = ? AND submitted_by = ? AND state = 'pending'`,
      name,
      author,
    );
  }

  /** Takes the place of the same author's earlier one. The same content keeps its base, so it stays out of date. */
  submit({ name, snapshot, baseVersion, source, submittedBy }: Proposal): number {
    const earlier = this.waiting(name, submittedBy);
    if (earlier?.snapshot === snapshot) return earlier.id;
    if (earlier) this.close(earlier.id, "superseded", submittedBy, "", () => {});
    const { id } = this.#db.first<{ id: number }>(
      `INSERT INTO reviews (name, snapshot, base_version, mirror, state, submitted_at, submitted_by)
       VALUES (?, ?, ?, ?, 'pending', ?, ?) RETURNING id`,
      name,
      snapshot,
      baseVersion,
      source ? JSON.stringify(source) : null,
      now(),
      submittedBy,
    )!;
    this.#audit.note(submittedBy, "submit", name, `review ${id}`, earlier && `supersedes ${earlier.id}`);
    return id;
  }

  withdraw(id: number, caller: Caller): Submission {
    if (this.get(id, caller).state !== "withdrawn") {
      this.close(id, "withdrawn", caller.name, "", ({ name }) =>
        this.#audit.note(caller.name, "withdraw", name, `review ${id}`),
      );
    }
    return this.get(id, caller);
  }

  /** Ends its wait and runs `act`, in one transaction: if that throws, it goes on waiting. */
  close<T>(id: number, state: Review["state"], by: string, reason: string, act: (proposal: Proposal) => T): T {
    const review = this.get(id, { name: by, role: "admin" });
    if (review.state !== "pending") {
      throw new SluiceError(
        "conflict",
        `Review ${id} of "${review.name}" was already ${review.state} by ${review.decidedBy}.`,
      );
    }
    const update =
      "UPDATE reviews SET state = ?, decided_at = ?, decided_by = ?, reason = ? WHERE id = ? RETURNING mirror";
    return this.#db.transaction(() => {
      const { mirror } = this.#db.first<{ mirror: string | null }>(update, state, now(), by, reason, id)!;
      return act({ ...review, source: mirror ? JSON.parse(mirror) : undefined });
    });
  }

  find(id: number, caller: Caller): Submission | undefined {
    return this.#db.first(`${SELECT_REVIEWS} WHERE reviews.id = ? AND ${VISIBLE}`, id, authorFor(caller));
  }

  get(id: number, caller: Caller): Submission {
    const submission = this.find(id, caller);
    if (submission) return submission;
    throw new SluiceError("not_found", `There is no review ${id}. See \`sluice review list\`.`);
  }

  page({ before = Number.MAX_SAFE_INTEGER, limit, state, name }: ReviewsQuery, caller: Caller) {
    const filters = Object.entries({ state: state === "all" ? undefined : state, name }).filter(([, value]) => value);
    const rows = this.#db.all<Submission>(
      `${SELECT_REVIEWS} WHERE ${filters.map(([column]) => `${column} = ? AND`).join(" ")} reviews.id < ? AND ${VISIBLE}
       ORDER BY reviews.id DESC LIMIT ?`,
      ...filters.map(([, value]) => value),
      before,
      authorFor(caller),
      limit + 1,
    );
    return { submissions: rows.slice(0, limit), more: rows.length > limit };
  }

  countPending(caller: Caller): number {
    const query = `SELECT count(*) AS pending FROM reviews WHERE state = 'pending' AND ${VISIBLE}`;
    return this.#db.first<{ pending: number }>(query, authorFor(caller))!.pending;
  }

  findingCounts(name: string, snapshot: string): FindingCount[] | null {
    const query = "SELECT counts FROM finding_counts WHERE snapshot = ? AND name = ?";
    return JSON.parse(this.#db.first<{ counts: string }>(query, snapshot, name)?.counts ?? "null");
  }

  noteFindings(name: string, snapshot: string, counts: FindingCount[]): void {
    this.#db.all("INSERT OR REPLACE INTO finding_counts VALUES (?, ?, ?)", snapshot, name, JSON.stringify(counts));
  }
}
