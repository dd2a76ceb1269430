import type { CheckRequest, CheckResult, Contender, Theft } from "../../shared/api/checks.ts";
import { copiesOn } from "../../shared/checks/copies.ts";
import { type OwnPrompt, promptsOf, tryPrompts } from "../../shared/checks/own-prompts.ts";
import { mapInSlices } from "../../shared/pauses.ts";
import type { Rankable } from "../../shared/ranking/features.ts";
import { rank, type Shelf, shelfOf } from "../../shared/ranking/rank.ts";
import { signatureOf } from "../../shared/ranking/signature.ts";
import type { Pool } from "../../shared/selection/candidates.ts";
import type { Skill } from "../../shared/selection/profile.ts";
import type { Database } from "./database.ts";
import type { Search } from "./search.ts";

/** Only the examples closest to the newcomers are tried against the whole catalog, which bounds the work. */
const EXAMPLES_TRIED = 300;
/** Where more snapshots than `all` have examples, only those most like the newcomers are read. */
const SKILLS_READ = { all: 2000, closest: 500, forEach: 10 };
const BETWEEN_PAUSES = { snapshots: 200, examples: 200, records: 20 };

/** Lets other requests through. */
export const pause = () => scheduler.wait(0);

/** Tries records against the catalog, as if they were published in place of those that have their names. */
export class Checks {
  readonly #db: Database;
  readonly #index: Search;

  constructor(db: Database, index: Search) {
    this.#db = db;
    this.#index = index;
  }

