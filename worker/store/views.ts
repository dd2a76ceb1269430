import {
  MAX_VIEWS,
  storedTerms,
  type TeamView,
  typedTerms,
  type ViewTerms,
  viewFilter,
} from "../../shared/api/views.ts";
import { SluiceError } from "../../shared/errors.ts";
import { foldName } from "../../shared/records/names.ts";
import { foldTag } from "../../shared/records/tags.ts";
import type { Audit } from "./audit.ts";
import type { Database } from "./database.ts";
import type { Records } from "./records.ts";
import type { Shares } from "./shares.ts";

/**
 * A stored filter without `except` is from before `!` left anything out, when the tag `c` was also that of C++ and C#.
 * This gives the terms that mean the same today.
 */
export function termsIn(filter: string): ViewTerms {
  const stored: ViewTerms = JSON.parse(filter);
  if (stored.except) return storedTerms(stored);
  const plain = (terms: string[]) => terms.map((term) => term.replace(/^[\s"'!]+(?=.)/, ""));
  const signed = (tag: string) =>
    /^[a-z]$/.test(foldTag(tag)) ? ["", "++", "#"].map((sign) => foldTag(tag) + sign) : tag;
  return storedTerms({ tags: plain(stored.tags).flatMap(signed), names: plain(stored.names) });
}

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
    const names = JSON.stringify([...new Set(views.flatMap((view) => typedTerms(view).names.map(foldName)))]);
    return new Set(this.#db.all<{ name: string }>(query, names).map(({ name }) => name));
  }

  list(): TeamView[] {
    const views: TeamView[] = this.#db
      .all<{ name: string; filter: string; isDefault: number }>(
        "SELECT name, filter, is_default AS isDefault FROM views ORDER BY name",
      )
      .map(({ name, filter, isDefault }) => ({ name, ...termsIn(filter), isDefault: isDefault === 1 }));
    const hidden = this.#hidden(views);
    const seen = (names: string[]) => names.filter((name) => !hidden.has(foldName(name)));
    return views.map(({ except, ...view }) => {
      const out = except && { ...except, names: seen(except.names) };
      return {
        ...view,
        names: seen(view.names),
        ...(out && out.tags.length + out.names.length > 0 && { except: out }),
      };
    });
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

  matching(view: ViewTerms): { id: number; name: string; tags: string[] }[] {
    const includes = viewFilter(view);
    const query = `SELECT records.id, name, traits -> 'tags' AS tags
      FROM records JOIN snapshots ON snapshots.id = snapshot ORDER BY name`;
    return this.#db
      .all<{ id: number; name: string; tags: string | null }>(query)
      .map((row) => ({ ...row, tags: JSON.parse(row.tags ?? "[]") }))
      .filter(includes);
  }

  #change(work: () => void): TeamView[] {
    return this.#db.transaction(() => {
      work();
      this.#records.notePolicyChange();
      return this.list();
    });
  }

  save({ name, isDefault, ...typed }: TeamView, actor: string): TeamView[] {
    const filter = storedTerms(typed);
    if (this.list().filter((view) => view.name !== name).length >= MAX_VIEWS) {
      throw new SluiceError("too_large", `A catalog holds at most ${MAX_VIEWS} Views. Remove one first.`);
    }
    const held = "SELECT 1 FROM views WHERE name = ? AND filter = ? AND is_default = ?";
    const row = [name, JSON.stringify({ except: { tags: [], names: [] }, ...filter }), Number(isDefault)];
    if (this.#db.first(held, ...row)) return this.list();
    return this.#change(() => {
      if (isDefault) this.#db.all("UPDATE views SET is_default = 0 WHERE is_default");
      this.#db.all("INSERT OR REPLACE INTO views VALUES (?, ?, ?)", ...row);
      const terms = Object.entries(typedTerms(filter)).map(
        ([kind, list]) => list.length > 0 && `${kind} ${list.join(", ")}`,
      );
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
