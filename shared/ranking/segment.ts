import { type Rankable, strengthsOf } from "./features.ts";

export type { Rankable };

/** Raise this when the layout, the terms or their weights change: stored segments are then rebuilt. */
export const SEGMENT_FORMAT = 2;

/** An immutable inverted index. Its arrays are views of `bytes`, which is all there is to store. */
export interface Segment {
  bytes: Uint8Array<ArrayBuffer>;
  /** Per document: the number that its owner knows it by. */
  keys: Uint32Array;
  /** Term hashes, ascending. The postings of term `i` run from `starts[i]` to `starts[i + 1]`. */
  terms: Uint32Array;
  starts: Uint32Array;
  /** The document in the upper 24 bits, and the term's strength in it, out of 255, in the lower 8. */
  postings: Uint32Array;
}

const HEADER_WORDS = 4;

/** Views stored bytes as a segment, in constant time. They must start at a multiple of four in their buffer. */
export function openSegment(bytes: Uint8Array<ArrayBuffer>): Segment {
  let offset = bytes.byteOffset;
  const words = (length: number) => {
    offset += length * 4;
    return new Uint32Array(bytes.buffer, offset - length * 4, length);
  };
  const [, size = 0, terms = 0, postings = 0] = words(HEADER_WORDS);
  return { bytes, keys: words(size), terms: words(terms), starts: words(terms + 1), postings: words(postings) };
}

function allocate(size: number, terms: number, postings: number): Segment {
  const bytes = new Uint8Array((HEADER_WORDS + size + 2 * terms + 1 + postings) * 4);
  new Uint32Array(bytes.buffer, 0, HEADER_WORDS).set([SEGMENT_FORMAT, size, terms, postings]);
  return openSegment(bytes);
}

/** Indexes documents under the keys that `keyOf` gives them: by default, their positions. */
export function buildSegment<T extends Rankable>(
  documents: readonly T[],
  keyOf: (document: T, position: number) => number = (_, position) => position,
): Segment {
  /** Per term: first how many documents have it, and then where its next posting goes. */
  const slots = new Map<number, number>();
  let postingCount = 0;
  // Each document's hashes and strengths, in turn. A list for each term would take many times the memory.
  const features = documents.map((document) => {
    const strengths = strengthsOf(document);
    const packed = new Int32Array(strengths.size * 2);
    let at = 0;
    for (const [hash, strength] of strengths) {
      slots.set(hash, (slots.get(hash) ?? 0) + 1);
      packed[at++] = hash;
      packed[at++] = Math.ceil(strength * 255);
    }
    postingCount += strengths.size;
    return packed;
  });

  const segment = allocate(documents.length, slots.size, postingCount);
  const { keys, terms, starts, postings } = segment;
  keys.set(documents.map(keyOf));
  terms.set([...slots.keys()]);
  terms.sort().forEach((hash, term) => {
    starts[term + 1] = starts[term]! + slots.get(hash)!;
    slots.set(hash, starts[term]!);
  });
  features.forEach((packed, document) => {
    for (let at = 0; at < packed.length; at += 2) {
      const slot = slots.get(packed[at]!)!;
      slots.set(packed[at]!, slot + 1);
      postings[slot] = (document << 8) | packed[at + 1]!;
    }
  });
  return segment;
}
