import { randomBytes } from "node:crypto";
import {
  FEEDBACK_PER_DAY,
  type Feedback,
  type FeedbackList,
  type FeedbackQuery,
  type FeedbackRequest,
} from "../../shared/api/feedback.ts";
import type { Principal } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import { DAY_MS } from "../../shared/limits.ts";
import { redact } from "../../shared/redaction/redact.ts";
import { authorize, can } from "../access/can.ts";
import { ownersOfFeedback } from "../access/visibility.ts";
import { type Database, now } from "./database.ts";
import type { Tables } from "./tables.ts";

type Parts = Pick<Tables, "records" | "history" | "teams">;

const SELECT_FEEDBACK = `SELECT id, kind, name, version, ${ownersOfFeedback("feedback")} AS team, note,
  sent_at AS sentAt, sent_by AS sentBy, done_at AS doneAt, done_by AS doneBy FROM feedback`;

/** What developers say of records, and the skills that they ask for. A principal sees their own, and what is for them. */
export class FeedbackBox {
  readonly #db: Database;
  readonly #tables: Parts;
  readonly #principal: Principal;

  constructor(db: Database, tables: Parts, principal: Principal) {
    this.#db = db;
    this.#tables = tables;
    this.#principal = principal;
  }

  #get(id: string): Feedback {
    const found = this.#db.first<Feedback>(`${SELECT_FEEDBACK} WHERE id = ?`, id);
    if (found) return found;
    throw new SluiceError("not_found", `There is no feedback ${id}. See \`sluice feedback list --all\`.`);
  }

  #assertWithinRate(): void {
    const { sent } = this.#db.first<{ sent: number }>(
      "SELECT count(*) AS sent FROM main.feedback WHERE author = ? AND sent_at > ?",
      this.#principal.id,
      new Date(Date.now() - DAY_MS).toISOString(),
    )!;
    if (sent >= FEEDBACK_PER_DAY)
      throw new SluiceError("rate_limited", `You have sent feedback ${sent} times in 24 hours. Send this tomorrow.`);
  }

  /** The same words again, while the first wait, add nothing. Ids are random, so that none tells of feedback unseen. */
  send(request: FeedbackRequest): Feedback {
    const { records, history, teams } = this.#tables;
    const [name, team] = request.kind === "request" ? [null, request.team ?? null] : [request.name, null];
    if (name) history.assertKnown(name);
    if (team) teams.assertKnown(team);
    const said = [this.#principal.id, request.kind, name, team, redact(request.note)];
    const repeat = this.#db.first<{ id: string }>(
      "SELECT id FROM feedback WHERE (author, kind, name, team, note) IS (?, ?, ?, ?, ?) AND done_at IS NULL",
      ...said,
    );
    if (repeat) return this.#get(repeat.id);

    this.#assertWithinRate();
    const id = randomBytes(5).toString("hex");
    this.#db.all(
      `INSERT INTO main.feedback (author, kind, name, team, note, id, version, sent_at, sent_by)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[...said, id, (name && records.find(name)?.version) ?? null, now(), this.#principal.name],
    );
    return this.#get(id);
  }

  list({ name, state, offset, limit }: FeedbackQuery): FeedbackList {
    if (name) this.#tables.history.assertKnown(name);
    const where = `WHERE coalesce(name = ?1, ?1 IS NULL) ${state === "all" ? "" : "AND done_at IS NULL"}`;
    const page = `${SELECT_FEEDBACK} ${where} ORDER BY sent_at DESC, id LIMIT ?2 OFFSET ?3`;
    return {
      feedback: this.#db.all<Feedback>(page, name ?? null, limit, offset),
      total: this.#db.first<{ total: number }>(`SELECT count(*) AS total FROM feedback ${where}`, name ?? null)!.total,
    };
  }

  isOwnerOf({ team }: Pick<Feedback, "team">): boolean {
    return can(this.#principal, "maintain", { owner: team ?? undefined });
  }

  /** What waits for the principal, and not what they have sent to others. */
  countWaiting(): number {
    if (!can(this.#principal, "maintain")) return 0;
    const query = `SELECT ${ownersOfFeedback("feedback")} AS team, count(*) AS waiting
      FROM feedback WHERE done_at IS NULL GROUP BY 1`;
    const byTeam = this.#db.all<{ team: string | null; waiting: number }>(query);
    return byTeam.reduce((sum, row) => sum + (this.isOwnerOf(row) ? row.waiting : 0), 0);
  }

  markDone(id: string): Feedback {
    authorize(this.#principal, "maintain", { owner: this.#get(id).team ?? undefined });
    const update = "UPDATE main.feedback SET done_at = ?, done_by = ? WHERE id = ? AND done_at IS NULL";
    this.#db.all(update, now(), this.#principal.name, id);
    return this.#get(id);
  }
}
