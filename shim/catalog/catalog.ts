import { basename, dirname } from "node:path";
import type { SluiceError } from "../../shared/errors.ts";
import { type Match, rank } from "../../shared/ranking/rank.ts";
import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Purpose } from "./checker.ts";
import { type Holding, toRecord } from "./holding.ts";
import { snapshotIn } from "./snapshot-cache.ts";
import type { CatalogRecord, Source, Summary } from "./source.ts";
import type { TeamSource } from "./team/source.ts";

/** The id and namespace of the skills that come with Sluice. */
export const BUILTIN = "builtin";

/** Which records a caller has use for. */
export type Filter = (summary: Summary, source: Source) => boolean;

/** Whether the model may be told of a record that the user did not name. */
export const isOffered: Filter = (row, source) =>
  isAdvertisable(row) && (!source.requiresAutoload || row.kind !== "skill" || row.autoload === true);

/** Every source's records as one catalog. Local sources come first, and the first to hold a name speaks for it. */
export class Catalog {
  readonly sources: readonly Source[];
  readonly team?: TeamSource;

  constructor(sources: Source[]) {
    this.sources = sources;
    this.team = sources.find((source): source is TeamSource => source.id === "team");
  }

  /** The sources that are there by the user's doing. */
  get configured(): Source[] {
    return this.sources.filter(({ id }) => id !== BUILTIN);
  }

  get usable(): Source[] {
    return this.sources.filter(({ isRefused }) => !isRefused);
  }

  async prepare(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.prepare()));
  }

  async refresh(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.refresh()));
  }

  /** Waits a little for a check of the team's catalog, if one is overdue. */
  async check(purpose: Purpose): Promise<void> {
    await this.team?.checkBefore(purpose);
  }

  /** Takes up what other sessions have cached of the team's catalog, and checks it in the background if that is due. */
  keepCurrent(): void {
    if (this.team?.isCached()) void this.team.prepare();
  }

  /** Puts in place and verifies each snapshot that a path or a command line mentions, or throws why it cannot be used. */
  async ensureMentioned(text: string): Promise<void> {
    for (const source of this.sources) await source.ensureMentioned?.(text);
  }

  #speakerFor(name: string): Source | undefined {
    return this.sources.find((source) => !source.isRefused && source.get(name));
  }

  /** The record that speaks for a name, as far as is known without looking again. */
  get(name: string): CatalogRecord | undefined {
    const source = this.#speakerFor(name);
    return source && toRecord({ source, row: source.get(name)! });
  }

  /** Why a record that was chosen a while ago must no longer be used, if it must not. */
  objectionTo({ source, location }: CatalogRecord): SluiceError | undefined {
    const snapshot = source === this.team && snapshotIn(basename(dirname(location)));
    return snapshot ? this.team?.objectionTo(snapshot) : undefined;
  }

  withRules(): Generator<CatalogRecord> {
    return this.records(
      (row) => row.rules !== undefined,
      (source) => source.rowsWithRules?.() ?? source.rows(),
    );
  }

  *records(filter: Filter, rowsOf = (source: Source): Iterable<Summary> => source.rows()): Generator<CatalogRecord> {
    for (const source of this.usable) {
      for (const row of rowsOf(source)) {
        if (filter(row, source) && this.#speakerFor(row.name) === source) yield toRecord({ source, row });
      }
    }
  }

  rank(task: string, limit: number, filter: Filter): Match<CatalogRecord>[] {
    const shelves = this.usable.flatMap((source) =>
      source.shelves().map(({ segment, itemOf }) => ({
        segment,
        itemOf: (key: number): Holding | undefined => {
          const row = itemOf(key);
          return row && filter(row, source) && this.#speakerFor(row.name) === source ? { source, row } : undefined;
        },
      })),
    );
    return rank(shelves, task, limit).map((match) => ({ ...match, item: toRecord(match.item) }));
  }

  /** Whatever shares a word with the query, best first. */
  search(query: string, limit: number, filter: Filter): Match<CatalogRecord>[] {
    return this.rank(query, limit, filter).filter(({ score }) => score > 0);
  }
}
