import type { Candidate } from "../../shared/deciding/model.ts";
import { type Match, rank, shelfOf } from "../../shared/ranking/rank.ts";
import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Pool } from "../../shared/selection/candidates.ts";
import type { Skill } from "../../shared/selection/profile.ts";
import type { Records } from "./records.ts";
import type { SearchIndex } from "./search-index.ts";

export interface Among {
  /** Prompts and skills that load only when named count too. */
  everyKind?: boolean;
  ids?: ReadonlySet<number>;
  without?: ReadonlySet<number>;
}

/** Ranks the records that one principal sees. */
export class Search {
  readonly #index: SearchIndex;
  readonly #teams?: string[];
  readonly #records: Records;

  /** `teams` are those whose private records count. If absent, everyone's do. */
  constructor(index: SearchIndex, teams: string[] | undefined, records: Records) {
    this.#records = records;
    this.#index = index;
    this.#teams = teams;
  }

  /** Catches up first, so that ranking need not wait. The shelves are those of the moment that they are used. */
  async pool({ everyKind = false, ids, without }: Among = {}): Promise<Pool<number, Skill>> {
    await this.#index.catchUp();
    const { slots, replaced } = this.#records.onTrial();
    const isWanted = (id: number, mayOffer: boolean) =>
      (everyKind || mayOffer) && (ids?.has(id) ?? true) && !without?.has(id) && !replaced.has(id);
    // Trials are in no stored segment, so that their words have no part in anyone else's scores.
    const trials = slots.flatMap(({ id, record }) =>
      record && isWanted(id, isAdvertisable(record)) ? { ...record, id } : [],
    );
    const own =
      trials.length > 0 ? [{ ...shelfOf(trials), itemOf: (at: number) => trials[at]?.id, isRestricted: true }] : [];
    const shelves = () => [...this.#index.shelves(this.#teams, isWanted), ...own];
    return {
      get shelves() {
        return shelves();
      },
      describe: (id) => trials.find((one) => one.id === id) ?? this.#index.skills([id])[0]!,
      prefetch: (wanted) => this.#index.skills(wanted.filter((id) => !trials.some((one) => one.id === id))),
    };
  }

  async rank(task: string, limit: number, among?: Among): Promise<Match<Candidate>[]> {
    const { shelves, describe } = await this.pool(among);
    return rank(shelves, task, limit).map((match) => ({ ...match, item: describe(match.item) }));
  }
}
