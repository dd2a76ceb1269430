import { MAX_VIEWS, type TeamView, type ViewRequest, viewFilter } from "../../shared/api/views.ts";
import { SluiceError } from "../../shared/errors.ts";
import { foldName } from "../../shared/records/names.ts";
import type { Audit } from "./audit.ts";
import type { Database } from "./database.ts";
import type { Records } from "./records.ts";
import type { Shares } from "./shares.ts";

/** Saved filters. A change raises the catalog's revision, so clients get it with their next delta. */
export class Views {
  readonly #db: Database;
  readonly #records: Records;
  readonly #shares: Shares;
  readonly #audit: Audit;

  constructor(db: Database, records: Records, shares: Shares, audit: Audit) {
    this.#db = db;
    this.#records = records;
    this.#shares = shares;
    this.#audit = audit;
  }

  /** Of the names that Views have, those of records which the caller may not see. */
  #hidden(views: TeamView[]): Set<string> {
    const query = `SELECT name FROM main.ownerships WHERE name IN (SELECT value FROM json_each(?1))
      EXCEPT SELECT name FROM ownerships WHERE name IN (SELECT value FROM json_each(?1))`;
    const names = JSON.stringify([...new Set(views.flatMap(({ names }) => names.map(foldName)))]);
    return new Set(this.#db.all<{ name: string }>(query, names).map(({ name }) => name));
  }

  list(): TeamView[] {
    const views: TeamView[] = this.#db
      .all<{ name: string; filter: string; isDefault: number }>(
        "SELECT name, filter, is_default AS isDefault FROM views ORDER BY name",
      )
      .map(({ name, filter, isDefault }) => ({ name, ...JSON.parse(filter), isDefault: isDefault === 1 }));
    const hidden = this.#hidden(views);
    return views.map((view) => ({ ...view, names: view.names.filter((name) => !hidden.has(foldName(name))) }));
  }

  get(name: string): TeamView {
    const view = this.list().find((one) => one.name === name);
    if (view) return view;
    throw new SluiceError("not_found", `There is no View "${name}". See \`sluice view list\`.`);
  }

  /** The live records of a View, in the order of their names. */
  members(name: string): { id: number; name: string }[] {
    return this.matching(this.get(name));
  }

  matching(view: ViewRequest): { id: number; name: string }[] {
    const includes = viewFilter(view);
    const query = `SELECT records.id, name, traits -> 'tags' AS tags
      FROM records JOIN snapshots ON snapshots.id = snapshot ORDER BY name`;
    return this.#db
      .all<{ id: number; name: string; tags: string | null }>(query)
      .filter(({ name, tags }) => includes({ name, tags: JSON.parse(tags ?? "[]") }));
  }

  #change(work: () => void): TeamView[] {
    return this.#db.transaction(() => {
      work();
      this.#records.notePolicyChange();
      return this.list();
    });
  }

  save({ name, isDefault, ...filter }: TeamView, actor: string): TeamView[] {
    if (this.list().filter((view) => view.name !== name).length >= MAX_VIEWS) {
      throw new SluiceError("too_large", `A catalog holds at most ${MAX_VIEWS} Views. Remove one first.`);
    }
    const held = "SELECT 1 FROM views WHERE name = ? AND filter = ? AND is_default = ?";
    const row = [name, JSON.stringify(filter), Number(isDefault)];
    if (this.#db.first(held, ...row)) return this.list();
    return this.#change(() => {
      if (isDefault) this.#db.all("UPDATE views SET is_default = 0 WHERE is_default");
      this.#db.all("INSERT OR REPLACE INTO views VALUES (?, ?, ?)", ...row);
      const terms = Object.entries(filter).map(([kind, list]) => list.length > 0 && `${kind} ${list.join(", ")}`);
      this.#audit.note(actor, "save-view", name, ...terms, isDefault && "the default");
    });
  }

  /** Its links end with it, so that none opens a later View of the same name. */
  remove(name: string, actor: string): TeamView[] {
    this.get(name);
    return this.#change(() => {
      for (const id of this.#shares.liveTo(name)) this.#shares.revoke(id, actor);
      this.#db.all("DELETE FROM views WHERE name = ?", name);
      this.#audit.note(actor, "remove-view", name);
    });
  }
}
