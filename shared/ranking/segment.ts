import { countsOfSignature } from "./signature.ts";
import { countTerms, hashTerm } from "./terms.ts";

/** Raise this when the layout or the terms change: stored segments are then rebuilt. */
export const SEGMENT_FORMAT = 1;
/** Name, description and body, in that order. */
const FIELDS = 3;

export interface Rankable {
  name: string;
  description: string;
  signature?: string;
}

/** An immutable inverted index. Its arrays are views of `bytes`, which is all there is to store. */
export interface Segment {
  bytes: Uint8Array<ArrayBuffer>;
  /** Per document: the number that its owner knows it by. */
  keys: Uint32Array;
  /** Per document and field: the length in terms. */
  lengths: Uint32Array;
  /** Per field: the sum of `lengths`. */
  totalLengths: Uint32Array;
  /** Term hashes, ascending. The postings of term `i` run from `starts[i]` to `starts[i + 1]`. */
  terms: Uint32Array;
  starts: Uint32Array;
  /** Per posting: the document. */
  documents: Uint32Array;
  /** Per posting and field: how often the term occurs. */
  counts: Uint8ClampedArray;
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
  return {
    bytes,
    keys: words(size),
    lengths: words(size * FIELDS),
    totalLengths: words(FIELDS),
    terms: words(terms),
    starts: words(terms + 1),
    documents: words(postings),
    counts: new Uint8ClampedArray(bytes.buffer, offset, postings * FIELDS),
  };
}

function allocate(size: number, terms: number, postings: number): Segment {
  const words = HEADER_WORDS + size * (1 + FIELDS) + FIELDS + 2 * terms + 1 + postings;
  const bytes = new Uint8Array(words * 4 + postings * FIELDS);
  new Uint32Array(bytes.buffer, 0, HEADER_WORDS).set([SEGMENT_FORMAT, size, terms, postings]);
  return openSegment(bytes);
}

/** Indexes documents under the keys that `keyOf` gives them: by default, their positions. */
export function buildSegment<T extends Rankable>(
  documents: readonly T[],
  keyOf: (document: T, position: number) => number = (_, position) => position,
): Segment {
  const stride = 1 + FIELDS;
  /** Per term: a document and its count in each field, repeated. */
  const postings = new Map<number, number[]>();
  const lengths: number[] = [];
  let postingCount = 0;

  documents.forEach(({ name, description, signature = "" }, document) => {
    [countTerms(name), countTerms(description), countsOfSignature(signature)].forEach((counts, field) => {
      let length = 0;
      for (const [term, count] of counts) {
        const hash = hashTerm(term);
        const list = postings.get(hash) ?? [];
        if (list.length === 0) postings.set(hash, list);
        if (list.at(-stride) !== document) {
          list.push(document, 0, 0, 0);
          postingCount++;
        }
        list[list.length - FIELDS + field] = count;
        length += count;
      }
      lengths.push(length);
    });
  });

  const segment = allocate(documents.length, postings.size, postingCount);
  segment.keys.set(documents.map(keyOf));
  segment.lengths.set(lengths);
  lengths.forEach((length, at) => {
    segment.totalLengths[at % FIELDS]! += length;
  });
  segment.terms.set([...postings.keys()]);
  let posting = 0;
  segment.terms.sort().forEach((hash, term) => {
    const list = postings.get(hash)!;
    for (let at = 0; at < list.length; at += stride, posting++) {
      segment.documents[posting] = list[at]!;
      for (let field = 0; field < FIELDS; field++) segment.counts[posting * FIELDS + field] = list[at + 1 + field]!;
    }
    segment.starts[term + 1] = posting;
  });
  return segment;
}

/** The position of `value` in an ascending range of `sorted`, or -1. */
export function search(sorted: Uint32Array, value: number, from = 0, to = sorted.length): number {
  let [low, high] = [from, to];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low < to && sorted[low] === value ? low : -1;
}
