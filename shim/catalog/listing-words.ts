// One hash table over all parts, from each word that a row answers to. A pasted prompt can ask for thousands.
import { hashKey } from "./listing-keys.ts";

/** As a part stores them: a word's hash, then its row's position. */
export const hashedWordsOf = (words: string[], position: number): number[] =>
  words.flatMap((word) => [hashKey(word), position]);

export class WordTable {
  /** By a hash's low bits, its latest entry. Entries count from 1. */
  readonly #heads: Int32Array;
  /** For each entry: its hash, its part, its position, and the entry before it in the same chain. */
  readonly #entries: Int32Array;

  constructor(parts: Int32Array[]) {
    const count = parts.reduce((total, { length }) => total + length / 2, 1);
    const heads = new Int32Array(2 ** Math.ceil(Math.log2(2 * count)));
    const entries = new Int32Array(4 * count);
    let entry = 1;
    parts.forEach((words, part) => {
      for (let at = 0; at < words.length; at += 2, entry++) {
        const slot = words[at]! & (heads.length - 1);
        entries[4 * entry] = words[at]!;
        entries[4 * entry + 1] = part;
        entries[4 * entry + 2] = words[at + 1]!;
        entries[4 * entry + 3] = heads[slot]!;
        heads[slot] = entry;
      }
    });
    [this.#heads, this.#entries] = [heads, entries];
  }

  /** The rows that have a word with this one's hash. */
  find(word: string): [part: number, position: number][] {
    const [hash, entries] = [hashKey(word), this.#entries];
    const found: [number, number][] = [];
    for (let entry = this.#heads[hash & (this.#heads.length - 1)]!; entry > 0; entry = entries[4 * entry + 3]!)
      if (entries[4 * entry] === hash) found.unshift([entries[4 * entry + 1]!, entries[4 * entry + 2]!]);
    return found;
  }
}

/** The same for rows that are in memory. */
export function groupByWord<Row>(rows: Iterable<Row>, wordsOf: (row: Row) => string[]): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    for (const word of wordsOf(row)) {
      if (groups.has(word)) groups.get(word)!.push(row);
      else groups.set(word, [row]);
    }
  }
  return groups;
}
