import type { Shelf } from "../../shared/ranking/rank.ts";
import { shelfOf } from "../../shared/ranking/rank.ts";
import type { Rankable } from "../../shared/ranking/segment.ts";
import { buildPart, type Part } from "./listing-part.ts";

/** No change indexes many more rows than this at once, so its time and memory are the same in a catalog of any size. */
const PART_ROWS = 1000;
/** Every start indexes the fresh rows again, so past this many they become a part. */
const MAX_FRESH_ROWS = 128;
/** More than one, so that thin parts go faster than they come. */
const THIN_PARTS_MERGED = 2;

/** By key: the new row, or null for a removal. */
export type Changes<Row> = Map<string, Row | null>;

/** A part, less the rows that have since been changed or removed. */
export interface Layer<Row> {
  part: Part<Row>;
  dropped: ReadonlySet<number>;
}

const sizeOf = ({ part, dropped }: Layer<unknown>): number => part.rows.length - dropped.size;

function signedRows<Row>({ part, dropped }: Layer<Row>): Row[] {
  const signatures = part.signatures();
  return part.rows.flatMap((row, at) => (dropped.has(at) ? [] : { ...row, signature: signatures[at] }));
}

const positions = new WeakMap<Part<unknown>, Map<string, number>>();

/** A listing's rows at one moment. Each key is in one layer or among the fresh rows, and a change makes new contents. */
export class Contents<Row extends Rankable> {
  readonly layers: Layer<Row>[];
  readonly fresh: Map<string, Row>;
  readonly #keyOf: (row: Row) => string;
  #shelves?: Shelf<Row>[];

  constructor(keyOf: (row: Row) => string, layers: Layer<Row>[] = [], fresh: Row[] = []) {
    this.#keyOf = keyOf;
    this.layers = layers;
    this.fresh = new Map(fresh.map((row) => [keyOf(row), row]));
  }

  #positionIn(part: Part<Row>, key: string): number | undefined {
    if (!positions.has(part)) positions.set(part, new Map(part.rows.map((row, at) => [this.#keyOf(row), at])));
    return positions.get(part)!.get(key);
  }

  get(key: string): Row | undefined {
    for (const { part, dropped } of this.layers) {
      const at = this.#positionIn(part, key);
      if (at !== undefined && !dropped.has(at)) return part.rows[at];
    }
    return this.fresh.get(key);
  }

  get size(): number {
    return this.layers.reduce((total, layer) => total + sizeOf(layer), this.fresh.size);
  }

  *rows(): Generator<Row> {
    for (const { part, dropped } of this.layers) {
      yield* dropped.size > 0 ? part.rows.filter((_, at) => !dropped.has(at)) : part.rows;
    }
    yield* this.fresh.values();
  }

  shelves(): Shelf<Row>[] {
    this.#shelves ??= [
      ...this.layers.map(({ part: { segment, rows }, dropped }) => ({
        segment,
        itemOf: (at: number) => (dropped.has(at) ? undefined : rows[at]),
      })),
      shelfOf([...this.fresh.values()]),
    ];
    return this.#shelves;
  }

  /** With each part built again that still has the text of a dropped row that `isUnwanted` picks. */
  compacted(isUnwanted: (row: Row) => boolean): Contents<Row> {
    const layers = this.layers.map((layer) =>
      layer.dropped.values().some((at) => isUnwanted(layer.part.rows[at]!))
        ? { part: buildPart(signedRows(layer)), dropped: new Set<number>() }
        : layer,
    );
    const isSame = layers.every((layer, at) => layer === this.layers[at]);
    return isSame ? this : new Contents(this.#keyOf, layers, [...this.fresh.values()]);
  }

  /** Throws if a part that it has to merge is damaged. */
  with(changes: Changes<Row>): Contents<Row> {
    const keys = [...changes.keys()];
    const layers = this.layers
      .map(({ part, dropped }) => ({
        part,
        dropped: dropped.union(new Set(keys.flatMap((key) => this.#positionIn(part, key) ?? []))),
      }))
      .filter((layer) => sizeOf(layer) > 0);
    const fresh = [...new Map([...this.fresh, ...changes]).values()].filter((row) => row !== null);
    if (layers.length > 0 && fresh.length <= MAX_FRESH_ROWS) return new Contents(this.#keyOf, layers, fresh);

    const thin = layers.filter((layer) => sizeOf(layer) < PART_ROWS / 2).slice(-THIN_PARTS_MERGED);
    const rows = [...thin.flatMap(signedRows), ...fresh];
    const built = Array.from({ length: Math.ceil(rows.length / PART_ROWS) }, (_, at) => ({
      part: buildPart(rows.slice(at * PART_ROWS, (at + 1) * PART_ROWS)),
      dropped: new Set<number>(),
    }));
    return new Contents(this.#keyOf, [...layers.filter((layer) => !thin.includes(layer)), ...built]);
  }
}
