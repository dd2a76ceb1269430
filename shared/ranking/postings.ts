// An index while it is built. It is all typed arrays, since a map for each document made gigabytes of garbage.
import { free } from "../bytes.ts";

const HASH_BITS = 30;
const DIGIT_BITS = 10;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;

/** Sums one document's weights by term. */
export class Tally {
  size = 0;
  /** The first `size` of each, in the order in which the terms came. */
  readonly hashes: number[] = [];
  readonly weights: number[] = [];
  /** A hash table of positions in those lists, plus one. */
  #slots = new Int32Array(1024);

  #slotOf(hash: number): number {
    const mask = this.#slots.length - 1;
    let slot = hash & mask;
    while (this.#slots[slot] && this.hashes[this.#slots[slot]! - 1] !== hash) slot = (slot + 1) & mask;
    return slot;
  }

  has(hash: number): boolean {
    return this.#slots[this.#slotOf(hash)] !== 0;
  }

  add(hash: number, weight: number): void {
    const slot = this.#slotOf(hash);
    if (!this.#slots[slot]) {
      this.hashes[this.size] = hash;
      this.weights[this.size] = 0;
      this.#slots[slot] = ++this.size;
    }
    this.weights[this.#slots[slot]! - 1]! += weight;
    if (this.size * 2 > this.#slots.length) this.#grow();
  }

  #grow(): void {
    this.#slots = new Int32Array(this.#slots.length * 2);
    for (let at = 0; at < this.size; at++) this.#slots[this.#slotOf(this.hashes[at]!)] = at + 1;
  }

  clear(): void {
    this.size = 0;
    this.#slots.fill(0);
  }
}

/** Postings with the hashes of their terms. */
export class Postings {
  #pairs = new Int32Array(1024);
  #end = 0;

  add(hash: number, posting: number): void {
    if (this.#end === this.#pairs.length)
      this.#pairs = new Int32Array(this.#pairs.buffer.transfer(this.#pairs.byteLength * 2));
    this.#pairs[this.#end++] = hash;
    this.#pairs[this.#end++] = posting;
  }

  /** Each hash and then its posting, by ascending hash. It is a radix sort, so a term's postings keep their order. */
  takeSorted(): Int32Array<ArrayBuffer> {
    let [from, to] = [this.#pairs.subarray(0, this.#end), new Int32Array(this.#end)];
    for (let shift = 0; shift < HASH_BITS; shift += DIGIT_BITS) {
      sortByDigit(from, to, shift);
      [from, to] = [to, from];
    }
    free(to);
    return from;
  }
}

function sortByDigit(from: Int32Array, to: Int32Array, shift: number): void {
  const starts = new Int32Array(DIGIT_MASK + 2);
  for (let at = 0; at < from.length; at += 2) starts[((from[at]! >> shift) & DIGIT_MASK) + 1]!++;
  for (let digit = 1; digit <= DIGIT_MASK; digit++) starts[digit]! += starts[digit - 1]!;
  for (let at = 0; at < from.length; at += 2) {
    const place = 2 * starts[(from[at]! >> shift) & DIGIT_MASK]!++;
    to[place] = from[at]!;
    to[place + 1] = from[at + 1]!;
  }
}
