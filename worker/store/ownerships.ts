import { describeOwnership, type Ownership, type OwnershipRequest } from "../../shared/api/teams.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./tables.ts";

export const ownershipOf = (owner: string | null | undefined, isPrivate: unknown): Ownership => ({
  owner: owner ?? undefined,
  private: isPrivate ? true : undefined,
});

export const isSameOwnership = (a: Ownership, b: Ownership): boolean =>
  a.owner === b.owner && !a.private === !b.private;

/** What a request leaves out stays as it is, so that forgetting a flag never reveals a record. */
export const amended = (current: Ownership, asked: OwnershipRequest): Ownership =>
  ownershipOf(asked.owner === undefined ? current.owner : asked.owner, asked.private ?? current.private);

export function assertOwnedIfPrivate(name: string, ownership: Ownership): void {
  if (ownership.private && !ownership.owner)
    throw new SluiceError("invalid_request", `"${name}" can be private only to a team. Say which, with --owner.`);
}

type Parts = Pick<Tables, "records" | "audit" | "scopes" | "reviews">;

/** Which team owns each record, and whether it is private. */
export class Ownerships {
  readonly #db: Database;
  readonly #tables: Parts;

  constructor(db: Database, tables: Parts) {
    this.#db = db;
    this.#tables = tables;
  }

  of(name: string): Ownership {
    const query = "SELECT owner, is_private AS isPrivate FROM ownerships WHERE name = ?";
    const row = this.#db.first<{ owner: string | null; isPrivate: number }>(query, name);
    return ownershipOf(row?.owner, row?.isPrivate);
  }

  /** The caller has checked that it may. For a new record, this comes before its first version. */
  set(name: string, next: Ownership, actor: string): void {
    const { records, audit, scopes, reviews } = this.#tables;
    const held = this.of(name);
    if (isSameOwnership(held, next)) return;
    assertOwnedIfPrivate(name, next);
    const upsert = `INSERT INTO ownerships (name, owner, is_private) VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET owner = excluded.owner, is_private = excluded.is_private`;
    this.#db.all(upsert, name, next.owner ?? null, Number(next.private ?? false));
    if (next.owner) reviews.rejectUnreviewable(name, next.owner, actor);
    if (!records.has(name)) return;
    audit.note(actor, "set-owner", name, describeOwnership(next));
    // Its maintainers could require it only of their own team.
    if (held.private) scopes.set({ ...scopes.of(name), requiredIn: [] }, actor);
    if (next.private) this.#db.setState("hidings", (this.#db.state("hidings") ?? 0) + 1);
    records.noteChange(name);
    // Those who could not see it lack its revocations and rollbacks.
    records.notePolicyChange();
  }
}
