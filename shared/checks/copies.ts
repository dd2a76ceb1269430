// Two ways to find near copies without comparing every pair: within a list, and through an index.
import { NO_PAUSE } from "../pauses.ts";
import type { Rankable } from "../ranking/features.ts";
import { bestOf, lexiconOf, type Shelf } from "../ranking/rank.ts";
import { Search } from "../ranking/search.ts";
import { areNearCopies, type Likeness, likenessOf, type Part, saysEnough, termsOf } from "../selection/near-copies.ts";

/** MinHash: two texts that are barely alike agree in all the hashes of some band 99 times in 100. */
const BANDS = { description: { bands: 18, hashes: 4 }, body: { bands: 32, hashes: 4 } };
const PARTS = ["body", "description"] as const;
/** A record is compared with only this many before it in its bucket, however many come from one template. */
const NEIGHBOURS = 4;
const RECORDS_BETWEEN_PAUSES = 500;

function mixed(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

function bucketOf(terms: string, seeds: number[]): number {
  let bucket = 0;
  for (const seed of seeds) {
    // Terms are hashes already, so one multiplication gives them a new order.
    let least = 0x7fffffff;
    for (let at = 0; at < terms.length; at++) least = Math.min(least, Math.imul(terms.charCodeAt(at) + 1, seed));
    bucket = mixed(bucket ^ least);
  }
  return bucket & 0x3fffffff;
}

/** Records by bucket. One table serves every band, since a Map for each would leave more garbage than a Worker has room for. */
class Buckets {
  /** For each record, the last one before it in its bucket, or -1. */
  readonly before: Int32Array;
  readonly #keys: Int32Array;
  readonly #last: Int32Array;

  constructor(records: number) {
    this.before = new Int32Array(records);
    this.#keys = new Int32Array(2 * records + 1);
    this.#last = new Int32Array(2 * records + 1);
  }

  clear(): void {
    this.#last.fill(-1);
  }

  add(record: number, bucket: number): void {
    let slot = bucket % this.#last.length;
    while (this.#last[slot]! >= 0 && this.#keys[slot] !== bucket) slot = (slot + 1) % this.#last.length;
    this.before[record] = this.#last[slot]!;
    this.#keys[slot] = bucket;
    this.#last[slot] = record;
  }
}

export interface Copies {
  /** The positions of records that are near copies of each other. A group of `n` has `n - 1` pairs, which join it up. */
  pairs: [number, number][];
  groups: number[][];
}

/** The near copies within a list, in time that grows as its length does. */
export async function copiesAmong(records: readonly Likeness[], pause = NO_PAUSE): Promise<Copies> {
  const pairs: Copies["pairs"] = [];
  const parents = Int32Array.from(records.keys());
  function groupOf(record: number): number {
    let at = record;
    for (; parents[at] !== at; at = parents[at]!) parents[at] = parents[parents[at]!]!;
    return at;
  }

  const buckets = new Buckets(records.length);
  for (const part of PARTS) {
    const { bands, hashes } = BANDS[part];
    for (let band = 0; band < bands; band++) {
      const seeds = Array.from({ length: hashes }, (_, n) => mixed(band * hashes + n + 1) | 1);
      buckets.clear();
      for (let at = 0; at < records.length; at++) {
        if (at % RECORDS_BETWEEN_PAUSES === 0) await pause();
        const record = records[at]!;
        if (!saysEnough(part, record[part].length)) continue;
        buckets.add(at, bucketOf(record[part], seeds));
        for (let other = buckets.before[at]!, tried = 0; other >= 0 && tried < NEIGHBOURS; tried++) {
          if (groupOf(other) !== groupOf(at) && areNearCopies(records[other]!, record)) {
            parents[groupOf(at)] = groupOf(other);
            pairs.push([other, at]);
          }
          other = buckets.before[other]!;
        }
      }
    }
  }
  const members = [...new Set(pairs.flat())].sort((a, b) => a - b);
  return { pairs, groups: [...Map.groupBy(members, groupOf).values()] };
}

const RAREST_TERMS = 48;
const HITS = 4;

/** The near copies of a record on some shelves. Only those that have half of its rarest terms are read. */
export function copiesOn<Key, T extends Rankable>(
  shelves: readonly Shelf<Key>[],
  record: Rankable,
  read: (item: Key) => T,
): T[] {
  const lexicon = lexiconOf(shelves);
  const terms = termsOf(record);
  function closestBy(part: Part): Key[] {
    if (!saysEnough(part, terms[part].length)) return [];
    const query = terms[part]
      .map((hash) => ({ hash, weight: 1, frequency: lexicon.find(hash)?.frequency ?? 0 }))
      .filter(({ frequency }) => frequency > 0)
      .sort((a, b) => a.frequency - b.frequency)
      .slice(0, RAREST_TERMS);
    const search = new Search(lexicon, query);
    return bestOf(shelves, search, HITS, 0)
      .filter(({ shelf, document }) => 2 * search.byTerm(shelf, document).filter(Boolean).length >= query.length)
      .map(({ item }) => item);
  }
  const closest = [...new Set(PARTS.flatMap(closestBy))].map(read);
  return closest.filter((other) => areNearCopies(likenessOf(record), likenessOf(other)));
}
