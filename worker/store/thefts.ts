import type { Contender, Theft } from "../../shared/api/checks.ts";
import { rank, shelfOf } from "../../shared/ranking/rank.ts";
import { signatureOf } from "../../shared/ranking/signature.ts";
import { DEFAULT_THRESHOLD } from "../../shared/selection/judge.ts";
import type { Database } from "./database.ts";
import type { Search } from "./search.ts";

/** Only the examples closest to the newcomers are ranked against the whole catalog, which bounds the work. */
const EXAMPLES_TRIED = 300;
const PLACES_COMPARED = 12;
const RANKS_BETWEEN_PAUSES = 50;

/** Finds the example prompts that new descriptions would take from the skills that list them. */
export class Thefts {
  readonly #db: Database;
  readonly #index: Search;

  constructor(db: Database, index: Search) {
    this.#db = db;
    this.#index = index;
  }

  #examples(contenders: Contender[]): Omit<Theft, "name">[] {
    const names = new Set(contenders.map(({ name }) => name));
    const live = this.#db.all<Omit<Theft, "name">>(
      `SELECT records.name AS "from", example.value AS prompt
       FROM snapshots INDEXED BY snapshots_with_examples
       CROSS JOIN versions ON versions.snapshot = snapshots.id
       CROSS JOIN records ON records.name = versions.name AND records.version = versions.version
       CROSS JOIN json_each(examples) AS example
       WHERE examples IS NOT NULL AND records.snapshot IS NOT NULL AND kind <> 'prompt' AND NOT manual_only`,
    );
    return live
      .filter(({ from }) => !names.has(from))
      .concat(contenders.flatMap(({ name, examples }) => examples.map((prompt) => ({ from: name, prompt }))));
  }

  async by(contenders: Contender[]): Promise<Theft[]> {
    const examples = this.#examples(contenders);
    if (examples.length === 0) return [];
    const names = new Set(contenders.map(({ name }) => name));
    const newcomers = contenders.map((one) => ({ ...one, signature: signatureOf({ body: "", ...one }) }));
    const shelf = shelfOf(newcomers);
    const closest = examples
      .map((example) => {
        const rival = rank([shelf], example.prompt, 2, 1000).find(({ item }) => item.name !== example.from);
        return { example, score: rival?.score ?? 0 };
      })
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, EXAMPLES_TRIED);

    const thefts: Theft[] = [];
    for (const [at, { example }] of closest.entries()) {
      if (at % RANKS_BETWEEN_PAUSES === 0) await scheduler.wait(0);
      const order = await this.#index.rankWith(shelf, names, example.prompt, PLACES_COMPARED);
      for (const { item, score } of order) {
        if (item.name === example.from || score < DEFAULT_THRESHOLD) break;
        if (names.has(item.name)) thefts.push({ name: item.name, ...example });
      }
    }
    return thefts;
  }
}
