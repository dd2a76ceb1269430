import type { FindingCount, Review, ReviewsQuery } from "../../shared/api/reviews.ts";
import type { Subscription } from "../../shared/api/subscriptions.ts";
import type { Ownership } from "../../shared/api/teams.ts";
import type { Principal } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import { reviewersOf } from "../access/visibility.ts";
import type { Audit } from "./audit.ts";
import { type Database, now } from "./database.ts";
import type { Trials } from "./trials.ts";

/** A change that someone wants to make live. */
export interface Proposal extends Pick<Review, "name" | "snapshot" | "baseVersion" | "submittedBy"> {
  /** The owner and privacy that it asks for. What it leaves out stays as it is. */
  asked: Ownership;
  /** The mirror that brings it, if one does, and its `StoredOrigin` as JSON. */
  source?: { subscription?: Subscription; origin: string };
}

/** A review as it is stored. */
export type Submission = Omit<Review, "erased" | "findingCounts" | "nextVersion" | "warnings" | "canDecide" | "trial">;

type Row = Omit<Submission, "owner" | "private"> & { owner: string | null; isPrivate: number | null };

const toSubmission = ({ owner, isPrivate, ...row }: Row): Submission => ({
  ...row,
  owner: owner ?? undefined,
  private: isPrivate === null ? undefined : isPrivate === 1,
});

const PREVIOUS = "SELECT max(id) FROM reviews AS other WHERE other.name = reviews.name AND other.id < reviews.id";

const SELECT_REVIEWS = `
  SELECT reviews.id, name, description, snapshot, state, base_version AS baseVersion,
    (SELECT version FROM records WHERE name = reviews.name AND snapshot IS NOT NULL) AS liveVersion,
    mirror ->> '$.subscription.location' AS upstream, submitted_at AS submittedAt, submitted_by AS submittedBy,
    decided_at AS decidedAt, decided_by AS decidedBy, reason, author, owner, is_private AS isPrivate,
    ${reviewersOf("reviews")} AS reviewers,
    (SELECT max(id) FROM reviews AS earlier WHERE +earlier.state IN ('superseded', 'withdrawn')
      AND earlier.id IN ((${PREVIOUS}), (${PREVIOUS} AND other.author = reviews.author))) AS replaces
  FROM reviews JOIN snapshots ON snapshots.id = snapshot`;

/** The publishes that need approval. An id stands for one snapshot for good, so what is approved is what was read. */
export class Reviews {
  readonly #db: Database;
  readonly #audit: Audit;
  readonly #trials: Trials;

  constructor(db: Database, audit: Audit, trials: Trials) {
    this.#trials = trials;
    this.#db = db;
    this.#audit = audit;
  }

