import { parseTask, type QueryTerm } from "./query.ts";
import { buildSegment, type Rankable, type Segment } from "./segment.ts";

/** The evidence, counted in words that only one record has, that earns a score of one half. */
const HALF_SCORE_EVIDENCE = 2;
const WORDS_EXPLAINED = 5;

/** A segment, and what its keys stand for. A key with no item is superseded or unwanted, and is skipped. */
export interface Shelf<T> {
  segment: Segment;
  itemOf(key: number): T | undefined;
}

/** A shelf for items that are not stored anywhere, such as the candidates of one call. */
export const shelfOf = <T extends Rankable>(items: readonly T[]): Shelf<T> => ({
  segment: buildSegment(items),
  itemOf: (position) => items[position],
});

export interface Match<T> {
  item: T;
  /** From 0 to 1, and comparable between pools of different sizes. */
  score: number;
  /** The task's words that earned the score, strongest first. Most matches are never asked for them. */
  words(): string[];
}

/** A term of the task that some shelf has. */
interface Lookup {
  term: QueryTerm;
  /** For each unit of a posting's strength. */
  weight: number;
  /** Per shelf: where its postings start and end. */
  ranges: number[];
}

/** The first position in an ascending range whose value is at least `value`. */
function lowerBound(sorted: Uint32Array, value: number, from: number, to: number): number {
  let low = from;
  for (let high = to; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function lookUp(query: QueryTerm[], segments: Segment[], unseen: number): Lookup[] {
  const size = segments.reduce((total, { keys }) => total + keys.length, unseen);
  const idf = (frequency: number) => Math.log(1 + (size - frequency + 0.5) / (frequency + 0.5));
  const unit = idf(1) * 255;
  const lookups: Lookup[] = [];
  for (const term of query) {
    const ranges: number[] = [];
    let frequency = 0;
    for (const { terms, starts } of segments) {
      const at = lowerBound(terms, term.hash, 0, terms.length);
      const end = starts[terms[at] === term.hash ? at + 1 : at]!;
      ranges.push(starts[at]!, end);
      frequency += end - starts[at]!;
    }
    if (frequency > 0) lookups.push({ term, ranges, weight: (term.weight * idf(frequency)) / unit });
  }
  return lookups;
}

function gatherEvidence({ keys, postings }: Segment, shelf: number, lookups: Lookup[]): Float64Array {
  const evidence = new Float64Array(keys.length);
  for (const { ranges, weight } of lookups) {
    for (let at = ranges[2 * shelf]!, end = ranges[2 * shelf + 1]!; at < end; at++) {
      const posting = postings[at]!;
      evidence[posting >>> 8]! += weight * (posting & 255);
    }
  }
  return evidence;
}

function explain({ postings }: Segment, shelf: number, document: number, lookups: Lookup[]): string[] {
  const earned: { word: string; evidence: number }[] = [];
  for (const { term, ranges, weight } of lookups) {
    const { word } = term;
    if (word === undefined) continue;
    const end = ranges[2 * shelf + 1]!;
    const at = lowerBound(postings, document * 256, ranges[2 * shelf]!, end);
    if (at === end || postings[at]! >>> 8 !== document) continue;
    const evidence = weight * (postings[at]! & 255);
    // The terms of one word are next to each other.
    if (earned.at(-1)?.word === word) earned.at(-1)!.evidence += evidence;
    else earned.push({ word, evidence });
  }
  const strongest = earned.sort((a, b) => b.evidence - a.evidence).slice(0, WORDS_EXPLAINED);
  return [...new Set(strongest.map(({ word }) => word))];
}

/**
 * The best `limit` items for a task by BM25F, with word statistics summed over all the shelves.
 * Items that share nothing with the task come last, with a score of 0. `unseen` imagines that many unrelated items, so
 * that a word can count although most of the pool has it.
 *
 * @example rank([shelfOf(skills)], "the deploy failed", 12)
 */
export function rank<T>(shelves: readonly Shelf<T>[], task: string, limit: number, unseen = 0): Match<T>[] {
  const segments = shelves.map(({ segment }) => segment);
  const lookups = lookUp(parseTask(task), segments, unseen);

  const best: { item: T; evidence: number; shelf: number; document: number }[] = [];
  let toBeat = -1;
  shelves.forEach(({ segment, itemOf }, shelf) => {
    const gathered = gatherEvidence(segment, shelf, lookups);
    for (let document = 0; document < gathered.length; document++) {
      const evidence = gathered[document]!;
      const item = evidence > toBeat ? itemOf(segment.keys[document]!) : undefined;
      if (item === undefined) continue;
      let at = Math.min(best.length, limit - 1);
      for (; at > 0 && best[at - 1]!.evidence < evidence; at--) best[at] = best[at - 1]!;
      best[at] = { item, evidence, shelf, document };
      if (best.length === limit) toBeat = best[limit - 1]!.evidence;
    }
  });
  return best.map(({ item, evidence, shelf, document }) => ({
    item,
    score: evidence / (evidence + HALF_SCORE_EVIDENCE),
    words: () => explain(segments[shelf]!, shelf, document, lookups),
  }));
}
