import { mayHave, type Segment } from "./segment.ts";

/** Where some segments have a term. */
export interface Occurrences {
  /** For each segment that has it, in order: the segment, and where its postings start and end. */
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

/** A term's occurrences in the segments from `from` on, with those that are known in the ones before. */
function occurrencesOf(
  hash: number,
  segments: Segment[],
  from: number,
  before: Occurrences | null,
): Occurrences | null {
  let found = before;
  for (let segment = from; segment < segments.length; segment++) {
    if (!mayHave(segments[segment]!, hash)) continue;
    const { terms, starts } = segments[segment]!;
    const at = positionOf(terms, hash);
    if (at < 0) continue;
    if (!found || found === before) found = { ranges: before?.ranges.slice() ?? [], frequency: before?.frequency ?? 0 };
    found.ranges.push(segment, starts[at]!, starts[at + 1]!);
    found.frequency += starts[at + 1]! - starts[at]!;
  }
  return found;
}

/** About 4 MB. A term takes a few words, and three more for each segment that has it. */
const MAX_KEPT_WORDS = 500_000;
const WORDS_PER_TERM = 12;
/** The filters of so many rule a term out faster than remembering that would. */
const FEW_SEGMENTS = 8;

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
  /** Of the first segments, which everyone has, if there are others too. */
  readonly common?: Lexicon;
  /** How many documents they have. */
  readonly size: number;
  readonly #kept: typeof latest;

  /** The next search may be someone else's, with only the first `common` segments the same. What is known of those stays. */
  constructor(segments: Segment[], common = segments.length) {
    this.segments = segments;
    this.size = segments.reduce((total, { keys }) => total + keys.length, 0);
    this.id = segments.map(numberOf).join();
    if (common < segments.length) {
      this.common = new Lexicon(segments.slice(0, common));
      this.#kept = { id: this.id, known: new Map(), words: 0 };
      return;
    }
    if (latest.id !== this.id || latest.words > MAX_KEPT_WORDS) latest = { id: this.id, known: new Map(), words: 0 };
    this.#kept = latest;
  }

  find(hash: number): Occurrences | null {
    const { segments, common } = this;
    if (segments.length <= FEW_SEGMENTS && !segments.some((segment) => mayHave(segment, hash))) return null;
    const kept = this.#kept;
    let found = kept.known.get(hash);
    if (found === undefined) {
      found = occurrencesOf(hash, segments, common?.segments.length ?? 0, common?.find(hash) ?? null);
      kept.known.set(hash, found);
      kept.words += WORDS_PER_TERM + (found?.ranges.length ?? 0);
    }
    return found;
  }
}
