// A hash table from a row's key to its position in a part. It is stored as it is, so opening it parses nothing.
import { crc32 } from "node:zlib";

/** A hash's low bits choose its slot. The slot holds the other bits, and the position plus one in place of those. */
export const SLOTS = 2048;
const LOW_BITS = SLOTS - 1;

export const hashKey = (key: string): number => crc32(key) | 0;

/** For up to 2,047 keys, in the order of their rows. */
export function keyTableOf(hashes: number[]): Int32Array<ArrayBuffer> {
  const table = new Int32Array(SLOTS);
  hashes.forEach((hash, position) => {
    let slot = hash & LOW_BITS;
    while (table[slot]) slot = (slot + 1) & LOW_BITS;
    table[slot] = (hash & ~LOW_BITS) | (position + 1);
  });
  return table;
}

/** Keys can share a hash, so `isMatch` has the last word. -1 if there is none. */
export function findPosition(table: Int32Array, hash: number, isMatch: (position: number) => boolean): number {
  for (let slot = hash & LOW_BITS; table[slot]; slot = (slot + 1) & LOW_BITS) {
    const position = (table[slot]! & LOW_BITS) - 1;
    if (((table[slot]! ^ hash) & ~LOW_BITS) === 0 && isMatch(position)) return position;
  }
  return -1;
}