  #idsOf(records: Contender[]): Set<number> {
    const query = "SELECT id FROM records WHERE name IN (SELECT value FROM json_each(?))";
    const rows = this.#db.all<{ id: number }>(query, JSON.stringify(records.map(({ name }) => name)));
    return new Set(rows.map(({ id }) => id));
  }

  /** The skills that may be offered, with those on `newcomers` in place of `replaced`. */
  async pool(replaced: Contender[] = [], newcomers = shelfOf<Skill>([])): Promise<Pool<number | Skill, Skill>> {
    const live = await this.#index.pool({ without: this.#idsOf(replaced) });
    return {
      get shelves() {
        return [...live.shelves, newcomers];
      },
      describe: (item) => (typeof item === "number" ? live.describe(item) : item),
    };
  }

  /** The examples of the live skills, a slice at a time, leaving out those of `replaced`. */
  *#liveExamples(replaced: Set<string>): Generator<OwnPrompt[]> {
    for (let after = ""; ; ) {
      const rows = this.#db.all<{ id: string; names: string; examples: string }>(
        `SELECT id, examples, (
           SELECT json_group_array(records.name) FROM main.versions AS v
           CROSS JOIN records ON records.name = v.name AND records.version = v.version
           WHERE v.snapshot = snapshots.id AND records.snapshot IS NOT NULL) AS names
         FROM snapshots INDEXED BY snapshots_with_examples
         WHERE examples IS NOT NULL AND id > ? AND kind <> 'prompt' AND NOT manual_only
         ORDER BY id LIMIT ${BETWEEN_PAUSES.snapshots}`,
        after,
      );
      if (rows.length === 0) return;
      after = rows.at(-1)!.id;
      yield rows.flatMap(({ names, examples }) =>
        (JSON.parse(names) as string[])
          .filter((name) => !replaced.has(name))
          .flatMap((name) => promptsOf({ name, examples: JSON.parse(examples) })),
      );
    }
  }

  /** The examples of the live skills that the records' own words find. */
  async #examplesNear(records: Contender[]): Promise<OwnPrompt[]> {
    const live = await this.#index.pool({ without: this.#idsOf(records) });
    const limit = Math.max(SKILLS_READ.forEach, Math.ceil(SKILLS_READ.closest / records.length));
    const found = await mapInSlices(records, BETWEEN_PAUSES.records, pause, ({ name, description, examples }) =>
      rank(live.shelves, [name, description, ...examples].join("\n"), limit).map(({ item }) => item),
    );
    return this.examplesOf(found.flat());
  }

  examplesOf(ids: number[]): OwnPrompt[] {
    return this.#db
      .all<{ name: string; examples: string }>(
        `SELECT name, examples FROM records CROSS JOIN snapshots ON snapshots.id = snapshot
         WHERE records.id IN (SELECT value FROM json_each(?)) AND examples IS NOT NULL ORDER BY name`,
        JSON.stringify(ids),
      )
      .flatMap(({ name, examples }) => promptsOf({ name, examples: JSON.parse(examples) }));
  }

  get #hasManyExamples(): boolean {
    const query =
      "SELECT 1 FROM snapshots INDEXED BY snapshots_with_examples WHERE examples IS NOT NULL LIMIT 1 OFFSET ?";
    return this.#db.first(query, SKILLS_READ.all) !== undefined;
  }

  async #closestTo(newcomers: () => Shelf<Skill>, ...sources: Iterable<OwnPrompt[]>[]): Promise<OwnPrompt[]> {
    let best: { example: OwnPrompt; score: number }[] = [];
    for (const source of sources) {
      for (const examples of source) {
        const scored = await mapInSlices(examples, BETWEEN_PAUSES.examples, pause, (example) => {
          const rival = rank([newcomers()], example.prompt, 2, 1000).find(({ item }) => item.name !== example.name);
          return { example, score: rival?.score ?? 0 };
        });
        best = [...best, ...scored.filter(({ score }) => score > 0)]
          .sort((a, b) => b.score - a.score)
          .slice(0, EXAMPLES_TRIED);
      }
    }
    return best.map(({ example }) => example);
  }

  /** The examples that the records would take. With `ownPrompts`, each of their own has a result of its own instead. */
  async prompts({ records, ownPrompts }: CheckRequest): Promise<Omit<CheckResult, "copies">> {
    const names = new Set(records.map(({ name }) => name));
    const offered = records.filter(({ manualOnly }) => !manualOnly);
    if (offered.length === 0) return { thefts: [], prompts: [] };
    const own = offered.flatMap(promptsOf);
    let shelf: Shelf<Skill> | undefined;
    // Indexed only once there is a prompt to try.
    const newcomers = () => {
      shelf ??= shelfOf(
        offered.map((one) => ({ ...one, signature: one.signature ?? signatureOf({ body: "", ...one }) })),
      );
      return shelf;
    };
    const theirs = own.filter(({ isWanted }) => isWanted && !ownPrompts);
    const live = this.#hasManyExamples ? [await this.#examplesNear(records)] : this.#liveExamples(names);
    const closest = await this.#closestTo(newcomers, live, [theirs]);
    if (closest.length + own.length === 0) return { thefts: [], prompts: [] };

    const pool = await this.pool(records, newcomers());
    const thefts = (await tryPrompts(pool, closest, pause)).flatMap(({ name: from, prompt, ahead }): Theft[] =>
      ahead.filter(({ name }) => names.has(name)).map((thief) => ({ ...thief, from, prompt })),
    );
    return { thefts, prompts: ownPrompts ? await tryPrompts(pool, own, pause) : [] };
  }

  async #copiesOf(records: Contender[]): Promise<CheckResult["copies"]> {
    const live = await this.#index.pool({ everyKind: true, without: this.#idsOf(records) });
    const query =
      "SELECT name, description, signature FROM records JOIN snapshots ON snapshots.id = snapshot WHERE records.id = ?";
    const read = (id: number) => this.#db.first<Rankable>(query, id)!;
    const copies = await mapInSlices(records, BETWEEN_PAUSES.records, pause, (record) =>
      copiesOn(live.shelves, record, read).map(({ name }) => ({ name: record.name, of: name })),
    );
    return copies.flat();
  }

  async of(request: CheckRequest): Promise<CheckResult> {
    return { copies: await this.#copiesOf(request.records), ...(await this.prompts(request)) };
  }
}
