import type { Review, ReviewsPage, ReviewsQuery } from "../../shared/api/reviews.ts";
import type { Subscription } from "../../shared/api/subscriptions.ts";
import type { Caller } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Audit } from "./audit.ts";
import { type Database, now } from "./database.ts";

/** A change that someone wants to make live. */
export interface Proposal extends Pick<Review, "name" | "snapshot" | "baseVersion" | "submittedBy"> {
  mirror?: { subscription: Subscription; origin: string };
}

const SELECT_REVIEWS = `
  SELECT reviews.id, name, description, snapshot, state, base_version AS baseVersion,
    (SELECT version FROM records WHERE name = reviews.name AND snapshot IS NOT NULL) AS liveVersion,
    mirror ->> '$.subscription.location' AS upstream, submitted_at AS submittedAt, submitted_by AS submittedBy,
    decided_at AS decidedAt, decided_by AS decidedBy, reason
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

  /** Takes the place of the same author's earlier one. */
  submit({ name, snapshot, baseVersion, mirror, submittedBy }: Proposal): number {
    const earlier = this.#db.first<Pick<Review, "id" | "snapshot" | "baseVersion">>(
      `SELECT id, snapshot, base_version AS baseVersion FROM reviews INDEXED BY reviews_by_name
       WHERE name = ? AND submitted_by = ? AND state = 'pending'`,
      name,
      submittedBy,
    );
    if (earlier?.snapshot === snapshot && earlier.baseVersion === baseVersion) return earlier.id;
    if (earlier) this.close(earlier.id, "superseded", submittedBy, "");
    const { id } = this.#db.first<{ id: number }>(
      `INSERT INTO reviews (name, snapshot, base_version, mirror, state, submitted_at, submitted_by)
       VALUES (?, ?, ?, ?, 'pending', ?, ?) RETURNING id`,
      name,
      snapshot,
      baseVersion,
      mirror ? JSON.stringify(mirror) : null,
      now(),
      submittedBy,
    )!;
    this.#audit.note(submittedBy, "submit", name, `review ${id}`, earlier && `supersedes ${earlier.id}`);
    return id;
  }

  close(id: number, state: Review["state"], by: string, reason: string): Proposal {
    const review = this.get(id, { name: by, role: "admin" });
    if (review.state !== "pending") {
      throw new SluiceError(
        "conflict",
        `Review ${id} of "${review.name}" was already ${review.state} by ${review.decidedBy}.`,
      );
    }
    const update =
      "UPDATE reviews SET state = ?, decided_at = ?, decided_by = ?, reason = ? WHERE id = ? RETURNING mirror";
    const { mirror } = this.#db.first<{ mirror: string | null }>(update, state, now(), by, reason, id)!;
    return { ...review, mirror: mirror ? JSON.parse(mirror) : undefined };
  }

  get(id: number, caller: Caller): Review {
    const review = this.#db.first<Review>(
      `${SELECT_REVIEWS} WHERE reviews.id = ? AND ${VISIBLE}`,
      id,
      authorFor(caller),
    );
    if (review) return review;
    throw new SluiceError("not_found", `There is no review ${id}. See \`sluice review list\`.`);
  }

  page({ before = Number.MAX_SAFE_INTEGER, limit, state, name }: ReviewsQuery, caller: Caller): ReviewsPage {
    const filters = Object.entries({ state: state === "all" ? undefined : state, name }).filter(([, value]) => value);
    const reviews = this.#db.all<Review>(
      `${SELECT_REVIEWS} WHERE ${filters.map(([column]) => `${column} = ? AND`).join(" ")} reviews.id < ? AND ${VISIBLE}
       ORDER BY reviews.id DESC LIMIT ?`,
      ...filters.map(([, value]) => value),
      before,
      authorFor(caller),
      limit + 1,
    );
    return { reviews: reviews.slice(0, limit), more: reviews.length > limit };
  }

  countPending(caller: Caller): number {
    const query = `SELECT count(*) AS pending FROM reviews WHERE state = 'pending' AND ${VISIBLE}`;
    return this.#db.first<{ pending: number }>(query, authorFor(caller))!.pending;
  }
}
