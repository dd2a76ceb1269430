import type { Lexicon, Occurrences } from "./lexicon.ts";
import type { QueryTerm } from "./query.ts";
import type { Segment } from "./segment.ts";

const WORDS_EXPLAINED = 5;

/** A term of the query that some segment has. */
interface Lookup {
  word?: string;
  /** For each unit of a posting's strength. */
  weight: number;
  ranges: Occurrences["ranges"];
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

/** What a term gives one document of a segment. */
function earnedBy({ ranges, weight }: Lookup, postings: Uint32Array, segment: number, document: number): number {
  let range = 0;
  while (range < ranges.length && ranges[range] !== segment) range += 3;
  if (range === ranges.length) return 0;
  const end = ranges[range + 2]!;
  const at = lowerBound(postings, document * 256, ranges[range + 1]!, end);
  return at < end && postings[at]! >>> 8 === document ? weight * (postings[at]! & 255) : 0;
}

/** One query's BM25F evidence for every document of some segments, counted in words that only one record has. */
export class Search {
  /** By segment, then by document. */
  readonly evidence: Float32Array[];
  readonly #segments: Segment[];
  readonly #lookups: Lookup[] = [];
  readonly #exclusions: Lookup[] = [];

  /**
   * `unseen` imagines that many unrelated documents, so that a word can count although most of the pool has it.
   * The segments before `from` count for the statistics, and are not searched.
   */
  constructor(lexicon: Lexicon, query: readonly QueryTerm[], { unseen = 0, from = 0 } = {}) {
    const { segments } = lexicon;
    this.#segments = segments;
    const size = lexicon.size + unseen;
    const idf = (frequency: number) => Math.log(1 + (size - frequency + 0.5) / (frequency + 0.5));
    const unit = idf(1) * 255;
    for (const { hash, word, excluded, weight: given } of query) {
      const found = lexicon.find(hash);
      if (found) this.#lookups.push({ word, ranges: found.ranges, weight: (given * idf(found.frequency)) / unit });
      const against = excluded === undefined ? undefined : lexicon.find(excluded);
      // What an author rules out is ruled out, however many other records are about it.
      if (against) this.#exclusions.push({ word, ranges: against.ranges, weight: given / 255 });
    }
    const all = new Float32Array(segments.slice(from).reduce((total, { keys }) => total + keys.length, 0));
    let end = 0;
    this.evidence = segments.map(({ keys }, segment) => {
      const start = end;
      if (segment >= from) end += keys.length;
      return all.subarray(start, end);
    });
    for (const lookup of this.#lookups) gather(this.evidence, segments, lookup, 1);
    for (const lookup of this.#exclusions) gather(this.evidence, segments, lookup, -1);
  }

  /** What each term gives a document, in an order that is the same for all documents. */
  byTerm(segment: number, document: number): number[] {
    const { postings } = this.#segments[segment]!;
    return this.#lookups.map((lookup) => earnedBy(lookup, postings, segment, document));
  }

  /** What each word of `lookups` gives a document, strongest first. */
  #byWord(lookups: Lookup[], segment: number, document: number): { word: string; evidence: number }[] {
    const earned: { word: string; evidence: number }[] = [];
    const { postings } = this.#segments[segment]!;
    for (const lookup of lookups) {
      const { word } = lookup;
      const evidence = word === undefined ? 0 : earnedBy(lookup, postings, segment, document);
      if (word === undefined || evidence === 0) continue;
      // The terms of one word are next to each other.
      if (earned.at(-1)?.word === word) earned.at(-1)!.evidence += evidence;
      else earned.push({ word, evidence });
    }
    return earned.length > 1 ? earned.sort((a, b) => b.evidence - a.evidence) : earned;
  }

  /** The query's words that speak most for a document. */
  wordsFor(segment: number, document: number): string[] {
    if (this.evidence[segment]![document] === 0) return [];
    const words = new Set<string>();
    for (const { word } of this.#byWord(this.#lookups, segment, document).slice(0, WORDS_EXPLAINED)) words.add(word);
    return [...words];
  }

  /** The query's words that a document says it is not for, and what each has taken from its evidence. */
  wordsAgainst(segment: number, document: number): { word: string; evidence: number }[] {
    return this.#byWord(this.#exclusions, segment, document);
  }
}

function gather(evidence: Float32Array[], segments: Segment[], { ranges, weight }: Lookup, sign: number): void {
  const signed = sign * weight;
  for (let range = 0; range < ranges.length; range += 3) {
    const gathered = evidence[ranges[range]!]!;
    if (gathered.length === 0) continue;
    const { postings } = segments[ranges[range]!]!;
    for (let at = ranges[range + 1]!, end = ranges[range + 2]!; at < end; at++) {
      const posting = postings[at]!;
      gathered[posting >>> 8]! += signed * (posting & 255);
    }
  }
}
