import { type Cut, decide } from "../../shared/ranking/decide.ts";
import type { Match } from "../../shared/ranking/rank.ts";
import type { CatalogRecord, Source, Summary } from "./source.ts";
import { TeamSource } from "./team/source.ts";

export interface Wanted {
  name: string;
  namespace?: string;
}

export type Resolution =
  | { outcome: "unknown" }
  | { outcome: "ambiguous"; choices: CatalogRecord[] }
  | { outcome: "found"; record: CatalogRecord; shadowed?: CatalogRecord };

/** Which records a caller has use for. */
export type Filter = (summary: Summary, source: Source) => boolean;

interface Holding {
  source: Source;
  row: Summary;
}

function toRecord({ source, row }: Holding): CatalogRecord {
  const { name, kind, description, manualOnly, version } = row;
  return {
    name,
    kind,
    description,
    manualOnly,
    version,
    source,
    location: source.locate(row),
    open: () => source.open(row),
  };
}

function areCopies(a: Holding, b: Holding): boolean {
  if (a.source.locate(a.row) === b.source.locate(b.row)) return true;
  const snapshot = a.source.snapshotOf(a.row);
  return snapshot !== undefined && snapshot === b.source.snapshotOf(b.row);
}

/** Every source's records as one catalog. Local sources come first, and the first to hold a name speaks for it. */
export class Catalog {
  readonly sources: readonly Source[];
  readonly team?: TeamSource;

  constructor(sources: Source[]) {
    this.sources = sources;
    this.team = sources.find((source) => source instanceof TeamSource);
  }

  async prepare(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.prepare()));
  }

  async refresh(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.refresh()));
  }

  #holdings({ name, namespace }: Wanted): Holding[] {
    return this.sources.flatMap((source) => {
      const isAsked = !namespace || [source.namespace, source.id].some((label) => label.toLowerCase() === namespace);
      const row = isAsked ? source.get(name) : undefined;
      return row ? { source, row } : [];
    });
  }

  /** The record that speaks for a name, as far as is known without looking again. */
  get(name: string): CatalogRecord | undefined {
    return this.#holdings({ name }).map(toRecord)[0];
  }

  /** Makes sure that `resolve` does not miss a record made a moment ago, or give a stale version of the team's. */
  async revalidate(wanted: Wanted[]): Promise<void> {
    const doubted = wanted.flatMap((one) => {
      const source = this.#holdings(one)[0]?.source;
      return source ? (source.isLocal ? [] : [source]) : this.sources;
    });
    await Promise.all([...new Set(doubted)].map((source) => source.revalidate()));
  }

  /** Copies are one record, a local record shadows the team's, and any other tie is ambiguous. */
  resolve(wanted: Wanted): Resolution {
    const [first, ...rest] = this.#holdings(wanted);
    if (!first) return { outcome: "unknown" };
    const rivals = rest.filter((other) => !areCopies(first, other));
    if (rivals.some(({ source }) => source.isLocal === first.source.isLocal)) {
      return { outcome: "ambiguous", choices: [first, ...rivals].map(toRecord) };
    }
    return { outcome: "found", record: toRecord(first), shadowed: rivals.map(toRecord)[0] };
  }

  #speaksFor(source: Source, { name }: Summary): boolean {
    return this.sources.find((candidate) => candidate.get(name)) === source;
  }

  *records(filter: Filter): Generator<CatalogRecord> {
    for (const source of this.sources) {
      for (const row of source.rows()) {
        if (filter(row, source) && this.#speaksFor(source, row)) yield toRecord({ source, row });
      }
    }
  }

  rank(task: string, cut: Cut, filter: Filter): Match<CatalogRecord>[] {
    const shelves = this.sources.flatMap((source) =>
      source.shelves().map(({ segment, itemOf }) => ({
        segment,
        itemOf: (key: number): Holding | undefined => {
          const row = itemOf(key);
          return row && filter(row, source) && this.#speaksFor(source, row) ? { source, row } : undefined;
        },
      })),
    );
    return decide(shelves, task, cut).map((match) => ({ ...match, item: toRecord(match.item) }));
  }

  /** Whatever shares a word with the query, best first. */
  search(query: string, limit: number, filter: Filter): Match<CatalogRecord>[] {
    return this.rank(query, { limit, threshold: 0 }, filter).filter(({ score }) => score > 0);
  }
}
