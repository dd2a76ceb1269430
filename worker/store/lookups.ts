import { FOLDING_SLACK, isDescribedAs, TEAM } from "../../shared/activation/lookup.ts";
import type { ActiveRule } from "../../shared/activation/resolver.ts";
import { rulesCarriedBy } from "../../shared/activation/targets.ts";
import type { Kind } from "../../shared/records/kinds.ts";
import { foldName } from "../../shared/records/names.ts";
import { type Scoping, scopingIn } from "../../shared/records/repositories.ts";
import type { Revocation } from "../../shared/records/revocation.ts";
import type { Database } from "./database.ts";
import type { Tables } from "./tables.ts";

const LIVE = "FROM records JOIN snapshots ON snapshots.id = snapshot";

/** The answers for one state of the catalog, as one audience sees it. */
export interface KeptAnswers {
  head: string;
  answers: Map<string, unknown>;
}

/**
 * What a prompt asks of the whole catalog. SQLite picks out the few columns and rows that each answer needs, and the
 * answer is kept until the catalog changes, so a prompt with many names costs no more passes than one with a single name.
 */
export class Lookups {
  readonly #db: Database;
  readonly #store: Tables;
  readonly #kept: KeptAnswers;

  constructor(db: Database, store: Tables, kept: KeptAnswers) {
    this.#kept = kept;
    this.#db = db;
    this.#store = store;
  }

  #cached<T>(question: string, answer: () => T): T {
    const head = JSON.stringify(this.#store.records.head());
    if (this.#kept.head !== head) Object.assign(this.#kept, { head, answers: new Map() });
    const { answers } = this.#kept;
    if (!answers.has(question)) answers.set(question, answer());
    return answers.get(question) as T;
  }

  namesWithAlias(alias: string): string[] {
    const query = `SELECT name, value AS alias ${LIVE}, json_each(traits, '$.aliases') ORDER BY revision`;
    const byAlias = this.#cached("aliases", () =>
      Map.groupBy(this.#db.all<{ name: string; alias: string }>(query), (row) => row.alias),
    );
    return byAlias.get(alias)?.map(({ name }) => name) ?? [];
  }

  namesDescribedAs(key: string): string[] {
    // Rounded up, so that keys of about one length share a pass.
    const under = (Math.ceil(key.length / FOLDING_SLACK) + 1) * FOLDING_SLACK;
    const query = `SELECT name, description ${LIVE} WHERE length(description) < ? ORDER BY revision`;
    const byFolded = this.#cached(`descriptions ${under}`, () =>
      Map.groupBy(this.#db.all<{ name: string; description: string }>(query, under), (row) =>
        foldName(row.description),
      ),
    );
    return (byFolded.get(key) ?? []).flatMap(({ name, description }) => (isDescribedAs(description, key) ? name : []));
  }

  rules(): ActiveRule[] {
    const query = `SELECT name, kind, traits -> 'rules' AS rules ${LIVE} WHERE rules IS NOT NULL ORDER BY revision`;
    return this.#cached("rules", () =>
      this.#db
        .all<{ name: string; kind: Kind; rules: string }>(query)
        .flatMap((row) => rulesCarriedBy({ ...row, rules: JSON.parse(row.rules) }, TEAM)),
    );
  }

  revocations(): Revocation[] {
    return this.#cached("revocations", () => this.#store.revocations.policy().revocations);
  }

  /** What holds in a repository, or with none, outside any. `without` has the ids of the records that are not for it. */
  scopingIn(repository?: string): Scoping & { without: ReadonlySet<number> } {
    const query = "SELECT id, name FROM scopes CROSS JOIN records USING (name)";
    const { scopes, ids } = this.#cached("scopes", () => ({
      scopes: this.#store.scopes.list(),
      ids: this.#db.all<{ id: number; name: string }>(query),
    }));
    const scoping = scopingIn(scopes, repository ? [repository] : []);
    return { ...scoping, without: new Set(ids.flatMap(({ id, name }) => (scoping.elsewhere.has(name) ? id : []))) };
  }

  /** Only the last View's are kept, since each may have every record. */
  idsInView(view: string): ReadonlySet<number> {
    const last = this.#cached("view", (): { view?: string; ids: Set<number> } => ({ ids: new Set() }));
    if (last.view !== view)
      Object.assign(last, { view, ids: new Set(this.#store.views.members(view).map(({ id }) => id)) });
    return last.ids;
  }
}
