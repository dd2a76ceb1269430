import { MAX_VIEWS, type TeamView } from "../../shared/api/views.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Database } from "./database.ts";
import type { Records } from "./records.ts";

/** Saved filters. A change raises the catalog's revision, so clients get it with their next delta. */
export class Views {
  readonly #db: Database;
  readonly #records: Records;

  constructor(db: Database, records: Records) {
    this.#db = db;
    this.#records = records;
  }

  list(): TeamView[] {
    return this.#db
      .all<{ name: string; filter: string; isDefault: number }>(
        "SELECT name, filter, is_default AS isDefault FROM views ORDER BY name",
      )
      .map(({ name, filter, isDefault }) => ({ name, ...JSON.parse(filter), isDefault: isDefault === 1 }));
  }

  /** All of them, if any has changed after that revision. */
  changedSince(revision: number): TeamView[] | undefined {
    return (this.#db.state("viewsRevision") ?? 0) > revision ? this.list() : undefined;
  }

  #change(work: () => void): TeamView[] {
    return this.#db.transaction(() => {
      work();
      this.#db.setState("viewsRevision", this.#records.head().revision + 1);
      return this.list();
    });
  }

  save({ name, isDefault, ...filter }: TeamView): TeamView[] {
    if (this.list().filter((view) => view.name !== name).length >= MAX_VIEWS) {
      throw new SluiceError("too_large", `A catalog holds at most ${MAX_VIEWS} Views. Remove one first.`);
    }
    return this.#change(() => {
      if (isDefault) this.#db.all("UPDATE views SET is_default = 0 WHERE is_default");
      this.#db.all("INSERT OR REPLACE INTO views VALUES (?, ?, ?)", name, JSON.stringify(filter), Number(isDefault));
    });
  }

  remove(name: string): TeamView[] {
    return this.#change(() => {
      if (this.#db.first("DELETE FROM views WHERE name = ? RETURNING 1", name)) return;
      throw new SluiceError("not_found", `There is no View "${name}". See \`sluice view list\`.`);
    });
  }
}
