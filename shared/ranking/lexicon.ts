import type { Segment } from "./segment.ts";

/** Where some segments have a term. */
export interface Occurrences {
  /** Per segment: where its postings start and end. */
  ranges: number[];
  frequency: number;
}

const HASHES = 2 ** 30;
const MAX_GUESSES = 8;

/** A term's position, or -1. Hashes are spread evenly, so a few guesses do the work of a binary search's 17 steps. */
function positionOf(terms: Uint32Array, hash: number): number {
  const density = terms.length / HASHES;
  let low = 0;
  let high = terms.length;
  let guess = hash * density;
  for (let tries = 0; low < high; tries++) {
    const at = tries < MAX_GUESSES ? Math.max(low, Math.min(high - 1, guess | 0)) : (low + high) >>> 1;
    const gap = hash - terms[at]!;
    if (gap === 0) return at;
    if (gap > 0) low = at + 1;
    else high = at;
    guess = at + 0.5 + gap * density;
  }
  return -1;
}

/** A segment at a time, so that the thousands of sorted terms of a long prompt read each one's memory in order. */
function occurrencesOf(hashes: Uint32Array, segments: Segment[], from = 0): (Occurrences | null)[] {
  const all = new Array<Occurrences | null>(hashes.length).fill(null);
  for (let segment = from; segment < segments.length; segment++) {
    const { terms, starts } = segments[segment]!;
    for (let term = 0; term < hashes.length; term++) {
      const at = positionOf(terms, hashes[term]!);
      if (at < 0) continue;
      all[term] ??= { ranges: new Array<number>(2 * segments.length).fill(0), frequency: 0 };
      const found = all[term]!;
      found.ranges[2 * segment] = starts[at]!;
      found.ranges[2 * segment + 1] = starts[at + 1]!;
      found.frequency += starts[at + 1]! - starts[at]!;
    }
  }
  return all;
}

/** A term's occurrences in the first segments, with those in the rest. */
function joined(first: Occurrences | null, rest: Occurrences | null, segments: number): Occurrences | null {
  if (!first) return rest;
  const all = rest ?? { ranges: new Array<number>(2 * segments).fill(0), frequency: 0 };
  for (let at = 0; at < first.ranges.length; at++) all.ranges[at] = first.ranges[at]!;
  all.frequency += first.frequency;
  return all;
}

/** About 4 MB. A term takes a few words, and two more for each segment if any has it. */
const MAX_KEPT_WORDS = 500_000;
const WORDS_PER_TERM = 12;

/** What is known of the segments that were searched last. It names them by number, so that it keeps none of them alive. */
let latest = { id: "", known: new Map<number, Occurrences | null>(), words: 0 };
const numbers = new WeakMap<Segment, number>();
let nextNumber = 0;

function numberOf(segment: Segment): number {
  if (!numbers.has(segment)) numbers.set(segment, nextNumber++);
  return numbers.get(segment)!;
}

/** The terms of some segments. Those that were asked for are remembered, since each costs a search of every segment. */
export class Lexicon {
  readonly segments: Segment[];
  /** The same for the same segments in the same order. */
  readonly id: string;
  readonly #kept: typeof latest;
  readonly #common?: Lexicon;

  /** The next search may be someone else's, with only the first `common` segments the same. What is known of those stays. */
  constructor(segments: Segment[], common = segments.length) {
    this.segments = segments;
    this.id = segments.map(numberOf).join();
    if (common < segments.length) {
      this.#common = new Lexicon(segments.slice(0, common));
      this.#kept = { id: this.id, known: new Map(), words: 0 };
      return;
    }
    if (latest.id !== this.id || latest.words > MAX_KEPT_WORDS) latest = { id: this.id, known: new Map(), words: 0 };
    this.#kept = latest;
  }

  /** Looks terms up together, which costs less than `find` would for each. */
  learn(hashes: number[]): void {
    const kept = this.#kept;
    const unknown = Uint32Array.from(hashes.filter((hash) => !kept.known.has(hash))).sort();
    const common = this.#common;
    common?.learn([...unknown]);
    occurrencesOf(unknown, this.segments, common?.segments.length).forEach((own, at) => {
      const found = common ? joined(common.find(unknown[at]!), own, this.segments.length) : own;
      kept.known.set(unknown[at]!, found);
      kept.words += WORDS_PER_TERM + (found?.ranges.length ?? 0);
    });
  }

  find(hash: number): Occurrences | null {
    const { known } = this.#kept;
    const found = known.get(hash);
    if (found !== undefined) return found;
    this.learn([hash]);
    return known.get(hash) ?? null;
  }
}
