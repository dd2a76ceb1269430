import { describeScope, type RepositoryScope } from "../../shared/api/scopes.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./tables.ts";

type Row = Record<keyof RepositoryScope, string>;

const SELECT = "SELECT name, only_in AS onlyIn, required_in AS requiredIn FROM scopes";

const toScope = ({ name, onlyIn, requiredIn }: Row): RepositoryScope => ({
  name,
  onlyIn: JSON.parse(onlyIn),
  requiredIn: JSON.parse(requiredIn),
});

export const isSameList = (a: string[], b: string[]): boolean => a.join() === b.join();

/** The repositories that each record is limited to, or required in. */
export class Scopes {
  readonly #db: Database;
  readonly #tables: Pick<Tables, "records" | "audit">;

  constructor(db: Database, tables: Pick<Tables, "records" | "audit">) {
    this.#db = db;
    this.#tables = tables;
  }

  /** Those of revoked and removed records too, so that a machine can say what it is missing. */
  list(): RepositoryScope[] {
    return this.#db.all<Row>(`${SELECT} ORDER BY name`).map(toScope);
  }

  of(name: string): RepositoryScope {
    const row = this.#db.first<Row>(`${SELECT} WHERE name = ?`, name);
    return row ? toScope(row) : { name, onlyIn: [], requiredIn: [] };
  }

  /** The caller has checked that it may. */
  set(next: RepositoryScope, actor: string): void {
    const { name, onlyIn, requiredIn } = next;
    const held = this.of(name);
    if (isSameList(held.onlyIn, onlyIn) && isSameList(held.requiredIn, requiredIn)) return;
    const lists = [onlyIn, requiredIn].map((list) => JSON.stringify(list));
    if (onlyIn.length + requiredIn.length === 0) this.#db.all("DELETE FROM scopes WHERE name = ?", name);
    else this.#db.all("INSERT OR REPLACE INTO scopes VALUES (?, ?, ?)", name, ...lists);
    this.#tables.audit.note(actor, "set-repositories", name, describeScope(next));
    this.#tables.records.notePolicyChange();
  }
}