  /** An author has at most one for a name. `mirror` names the subscription that it came through. */
  waiting(name: string, author: string) {
    return this.#db.first<{ id: number; mirror: string | null }>(
      `SELECT id, mirror ->> '$.subscription.name' AS mirror FROM reviews WHERE name = ? AND author = ? AND +state = 'pending'`,
      name,
      author,
    );
  }

  /** An author's submission for a name: the one that waits, or else their last. */
  lastOf(name: string, author: string): Submission | undefined {
    const query =
      "SELECT id FROM reviews WHERE name = ? AND author = ? ORDER BY state = 'pending' DESC, id DESC LIMIT 1";
    const last = this.#db.first<{ id: number }>(query, name, author);
    return last && this.find(last.id);
  }

  /** Rejects those that are private to another team than the name's new owner, since no maintainer could decide them. */
  rejectUnreviewable(name: string, owner: string, actor: string): void {
    const query = "SELECT id FROM reviews WHERE name = ? AND +state = 'pending' AND is_private AND owner <> ?";
    const why = "Another team has taken the name, and cannot read this submission.";
    for (const { id } of this.#db.all<{ id: number }>(query, name, owner))
      this.close(id, "rejected", actor, why, () => this.#audit.note(actor, "reject", name, `review ${id}`, why));
  }

  waitingOf(author: string): { id: number; name: string }[] {
    return this.#db.all("SELECT id, name FROM reviews WHERE state = 'pending' AND author = ? ORDER BY id", author);
  }

  /** Takes the place of the same author's earlier one. The same content keeps its base, so it stays out of date. */
  submit(
    { name, snapshot, baseVersion, source, asked }: Proposal,
    { id: author, name: submittedBy }: Principal,
  ): number {
    const waiting = this.waiting(name, author);
    const earlier = waiting && this.get(waiting.id);
    const { owner, private: isPrivate } = asked;
    const isSame = earlier?.snapshot === snapshot;
    if (isSame && earlier.owner === owner && earlier.private === isPrivate) return earlier.id;
    if (earlier) this.close(earlier.id, "superseded", submittedBy, "", () => {});
    const { id } = this.#db.first<{ id: number }>(
      `INSERT INTO reviews (name, snapshot, base_version, mirror, state, submitted_at, submitted_by, author, owner, is_private)
       VALUES (?, ?, ?, ?, 'pending', ?, ?, ?, ?, ?) RETURNING id`,
      name,
      snapshot,
      isSame ? earlier.baseVersion : baseVersion,
      source ? JSON.stringify(source) : null,
      now(),
      submittedBy,
      author,
      owner ?? null,
      isPrivate === undefined ? null : Number(isPrivate),
    )!;
    this.#audit.note(submittedBy, "submit", name, `review ${id}`, earlier && `supersedes ${earlier.id}`);
    return id;
  }

  withdraw(id: number, actor: string): Submission {
    if (this.get(id).state !== "withdrawn")
      this.close(id, "withdrawn", actor, "", ({ name }) => this.#audit.note(actor, "withdraw", name, `review ${id}`));
    return this.get(id);
  }

  /** Ends its wait and its trial, and runs `act`, in one transaction: if that throws, it goes on waiting. */
  close<T>(id: number, state: Review["state"], by: string, reason: string, act: (proposal: Proposal) => T): T {
    const review = this.get(id);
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
      const result = act({
        ...review,
        asked: { owner: review.owner, private: review.private },
        source: mirror ? JSON.parse(mirror) : undefined,
      });
      this.#trials.endOf(review, by, state);
      return result;
    });
  }

  find(id: number): Submission | undefined {
    return this.#db.all<Row>(`${SELECT_REVIEWS} WHERE reviews.id = ?`, id).map(toSubmission)[0];
  }

  get(id: number): Submission {
    const submission = this.find(id);
    if (submission) return submission;
    throw new SluiceError("not_found", `There is no review ${id}. See \`sluice review list\`.`);
  }

  page({ before = Number.MAX_SAFE_INTEGER, limit, state, name }: ReviewsQuery) {
    const filters = Object.entries({ state: state === "all" ? undefined : state, name }).filter(([, value]) => value);
    const rows = this.#db.all<Row>(
      `${SELECT_REVIEWS} WHERE ${filters.map(([column]) => `${column} = ? AND`).join(" ")} reviews.id < ?
       ORDER BY reviews.id DESC LIMIT ?`,
      ...filters.map(([, value]) => value),
      before,
      limit + 1,
    );
    return { submissions: rows.slice(0, limit).map(toSubmission), more: rows.length > limit };
  }

  /** The same author's next submission for the name. */
  successorOf(id: number): number | undefined {
    const query =
      "SELECT id FROM reviews WHERE (name, author) = (SELECT name, author FROM reviews WHERE id = ?1) AND id > ?1 ORDER BY id";
    return this.#db.first<{ id: number }>(query, id)?.id;
  }

  countPending(): number {
    return this.#db.first<{ pending: number }>("SELECT count(*) AS pending FROM reviews WHERE state = 'pending'")!
      .pending;
  }

  findingCounts(name: string, snapshot: string): FindingCount[] | null {
    const query = "SELECT counts FROM finding_counts WHERE snapshot = ? AND name = ?";
    return JSON.parse(this.#db.first<{ counts: string }>(query, snapshot, name)?.counts ?? "null");
  }

  noteFindings(name: string, snapshot: string, counts: FindingCount[]): void {
    this.#db.all("INSERT OR REPLACE INTO finding_counts VALUES (?, ?, ?)", snapshot, name, JSON.stringify(counts));
  }
}
