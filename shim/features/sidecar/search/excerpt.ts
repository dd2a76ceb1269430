// One pass over the text finds a query's words far sooner than SQLite indexes them all, and answers as the index will.
import { isAscii } from "node:buffer";
import { setImmediate } from "node:timers/promises";
import { readBlocks, type StoredOutput } from "../store/source.ts";
import type { Postings } from "./postings.ts";
import type { Clause, Phrase } from "./query.ts";
import { GAP, sieveFor } from "./sieve.ts";
import { listVocabulary, type Term, type Vocabulary } from "./vocabulary.ts";
import { fold } from "./words.ts";

export type Excerpt = Vocabulary & Postings;

/** Words are held as 16-bit numbers, so an excerpt is never larger than its text. */
const MAX_TERMS = 2 ** 16;
/** Each pause lets other tasks in, but also the indexing, which slows the search. */
const MS_BETWEEN_PAUSES = 30;

/** For each word of a phrase, which terms fit it. */
type Pattern = Uint8Array[];

function isAt(pattern: Pattern, words: Uint16Array, start: number): boolean {
  if (start + pattern.length > words.length) return false;
  for (let at = 0; at < pattern.length; at++) if (!pattern[at]![words[start + at]!]) return false;
  return true;
}

function countIn(words: Uint16Array, patterns: Pattern[], mayStart: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < words.length; at++)
    if (mayStart[words[at]!]) for (const pattern of patterns) if (isAt(pattern, words, at)) count++;
  return count;
}

/** `chunks` has each chunk's words, as places in `terms`. */
function postingsOf(terms: Term[], chunks: Map<number, Uint16Array>): Postings {
  const patternOf = ({ words, isOpen }: Phrase): Pattern =>
    words.map((word, at) => {
      const isPrefix = isOpen && at === words.length - 1;
      return Uint8Array.from(terms, ({ term }) => Number(isPrefix ? term.startsWith(word) : term === word));
    });
  return {
    count(phrases) {
      const patterns = phrases.map(patternOf);
      const mayStart = Uint8Array.from(terms, (_, id) => Number(patterns.some(([first]) => first![id])));
      const counts = new Map<number, number>();
      for (const [chunk, words] of chunks) {
        const count = countIn(words, patterns, mayStart);
        if (count > 0) counts.set(chunk, count);
      }
      return counts;
    },
    opening(phrases) {
      const patterns = phrases.map(patternOf);
      return [...chunks].flatMap(([chunk, words]) => (patterns.some((one) => isAt(one, words, 0)) ? chunk : []));
    },
  };
}

/** Stands in for a source's index, for one query. Nothing if the query could match too many different words. */
export async function readExcerpt(
  source: StoredOutput,
  clauses: Clause[],
  signal: AbortSignal,
): Promise<Excerpt | undefined> {
  const { mayKeep, keep } = sieveFor(clauses);
  const terms = new Map<string, Term & { id: number; lastChunk: number }>();
  const chunks = new Map<number, Uint16Array>();

  function tally(term: string, chunk: number): number {
    let known = terms.get(term);
    if (!known) {
      known = { term, id: terms.size, chunks: 0, occurrences: 0, lastChunk: -1 };
      terms.set(term, known);
    }
    if (known.lastChunk < chunk) known.chunks++;
    known.lastChunk = chunk;
    known.occurrences++;
    return known.id;
  }

  let resumed = performance.now();
  for (const { first, end, bytes, textOf } of readBlocks(source)) {
    if (performance.now() - resumed > MS_BETWEEN_PAUSES) {
      await setImmediate();
      signal.throwIfAborted();
      resumed = performance.now();
    }
    const needsFolding = !isAscii(bytes) || bytes.includes("\x1b");
    for (let chunk = first; chunk < end; chunk++) {
      const text = textOf(chunk);
      const words = mayKeep(needsFolding ? fold(text) : text) ? keep(text) : [];
      if (words.length > 0) chunks.set(chunk, new Uint16Array(words.map((word) => tally(word, chunk))));
    }
    if (terms.size > MAX_TERMS) return undefined;
  }
  const all = [...terms.values()];
  return { ...listVocabulary(all.filter(({ term }) => term !== GAP)), ...postingsOf(all, chunks) };
}
