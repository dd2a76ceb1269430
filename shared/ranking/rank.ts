import { LIMITS } from "../limits.ts";
import { type Segment, search } from "./segment.ts";
import { findTerms, hashTerm } from "./terms.ts";

/** BM25F. The weights are for name, description and body. */
const WEIGHTS = [3, 1, 0.1];
/** Not imported: under Pi's loader each use of an import goes through a proxy, and the inner loop uses this. */
const FIELDS = WEIGHTS.length;
const K1 = 1.2;
const B = 0.75;
/** The evidence, counted in words that only one document has, that earns a score of one half. */
const HALF_SCORE_EVIDENCE = 1;
const WORDS_EXPLAINED = 5;

/** A segment, and what its keys stand for. A key with no item is superseded or unwanted, and is skipped. */
export interface Shelf<T> {
  segment: Segment;
  itemOf(key: number): T | undefined;
}

export interface Match<T> {
  item: T;
  /** From 0 to 1, and comparable between pools of different sizes. */
  score: number;
  /** The task's words that earned the score, strongest first. */
  words: string[];
}

interface QueryTerm {
  word: string;
  weight: number;
  /** Per shelf: the term's position in that segment, or -1. */
  positions: number[];
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function weighQuery(task: string, segments: Segment[], size: number): QueryTerm[] {
  const found = findTerms(task.slice(0, LIMITS.taskChars));
  const idf = (frequency: number) => Math.log(1 + (size - frequency + 0.5) / (frequency + 0.5));
  return Array.from(found, ([term, { word, count }]) => {
    const hash = hashTerm(term);
    const positions = segments.map(({ terms }) => search(terms, hash));
    const frequency = sum(
      segments.map(({ starts }, at) =>
        positions[at]! < 0 ? 0 : starts[positions[at]! + 1]! - starts[positions[at]!]!,
      ),
    );
    return { word, positions, weight: (count * idf(frequency)) / idf(1) };
  });
}

/** How strongly one posting speaks for its document, from 0 to 1. */
function saturation({ documents, counts, lengths }: Segment, posting: number, meanLengths: number[]): number {
  const document = documents[posting]!;
  let frequency = 0;
  for (let field = 0; field < FIELDS; field++) {
    const count = counts[posting * FIELDS + field]!;
    if (count === 0) continue;
    frequency += (WEIGHTS[field]! * count) / (1 - B + (B * lengths[document * FIELDS + field]!) / meanLengths[field]!);
  }
  return frequency / (K1 + frequency);
}

function gatherEvidence(segment: Segment, shelf: number, query: QueryTerm[], meanLengths: number[]): Float64Array {
  const evidence = new Float64Array(segment.keys.length);
  for (const { positions, weight } of query) {
    const term = positions[shelf]!;
    if (term < 0) continue;
    for (let posting = segment.starts[term]!, end = segment.starts[term + 1]!; posting < end; posting++) {
      evidence[segment.documents[posting]!]! += weight * saturation(segment, posting, meanLengths);
    }
  }
  return evidence;
}

function explain(segment: Segment, shelf: number, document: number, query: QueryTerm[], means: number[]): string[] {
  const earned = new Map<string, number>();
  for (const { positions, weight, word } of query) {
    const term = positions[shelf]!;
    const posting = term < 0 ? -1 : search(segment.documents, document, segment.starts[term], segment.starts[term + 1]);
    if (posting >= 0) earned.set(word, (earned.get(word) ?? 0) + weight * saturation(segment, posting, means));
  }
  return [...earned]
    .sort((a, b) => b[1] - a[1])
    .slice(0, WORDS_EXPLAINED)
    .map(([word]) => word);
}

/**
 * The best `limit` items for a task, with word statistics summed over all the shelves.
 * Items that share no word with the task come last, with a score of 0.
 *
 * @example rank([shelfOf(skills)], "the deploy failed", 12)
 */
export function rank<T>(shelves: readonly Shelf<T>[], task: string, limit: number): Match<T>[] {
  const segments = shelves.map((shelf) => shelf.segment);
  const size = sum(segments.map(({ keys }) => keys.length));
  const meanLengths = WEIGHTS.map((_, field) => sum(segments.map(({ totalLengths }) => totalLengths[field]!)) / size);
  const query = weighQuery(task, segments, size);

  const best: { item: T; evidence: number; shelf: number; document: number }[] = [];
  shelves.forEach(({ segment, itemOf }, shelf) => {
    gatherEvidence(segment, shelf, query, meanLengths).forEach((evidence, document) => {
      if (best.length === limit && evidence <= (best.at(-1)?.evidence ?? Infinity)) return;
      const item = itemOf(segment.keys[document]!);
      if (item === undefined) return;
      best.splice(best.findLastIndex((other) => other.evidence >= evidence) + 1, 0, {
        item,
        evidence,
        shelf,
        document,
      });
      if (best.length > limit) best.pop();
    });
  });

  return best.map(({ item, evidence, shelf, document }) => ({
    item,
    score: evidence / (evidence + HALF_SCORE_EVIDENCE),
    words: explain(segments[shelf]!, shelf, document, query, meanLengths),
  }));
}
