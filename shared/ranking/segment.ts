import { free } from "../bytes.ts";
import { addFeatures, type Rankable, strengthOf } from "./features.ts";
import { Postings, Tally } from "./postings.ts";

export type { Rankable };

/** Raise this when the layout, the terms or their weights change, or the words that a listing keeps: stored segments are then rebuilt. */
export const SEGMENT_FORMAT = 5;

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
  /** A Bloom filter of the terms. Most that a query has are in few segments, and this rules one out in a single read. */
  filter: Uint32Array;
}

const HEADER_WORDS = 4;

/** A power of two, with 8 to 16 bits for each term. */
const filterWordsFor = (terms: number): number => 2 ** (32 - Math.clz32(terms >>> 2));
const filterBitsOf = (hash: number): number => (1 << (hash >>> 20)) | (1 << (hash >>> 25));

export function mayHave({ filter }: Segment, hash: number): boolean {
  const bits = filterBitsOf(hash);
  return (filter[hash & (filter.length - 1)]! & bits) === bits;
}

/** Views stored bytes as a segment, in constant time. They must start at a multiple of four in their buffer. */
export function openSegment(bytes: Uint8Array<ArrayBuffer>): Segment {
  let offset = bytes.byteOffset;
  const words = (length: number) => {
    offset += length * 4;
    return new Uint32Array(bytes.buffer, offset - length * 4, length);
  };
  const [, size = 0, terms = 0, postings = 0] = words(HEADER_WORDS);
  return {
    bytes,
    keys: words(size),
    terms: words(terms),
    starts: words(terms + 1),
    postings: words(postings),
    filter: words(filterWordsFor(terms)),
  };
}

function allocate(size: number, terms: number, postings: number): Segment {
  const bytes = new Uint8Array((HEADER_WORDS + size + 2 * terms + 1 + postings + filterWordsFor(terms)) * 4);
  new Uint32Array(bytes.buffer, 0, HEADER_WORDS).set([SEGMENT_FORMAT, size, terms, postings]);
  return openSegment(bytes);
}

/** Indexes documents one at a time, and keeps none of their text. */
export class SegmentBuilder {
  readonly #keys: number[] = [];
  readonly #tally = new Tally();
  readonly #postings = new Postings();

  /** By default a document's key is its position. */
  add(document: Rankable, key = this.#keys.length): void {
    const position = this.#keys.push(key) - 1;
    const tally = this.#tally;
    tally.clear();
    addFeatures(tally, document);
    for (let at = 0; at < tally.size; at++)
      this.#postings.add(tally.hashes[at]!, (position << 8) | Math.ceil(strengthOf(tally.weights[at]!) * 255));
  }

  finish(): Segment {
    const pairs = this.#postings.takeSorted();
    let termCount = 0;
    for (let at = 0; at < pairs.length; at += 2) if (at === 0 || pairs[at] !== pairs[at - 2]) termCount++;

    const segment = allocate(this.#keys.length, termCount, pairs.length / 2);
    const { keys, terms, starts, postings, filter } = segment;
    keys.set(this.#keys);
    for (let posting = 0, term = -1; posting < postings.length; posting++) {
      const hash = pairs[2 * posting]!;
      if (term < 0 || terms[term] !== hash) terms[++term] = hash;
      postings[posting] = pairs[2 * posting + 1]!;
      starts[term + 1] = posting + 1;
    }
    for (const hash of terms) filter[hash & (filter.length - 1)]! |= filterBitsOf(hash);
    free(pairs);
    return segment;
  }
}

/** Indexes documents under the keys that `keyOf` gives them: by default, their positions. */
export function buildSegment<T extends Rankable>(documents: readonly T[], keyOf?: (document: T) => number): Segment {
  const builder = new SegmentBuilder();
  for (const document of documents) builder.add(document, keyOf?.(document));
  return builder.finish();
}
