import { type Shelf, shelfOf } from "../../shared/ranking/rank.ts";
import type { Rankable } from "../../shared/ranking/segment.ts";
import { findPosition, hashKey } from "./listing-keys.ts";
import { buildParts, PART_ROWS, type Part, type PartStore } from "./listing-part.ts";
import { groupByWord, WordTable } from "./listing-words.ts";

/** Every start indexes the loose rows again, so past this many they become a part. */
const MAX_LOOSE_ROWS = 16;
/** How many half-empty parts a change merges. More than one, so that they go faster than they come. */
const SMALL_PARTS_MERGED = 2;
/** A reader who stops within these does not pay for the rest of a part. */
const ROWS_PARSED_SINGLY = 64;

/** By key: the new row, or null for a removal. */
export type Changes<Row> = Map<string, Row | null>;

/** Changes that may be made as they are asked for. No key comes twice. */
export type ChangeStream<Row> = Iterable<readonly [key: string, row: Row | null]>;

/** A part, less the rows that have since been changed or removed. */
export interface Layer<Row extends Rankable> {
  part: Part<Row>;
  dropped: ReadonlySet<number>;
}

const sizeOf = <Row extends Rankable>({ part, dropped }: Layer<Row>): number => part.size - dropped.size;

const signedRowsOf = <Row extends Rankable>({ part, dropped }: Layer<Row>): Row[] =>
  part.signedRows().filter((_, at) => !dropped.has(at));

const layersOf = <Row extends Rankable>(store: PartStore<Row>, rows: Iterable<Row>): Layer<Row>[] =>
  buildParts(store, rows).map((part) => ({ part, dropped: new Set() }));

/** A listing's rows at one moment. Each key is in one layer or among the loose rows, and a change makes new contents. */
export class Contents<Row extends Rankable> {
  readonly layers: Layer<Row>[];
  /** The latest changes, which are too few to be a part yet. */
  readonly loose: Map<string, Row>;
  readonly #store: PartStore<Row>;
  #shelves?: Shelf<Row>[];
  #words?: { inParts: WordTable; loose: Map<string, Row[]> };

  constructor(store: PartStore<Row>, layers: Layer<Row>[] = [], loose: Row[] = []) {
    this.#store = store;
    this.layers = layers;
    this.loose = new Map(loose.map((row) => [store.keyOf(row), row]));
  }

  /** The layer that has a key's row, and its position there. */
  #find(key: string): [layer: number, position: number] | undefined {
    const { layers } = this;
    const hash = hashKey(key);
    let layer = 0;
    const isMatch = (at: number) =>
      !layers[layer]!.dropped.has(at) && this.#store.keyOf(layers[layer]!.part.rows.at(at)) === key;
    for (; layer < layers.length; layer++) {
      const position = findPosition(layers[layer]!.part.keys, hash, isMatch);
      if (position >= 0) return [layer, position];
    }
    return undefined;
  }

  get(key: string): Row | undefined {
    // One probe for all parts, once there is a table for it.
    const found = this.#words?.inParts.find(key).length === 0 ? undefined : this.#find(key);
    return found ? this.layers[found[0]]!.part.rows.at(found[1]) : this.loose.get(key);
  }

  /** The rows that may have a word, at a cost that does not grow with their number. */
  rowsCalled(word: string): Row[] {
    this.#words ??= {
      inParts: new WordTable(this.layers.map(({ part }) => part.words)),
      loose: groupByWord(this.loose.values(), (row) => this.#store.wordsOf!(row)),
    };
    const inParts = this.#words.inParts.find(word).flatMap(([layer, at]) => {
      const { part, dropped } = this.layers[layer]!;
      return dropped.has(at) ? [] : part.rows.at(at);
    });
    return inParts.concat(this.#words.loose.get(word) ?? []);
  }

  get size(): number {
    return this.layers.reduce((total, layer) => total + sizeOf(layer), this.loose.size);
  }

  /** For a reader who needs every row. */
  all(): Row[] {
    const inParts = this.layers.flatMap(({ part, dropped }) => part.rows.all().filter((_, at) => !dropped.has(at)));
    return inParts.concat([...this.loose.values()]);
  }

  *rows(): Generator<Row> {
    for (const { part, dropped } of this.layers) {
      for (let at = 0; at < part.size; at++)
        if (!dropped.has(at)) yield at < ROWS_PARSED_SINGLY ? part.rows.at(at) : part.rows.all()[at]!;
    }
    yield* this.loose.values();
  }

  shelves(): Shelf<Row>[] {
    this.#shelves ??= [
      ...this.layers.map(({ part: { segment, rows }, dropped }) => ({
        segment,
        itemOf: (at: number) => (dropped.has(at) ? undefined : rows.at(at)),
      })),
      ...(this.loose.size > 0 ? [shelfOf([...this.loose.values()])] : []),
    ];
    return this.#shelves;
  }

  /** Rebuilds each part that still holds the text of a dropped row that `isUnwanted` picks. */
  compacted(isUnwanted: (row: Row) => boolean): Contents<Row> {
    const layers = this.layers.flatMap((layer) =>
      layer.dropped.values().some((at) => isUnwanted(layer.part.rows.at(at)))
        ? layersOf(this.#store, signedRowsOf(layer))
        : layer,
    );
    const isSame = layers.every((layer, at) => layer === this.layers[at]);
    return isSame ? this : new Contents(this.#store, layers, [...this.loose.values()]);
  }

  /** Throws if a part that it has to merge is damaged. */
  with(changes: ChangeStream<Row>): Contents<Row> {
    const changed = this.layers.map(({ part, dropped }) => ({ part, dropped: new Set(dropped) }));
    const remaining = () => changed.filter((layer) => sizeOf(layer) > 0);
    const loose = new Map(this.loose);
    // The changes are applied as this is read, so that a page of rows is never in memory whole.
    const added = Iterator.from(changes).flatMap(([key, row]) => {
      const found = this.#find(key);
      if (found) changed[found[0]]!.dropped.add(found[1]);
      loose.delete(key);
      return row ? [row] : [];
    });
    const first = Array.from({ length: MAX_LOOSE_ROWS + 1 }).flatMap(() => added.next().value ?? []);
    if (remaining().length > 0 && loose.size + first.length <= MAX_LOOSE_ROWS)
      return new Contents(this.#store, remaining(), [...loose.values(), ...first]);

    let small: Layer<Row>[] = [];
    function* rowsToIndex(): Generator<Row> {
      yield* first.splice(0);
      yield* added;
      small = remaining()
        .filter((layer) => sizeOf(layer) < PART_ROWS / 2)
        .slice(-SMALL_PARTS_MERGED);
      yield* [...small.flatMap(signedRowsOf), ...loose.values()];
    }
    const built = layersOf(this.#store, rowsToIndex());
    return new Contents(this.#store, [...remaining().filter((layer) => !small.includes(layer)), ...built]);
  }
}
